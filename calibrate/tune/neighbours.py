"""What the other levels ask of one: rules between consecutive levels, and a smooth curve."""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_cdt

from calibrate.plan import LevelPlan, LeverPlan, by_verb
from calibrate.tune.search import LeverGrid
from calibrate.tune.searches import grid_of

Span = tuple[float, float]
ANY_VALUE = -math.inf, math.inf
# Forgives the last bits of arithmetic on a step.
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Neighbourhood:
    """`limits` has the range that the rules leave to each lever that has any.

    `expected` is each lever's value on a smooth curve through the settled levels, the nearest of
    which is `gap` levels away. `taken` has the level that ships each layout.
    """

    limits: Mapping[str, Span] = field(default_factory=dict)
    expected: Sequence[float] = ()
    gap: int = 1
    taken: Mapping[str, int] = field(default_factory=dict)

    def grids(self, level: LevelPlan) -> list[LeverGrid]:
        return [
            grid_of(one).within(*self.limits[one.name]) if one.name in self.limits else grid_of(one)
            for one in level.levers
        ]

    def spans(self, level: LevelPlan) -> list[Span]:
        pairs = zip(level.levers, self.grids(level), strict=True)
        return [(at.low, at.high) if one.name in self.limits else one.span for one, at in pairs]

    def admits(self, level: LevelPlan) -> bool:
        """Whether the row's values keep to the rules, or as nearly as any value could."""
        return all(
            _is_within(value, self.limits.get(lever.name, ANY_VALUE)) or _is_within(value, span)
            for lever, value, span in zip(
                level.levers, level.values, self.spans(level), strict=True
            )
        )


class _Stop(NamedTuple):
    """One lever at one level."""

    level: LevelPlan
    lever: LeverPlan
    value: float


def has_rules(level: LevelPlan) -> bool:
    return any(map(_has_rule, level.levers))


def is_pinned(level: LevelPlan) -> bool:
    return level.locked or level.spec.fixed


def has_setting(level: LevelPlan) -> bool:
    """Whether its row says what is meant to ship, and is not just a stand-in."""
    return is_pinned(level) or not level.row.untuned


def neighbourhoods(
    levels: Sequence[LevelPlan], settled: Container[int]
) -> dict[int, Neighbourhood]:
    """For each of one verb's levels, given that the rows of the `settled` ones stay."""
    limits: dict[int, dict[str, Span]] = {level.number: {} for level in levels}
    expected: dict[tuple[int, str], float] = {}
    for name, curve in _curves(levels).items():
        numbers = [stop.level.number for stop in curve]
        values = _interpolated(curve, settled)
        expected |= {(n, name): value for n, value in zip(numbers, values, strict=True)}
        if any(_has_rule(stop.lever) for stop in curve):
            spans = [
                (stop.value, stop.value) if stop.level.number in settled else stop.lever.span
                for stop in curve
            ]
            for number, limit in zip(numbers, _limits(curve, spans), strict=True):
                limits[number][name] = limit
    is_open = np.array([level.number not in settled for level in levels])
    gaps = np.ones(len(levels)) if is_open.all() else distance_transform_cdt(is_open)
    return {
        one.number: Neighbourhood(
            limits[one.number], [expected[one.number, lever.name] for lever in one.levers], int(gap)
        )
        for one, gap in zip(levels, gaps, strict=True)
    }


def rule_breakers(levels: Sequence[LevelPlan]) -> set[int]:
    """As few rows as will do, whose re-tuning lets the rest keep to the rules."""
    breakers: set[int] = set()
    for own in by_verb(levels).values():
        for curve in _curves(own).values() if any(map(has_rules, own)) else ():
            if _has_rule(curve[0].lever):
                breakers |= _breakers(curve, breakers)
    return breakers


def broken_rules(levels: Sequence[LevelPlan]) -> Iterator[tuple[str, list[int]]]:
    """Each lever's name, with the levels on either side of each step that breaks its rule."""
    for own in by_verb(filter(has_rules, levels)).values():
        for name, curve in _curves(own).items():
            broken = [
                stop.level.number
                for before, after in pairwise(curve)
                if has_setting(before.level) and has_setting(after.level)
                if not _is_within(after.value - before.value, _steps(after.lever))
                for stop in (before, after)
            ]
            if broken:
                yield name, sorted({*broken})


