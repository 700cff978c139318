"""Figures of the whole game: its curve, each verb and skill, the last tune and the last audit."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from calibrate.audit.result import Audit, VerbAudit
from calibrate.report import player_plots, target_plots, theme
from calibrate.report.data import ReportData, compared_rate
from calibrate.report.levels import LevelStatus, LevelView
from calibrate.report.theme import BLUE, GREY, ORANGE, PURPLE, RED, label, rate_axes

# Shape says all that colour does.
STATUS_MARKERS: dict[LevelStatus, tuple[str, str]] = {
    "in_band": ("o", BLUE),
    "undecided": ("D", GREY),
    "too_easy": ("^", ORANGE),
    "too_hard": ("v", PURPLE),
    "off_target": ("s", RED),
    "refused": ("X", RED),
}
SKILL_MARKERS = {"expert": ("s", ORANGE), "median": ("o", BLUE), "novice": ("X", PURPLE)}
PANELS_ACROSS = 4
MOST_PANELS = 16
MOST_SKILL_POINTS = 40
# More would merge into a grey strip that hides the band.
MOST_PHONE_INTERVALS = 100


def draw_figures(data: ReportData) -> dict[str, Figure]:
    """By name, those for which there is something to draw."""
    plots = _plots_that_fit_a_phone() | {
        "verbs": plot_verbs,
        "skills": plot_skills,
        "targets": target_plots.plot_targets,
        "settings": target_plots.plot_levers,
        "losses": target_plots.plot_losses,
        "extra": target_plots.plot_extra,
        "stars": target_plots.plot_stars,
        "retune": plot_retune,
        "audit": plot_audit,
    }
    return {name: figure for name, plot in plots.items() if (figure := plot(data))}


def draw_phone_figures(data: ReportData) -> dict[str, Figure]:
    """Those that a phone shows whole. The others scroll sideways there."""
    plots = _plots_that_fit_a_phone().items()
    return {name: figure for name, plot in plots if (figure := plot(data, on_phone=True))}


def _plots_that_fit_a_phone() -> dict[str, Callable[..., Figure | None]]:
    return {
        "curve": plot_curve,
        "funnel": player_plots.plot_funnel,
        "cohort": player_plots.plot_cohort,
        "forecast": player_plots.plot_forecast,
    }


def plot_curve(data: ReportData, *, on_phone: bool = False) -> Figure | None:
    if not (levels := data.levels):
        return None
    figure = theme.page_figure(3.5, on_phone=on_phone)
    axes = rate_axes(figure.add_subplot(xlabel="level", ylabel="the bot's clear rate"))
    axes.patch.set_gid("phone-" * on_phone + "curve-area")
    numbers = [level.number for level in levels]
    theme.level_axis(axes, numbers, ticks=5 if on_phone else 10)
    size = theme.dot_size(len(levels) * (4 if on_phone else 1))
    has_room = not on_phone or len(levels) <= MOST_PHONE_INTERVALS
    _draw_levels(axes, data, levels, size, intervals=has_room)
    authored = [level.players_band for level in levels]
    if authored != [level.band for level in levels]:
        lines = axes.plot(numbers, authored, color=GREY, linestyle="--", linewidth=0.9)
        lines[0].set_label("band for players")
    if axes.get_legend_handles_labels()[0]:
        across = 2 if on_phone else 8
        figure.legend(loc="outside upper left", ncols=across, columnspacing=1.4, handletextpad=0.4)
    return figure


def plot_verbs(data: ReportData) -> Figure | None:
    verbs = list(data.verbs.items())[:MOST_PANELS]
    if len(verbs) < 2:
        return None
    rows = math.ceil(len(verbs) / PANELS_ACROSS)
    across = math.ceil(len(verbs) / rows)
    figure = theme.page_figure(0.4 + 1.9 * rows)
    numbers = [level.number for level in data.levels]
    size = theme.dot_size(len(numbers) * 3 // 2)
    for index, (verb, group) in enumerate(verbs):
        axes = rate_axes(figure.add_subplot(rows, across, index + 1))
        axes.set_title(label(verb), loc="left", fontweight="bold")
        axes.set_yticks([0, 0.5, 1])
        axes.tick_params(labelleft=index % across == 0)
        theme.level_axis(axes, numbers, ticks=4)
        _draw_levels(axes, data, group.levels, size, intervals=False)
    note = theme.omitted_verbs_note(len(verbs), len(data.verbs))
    figure.supxlabel(f"level{note}", fontsize="medium")
    return figure


def plot_skills(data: ReportData) -> Figure | None:
    if not data.skills:
        return None
    verbs = data.verbs
    figure = theme.page_figure(theme.height_for_rows(len(verbs)))
    grid = figure.add_gridspec(1, 2, width_ratios=(3, 2))
    along = figure.add_subplot(grid[0] if len(verbs) > 1 else grid[:])
    rate_axes(along).set(xlabel="level", ylabel="clear rate")
    theme.level_axis(along, list(data.by_level))
    for skill in data.skills:
        _draw_skill(along, skill, data.overall.skill(skill))
    if len(verbs) > 1:
        across = figure.add_subplot(grid[1])
        theme.named_rows(across, list(verbs))
        for skill in data.skills:
            rates = np.array([group.skill_rate(skill) for group in verbs.values()], float)
            marker, color = SKILL_MARKERS[skill]
            across.plot(rates, range(len(verbs)), marker, color=color, markersize=7)
    figure.legend(loc="outside upper left", ncols=3)
    return figure


def _draw_levels(
    axes: Axes,
    data: ReportData,
    levels: Sequence[LevelView],
    size: float,
    *,
    intervals: bool = True,
) -> None:
    bands = {one.number: one.band if one.has_band else None for one in levels}
    theme.range_strip(axes, bands, "target band")
    if intervals:
        rates = ((one.number, one.clear_rate) for one in levels)
        spans = [(number, *rate.interval) for number, rate in rates if rate and rate.interval]
        theme.error_bars(axes, spans, GREY, "95% interval")
    for status, (marker, color) in STATUS_MARKERS.items():
        points = [(one.number, one.rate) for one in levels if one.status == status]
        # The few that need a look must stand out among hundreds.
        ms = size if status == "in_band" else max(size, 5) + 2.5 * (marker in "^vX")
        name = data.status_labels.get(status)
        theme.scatter(axes, points, marker, color=color, ms=ms, mew=0, label=name)


def _draw_skill(axes: Axes, skill: str, counts: dict[int, tuple[int, int]]) -> None:
    """The mean rate of each run of neighbouring levels, in a strip of two standard errors."""
    rows = np.array([(level, *count) for level, count in counts.items()], float)
    points = []
    # Runs of one length, or a boss would be averaged away in one place and stand out in another.
    length = math.ceil(len(rows) / MOST_SKILL_POINTS)
    for run in np.split(rows, range(length, len(rows), length)):
        levels, clears, trials = run.T
        # Two more clears and losses keep the strip open at 0% and 100%.
        padded = (clears + 2) / (trials + 4)
        error = math.sqrt(np.sum(padded * (1 - padded) / trials)) / len(run)
        points.append((levels.mean(), np.mean(clears / trials), 2 * error))
    x, rate, reach = np.array(points).T
    marker, color = SKILL_MARKERS[skill]
    low, high = np.clip([rate - reach, rate + reach], 0, 1)
    axes.fill_between(x, low, high, color=color, alpha=0.15, linewidth=0)
    axes.plot(x, rate, marker=marker, color=color, markersize=5, linewidth=1.4, label=skill)


def plot_retune(data: ReportData) -> Figure | None:
    changes = data.tuning.levels_that("moved", "redealt") if data.tuning else []
    moves = [
        (one.level, one.recheck.rate, one.row.rate)
        for one in changes
        if one.recheck and one.row.rate is not None
    ]
    if not moves:
        return None
    figure = theme.page_figure(3.2)
    axes = rate_axes(figure.add_subplot(xlabel="level", ylabel="the bot's clear rate"))
    numbers, before, after = zip(*moves, strict=True)
    theme.level_axis(axes, list(data.by_level))
    theme.error_bars(axes, moves, GREY)
    size = theme.dot_size(len(moves))
    axes.plot(numbers, before, "x", color=ORANGE, markersize=size, label="old setting, re-measured")
    axes.plot(numbers, after, "o", color=BLUE, markersize=size, mew=0, label="new setting")
    figure.legend(loc="outside upper left", ncols=2)
    return figure


def plot_audit(data: ReportData) -> Figure | None:
    if (audit := data.audit) is None:
        return None
    verbs = [one for one in audit.verbs if one.bot_rate is not None and one.attempts]
    has_levels = any(one.bot_rate is not None for one in audit.levels)
    if not (verbs or has_levels):
        return None
    figure = theme.page_figure(max(4.2, theme.height_for_rows(len(verbs))))
    players = "simulated players" if audit.simulated else "players"
    panels = iter(figure.subplots(1, has_levels + bool(verbs), squeeze=False)[0])
    if has_levels:
        _draw_audited_levels(next(panels), audit, players)
    if verbs:
        _draw_audited_verbs(next(panels), verbs, players)
    return figure


def _draw_audited_levels(axes: Axes, audit: Audit, players: str) -> None:
    rate_axes(axes).set(xlim=(-0.03, 1.03), xlabel="the bot", ylabel=players)
    axes.xaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=0.9, label="the same rate")
    walls = {wall.level for wall in audit.walls}
    levels = [one for one in audit.levels if one.bot_rate is not None and not one.set_apart]
    usual = [(one.bot_rate, compared_rate(one)) for one in levels if one.level not in walls]
    stuck = [(one.bot_rate, compared_rate(one)) for one in levels if one.level in walls]
    size = theme.dot_size(len(levels)) + 1
    theme.scatter(axes, usual, "o", color=BLUE, ms=size, mew=0, alpha=0.55, label="level")
    theme.scatter(axes, stuck, "X", color=PURPLE, ms=8, mew=0, label="players get stuck")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)


def _draw_audited_verbs(axes: Axes, verbs: list[VerbAudit], players: str) -> None:
    theme.named_rows(axes, [one.verb for one in verbs])
    rows = range(len(verbs))
    bot, people = [one.bot_rate or 0 for one in verbs], [*map(compared_rate, verbs)]
    axes.hlines(rows, bot, people, color=GREY, linewidth=1.2)
    axes.plot(bot, rows, "o", color=BLUE, markersize=7, label="the bot")
    axes.plot(people, rows, "s", color=ORANGE, markersize=7, label=players)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
