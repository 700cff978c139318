"""What all figures share, such as colours that colour-blind readers can tell apart."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from calibrate.errors import InputError

BLUE = "#0072B2"
SKY = "#56B4E9"
ORANGE = "#E69F00"
GREY = "#777777"


def literal(text: str) -> str:
    """A name from a game, which matplotlib must not read as mathematics."""
    return text.replace("$", r"\$")


def rate_figure() -> tuple[Figure, Axes]:
    """A figure whose vertical axis is a clear rate."""
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot()
    axes.set(ylim=(-0.02, 1.02), ylabel="clear rate")
    axes.yaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    return figure, axes


def save_figure(figure: Figure, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=120)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: the plot cannot be saved there: {error}") from error
