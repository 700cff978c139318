"""Synthetic games that the search was not developed on. Their outcomes are drawn from a formula.

They show how the search does on a game that nobody foresaw. A shape that is used to improve the
search no longer shows that: move it to `synthetic.py`, and put a new one here.
"""

import math
import random

from benchmarks.synthetic import Curve, SyntheticGame, falling, rising


def stairs(level: random.Random, layout: random.Random) -> Curve:
    """Intensity is rounded to a number of enemies, and each costs more or less by its place."""
    usual_count, offset = level.uniform(2, 6), level.gauss(0, 0.8)
    costs = [layout.uniform(0.4, 1.8) for _ in range(10)]
    return lambda value: offset + usual_count - sum(costs[: round(usual_count * value)])


def sawtooth(level: random.Random, layout: random.Random) -> Curve:
    """The pace rises steadily, and at intervals an extra life gives most of that back."""
    offset, period = level.gauss(0, 0.8) + layout.gauss(0, 0.4), level.uniform(0.15, 0.35)
    return lambda value: offset - 9 * (value - 1) + 6 * period * math.floor((value - 1) / period)


def notches(level: random.Random, layout: random.Random) -> Curve:
    """Harder with speed, and far harder at the few speeds at which moving hazards line up."""
    trend, speeds = falling(level, layout), [layout.uniform(0.5, 1.6) for _ in range(5)]
    return lambda value: (
        trend(value) - sum(3 * math.exp(-(((value - speed) / 0.03) ** 2)) for speed in speeds)
    )


def two_routes(level: random.Random, layout: random.Random) -> Curve:
    """Speed closes the long way round, and opens a jump that is out of reach when slow."""
    around, jump = falling(level, layout), rising(level, layout)
    return lambda value: max(around(value), min(jump(value) - 1, 0.5))


def steep(level: random.Random, layout: random.Random) -> Curve:
    """A bot that seldom slips goes from always clearing to never within a short stretch."""
    limit, slope = level.uniform(0.7, 1.4) + layout.gauss(0, 0.05), level.uniform(40, 120)
    return lambda value: -slope * math.log(value / limit)


def rare_layouts(level: random.Random, layout: random.Random) -> Curve:
    """Five layouts in six are trivial or hopeless at any intensity."""
    trend, offset = falling(level, layout), layout.choice([0, 8, 8, -8, -8, -8])
    return lambda value: trend(value) + offset


def unrelated_layouts(_: random.Random, layout: random.Random) -> Curve:
    """One layout says nothing about the next, not even which way is harder."""
    offset, slope = layout.gauss(0, 2), layout.gauss(0, 6)
    return lambda value: offset - slope * math.log(value)


UNSEEN_GAMES = {
    shape.__name__: SyntheticGame(shape)
    for shape in (stairs, sawtooth, notches, two_routes, steep, rare_layouts, unrelated_layouts)
}
