"""`calibrate report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.options import Jobs, Json, Scheduler
from calibrate.cli.output import printable, prose
from calibrate.phrases import count

if TYPE_CHECKING:
    from calibrate.report.verdict import ShipVerdict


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
    """Say whether the table is safe to ship, and write an HTML page of every level."""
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
    print(_in_words(result.verdict))
    if result.attention:
        print("\nNeeds attention:")
    for title in result.attention:
        print(f"  {printable(title)}")
    print()
    if result.figures:
        print(f"Saved {count(len(result.figures), 'file')} in {result.figures[0].parent}")
    print(f"Wrote {result.page}")


def _in_words(verdict: "ShipVerdict") -> str:
    from calibrate.audit.pairing import name_any_levels

    lines = [prose(f"{verdict.headline}. {verdict.reason}")]
    for name, levels in (("See", verdict.levels), ("Undecided:", verdict.undecided)):
        if levels:
            lines.append(prose(f"{name} {name_any_levels(levels)}."))
    if verdict.first_step:
        lines.append(prose(f"Do first: {verdict.first_step}{':' if verdict.command else '.'}"))
    if verdict.command:
        lines.append(f"  {verdict.command}")
    return "\n".join(lines)
