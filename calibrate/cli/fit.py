"""`calibrate fit`."""

from typing import Unpack

from calibrate.cli.options import Jobs, Json, Levels, Scheduler
from calibrate.cli.output import raise_failures
from calibrate.cli.telemetry_options import Files, ReadingFlags, Table, with_reading_options


@with_reading_options
def fit(
    files: Files = None,
    levels: Levels = None,
    table: Table = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    **reading: Unpack[ReadingFlags],
) -> None:
    """Find bot parameters, such as reaction time, that match your players. Changes no file."""
    from calibrate.cli.fit_summary import paragraphs
    from calibrate.fit.run import fit
    from calibrate.measure.runner import Workers
    from calibrate.project.folder import Project
    from calibrate.telemetry import ReadOptions

    project = Project.find()
    result = fit(
        project,
        files or (),
        table=table,
        levels=levels,
        reading=ReadOptions.of(project, **reading),
        workers=Workers(jobs, scheduler, show_progress=True),
    )
    print(result.model_dump_json() if json else "\n\n".join(paragraphs(result)))
    raise_failures(result.failures)
