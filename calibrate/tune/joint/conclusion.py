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
from calibrate.tune.joint.interface import Finding, Problem
from calibrate.tune.joint.preferences import SHORTFALL_TRIALS, Preferences
from calibrate.tune.joint.readings import Point
from calibrate.tune.search.conclusion import PLAUSIBLE
from calibrate.tune.search.interface import Measurement, Status

# A point that misses anyway is measured this many times, to say by how much.
TRIALS_AT_A_MISS = 200
RUNS_IN_WORDS = {"all": "", "clears": " of clears", "losses": " of losses"}


def conclude(
    history: JointHistory,
    problem: Problem,
    forecaster: Forecaster,
    preferences: Preferences,
    plateaus: Mapping[Point, float],
) -> Finding:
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
        return Finding(None, "out_of_reach", history.rejections_in_words(), lesson=lesson)

    is_plausible = forecaster.at_points([point]).in_range[0] >= PLAUSIBLE
    look = history.count_afresh(point, len(LOOKS) if is_plausible else 1)
    if look.verdict != "in_band" and look.rate.trials < TRIALS_AT_A_MISS:
        fuller = history.describe(point, TRIALS_AT_A_MISS)
        look = history.count_afresh(point, len(LOOKS)) if fuller.verdict == "in_band" else fuller
    status, reason = explain(look, problem, point)
    scan = tuple(
        Measurement(one.point.values[0], one.point.salt, one.clears, one.trials)
        for one in history.readings.readings
        if one.point.values[1:] == point.values[1:]
    )
    medians = [one.median for one in look.medians]
    found = Finding(point, status, reason, look.rate.rate, medians, scan, lesson)
    if reason and (rejections := history.rejections_in_words()):
        return replace(found, reason=f"{reason} {rejections}")
    return found


class _Part(NamedTuple):
    """The band or a target, in words. `remedy` is given if it reads outside its range."""

    name: str
    is_met: bool
    reading: str
    remedy: str | None


def explain(look: Assessment, problem: Problem, point: Point) -> tuple[Status, str | None]:
    """The status of the best point, and why it is not in band."""
    if look.verdict == "in_band":
        return "in_band", None
    parts = [_rate_part(look.rate, problem.band)] if problem.band != ANY_RATE else []
    parts += map(_target_part, look.medians, problem.targets)
    missed = [part for part in parts if part.remedy]
    if not missed:
        doubts = " and ".join(part.reading for part in parts if not part.is_met)
        return "unconfirmed", f"The best setting could not be confirmed: {doubts}."
    met = " and ".join(part.name for part in parts if not part.remedy)
    opening = f"No setting tried meets {' and '.join(part.name for part in missed)}"
    readings = " and ".join(part.reading for part in missed)
    remedies = " and ".join(part.remedy for part in missed if part.remedy)
    reason = f"{opening}{f' along with {met}' if met else ''}. At best, {readings}. "
    reason += f"To accept that, {remedies}."
    if limits := ", and ".join(_levers_at_a_limit(problem, point)):
        reason += f" {limits}."
    is_near = look.verdict == "undecided" and look.rate.trials == max(LOOKS)
    return "unconfirmed" if is_near else "out_of_reach", reason


def _rate_part(found: Estimate, band: Band) -> _Part:
    reading = f"it clears {found.rate:.0%} against a band of {band}"
    low, high = found.interval
    wider = Band(min(band.low, math.floor(100 * low) / 100), band.high)
    if found.rate > band.high:
        wider = Band(band.low, math.ceil(100 * high) / 100)
    remedy = f"widen the band to {wider}" if band.miss(found.rate) else None
    return _Part("the band", found.verdict == "in_band", reading, remedy)


def _target_part(found: MedianEstimate, target: Target) -> _Part:
    metric, (low, high) = target.metric, target.range
    subject = f"`{metric.name}`{RUNS_IN_WORDS[metric.of]}"
    name = f"the target for {subject}"
    if found.median is None or found.interval is None:
        reading = f"there are too few {metric.of} to give a median `{metric.name}`"
        return _Part(name, False, reading, f"remove {name}")
    wanted = f"{figure(low)} to {figure(high)}"
    reading = f"the median {subject} is {figure(found.median)} against {wanted}"
    remedy = None
    if found.median < low:
        remedy = f"widen its range to [{_rounded(found.interval[0], -1)}, {_rounded(high, 1, 3)}]"
    elif found.median > high:
        remedy = f"widen its range to [{_rounded(low, -1, 3)}, {_rounded(found.interval[1], 1)}]"
    return _Part(name, found.verdict == "in_range", reading, remedy)


def _rounded(value: float, direction: int, figures: int = 2) -> str:
    """Outwards, so that a range that ends there can be confirmed."""
    unit = 10.0 ** (math.floor(math.log10(abs(value) or 1)) + 1 - figures)
    return f"{direction * math.ceil(round(direction * value / unit, 6)) * unit + 0:.10g}"


def _levers_at_a_limit(problem: Problem, point: Point) -> Iterator[str]:
    for lever, grid, value in zip(problem.levers, problem.grids, point.values, strict=True):
        is_at_span = min(abs(value - end) for end in lever.span) < grid.step
        if value in (grid.low, grid.high) and lever.span[0] < lever.span[1]:
            limit = "its range" if is_at_span else "what the levels around it allow"
            yield f"`{lever.name}` is {value:.10g}, at the end of {limit}"