def _has_rule(lever: LeverPlan) -> bool:
    return lever.only is not None or lever.max_step is not None


def _is_within(value: float, span: Span) -> bool:
    return span[0] - TOLERANCE <= value <= span[1] + TOLERANCE


def _curves(levels: Sequence[LevelPlan]) -> dict[str, list[_Stop]]:
    curves: dict[str, list[_Stop]] = {}
    for level in levels:
        for lever, value in zip(level.levers, level.values, strict=True):
            curves.setdefault(lever.name, []).append(_Stop(level, lever, value))
    return curves


def _steps(lever: LeverPlan) -> Span:
    """The least and the most by which it may change from one level to the next."""
    most = math.inf
    if lever.max_step is not None:
        step = grid_of(lever).step
        most = math.floor(lever.max_step / step + TOLERANCE) * step
    return 0 if lever.only == "rises" else -most, 0 if lever.only == "falls" else most


def _interpolated(curve: Sequence[_Stop], settled: Container[int]) -> list[float]:
    """The designer's own defaults, moved as the nearest rows on either side were."""
    defaults = np.array([stop.lever.default for stop in curve], float)
    # A row that missed its targets may have been pushed to an extreme, which no other should copy.
    known = [
        index
        for index, (level, _, _) in enumerate(curve)
        if level.number in settled and (is_pinned(level) or level.row.status != "out_of_reach")
    ]
    moves = [curve[index].value - defaults[index] for index in known]
    values = defaults + (np.interp(range(len(curve)), known, moves) if known else 0)
    return [*values.round(6).tolist()]


def _limits(curve: Sequence[_Stop], spans: Sequence[Span]) -> list[Span]:
    """What the `spans` of all other levels leave to each. In a conflict, whatever lies between."""
    steps = [_steps(stop.lever) for stop in curve]
    forwards = _reach(spans, steps)
    backwards = _reach(spans[::-1], [(-most, -least) for least, most in steps[::-1]])[::-1]
    ends = (
        (max(ahead[0], behind[0]), min(ahead[1], behind[1]))
        for ahead, behind in zip(forwards, backwards, strict=True)
    )
    return [(min(pair), max(pair)) for pair in ends]


def _reach(spans: Sequence[Span], steps: Sequence[Span]) -> list[Span]:
    """The values that each level can get to from those before it."""
    reached = [ANY_VALUE]
    for (low, high), (least, most) in zip(spans[:-1], steps, strict=False):
        first, last = (min(max(end, low), high) for end in reached[-1])
        reached.append((first + least, last + most))
    return reached


def _breakers(curve: Sequence[_Stop], gone: set[int]) -> set[int]:
    """Those outside the longest chain of rows that agree with each other and with pinned ones."""
    pins = [(stop.value, stop.value) if is_pinned(stop.level) else ANY_VALUE for stop in curve]
    free = {
        index: limit
        for index, (stop, limit) in enumerate(zip(curve, _limits(curve, pins), strict=True))
        if has_setting(stop.level) and not is_pinned(stop.level) and stop.level.number not in gone
    }
    places = np.array([i for i, limit in free.items() if _is_within(curve[i].value, limit)], int)
    values = np.array([curve[index].value for index in places])
    least, most = _steps(curve[0].lever)
    chains: list[tuple[int, int | None]] = []
    lengths = np.zeros(len(places), int)
    for i, (place, value) in enumerate(zip(places, values, strict=True)):
        gaps, changes = place - places[:i], value - values[:i]
        fits = (gaps * least - TOLERANCE <= changes) & (changes <= gaps * most + TOLERANCE)
        before = int((lengths[:i] * fits).argmax()) if fits.any() else None
        lengths[i] = 1 + (0 if before is None else lengths[before])
        chains.append((int(place), before))
    link = int(lengths.argmax()) if chains else None
    while link is not None:
        kept, link = chains[link]
        del free[kept]
    return {curve[index].level.number for index in free}
