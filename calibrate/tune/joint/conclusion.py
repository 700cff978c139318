"""Choose the point to ship from all that a search played, and say what would have to give."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from calibrate.phrases import figure
from calibrate.plan import Target
from calibrate.plan.targets import Assessment
from calibrate.stats.band import ANY_RATE, Band
from calibrate.stats.estimator import LOOKS, Estimate
from calibrate.stats.median import MedianEstimate
from calibrate.tune.joint.forecast import Forecaster
from calibrate.tune.joint.history import JointHistory
from calibrate.tune.joint.interface import JointResult, SearchProblem
from calibrate.tune.joint.preferences import SHORTFALL_TRIALS, DesignerPreferences
from calibrate.tune.joint.readings import Point
from calibrate.tune.search.conclusion import PLAUSIBLE
from calibrate.tune.search.interface import Reading, Status

# A point that misses anyway is measured this many times, to say by how much.
TRIALS_AT_A_MISS = 200
RUNS_IN_WORDS = {"all": "", "clears": " of clears", "losses": " of losses"}


def conclude(
    history: JointHistory,
    problem: SearchProblem,
    forecaster: Forecaster,
    preferences: DesignerPreferences,
    plateaus: Mapping[Point, float],
) -> JointResult:
    """`plateaus` has the chance of one at each confirmed point."""
    lesson = history.readings
    passed = (point for point, rejection in history.rejections.items() if not rejection)
    read = (one.point for one in lesson.readings)
    tried = [*dict.fromkeys((*passed, *filter(problem.contains, read)))]
    if plateaus:
        tried = [max(plateaus, key=plateaus.__getitem__)]
    elif tried:
        rows = np.array([(*point.values, point.salt) for point in tried], float)
        costs = forecaster.at(rows).shortfall * SHORTFALL_TRIALS + preferences.cost(
            rows, history.trials
        )
        tried = [tried[index] for index in costs.round(1).argsort(kind="stable")]
    if (point := next(filter(history.may_ship, tried), None)) is None:
        return JointResult(None, "out_of_reach", history.rejections_in_words(), lesson=lesson)

    look = _measured(history, forecaster, point)
    # The best of many layouts is often only the luckiest, so it must beat the first on fresh seeds.
    usual = Point(point.values, problem.salts[0])
    if look.verdict != "in_band" and usual != point and history.may_ship(usual):
        usual_look = _measured(history, forecaster, usual)
        if history.may_ship(usual) and not _is_clearly_nearer(look, usual_look, problem):
            point, look = usual, usual_look
    status, reason = explain(look, problem, point)
    scan = tuple(
        Reading(one.point.values[0], one.point.salt, one.clears, one.trials)
        for one in history.readings.readings
        if one.point.values[1:] == point.values[1:]
    )
    medians = [one.median for one in look.medians]
    found = JointResult(point, status, reason, look.rate.rate, medians, scan, lesson)
    if reason and (rejections := history.rejections_in_words()):
        return replace(found, reason=f"{reason} {rejections}")
    return found


def _measured(history: JointHistory, forecaster: Forecaster, point: Point) -> Assessment:
    is_plausible = forecaster.at_points([point]).in_range[0] >= PLAUSIBLE
    look = history.count_afresh(point, len(LOOKS) if is_plausible else 1)
    if look.verdict != "in_band" and look.rate.trials < TRIALS_AT_A_MISS:
        fuller = history.describe(point, TRIALS_AT_A_MISS)
        look = history.count_afresh(point, len(LOOKS)) if fuller.verdict == "in_band" else fuller
    return look


def _is_clearly_nearer(look: Assessment, other: Assessment, problem: SearchProblem) -> bool:
    """Whether it meets a range that the other misses, or is nearer to one beyond doubt."""
    pairs = zip(_misses(look, problem), _misses(other, problem), strict=True)
    return any(ours.read == 0 < theirs.read or ours.most < theirs.least for ours, theirs in pairs)


class _DistanceFromRange(NamedTuple):
    """How far outside its range a figure reads, and how far its interval allows."""

    read: float
    least: float
    most: float


def _misses(look: Assessment, problem: SearchProblem) -> Iterator[_DistanceFromRange]:
    figures = [
        (look.rate.rate, look.rate.interval),
        *((m.median, m.interval) for m in look.medians),
    ]
    ranges = [problem.band, *(target.range for target in problem.targets)]
    for (value, interval), (low, high) in zip(figures, ranges, strict=True):
        if value is None or interval is None:
            yield _DistanceFromRange(math.inf, math.inf, math.inf)
        else:
            spans = (value, value), interval, interval[::-1]
            yield _DistanceFromRange(*(max(low - last, first - high, 0) for first, last in spans))


class _AimInWords(NamedTuple):
    """The band or a target, in words. `is_missed` says that it reads outside its range."""

    name: str
    is_met: bool
    is_missed: bool
    reading: str
    remedy: str


def explain(look: Assessment, problem: SearchProblem, point: Point) -> tuple[Status, str | None]:
    """The status of the best point, and why it is not in band."""
    if look.verdict == "in_band":
        return "in_band", None
    parts = [_rate_part(look.rate, problem.band)] if problem.band != ANY_RATE else []
    parts += map(_target_part, look.medians, problem.targets)
    missed = [part for part in parts if part.is_missed]
    at_fault = missed or [part for part in parts if not part.is_met]
    readings = " and ".join(part.reading for part in at_fault)
    remedies = " and ".join(part.remedy for part in at_fault)
    if not missed:
        doubt = f"The best setting could not be confirmed: {readings}."
        return "unconfirmed", f"{doubt} To accept that, {remedies}."
    met = " and ".join(part.name for part in parts if not part.is_missed)
    opening = f"No setting tried meets {' and '.join(part.name for part in missed)}"
    reason = f"{opening}{f' along with {met}' if met else ''}. At best, {readings}. "
    reason += f"To accept that, {remedies}."
    if limits := ", and ".join(_levers_at_a_limit(problem, point)):
        reason += f" {limits}."
    is_near = look.verdict == "undecided" and look.rate.trials == max(LOOKS)
    return "unconfirmed" if is_near else "out_of_reach", reason


def _rate_part(found: Estimate, band: Band) -> _AimInWords:
    (low, high), is_missed = found.interval, bool(band.miss(found.rate))
    doubt = "" if is_missed else f" (likely {low:.0%} to {high:.0%})"
    reading = f"it clears {found.rate:.0%}{doubt} against a band of {band}"
    low, high = math.floor(100 * low) / 100, math.ceil(100 * high) / 100
    wider = Band(min(band.low, low), max(band.high, high))
    remedy = f"widen the band {'a little' if wider == band else f'to {wider}'}"
    return _AimInWords("the band", found.verdict == "in_band", is_missed, reading, remedy)


def _target_part(found: MedianEstimate, target: Target) -> _AimInWords:
    metric, (low, high) = target.metric, target.range
    subject = f"`{metric.name}`{RUNS_IN_WORDS[metric.of]}"
    name = f"the target for {subject}"
    if found.median is None or found.interval is None:
        reading = f"there are too few {metric.of} to give a median `{metric.name}`"
        return _AimInWords(name, False, True, reading, f"remove {name}")
    (least, most), is_missed = found.interval, not low <= found.median <= high
    doubt = "" if is_missed else f" (likely {figure(least)} to {figure(most)})"
    wanted = f"{figure(low)} to {figure(high)}"
    reading = f"the median {subject} is {figure(found.median)}{doubt} against {wanted}"
    first = _rounded(least, -1) if least < low else _rounded(low, -1, 3)
    last = _rounded(most, 1) if most > high else _rounded(high, 1, 3)
    wider = "a little" if low <= least and most <= high else f"to [{first}, {last}]"
    return _AimInWords(
        name, found.verdict == "in_range", is_missed, reading, f"widen {name} {wider}"
    )


def _rounded(value: float, direction: int, figures: int = 2) -> str:
    """Outwards, so that a range that ends there can be confirmed."""
    unit = 10.0 ** (math.floor(math.log10(abs(value) or 1)) + 1 - figures)
    return f"{direction * math.ceil(round(direction * value / unit, 6)) * unit + 0:.10g}"


def _levers_at_a_limit(problem: SearchProblem, point: Point) -> Iterator[str]:
    for lever, grid, value in zip(problem.levers, problem.grids, point.values, strict=True):
        is_at_span = min(abs(value - end) for end in lever.span) < grid.step
        if value in (grid.low, grid.high) and lever.span[0] < lever.span[1]:
            limit = "its range" if is_at_span else "what the levels around it allow"
            yield f"`{lever.name}` is {value:.10g}, at the end of {limit}"
