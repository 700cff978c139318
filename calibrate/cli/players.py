"""`calibrate players`."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from calibrate.cli.options import Json, Levels
from calibrate.cli.telemetry_options import Files, ReadingFlags, Table, with_reading_options

QuitAfterDays = Annotated[
    float | None,
    typer.Option(
        metavar="DAYS",
        help="Count a player as gone after this long with no attempt. If unset, it is the break "
        "from which hardly anyone in the data came back.",
    ),
]
AllLevels = Annotated[bool, typer.Option("--all", help="List every level.")]


@with_reading_options
def players(
    files: Files = None,
    compare: Annotated[
        str | None,
        typer.Option(
            metavar="SIDES",
            help="Did a change work? Compare two sides, as in build=1.4,1.5 or group=A,B or "
            "date=2025-03-15.",
        ),
    ] = None,
    quit_after_days: QuitAfterDays = None,
    levels: Levels = None,
    in_full: AllLevels = False,
    table: Table = None,
    json: Json = False,
    **reading: Unpack[ReadingFlags],
) -> None:
    """Show where players quit, and why. It needs only telemetry: no project and no bot."""
    from calibrate.cli.players_summary import paragraphs
    from calibrate.players.run import players
    from calibrate.project.folder import Project
    from calibrate.project.location import CONFIG_FILE
    from calibrate.telemetry import ReadOptions

    in_a_project = any((one / CONFIG_FILE).exists() for one in (Path.cwd(), *Path.cwd().parents))
    project = Project.find() if in_a_project else None
    result = players(
        project,
        files or (),
        table=table,
        levels=levels,
        reading=ReadOptions.of(project, **reading),
        compare=compare,
        quit_after_days=quit_after_days,
    )
    print(result.model_dump_json() if json else "\n\n".join(paragraphs(result, in_full)))
