"""The report's figures by name, and saving them alone."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from matplotlib.figure import Figure

from calibrate.report.curve_plots import plot_curve, plot_skills, plot_verbs
from calibrate.report.dossier import Dossier
from calibrate.report.history_plots import plot_audit, plot_retune
from calibrate.report.level_plot import plot_level
from calibrate.report.levels import LevelView
from calibrate.report.theme import save_figure

PLOTS = {
    "curve": plot_curve,
    "verbs": plot_verbs,
    "skills": plot_skills,
    "retune": plot_retune,
    "audit": plot_audit,
}
FORMATS = ("png", "svg")


def draw_figures(dossier: Dossier) -> dict[str, Figure]:
    """Those for which there is something to draw."""
    return {name: figure for name, plot in PLOTS.items() if (figure := plot(dossier))}


def save_figures(
    folder: Path, figures: Mapping[str, Figure], levels: Iterable[LevelView]
) -> list[Path]:
    def save(name: str, figure: Figure) -> list[Path]:
        paths = [folder / f"{name}.{extension}" for extension in FORMATS]
        for path in paths:
            save_figure(figure, path)
        return paths

    whole = [path for name, figure in figures.items() for path in save(name, figure)]
    return whole + [path for one in levels for path in save(f"level-{one.number}", plot_level(one))]
