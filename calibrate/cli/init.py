"""`calibrate init`."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.options import Json
from calibrate.shell import command_line


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the project goes.")],
    template: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="puzzle: a turn-based game as rules alone, which the built-in bot plays. "
            "gym: a Gymnasium environment, which the built-in bot plays. "
            "python: a small game and its bot, in plain Python. process: a game as a "
            "separate program, to copy for any engine. arcade: a 500-level action game.",
        ),
    ] = "arcade",
    json: Json = False,
) -> None:
    """Start a project from a template. No file is ever overwritten."""
    from calibrate.project.scaffold import init

    result = init(folder, template)
    if json:
        print(result.model_dump_json())
        return
    print(f"Started a project from the {template} template in {result.root}:")
    print(*(f"  {name}" for name in result.files), sep="\n")
    print(f"\nNext:\n  {command_line('cd', folder)}")
    print(*(f"  calibrate {command}" for command in ("tune", "check", "verify")), sep="\n")
