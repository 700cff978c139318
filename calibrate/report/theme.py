"""What all figures share: axes, labels, and colours that colour-blind readers can tell apart."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from calibrate.errors import InputError

BLUE = "#0072b2"
SKY = "#56b4e9"
ORANGE = "#d98200"
PURPLE = "#8e3b8e"
RED = "#c8323c"
GREY = "#777777"
INK = "#1f2933"
PAPER = "#ffffff"
# The page swaps each colour for the style sheet's variable of this name, to follow light and dark.
PALETTE = {
    "blue": BLUE,
    "sky": SKY,
    "orange": ORANGE,
    "purple": PURPLE,
    "red": RED,
    "grey": GREY,
    "ink": INK,
    "paper": PAPER,
}
LONGEST_LABEL = 28
MOST_ROWS = 24


@contextmanager
def report_style() -> Iterator[None]:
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


def escaped(text: str) -> str:
    """A name from a game, which matplotlib must not read as mathematics, nor XML refuse."""
    return "".join(char if char.isprintable() else " " for char in text).replace("$", r"\$")


def label(name: str) -> str:
    """A name that is short enough to leave room for the plot."""
    return escaped(name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…")


def page_figure(height_inches: float, *, on_phone: bool = False) -> Figure:
    """A figure as wide as the page."""
    return Figure(figsize=(3.6 if on_phone else 11, height_inches), layout="constrained")


def rate_axes(axes: Axes) -> Axes:
    """Make the vertical axis a clear rate."""
    axes.set(ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(xmax=1))
    return _plain(axes)


def value_axes(axes: Axes) -> Axes:
    """Make the vertical axis a metric or a setting, written out in full whatever its scale."""
    axes.yaxis.set_major_formatter("{x:,.10g}")
    return _plain(axes)


def _plain(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.2)
    axes.set_axisbelow(True)
    return axes


def scatter(axes: Axes, points: Sequence[tuple[Any, Any]], marker: str, **options: Any) -> None:
    """With no points, there is no entry in the legend either."""
    if points:
        axes.plot(*zip(*points, strict=True), marker, **options)


def shared_legend(figure: Figure, place: Any = "outside upper left") -> None:
    """One row, in which a mark that several panels use is named once."""
    entries = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
    marks = {name: mark for entry in entries for mark, name in entry}
    if marks:
        figure.legend(marks.values(), marks.keys(), loc=place, ncols=len(marks), frameon=False)


def save_figure(figure: Figure, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=120)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: the plot cannot be saved there: {error}") from error


def dot_size(count: int) -> float:
    """In points: smaller as the dots crowd."""
    return float(np.clip(75 / np.sqrt(max(count, 1)), 2, 6))


def error_bars(
    axes: Axes, spans: Sequence[tuple[float, float, float]], color: str, name: str | None = None
) -> None:
    """Upright lines, each an x, a low and a high. As one broken line they keep the SVG small."""
    if spans:
        x, low, high = np.array(spans, float).T
        gap = np.full(len(spans), np.nan)
        path = np.column_stack([x, x, gap]).ravel(), np.column_stack([low, high, gap]).ravel()
        axes.plot(*path, color=color, alpha=0.35, linewidth=dot_size(len(spans)) / 5, label=name)


def range_strip(axes: Axes, ranges: Mapping[int, tuple[float, float] | None], name: str) -> None:
    """Each level's range, with a gap where it has none. A level's reaches halfway to the next."""
    if any(ranges.values()):
        numbers = np.array(list(ranges), float)
        edges = [numbers[0] - 0.5, *(numbers[1:] + numbers[:-1]) / 2, numbers[-1] + 0.5]
        ends = np.array([one or (None, None) for one in ranges.values()], float)
        x, (lows, highs) = np.repeat(edges, 2)[1:-1], np.repeat(ends, 2, axis=0).T
        axes.fill_between(x, lows, highs, color=SKY, alpha=0.25, linewidth=0, label=name)


def level_limits(numbers: Sequence[int]) -> tuple[float, float]:
    margin = max(0.5, (max(numbers) - min(numbers)) / 150)
    return min(numbers) - margin, max(numbers) + margin


def level_axis(axes: Axes, numbers: Sequence[int], ticks: int = 10) -> None:
    axes.set(xlim=level_limits(numbers))
    least = min(len(numbers), 2)
    locator = MaxNLocator(ticks, integer=True, min_n_ticks=least, steps=[1, 2, 5])
    axes.xaxis.set_major_locator(locator)
    axes.ticklabel_format(axis="x", style="plain", useOffset=False)


def named_rows(axes: Axes, names: Sequence[str]) -> None:
    """One row a verb, from the top down, against a clear rate. Rows past the most are cut off."""
    shown = names[:MOST_ROWS]
    axes.set_yticks(range(len(shown)), [label(name) for name in shown])
    axes.set(xlim=(-0.03, 1.03), ylim=(len(shown) - 0.5, -0.5))
    axes.set(xlabel="clear rate" + omitted_verbs_note(len(shown), len(names)))
    axes.xaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", alpha=0.2)
    axes.set_axisbelow(True)


def omitted_verbs_note(shown: int, verbs: int) -> str:
    return f" (the first {shown} of {verbs} level types)" if shown < verbs else ""


def height_for_rows(rows: int) -> float:
    """In inches."""
    return max(3.6, 1.2 + 0.25 * min(rows, MOST_ROWS))
