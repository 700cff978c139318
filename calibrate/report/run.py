"""`report`: write the page, and the figures alone if asked."""

from itertools import chain
from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.measure.catalogue import select
from calibrate.measure.survey import Survey, saved_survey
from calibrate.project.files import write_atomically
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.report.attention import concerns
from calibrate.report.curve_plots import plot_curve, plot_skills, plot_verbs
from calibrate.report.dossier import gather
from calibrate.report.history_plots import plot_audit, plot_retune
from calibrate.report.level_plot import plot_level
from calibrate.report.page import render_page
from calibrate.report.theme import drawing, save_figure

PLOTS = {
    "curve": plot_curve,
    "verbs": plot_verbs,
    "skills": plot_skills,
    "retune": plot_retune,
    "audit": plot_audit,
}
FIGURE_FORMATS = ("png", "svg")


class Report(BaseModel):
    """The files written, and the titles of what the page opens on."""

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
    page = page_path(project, out)
    dossier = gather(project, survey or saved_survey(project))
    saved = []
    with drawing():
        drawn = {name: figure for name, plot in PLOTS.items() if (figure := plot(dossier))}
        write_atomically(page, render_page(dossier, drawn))
        if figures is not None:
            chosen = [] if levels is None else select([v.listing for v in dossier.levels], levels)
            own = ((f"level-{v.number}", plot_level(dossier.by_level[v.number])) for v in chosen)
            for name, figure in chain(drawn.items(), own):
                for extension in FIGURE_FORMATS:
                    saved.append(Path(figures).resolve() / f"{name}.{extension}")
                    save_figure(figure, saved[-1])
    return Report(page=page, figures=saved, attention=[one.title for one in concerns(dossier)])


def page_path(project: Project, out: Path | str | None) -> Path:
    if out is None:
        return project.scratch("report.html")
    if Path(out).is_dir():
        raise InputError(f"--out: {out} is a folder. Name a file, such as report.html.")
    return Path(out).resolve()
