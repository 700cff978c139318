"""What all figures share, such as colours that colour-blind readers can tell apart."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from calibrate.errors import InputError

BLUE = "#0072b2"
SKY = "#56b4e9"
ORANGE = "#d98200"
PURPLE = "#8e3b8e"
GREY = "#777777"
INK = "#1f2933"
PAPER = "#ffffff"
# The page swaps each colour for the style sheet's variable of this name, to follow light and dark.
PALETTE = {
    "blue": BLUE,
    "sky": SKY,
    "orange": ORANGE,
    "purple": PURPLE,
    "grey": GREY,
    "ink": INK,
    "paper": PAPER,
}
LONGEST_LABEL = 28


@contextmanager
def drawing() -> Iterator[None]:
    """The report's own style, whatever the user's matplotlibrc says."""
    settings = {
        **dict.fromkeys(("text.color", "axes.labelcolor"), INK),
        **dict.fromkeys(("xtick.labelcolor", "ytick.labelcolor"), INK),
        **dict.fromkeys(("axes.edgecolor", "grid.color", "xtick.color", "ytick.color"), GREY),
        "font.size": 9,
        "axes.titlesize": 10,
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "calibrate",
    }
    with style.context(["default", settings]), warnings.catch_warnings():
        # SVG keeps text as text, and the browser has fonts that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def literal(text: str) -> str:
    """A name from a game, which matplotlib must not read as mathematics, nor XML refuse."""
    return "".join(char if char.isprintable() else " " for char in text).replace("$", r"\$")


def label(name: str) -> str:
    """A name that is short enough to leave room for the plot."""
    return literal(name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…")


def canvas(height_inches: float) -> Figure:
    """A figure as wide as the page."""
    return Figure(figsize=(11, height_inches), layout="constrained")


def rate_axes(axes: Axes) -> Axes:
    """Make the vertical axis a clear rate."""
    axes.set(ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.2)
    axes.set_axisbelow(True)
    return axes


def rate_figure() -> tuple[Figure, Axes]:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    return figure, rate_axes(figure.add_subplot(ylabel="clear rate"))


def save_figure(figure: Figure, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=120)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: the plot cannot be saved there: {error}") from error
