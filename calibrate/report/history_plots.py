"""Draw what has happened to the table: the last tune, and the last audit."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from calibrate.audit.result import Audit, VerbAudit
from calibrate.report import marks
from calibrate.report.dossier import Dossier
from calibrate.report.theme import BLUE, GREY, ORANGE, PURPLE, canvas, rate_axes


def plot_retune(dossier: Dossier) -> Figure | None:
    changes = dossier.tuning.levels_that("moved", "redealt") if dossier.tuning else []
    moves = [
        (one.level, one.recheck.rate, one.row.rate)
        for one in changes
        if one.recheck and one.row.rate is not None
    ]
    if not moves:
        return None
    figure = canvas(3.2)
    axes = rate_axes(figure.add_subplot(xlabel="level", ylabel="the bot's clear rate"))
    numbers, before, after = zip(*moves, strict=True)
    marks.level_axis(axes, list(dossier.by_level))
    marks.whiskers(axes, moves, GREY)
    size = marks.dot_size(len(moves))
    axes.plot(numbers, before, "x", color=ORANGE, markersize=size, label="old setting, re-measured")
    axes.plot(numbers, after, "o", color=BLUE, markersize=size, mew=0, label="new setting")
    figure.legend(loc="outside upper left", ncols=2)
    return figure


def plot_audit(dossier: Dossier) -> Figure | None:
    if (audit := dossier.audit) is None:
        return None
    verbs = [one for one in audit.verbs if one.bot_rate is not None and one.attempts]
    has_levels = any(one.bot_rate is not None for one in audit.levels)
    if not (verbs or has_levels):
        return None
    figure = canvas(max(4.2, marks.height_for_rows(len(verbs))))
    players = "simulated players" if audit.simulated else "players"
    panels = iter(figure.subplots(1, has_levels + bool(verbs), squeeze=False)[0])
    if has_levels:
        _draw_levels(next(panels), audit, players)
    if verbs:
        _draw_verbs(next(panels), verbs, players)
    return figure


def _draw_levels(axes: Axes, audit: Audit, players: str) -> None:
    rate_axes(axes).set(xlim=(-0.03, 1.03), xlabel="the bot", ylabel=players)
    axes.xaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=0.9, label="the same rate")
    walls = {wall.level for wall in audit.walls}
    levels = [one for one in audit.levels if one.bot_rate is not None and not one.set_apart]
    size = marks.dot_size(len(levels)) + 1
    for is_wall, marker, color, name in ((False, "o", BLUE, "level"), (True, "X", PURPLE, "wall")):
        if points := [
            (one.bot_rate, one.rate) for one in levels if (one.level in walls) == is_wall
        ]:
            axes.plot(
                *zip(*points, strict=True),
                marker,
                color=color,
                markersize=8 if is_wall else size,
                markeredgewidth=0,
                alpha=1 if is_wall else 0.55,
                label=name,
            )
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)


def _draw_verbs(axes: Axes, verbs: list[VerbAudit], players: str) -> None:
    marks.named_rows(axes, [one.verb for one in verbs])
    rows = range(len(verbs))
    bot, people = [one.bot_rate or 0 for one in verbs], [one.clears / one.attempts for one in verbs]
    axes.hlines(rows, bot, people, color=GREY, linewidth=1.2)
    axes.plot(bot, rows, "o", color=BLUE, markersize=7, label="the bot")
    axes.plot(people, rows, "s", color=ORANGE, markersize=7, label=players)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
