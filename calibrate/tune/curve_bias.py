"""Tell a biased curve from a noisy one: did the tuner move a verb's levels mostly one way?"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.special import bdtr

from calibrate.plan import LevelPlan

SHORTEST_RANGE = 10
# The best of many places to split is compared with this, so it is well above the usual 2.
SPLIT_STANDARD_ERRORS = 3.5
FALSE_ALARM_RATE = 0.01
# Two thirds one way is about where a curve is worth moving, however many levels show it.
ONE_WAY_SHARE = 0.65
# Levels that start from one prior share its error, and may all move by about this much.
LEAST_SHIFT = 0.045


class BiasedRange(BaseModel):
    """Levels whose curve should be multiplied by `factor`, their median adjustment."""

    first: int
    last: int
    lowered: int
    raised: int
    factor: float


class CurveBias(BaseModel):
    """How the tuner moved one verb's `knob` from its untuned value."""

    verb: str
    knob: str
    lowered: int
    raised: int
    stretches: list[BiasedRange]


class RatioToDefault(NamedTuple):
    """A tuned value over its default."""

    level: int
    factor: float


def curve_biases(levels: Sequence[LevelPlan]) -> list[CurveBias]:
    adjustments = defaultdict(list)
    for level in levels:
        for lever, value in zip(level.levers, level.values, strict=True):
            if level.row.status not in ("fixed", "unmeasured") and min(lever.default, value) > 0:
                adjustment = RatioToDefault(level.number, value / lever.default)
                adjustments[level.verb, lever.name].append(adjustment)
    return [
        CurveBias(verb=verb, knob=knob, **_tally(own), stretches=biased_ranges(own))
        for (verb, knob), own in sorted(adjustments.items())
    ]


def biased_ranges(adjustments: Sequence[RatioToDefault]) -> list[BiasedRange]:
    """Split the levels where their adjustments change, and sign-test each part."""
    parts = list(_split(adjustments))
    stretches = []
    for part in parts:
        tally = _tally(part)
        fewer, moved = min(tally.values()), sum(tally.values())
        by_chance = 2 * len(parts) * bdtr(fewer, moved, 0.5)
        is_one_way = by_chance < FALSE_ALARM_RATE and moved - fewer > ONE_WAY_SHARE * len(part)
        factor = round(float(np.median([one.factor for one in part])), 2) if is_one_way else 1
        if abs(factor - 1) > LEAST_SHIFT:
            stretches.append(
                BiasedRange(first=part[0].level, last=part[-1].level, factor=factor, **tally)
            )
    return stretches


def _tally(adjustments: Sequence[RatioToDefault]) -> dict[str, int]:
    return {
        "lowered": sum(adjustment.factor < 1 for adjustment in adjustments),
        "raised": sum(adjustment.factor > 1 for adjustment in adjustments),
    }


def _split(adjustments: Sequence[RatioToDefault]) -> Iterator[Sequence[RatioToDefault]]:
    """Binary segmentation of the log factors, by the largest standardised difference of means."""
    count = len(adjustments)
    cuts = np.arange(SHORTEST_RANGE, count - SHORTEST_RANGE + 1)
    if len(cuts):
        logs = np.array([math.log(adjustment.factor) for adjustment in adjustments])
        # Steps between neighbours measure the noise without the drift that is being sought.
        noise = max(float(np.std(np.diff(logs))) / math.sqrt(2), 0.01)
        excess = np.cumsum(logs - logs.mean())[cuts - 1]
        scores = np.abs(excess) / np.sqrt(cuts * (count - cuts) / count) / noise
        if scores.max() > SPLIT_STANDARD_ERRORS:
            cut = int(cuts[scores.argmax()])
            yield from _split(adjustments[:cut])
            yield from _split(adjustments[cut:])
            return
    yield adjustments
