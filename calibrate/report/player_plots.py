"""Figures of players as a population: who gets how far, how hard it is, and the forecast."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calibrate.report import theme
from calibrate.report.data import ReportData
from calibrate.report.theme import BLUE, GREY, ORANGE, PURPLE, RED
from calibrate.telemetry import LevelName

# A share, and its interval.
Reading = tuple[float | None, tuple[float, float] | None]
REACH = "share who reach it"
LOSS_MARKERS = {True: ("X", RED, "a leak"), False: ("v", PURPLE, "loses the most players")}


def plot_funnel(data: ReportData, *, on_phone: bool = False) -> Figure | None:
    levels = [one for one in data.population.levels if one.reach] if data.population else []
    if not levels:
        return None
    figure, axes, places = _along([one.level for one in levels], REACH, on_phone)
    _draw(axes, places, [(one.reach, one.reach_interval) for one in levels], BLUE, "reach")
    spots = {one.level: (x, one.reach or 0) for x, one in zip(places, levels, strict=True)}
    losses = [one for one in data.costly_levels if one.level in spots]
    for is_leak, (marker, color, name) in LOSS_MARKERS.items():
        points = [spots[one.level] for one in losses if (one.cause == "leak") == is_leak]
        theme.scatter(axes, points, marker, color=color, ms=8, mew=0, label=name)
    for one in losses:
        name = theme.label(str(one.level))
        axes.annotate(name, spots[one.level], (4, 5), textcoords="offset points")
    return _with_legend(figure, on_phone)


def plot_cohort(data: ReportData, *, on_phone: bool = False) -> Figure | None:
    levels = data.population.levels if data.population else []
    if all(one.cohort_rate is None for one in levels):
        return None
    figure, axes, places = _along([one.level for one in levels], "clear rate", on_phone)
    raw = [(one.rate, one.rate_interval) for one in levels]
    cohort = [(one.cohort_rate, one.cohort_rate_interval) for one in levels]
    _draw(axes, places, raw, ORANGE, "as counted", dashed=True)
    _draw(axes, places, cohort, BLUE, "for everyone who began")
    return _with_legend(figure, on_phone)


def plot_forecast(data: ReportData, *, on_phone: bool = False) -> Figure | None:
    if not (levels := data.forecast.levels if data.forecast else []):
        return None
    figure, axes, places = _along([one.level for one in levels], REACH, on_phone)
    if any(before := [one.before for one in levels]):
        had = [(one.reach, one.reach_interval) if one else (None, None) for one in before]
        _draw(axes, places, had, GREY, "the table they had", dashed=True)
    now = [(one.reach, one.reach_interval) for one in levels]
    _draw(axes, places, now, BLUE, "today's table")
    return _with_legend(figure, on_phone)


def _along(
    names: Sequence[LevelName], ylabel: str, on_phone: bool
) -> tuple[Figure, Axes, list[int]]:
    """Axes along these levels, and the place of each. Levels with names stand in their order."""
    figure = theme.page_figure(3.2, on_phone=on_phone)
    axes = theme.rate_axes(figure.add_subplot(xlabel="level", ylabel=ylabel))
    places = [name for name in names if isinstance(name, int)]
    if places != sorted(places) or len(places) < len(names):
        places = list(range(1, len(names) + 1))
        axes.set(xlabel="level, counted in the order of play")
    theme.level_axis(axes, places, ticks=5 if on_phone else 10)
    return figure, axes, places


def _draw(
    axes: Axes,
    places: list[int],
    readings: Sequence[Reading],
    color: str,
    name: str,
    *,
    dashed: bool = False,
) -> None:
    shares = np.array([share for share, _ in readings], float)
    low, high = np.array([ends or (None, None) for _, ends in readings], float).T
    axes.fill_between(places, low, high, color=color, alpha=0.2, linewidth=0)
    size = theme.dot_size(4 * len(places))
    axes.plot(places, shares, "s--" if dashed else "o-", color=color, ms=size, mew=0, label=name)


def _with_legend(figure: Figure, on_phone: bool) -> Figure:
    figure.legend(loc="outside upper left", ncols=2 if on_phone else 3, columnspacing=1)
    return figure
