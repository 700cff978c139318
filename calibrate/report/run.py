"""`report`: write the page, and the figures alone if asked."""

from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.plan import select
from calibrate.project.files import write_atomically
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.report.attention import concerns
from calibrate.report.dossier import gather
from calibrate.verify.survey import Survey, saved_survey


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
    # Matplotlib is slow to import, and everyone who imports the API would wait for it.
    from calibrate.report.figures import draw_figures, save_figures
    from calibrate.report.page import render_page
    from calibrate.report.theme import drawing

    page = page_path(project, out)
    dossier = gather(project, survey or saved_survey(project))
    saved = []
    with drawing():
        drawn = draw_figures(dossier)
        write_atomically(page, render_page(dossier, drawn))
        if figures is not None:
            chosen = [] if levels is None else select((v.plan for v in dossier.levels), levels)
            views = (dossier.by_level[level.number] for level in chosen)
            saved = save_figures(Path(figures).resolve(), drawn, views)
    return Report(page=page, figures=saved, attention=[one.title for one in concerns(dossier)])


def page_path(project: Project, out: Path | str | None) -> Path:
    if out is None:
        return project.scratch("report.html")
    if Path(out).is_dir():
        raise InputError(f"--out: {out} is a folder. Name a file, such as report.html.")
    return Path(out).resolve()
