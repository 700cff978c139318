"""The picture of a sweep: a panel for the clear rate, and one for each target."""

import math
import textwrap
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from calibrate.phrases import figure as short
from calibrate.report import theme
from calibrate.report.theme import BLUE, GREY, INK, ORANGE, PAPER, PURPLE, SKY
from calibrate.report.words import figures, settings, target_name
from calibrate.stats.band import ANY_RATE
from calibrate.tune.sweep import Sweep

MAPS_ACROSS = 3
# Past these, a map's cells are too small to hold their figures, or each to have a tick.
MOST_ROWS, MOST_COLUMNS = 32, 14
SHADES = {"below the range": (PURPLE, 0.16), "in it": (SKY, 0.5), "above it": (ORANGE, 0.16)}


@dataclass(frozen=True)
class _Panel:
    """One figure at each point of the sweep. A level with no band has no `range` of rates."""

    name: str
    range: tuple[float, float] | None
    readings: list[float | None]
    intervals: list[tuple[float, float] | None]
    is_rate: bool = False


def plot_sweep(sweep: Sweep) -> Figure:
    figure = _plot_curves(sweep) if sweep.by is None else _plot_maps(sweep, sweep.by)
    title = (
        f"Level {sweep.level} ({sweep.verb}), layout seed {sweep.salt}: "
        f"{sweep.profile} bot, {sweep.points[0].trials} trials per point"
    )
    held = textwrap.wrap(f"with {settings(sweep.held.items())}", 80) if sweep.held else []
    figure.suptitle("\n".join(map(theme.escaped, (title, *held))))
    return figure


def _panels(sweep: Sweep) -> list[_Panel]:
    points, band = sweep.points, None if sweep.band == ANY_RATE else sweep.band
    rate = _Panel("clear rate", band, [p.rate for p in points], [p.interval for p in points], True)
    medians = (
        _Panel(
            target_name(theme.label(target.metric), target.of, sweep.seconds_are_estimates),
            target.range,
            [point.medians[index].median for point in points],
            [point.medians[index].interval for point in points],
        )
        for index, target in enumerate(sweep.targets)
    )
    return [rate, *medians]


def _title(sweep: Sweep, panel: _Panel) -> str:
    if panel.range is None:
        return panel.name
    if panel.is_rate:
        return f"{panel.name}\nband {sweep.band}"
    return f"median {panel.name}\ntarget {figures(panel.range)}"


def _plot_curves(sweep: Sweep) -> Figure:
    panels = _panels(sweep)
    figure = Figure(figsize=(8, 2.5 + 2 * len(panels)), layout="constrained")
    column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, panel in zip(column, panels, strict=True):
        _draw_curve(axes, sweep, panel)
    column[-1].set(xlabel=theme.escaped(sweep.knob))
    theme.shared_legend(figure, "outside lower center")
    return figure


def _draw_curve(axes: Axes, sweep: Sweep, panel: _Panel) -> None:
    (theme.rate_axes if panel.is_rate else theme.value_axes)(axes)
    values = [point.value for point in sweep.points]
    if sweep.targets:
        axes.set_title(_title(sweep, panel).replace("\n", ", "), loc="left", fontsize="medium")
    else:
        axes.set(ylabel=panel.name)
    if panel.range:
        aim = "range to meet" if sweep.targets else f"band, {sweep.band}"
        axes.axhspan(*panel.range, color=SKY, alpha=0.2, linewidth=0, label=aim)
    lows, highs = np.array([one or (None, None) for one in panel.intervals], float).T
    axes.vlines(values, lows, highs, color=BLUE, alpha=0.5, label="95% interval")
    axes.plot(values, np.array(panel.readings, float), ".-", color=BLUE)
    readings = zip(sweep.points, panel.readings, strict=True)
    stable = [(point.value, reading) for point, reading in readings if point.on_plateau]
    stays = f"stays {'on target' if sweep.targets else 'in band'} if moved by 2%"
    theme.scatter(axes, stable, "D", color=ORANGE, label=stays)
    if sweep.shipped is not None:
        label = f"shipped, {sweep.shipped:.12g}"
        axes.axvline(sweep.shipped, color=GREY, linestyle="--", label=label)


def _plot_maps(sweep: Sweep, by: str) -> Figure:
    # A map is coloured by its range, which a clear rate with no band lacks.
    panels = [panel for panel in _panels(sweep) if panel.range or not sweep.targets]
    down = math.ceil(len(panels) / MAPS_ACROSS)
    across = math.ceil(len(panels) / down)
    rows = min(len({point.value for point in sweep.points}), MOST_ROWS)
    size = max(8, 4.8 * across), 1 + down * (1.6 + 0.2 * max(rows, 10))
    figure = Figure(figsize=size, layout="constrained")
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(down, across, index + 1)
        axes.set(xlabel=theme.label(by), ylabel=theme.label(sweep.knob))
        axes.set_title(_title(sweep, panel), fontsize="medium")
        _draw_map(axes, sweep, panel)
    key = [Patch(color=to_rgba(*shade), lw=0, label=name) for name, shade in SHADES.items()]
    if sweep.targets:
        key.append(Patch(color=BLUE, label="on target in every panel"))
    else:
        key[1] = Patch(color=BLUE, label="in it")
    if any(None in panel.readings for panel in panels):
        key.append(Patch(fill=False, edgecolor=GREY, linewidth=0.5, label="no such runs"))
    if any(map(sweep.ships_at, sweep.points)):
        key.append(Patch(fill=False, edgecolor=INK, linewidth=2, label="ships"))
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    return figure


def _draw_map(axes: Axes, sweep: Sweep, panel: _Panel) -> None:
    """Cells are all one size, though the value that ships may lie between two others."""
    rows = sorted({point.value for point in sweep.points})
    columns = sorted({point.by_value or 0 for point in sweep.points})
    has_room = len(rows) <= MOST_ROWS and len(columns) <= MOST_COLUMNS
    colours = np.zeros((len(rows), len(columns), 4))
    for point, reading in zip(sweep.points, panel.readings, strict=True):
        x, y = columns.index(point.by_value or 0), rows.index(point.value)
        if point.on_target:
            colours[y, x] = to_rgba(BLUE)
        elif reading is not None and panel.range:
            side = (reading >= panel.range[0]) + (reading > panel.range[1])
            colours[y, x] = to_rgba(*list(SHADES.values())[side])
        if has_room and reading is not None:
            text = f"{reading:.0%}" if panel.is_rate else short(reading)
            ink = PAPER if point.on_target else INK
            axes.text(x, y, text, ha="center", va="center", size=7, color=ink, in_layout=False)
        if sweep.ships_at(point):
            frame = Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, ec=INK, lw=2, clip_on=False)
            axes.add_patch(frame)
    axes.imshow(colours, origin="lower", aspect="auto", interpolation="nearest")
    for axis, values, most in ((axes.xaxis, columns, MOST_COLUMNS), (axes.yaxis, rows, MOST_ROWS)):
        ticks = range(0, len(values), math.ceil(len(values) / most))
        axis.set_ticks(ticks, [f"{values[tick]:.12g}" for tick in ticks], fontsize=8)
    if max(len(f"{value:.12g}") for value in columns) > 4:
        axes.tick_params(axis="x", labelrotation=45)
    axes.spines[:].set_visible(False)
