"""Draw the levels against their bands: the whole game, each verb, and each skill."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calibrate.report import marks
from calibrate.report.dossier import Dossier
from calibrate.report.levels import STANDINGS, LevelView, Standing
from calibrate.report.theme import BLUE, GREY, ORANGE, PURPLE, SKY, canvas, label, rate_axes

# Shape says all that colour does.
STANDING_MARKS: dict[Standing, tuple[str, str]] = {
    "in_band": ("o", BLUE),
    "undecided": ("D", GREY),
    "too_easy": ("^", ORANGE),
    "too_hard": ("v", PURPLE),
}
SKILL_MARKS = {"expert": ("s", ORANGE), "median": ("o", BLUE), "novice": ("X", PURPLE)}
PANELS_ACROSS = 4
MOST_PANELS = 16
MOST_SKILL_POINTS = 40


def plot_curve(dossier: Dossier) -> Figure | None:
    if not (levels := dossier.levels):
        return None
    figure = canvas(3.5)
    axes = rate_axes(figure.add_subplot(xlabel="level", ylabel="the bot's clear rate"))
    axes.patch.set_gid("curve-area")
    numbers = [level.number for level in levels]
    marks.level_axis(axes, numbers)
    _draw_levels(axes, levels, marks.dot_size(len(levels)))
    authored = [level.plan.tuned_for.authored or level.band for level in levels]
    if authored != [level.band for level in levels]:
        lines = axes.plot(numbers, authored, color=GREY, linestyle="--", linewidth=0.9)
        lines[0].set_label("band for players")
    figure.legend(loc="outside upper left", ncols=8, columnspacing=1.4, handletextpad=0.4)
    return figure


def plot_verbs(dossier: Dossier) -> Figure | None:
    verbs = list(dossier.verbs.items())[:MOST_PANELS]
    if len(verbs) < 2:
        return None
    rows = math.ceil(len(verbs) / PANELS_ACROSS)
    across = math.ceil(len(verbs) / rows)
    figure = canvas(0.4 + 1.9 * rows)
    numbers = [level.number for level in dossier.levels]
    for index, (verb, group) in enumerate(verbs):
        axes = rate_axes(figure.add_subplot(rows, across, index + 1))
        axes.set_title(label(verb), loc="left", fontweight="bold")
        axes.set_yticks([0, 0.5, 1])
        axes.tick_params(labelleft=index % across == 0)
        marks.level_axis(axes, numbers, ticks=4)
        _draw_levels(axes, group.levels, marks.dot_size(len(numbers) * 3 // 2), intervals=False)
    figure.supxlabel("level" + marks.cut_short(len(verbs), len(dossier.verbs)), fontsize="medium")
    return figure


def plot_skills(dossier: Dossier) -> Figure | None:
    if not dossier.skills:
        return None
    verbs = dossier.verbs
    figure = canvas(marks.height_for_rows(len(verbs)))
    grid = figure.add_gridspec(1, 2, width_ratios=(3, 2))
    along = figure.add_subplot(grid[0] if len(verbs) > 1 else grid[:])
    rate_axes(along).set(xlabel="level", ylabel="clear rate")
    marks.level_axis(along, list(dossier.by_level))
    for skill in dossier.skills:
        _draw_skill(along, skill, dossier.whole.skill(skill))
    if len(verbs) > 1:
        across = figure.add_subplot(grid[1])
        marks.named_rows(across, list(verbs))
        for skill in dossier.skills:
            rates = np.array([group.skill_rate(skill) for group in verbs.values()], float)
            marker, color = SKILL_MARKS[skill]
            across.plot(rates, range(len(verbs)), marker, color=color, markersize=7)
    figure.legend(loc="outside upper left", ncols=3)
    return figure


def _draw_levels(
    axes: Axes, levels: Sequence[LevelView], size: float, *, intervals: bool = True
) -> None:
    # Half a level more at each end, so that a lone level has a band too.
    numbers = [levels[0].number - 0.5, *(one.number for one in levels), levels[-1].number + 0.5]
    lows, highs = zip(*(one.band for one in (levels[0], *levels, levels[-1])), strict=True)
    axes.fill_between(numbers, lows, highs, step="mid", color=SKY, alpha=0.25, lw=0, label="band")
    if intervals:
        spans = [(one.number, *one.verdict.interval) for one in levels if one.verdict]
        marks.whiskers(axes, spans, GREY, "95% interval")
    for standing, (marker, color) in STANDING_MARKS.items():
        if points := [(one.number, one.rate) for one in levels if one.standing == standing]:
            axes.plot(
                *zip(*points, strict=True),
                marker,
                color=color,
                markersize=size + 2.5 * (marker in "^v"),
                markeredgewidth=0,
                label=STANDINGS[standing],
            )


def _draw_skill(axes: Axes, skill: str, counts: dict[int, tuple[int, int]]) -> None:
    """The mean rate of each run of neighbouring levels, in a ribbon of two standard errors."""
    rows = np.array([(level, *count) for level, count in counts.items()], float)
    points = []
    # Runs of one length, or a boss would be averaged away in one place and stand out in another.
    length = math.ceil(len(rows) / MOST_SKILL_POINTS)
    for run in np.split(rows, range(length, len(rows), length)):
        levels, clears, trials = run.T
        # Two more clears and losses keep the ribbon open at 0% and 100%.
        padded = (clears + 2) / (trials + 4)
        error = math.sqrt(np.sum(padded * (1 - padded) / trials)) / len(run)
        points.append((levels.mean(), np.mean(clears / trials), 2 * error))
    x, rate, reach = np.array(points).T
    marker, color = SKILL_MARKS[skill]
    low, high = np.clip([rate - reach, rate + reach], 0, 1)
    axes.fill_between(x, low, high, color=color, alpha=0.15, linewidth=0)
    axes.plot(x, rate, marker=marker, color=color, markersize=5, linewidth=1.4, label=skill)
