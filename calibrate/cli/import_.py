"""`calibrate import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from calibrate.cli.options import Json
from calibrate.phrases import count


def import_(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A table with the columns level, intensity and salt (the layout seed), and one "
            "for each other setting that is tuned. It may have star_2, star_3 and par.",
        ),
    ],
    decimal: Annotated[
        Literal["point", "comma"] | None,
        typer.Option(help="The file's decimal mark, where it leaves that in doubt."),
    ] = None,
    json: Json = False,
) -> None:
    """Start from the settings that your game already ships."""
    from calibrate.project.folder import Project
    from calibrate.project.level_set import name_levels
    from calibrate.tune.importing import import_levels

    result = import_levels(Project.find(), file, decimal=decimal)
    if json:
        print(result.model_dump_json())
        return
    print(f"Imported {count(len(result.adopted), 'level')} into generated_tables/levels.json.")
    remarks = {
        "Already in the table": result.unchanged,
        "Had another setting or other stars in the table, now replaced": result.replaced,
        "Not in the file, and left as they were": result.unlisted,
    }
    lines = [f"{remark}: {name_levels(levels)}." for remark, levels in remarks.items() if levels]
    next_step = (
        "Next, `calibrate verify` measures them, and `calibrate tune` changes only those that are "
        "out of band and not locked."
    )
    print(*lines, *result.warnings, next_step, sep="\n")
