"""`calibrate report`."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.options import Jobs, Json, Scheduler
from calibrate.cli.output import printable
from calibrate.phrases import count


def report(
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to write it; .calibrate/report.html if unset."),
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save each figure, as PNG and SVG.")
    ] = None,
    levels: Annotated[
        str | None,
        typer.Option(metavar="1-50,72", help="Measure only these. --figures draws each too."),
    ] = None,
    minutes: Annotated[
        float, typer.Option(metavar="N", help="Time limit for measuring. The next run goes on.")
    ] = 1,
    no_play: Annotated[
        bool, typer.Option("--no-play", help="Use saved results only, and run no bots.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Write an HTML page that shows each level's difficulty, and what needs attention."""
    from calibrate.measure.runner import Workers
    from calibrate.project.folder import Project
    from calibrate.report.run import page_path, report
    from calibrate.verify.survey import survey

    project = Project.find()
    page = page_path(project, out)
    workers = Workers(jobs, scheduler, show_progress=True)
    surveyed = survey(project, levels=levels, minutes=0 if no_play else minutes, workers=workers)
    result = report(project, surveyed, out=page, figures=figures, levels=levels)
    if json:
        print(result.model_dump_json())
        return
    print("Needs attention:" if result.attention else "Nothing needs attention.")
    for title in result.attention:
        print(f"  {printable(title)}")
    if result.figures:
        print(f"Saved {count(len(result.figures), 'file')} in {result.figures[0].parent}")
    print(f"Wrote {result.page}")
