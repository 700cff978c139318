"""Tell a biased curve from a noisy one: do a verb's corrections lean one way?"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.special import bdtr

from calibrate.measure.catalogue import Listing
from calibrate.tune import options

SHORTEST_STRETCH = 10
# The best of many places to split is compared with this, so it is well above the usual 2.
SPLIT_STANDARD_ERRORS = 3.5
FALSE_ALARM_RATE = 0.01
# Two thirds one way is about where a curve is worth moving, however many levels show it.
LEANING_SHARE = 0.65


class Stretch(BaseModel):
    """Levels whose curve should be multiplied by `factor`, their median correction."""

    first: int
    last: int
    lowered: int
    raised: int
    factor: float


class Lean(BaseModel):
    """How the tuner moved one verb's `knob` from its untuned value."""

    verb: str
    knob: str
    lowered: int
    raised: int
    stretches: list[Stretch]


class Correction(NamedTuple):
    level: int
    factor: float


def leans(listings: Sequence[Listing]) -> list[Lean]:
    corrections = defaultdict(list)
    for listing in listings:
        lever, value = listing.level.lever, options.shipped_setting(listing).value
        untuned = lever.default if lever else 1
        if listing.row.status not in ("fixed", "unmeasured") and min(untuned, value) > 0:
            key = listing.level.verb, lever.name if lever else "intensity"
            corrections[key].append(Correction(listing.number, value / untuned))
    return [
        Lean(verb=verb, knob=knob, **_tally(own), stretches=leaning_stretches(own))
        for (verb, knob), own in sorted(corrections.items())
    ]


def leaning_stretches(corrections: Sequence[Correction]) -> list[Stretch]:
    """Split the levels where their corrections change, and sign-test each part."""
    parts = list(_split(corrections))
    stretches = []
    for part in parts:
        tally = _tally(part)
        fewer, moved = min(tally.values()), sum(tally.values())
        by_chance = 2 * len(parts) * bdtr(fewer, moved, 0.5)
        if by_chance < FALSE_ALARM_RATE and moved - fewer > LEANING_SHARE * len(part):
            factor = round(float(np.median([one.factor for one in part])), 2)
            stretches.append(
                Stretch(first=part[0].level, last=part[-1].level, factor=factor, **tally)
            )
    return stretches


def _tally(corrections: Sequence[Correction]) -> dict[str, int]:
    return {
        "lowered": sum(correction.factor < 1 for correction in corrections),
        "raised": sum(correction.factor > 1 for correction in corrections),
    }


def _split(corrections: Sequence[Correction]) -> Iterator[Sequence[Correction]]:
    """Binary segmentation of the log factors, by the largest standardised difference of means."""
    count = len(corrections)
    cuts = np.arange(SHORTEST_STRETCH, count - SHORTEST_STRETCH + 1)
    if len(cuts):
        logs = np.array([math.log(correction.factor) for correction in corrections])
        # Steps between neighbours measure the noise without the drift that is being sought.
        noise = max(float(np.std(np.diff(logs))) / math.sqrt(2), 0.01)
        excess = np.cumsum(logs - logs.mean())[cuts - 1]
        scores = np.abs(excess) / np.sqrt(cuts * (count - cuts) / count) / noise
        if scores.max() > SPLIT_STANDARD_ERRORS:
            cut = int(cuts[scores.argmax()])
            yield from _split(corrections[:cut])
            yield from _split(corrections[cut:])
            return
    yield corrections
