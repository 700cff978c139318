"""What must hold between levels: a lever's `only` and `max_step`, and no layout twice."""

import math
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from calibrate.plan.level import LevelPlan, Staleness, by_verb
from calibrate.plan.lever import RESOLUTION, LeverPlan

Span = tuple[float, float]
ANY_VALUE = -math.inf, math.inf
# Forgives the last bits of arithmetic on a step.
TOLERANCE = 1e-9


class Stop(NamedTuple):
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


def has_missed(level: LevelPlan) -> bool:
    """Whether a search ended short of its band or a target, and another may be made."""
    return level.row.status in ("out_of_reach", "unconfirmed") and not is_pinned(level)


def rule_breakers(levels: Sequence[LevelPlan]) -> set[int]:
    """As few rows as will do, whose re-tuning lets the rest keep to the rules."""
    breakers: set[int] = set()
    for own in by_verb(levels).values():
        for curve in curves_of(own).values() if any(map(has_rules, own)) else ():
            if _has_rule(curve[0].lever):
                breakers |= _breakers(curve, breakers)
    return breakers


def broken_rules(levels: Sequence[LevelPlan]) -> Iterator[tuple[str, list[int]]]:
    """Each lever's name, with the levels on either side of each step that breaks its rule."""
    for own in by_verb(filter(has_rules, levels)).values():
        for name, curve in curves_of(own).items():
            broken = [
                stop.level.number
                for before, after in pairwise(curve)
                if has_setting(before.level) and has_setting(after.level)
                if not is_within(after.value - before.value, _steps(after.lever))
                for stop in (before, after)
            ]
            if broken:
                yield name, sorted({*broken})


def limits_along(curve: Sequence[Stop], settled: Container[int]) -> dict[int, Span]:
    """What the rules leave to each level, given that the rows of the `settled` ones stay."""
    if not any(_has_rule(stop.lever) for stop in curve):
        return {}
    spans = [(at, at) if level.number in settled else lever.span for level, lever, at in curve]
    return dict(zip((stop.level.number for stop in curve), _limits(curve, spans), strict=True))


def stale_rules(levels: Sequence[LevelPlan]) -> dict[str, list[int]]:
    """As `stale_levels`, for the rows that `tune` would move for a rule's sake."""
    breakers = rule_breakers(levels)
    staying = {level.number for level in levels if has_setting(level)} - breakers
    due = set()
    for curve in _ruled_curves(levels):
        limits = limits_along(curve, staying)
        for level, lever, value in (stop for stop in curve if stop.level.number in breakers):
            low, high = (min(max(at, lever.span[0]), lever.span[1]) for at in limits[level.number])
            if not is_within(value, (low, high)):
                due.add(level.number)
    return {Staleness.RULE.value: sorted(due)} if due else {}


def repeated_layouts(levels: Sequence[LevelPlan]) -> list[int]:
    counts = Counter(level.row.layout for level in levels if has_setting(level))
    return [one.number for one in levels if one.row.layout and counts[one.row.layout] > 1]


class RuleLimit(NamedTuple):
    """A rule lets a lever go no `further` unless it does so at the levels that it is held `by`."""

    lever: str
    rule: str
    further: str
    by: tuple[int, ...]


def holds(levels: Sequence[LevelPlan]) -> dict[RuleLimit, list[int]]:
    """The rows that missed, by what holds them where they are."""
    held: dict[RuleLimit, list[int]] = {}
    for curve in _ruled_curves(levels):
        missed = (i for i, stop in enumerate(curve) if has_missed(stop.level))
        for index, side, sign in product(missed, (-1, 1), (-1, 1)):
            level, lever, value = curve[index]
            tied = _tied(curve, index, side, sign)
            by = sorted(one.number for one in tied if not has_missed(one))
            if by and value != lever.span[sign > 0]:
                is_one_way = lever.only == ("rises" if side == sign else "falls")
                rule = "only" if is_one_way else "max_step"
                further = "higher" if sign > 0 else "lower"
                held.setdefault(RuleLimit(lever.name, rule, further, tuple(by)), []).append(
                    level.number
                )
    return held


def _tied(curve: Sequence[Stop], index: int, side: int, sign: int) -> Iterator[LevelPlan]:
    """The levels on one `side` that would have to follow a move of this `sign`."""
    while 0 <= index + side < len(curve) and has_setting(curve[index + side].level):
        here, beside = curve[index], curve[index + side]
        bound = _steps(here.lever)[side != sign]
        if not is_within(side * (beside.value - here.value), (bound, bound)):
            return
        yield beside.level
        if is_pinned(beside.level):
            return
        index += side


def _ruled_curves(levels: Sequence[LevelPlan]) -> Iterator[list[Stop]]:
    for own in by_verb(filter(has_rules, levels)).values():
        yield from (curve for curve in curves_of(own).values() if _has_rule(curve[0].lever))


def _has_rule(lever: LeverPlan) -> bool:
    return lever.only is not None or lever.max_step is not None


def is_within(value: float, span: Span) -> bool:
    return span[0] - TOLERANCE <= value <= span[1] + TOLERANCE


def curves_of(levels: Sequence[LevelPlan]) -> dict[str, list[Stop]]:
    curves: dict[str, list[Stop]] = {}
    for level in levels:
        for lever, value in zip(level.levers, level.values, strict=True):
            curves.setdefault(lever.name, []).append(Stop(level, lever, value))
    return curves


def _steps(lever: LeverPlan) -> Span:
    """The least and the most by which it may change from one level to the next."""
    most = math.inf
    if lever.max_step is not None:
        step = lever.step or RESOLUTION
        most = math.floor(lever.max_step / step + TOLERANCE) * step
    return 0 if lever.only == "rises" else -most, 0 if lever.only == "falls" else most


def _limits(curve: Sequence[Stop], spans: Sequence[Span]) -> list[Span]:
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


def _breakers(curve: Sequence[Stop], gone: set[int]) -> set[int]:
    """Those outside the longest chain of rows that agree with each other and with pinned ones."""
    pins = [(stop.value, stop.value) if is_pinned(stop.level) else ANY_VALUE for stop in curve]
    free = {
        index: limit
        for index, (stop, limit) in enumerate(zip(curve, _limits(curve, pins), strict=True))
        if has_setting(stop.level) and not is_pinned(stop.level) and stop.level.number not in gone
    }
    places = np.array([i for i, limit in free.items() if is_within(curve[i].value, limit)], int)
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
