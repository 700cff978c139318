"""Figures along the game of all but the clear rate: targets, levers, near losses and stars."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from calibrate.report import theme
from calibrate.report.data import ReportData
from calibrate.report.levels import MEDIAN_LABELS, LevelView
from calibrate.report.theme import BLUE, GREY, ORANGE, PURPLE, RED, SKY, label
from calibrate.report.words import metric_name, target_name
from calibrate.stats.median import MedianVerdict
from calibrate.verify.endings import PROGRESS_BINS

MEDIAN_MARKERS: dict[MedianVerdict, tuple[str, str]] = {
    "in_range": ("o", BLUE),
    "undecided": ("D", GREY),
    "too_high": ("^", RED),
    "too_low": ("v", RED),
}
# Drawn hollow, since two stars may ask for the same.
STAR_MARKERS = (("o", BLUE), ("s", ORANGE), ("^", PURPLE), ("D", RED), ("v", SKY))
MOST_PANELS = 16
MOST_IN_ONE_COLUMN = 3


def plot_targets(data: ReportData) -> Figure | None:
    if not (metrics := data.target_metrics):
        return None
    titles = [f"median {target_name(label(one.name), one.of, data.estimated)}" for one in metrics]
    figure, panels = _stacked(data, titles, inches=2.1)
    size = theme.dot_size(len(data.levels) * (1 + (len(metrics) > MOST_IN_ONE_COLUMN)))
    for axes, metric in zip(panels, metrics, strict=False):
        found = {one.number: one.medians[metric] for one in data.levels if metric in one.medians}
        ranges = {n: found[n].range if n in found else None for n in data.by_level}
        theme.range_strip(axes, ranges, "target range")
        spans = [(n, *one.interval) for n, one in found.items() if one.interval]
        theme.error_bars(axes, spans, GREY, "95% interval")
        for verdict, (marker, color) in MEDIAN_MARKERS.items():
            points = [(n, one.median) for n, one in found.items() if one.verdict == verdict]
            ms, name = size + 2.5 * (marker in "^v"), MEDIAN_LABELS[verdict]
            theme.scatter(axes, points, marker, color=color, ms=ms, mew=0, label=name)
    theme.shared_legend(figure)
    return figure


def plot_levers(data: ReportData) -> Figure | None:
    """Each on a scale of its own, since a move limit and a spawn chance share none."""
    if not data.has_levers_or_targets:
        return None
    figure, panels = _stacked(data, [label(name) for name in data.levers], inches=1.4)
    size = theme.dot_size(len(data.levels) * 2)
    for axes, name in zip(panels, data.levers, strict=False):
        values = np.array([level.settings.get(name) for level in data.levels], float)
        axes.step(list(data.by_level), values, where="mid", color=BLUE, alpha=0.35, linewidth=1)
        axes.plot(list(data.by_level), values, "o", color=BLUE, ms=size, mew=0)
        is_whole = not np.any(values % 1 > 0)
        axes.yaxis.set_major_locator(
            MaxNLocator(4, steps=[1, 2, 5], integer=is_whole, min_n_ticks=1)
        )
    return figure


def plot_losses(data: ReportData) -> Figure | None:
    if not (shares := data.loss_progress):
        return None
    figure = theme.page_figure(2.8)
    pooled, along = figure.subplots(1, 2, width_ratios=(2, 3))
    middles = (np.arange(PROGRESS_BINS) + 0.5) / PROGRESS_BINS
    theme.value_axes(pooled).set(xlim=(0, 1), xlabel="progress when lost", ylabel="share of losses")
    pooled.bar(middles, shares, 0.9 / PROGRESS_BINS, color=PURPLE)
    pooled.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
    for axis in (pooled.xaxis, pooled.yaxis):
        axis.set_major_formatter(PercentFormatter(xmax=1, decimals=0))
    theme.rate_axes(along).set(xlabel="level", ylabel="median progress when lost")
    theme.level_axis(along, list(data.by_level))
    medians = [
        (one.number, one.verdict.medians["progress"])
        for one in data.levels
        if one.verdict and "progress" in one.verdict.medians
    ]
    theme.scatter(along, medians, "o", color=PURPLE, ms=theme.dot_size(len(medians) * 2), mew=0)
    return figure


def plot_extra(data: ReportData) -> Figure | None:
    if not data.extras:
        return None
    titles = [f"clear rate with {one.extra:g} more {label(one.lever)}" for one in data.extras]
    figure, panels = _stacked(data, titles, inches=2.3)
    size = theme.dot_size(len(data.levels))
    for axes, extra in zip(panels, data.extras, strict=False):
        theme.rate_axes(axes)
        theme.error_bars(axes, extra.rates, GREY)
        numbers, before, after = zip(*extra.rates, strict=True)
        axes.plot(numbers, before, "o", color=BLUE, ms=size, mew=0, label="as it ships")
        axes.plot(numbers, after, "P", color=ORANGE, ms=size + 1, mew=0, label="with more")
    theme.shared_legend(figure)
    return figure


def plot_stars(data: ReportData) -> Figure | None:
    groups: dict[str, list[LevelView]] = {}
    for level in data.starred:
        groups.setdefault(level.star_metric, []).append(level)
    if not groups:
        return None
    titles = [f"{metric_name(label(name), data.estimated)} for each star" for name in groups]
    figure, panels = _stacked(data, titles, inches=2.3)
    size = theme.dot_size(len(data.levels))
    for axes, levels in zip(panels, groups.values(), strict=False):
        for (name, points), (marker, color) in zip(_stars(levels), cycle(STAR_MARKERS)):
            theme.scatter(axes, points, marker, color=color, ms=size + 1, mfc="none", label=name)
        pars = [(one.number, one.plan.row.par) for one in levels if one.plan.row.par is not None]
        theme.scatter(axes, pars, "_", color=GREY, ms=size + 2, label="par")
    theme.shared_legend(figure)
    return figure


def _stars(levels: Sequence[LevelView]) -> Iterator[tuple[str, list[tuple[int, float]]]]:
    """Any clear earns one star, so the first threshold is of the second."""
    for index in range(max(len(one.stars) for one in levels)):
        points = [(one.number, one.stars[index]) for one in levels if one.stars[index:]]
        yield f"{index + 2} stars", points


def _stacked(data: ReportData, titles: Sequence[str], inches: float) -> tuple[Figure, list[Axes]]:
    """A panel for each title, up to the most, all with the game's levels along them."""
    shown = titles[:MOST_PANELS]
    across = 1 if len(shown) <= MOST_IN_ONE_COLUMN else 2
    rows = math.ceil(len(shown) / across)
    figure = theme.page_figure(0.6 + inches * rows)
    for index, title in enumerate(shown):
        axes = theme.value_axes(figure.add_subplot(rows, across, index + 1))
        axes.set_title(title, loc="left", fontweight="bold")
        theme.level_axis(axes, list(data.by_level), ticks=10 // across)
    note = f" (the first {len(shown)} of {len(titles)} charts)" * (shown != titles)
    figure.supxlabel(f"level{note}", fontsize="medium")
    return figure, figure.axes
