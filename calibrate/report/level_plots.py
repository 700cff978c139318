"""Figures of one level, as files. The page draws the same from data, to stay small."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from calibrate.phrases import figure as short
from calibrate.report import theme
from calibrate.report.data import ReportData
from calibrate.report.levels import MEDIAN_LABELS, LevelView
from calibrate.report.target_plots import MEDIAN_MARKERS
from calibrate.report.theme import BLUE, GREY, ORANGE, PURPLE, SKY, label, rate_axes
from calibrate.report.words import figures, metric_name, settings, target_name
from calibrate.stats.estimator import interval
from calibrate.verify.endings import BINS, Endings


def plot_level(data: ReportData, number: int) -> Figure:
    level = data.by_level[number]
    figure = theme.page_figure(max(4.2, 1 + 0.8 * len(level.medians)))
    rate = "–" if level.rate is None else f"{level.rate:.0%}"
    title = f"Level {number} ({label(level.verb)}): {data.status_labels[level.status]}, {rate} "
    title += f"against a band of {level.band}" if level.has_band else "cleared"
    shipped = textwrap.wrap(settings(level.settings.items()), 120) * data.has_levers_or_targets
    figure.suptitle("\n".join((title, *map(theme.escaped, shipped))))
    left, right = figure.subfigures(1, 2, squeeze=False)[0]
    if level.medians:
        _draw_medians(list(left.subplots(len(level.medians), squeeze=False)[:, 0]), level, data)
    elif level.scan:
        _draw_scan(left.add_subplot(), level)
    else:
        left.text(0.5, 0.5, "No record is saved of what the tuner tried.", ha="center")
    if level.survey and (causes := level.survey.endings.causes):
        rows = right.subplots(len(causes), sharex=True, sharey=True, squeeze=False)[:, 0]
        _draw_endings(list(rows), level.survey.endings, data.estimated)
    else:
        right.text(0.5, 0.5, "No loss was measured.", ha="center")
    return figure


def _draw_medians(rows: list[Axes], level: LevelView, data: ReportData) -> None:
    for axes, (metric, one) in zip(rows, level.medians.items(), strict=True):
        found = "not measured"
        axes.axvspan(*one.range, color=SKY, alpha=0.25, linewidth=0)
        if one.interval:
            axes.plot(one.interval, (0, 0), color=GREY)
        if one.median is not None and one.verdict:
            found = f"{short(one.median)}, {MEDIAN_LABELS[one.verdict]}"
            marker, color = MEDIAN_MARKERS[one.verdict]
            axes.plot(one.median, 0, marker, color=color, markersize=8)
        name = target_name(label(metric.name), metric.of, data.estimated)
        axes.set_title(f"{name}: {found} (target {figures(one.range)})", loc="left")
        axes.set_yticks([])
        axes.spines[["top", "right", "left"]].set_visible(False)


def _draw_scan(axes: Axes, level: LevelView) -> None:
    title = "What an earlier tune tried" if level.scan_may_be_stale else "What the tuner tried"
    rate_axes(axes).set(title=title, xlabel=label(level.plan.lever.name), ylabel="clear rate")
    if level.has_band:
        axes.axhspan(*level.band, color=SKY, alpha=0.25, linewidth=0, label="band")
    if level.plateau:
        axes.axvspan(*level.plateau, color=ORANGE, alpha=0.25, linewidth=0, label="stable range")
    axes.axvline(level.plan.value, color=ORANGE, label=f"shipped, {level.plan.value:g}")
    salt = level.plan.row.salt
    own = [one for one in level.scan if one.salt == salt]
    others = [one for one in level.scan if one.salt != salt]
    theme.error_bars(axes, [(one.value, *interval(one.clears, one.trials)) for one in own], BLUE)
    for scan, marker, color, name in (
        (others, "x", GREY, "other layouts"),
        (own, "o", BLUE, f"layout seed {salt}"),
    ):
        points = [(one.value, one.clears / one.trials) for one in scan]
        theme.scatter(axes, points, marker, color=color, ms=5, label=name)
    # A scan that went no further than the plateau would be filled by it.
    if level.plateau:
        low, high = level.plateau
        axes.update_datalim([(2 * low - high, 0), (2 * high - low, 0)])
        axes.autoscale(axis="x")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=5, columnspacing=1)


def _draw_endings(rows: list[Axes], endings: Endings, estimated: bool | None) -> None:
    for axes, cause in zip(rows, endings.causes, strict=True):
        axes.set_title(f"{label(cause.name or 'other causes')}: {cause.losses} lost", loc="left")
        axes.spines[["top", "right"]].set_visible(False)
        if cause.when:
            axes.stairs(cause.when, np.linspace(0, endings.longest, BINS + 1), fill=True, fc=PURPLE)
            axes.yaxis.set_major_locator(MaxNLocator(2, integer=True))
            axes.set(ylabel="runs")
        else:
            axes.barh(0, cause.losses, color=PURPLE)
            axes.set_yticks([])
    rows[-1].set(xlabel=metric_name(endings.clock or "runs", estimated))
