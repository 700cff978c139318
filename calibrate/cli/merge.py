"""`calibrate merge`."""

from typing import Annotated, Literal

import typer

from calibrate.cli.options import Json
from calibrate.cli.output import printable


def merge(
    prefer: Annotated[
        Literal["ours", "theirs"] | None,
        typer.Option(
            help="The side to keep where nothing else decides. As in git, ours is the upper one."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Settle a git merge conflict in the generated files, keeping both sides' good rows."""
    from calibrate.project.folder import Project
    from calibrate.project.level_set import name_levels
    from calibrate.tune.merging import merge

    result = merge(Project.find(), prefer=prefer)
    if json:
        print(result.model_dump_json())
        return
    kept = {"our": result.ours, "their": result.theirs}
    lines = [f"Kept {side} side for {name_levels(own)}." for side, own in kept.items() if own]
    names = printable(", ".join(path.name for path in result.written))
    lines.append(f"Wrote {names}. Stage each with `git add`." if names else "Nothing to settle.")
    if result.out_of_date:
        lines.append(
            f"Neither side measured {name_levels(result.out_of_date)} in the game as it is now. "
            "Run `calibrate tune`."
        )
    print(*lines, *result.warnings, sep="\n")
