"""`calibrate forecast`."""

from pathlib import Path
from typing import Annotated, Any, Unpack

import typer

from calibrate.cli.options import Jobs, Json, Scheduler
from calibrate.cli.players import AllLevels, QuitAfterDays
from calibrate.cli.telemetry_options import Files, ReadingFlags, with_reading_options


def _assumed(text: str, metavar: str = "SHARE", most: float = 1) -> Any:
    return typer.Option(min=0, max=most, metavar=metavar, help=f"Where no data shows it: {text}")


@with_reading_options
def forecast(
    files: Files = None,
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The levels.json that players had, to compare with."),
    ] = None,
    quit_after_days: QuitAfterDays = None,
    quit_after_failure: Annotated[
        float | None, _assumed("the share who quit after each failure, as in 0.01.")
    ] = None,
    quit_after_clear: Annotated[
        float | None, _assumed("the share who quit after each clear, as in 0.002.")
    ] = None,
    skill_spread: Annotated[
        float | None, _assumed("how far players differ, in log-odds, as in 0.8.", "SPREAD", 3)
    ] = None,
    in_full: AllLevels = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    **reading: Unpack[ReadingFlags],
) -> None:
    """Predict how far new players will get through the table, against the one that players had."""
    from calibrate.cli.forecast_summary import paragraphs
    from calibrate.forecast.assumptions import Assumptions
    from calibrate.forecast.run import forecast
    from calibrate.measure.runner import Workers
    from calibrate.project.files import validate
    from calibrate.project.folder import Project
    from calibrate.telemetry import ReadOptions

    flags = {
        "quit_after_failure": quit_after_failure,
        "quit_after_clear": quit_after_clear,
        "skill_spread": skill_spread,
    }
    given = {name: value for name, value in flags.items() if value is not None}
    project = Project.find()
    result = forecast(
        project,
        files or (),
        table=table,
        reading=ReadOptions.of(project, **reading),
        assumptions=validate(given, Assumptions, "The command's options"),
        quit_after_days=quit_after_days,
        workers=Workers(jobs, scheduler, show_progress=True),
    )
    print(result.model_dump_json() if json else "\n\n".join(paragraphs(result, in_full)))
