"""`report`: write the page, and the figures alone if asked."""

from itertools import chain
from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.project.files import write_atomically
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.report.attention import alerts
from calibrate.report.data import gather
from calibrate.report.verdict import NOT_JUDGED, ShipVerdict, ship_verdict
from calibrate.verify.survey import Survey, saved_survey


class Report(BaseModel):
    """Whether the table is safe to ship, the files written, and the titles of the problems."""

    verdict: ShipVerdict = NOT_JUDGED
    page: Path
    figures: list[Path]
    attention: list[str]


def report(
    project: Project,
    survey: Survey | None = None,
    *,
    out: Path | str | None = None,
    figures: Path | str | None = None,
    levels: LevelSet | str | None = None,
) -> Report:
    """Draw what is saved. Only a fresh `survey` lets the page vouch that the game is unchanged.

    `figures` is a folder for each figure alone, and for one more of each of `levels`.
    """
    # Matplotlib is slow to import, and everyone who imports the API would wait for it.
    from calibrate.report.game_plots import draw_figures
    from calibrate.report.level_plots import plot_level
    from calibrate.report.page import render_page
    from calibrate.report.theme import report_style, save_figure

    page = page_path(project, out)
    data = gather(project, survey or saved_survey(project))
    found = alerts(data)
    verdict = ship_verdict(data, found)
    saved = []
    with report_style():
        drawn = draw_figures(data)
        write_atomically(page, render_page(data, verdict, found, drawn))
        if figures is not None:
            chosen = [] if levels is None else [one.number for one in data.plan.select(levels)]
            plots = ((f"level-{level}", plot_level(data, level)) for level in chosen)
            for name, figure in chain(drawn.items(), plots):
                for extension in ("png", "svg"):
                    saved.append(Path(figures).resolve() / f"{name}.{extension}")
                    save_figure(figure, saved[-1])
    return Report(verdict=verdict, page=page, figures=saved, attention=[one.title for one in found])


def page_path(project: Project, out: Path | str | None) -> Path:
    if out is None:
        return project.scratch("report.html")
    if Path(out).is_dir():
        raise InputError(f"--out: {out} is a folder. Name a file, such as report.html.")
    return Path(out).resolve()
