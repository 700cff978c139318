"""`calibrate fit`."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli import telemetry_options as telemetry
from calibrate.cli.options import Jobs, Json, Levels, Scheduler
from calibrate.cli.output import raise_failures


def fit(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Players' attempts; telemetry/ if none is named."),
    ] = None,
    levels: Levels = None,
    table: telemetry.Table = None,
    column: telemetry.Column = None,
    outcome: telemetry.Outcome = None,
    where: telemetry.Where = None,
    since: telemetry.Since = None,
    until: telemetry.Until = None,
    abandoned: telemetry.Abandoned = None,
    date_order: telemetry.DateOrder = None,
    decimal: telemetry.Decimal = None,
    sheet: telemetry.Sheet = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Fit the human model's parameters to players, verb by verb."""
    from calibrate.audit.fitting.run import fit
    from calibrate.cli.fit_summary import paragraphs
    from calibrate.measure.runner import Workers
    from calibrate.project.folder import Project
    from calibrate.telemetry import ReadOptions

    project = Project.find()
    reading = ReadOptions.of(
        project,
        column=column,
        outcome=outcome,
        where=where,
        since=since,
        until=until,
        abandoned=abandoned,
        date_order=date_order,
        decimal=decimal,
        sheet=sheet,
    )
    workers = Workers(jobs, scheduler, show_progress=True)
    result = fit(project, files or (), table=table, levels=levels, reading=reading, workers=workers)
    print(result.model_dump_json() if json else "\n\n".join(paragraphs(result)))
    raise_failures(result.failures)
