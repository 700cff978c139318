"""`calibrate init`."""

from json import dumps
from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.options import Json
from calibrate.errors import InputError
from calibrate.shell import change_folder


def init(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="DIR", help="Where the project goes: a new folder, or your game's."),
    ] = None,
    template: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="godot, csharp, javascript, dart, puzzle, python, gym, process or arcade.",
        ),
    ] = "arcade",
    list_: Annotated[
        bool, typer.Option("--list", help="Say what each template is, and write nothing.")
    ] = False,
    json: Json = False,
) -> None:
    """Start a project from a template. No file is ever overwritten."""
    from calibrate.project.scaffold import TEMPLATES, init, list_templates

    choices = f"Start a project with `calibrate init DIR --template NAME`:\n{list_templates()}"
    if list_:
        summaries = {name: one.summary for name, one in TEMPLATES.items()}
        print(dumps({"templates": summaries}) if json else choices)
        return
    if folder is None:
        raise InputError(f"No folder was given. {choices}")
    result = init(folder, template)
    if json:
        print(result.model_dump_json())
        return
    print(f"Started a project from the {template} template in {result.root}:")
    print(*(f"  {name}" for name in result.files), sep="\n")
    for note in result.notes:
        print(f"\n{note}")
    print("\nNext:")
    if result.root != Path.cwd().resolve():
        print(f"  {change_folder(folder)}")
    print(*(f"  calibrate {command}" for command in ("tune", "check", "verify")), sep="\n")
