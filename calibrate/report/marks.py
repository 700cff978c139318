"""Marks that several figures draw."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from calibrate.report.theme import label

MOST_ROWS = 24


def dot_size(count: int) -> float:
    """In points: smaller as the dots crowd."""
    return float(np.clip(75 / np.sqrt(max(count, 1)), 2, 6))


def whiskers(
    axes: Axes, spans: Sequence[tuple[float, float, float]], color: str, name: str | None = None
) -> None:
    """Upright lines, each an x, a low and a high. As one broken line they keep the SVG small."""
    if spans:
        x, low, high = np.array(spans, float).T
        gap = np.full(len(spans), np.nan)
        path = np.column_stack([x, x, gap]).ravel(), np.column_stack([low, high, gap]).ravel()
        axes.plot(*path, color=color, alpha=0.35, linewidth=dot_size(len(spans)) / 5, label=name)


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
    axes.set(xlabel="clear rate" + cut_short(len(shown), len(names)))
    axes.xaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", alpha=0.2)
    axes.set_axisbelow(True)


def cut_short(shown: int, verbs: int) -> str:
    return f" (the first {shown} of {verbs} verbs)" if shown < verbs else ""


def height_for_rows(rows: int) -> float:
    """In inches."""
    return max(3.6, 1.2 + 0.25 * min(rows, MOST_ROWS))
