"""The one estimator: from counts of clears to an interval, and a verdict that agrees with it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from scipy.special import betaincinv

from calibrate.stats.band import Band

Verdict = Literal["in_band", "too_easy", "too_hard", "undecided"]

# The chance that any look's exact interval misses the true rate is at most 5%, so the one shown
# holds wherever the measurement stops. The tests work the guarantees out exactly.
#
# Half of that goes to showing a rate out of its band. These are the trials played by each look,
# and the tail that it leaves out for that purpose.
LOOKS = {
    38: 0.004,  # The cheapest look that settles 8% against a band from 40%, 99 times in 100.
    70: 0.001,
    100: 0.006,
    130: 0.006,
    160: 0.006,
    200: 0.006,
    250: 0.006,
    320: 0.006,
    420: 0.004,
    560: 0.003,
    750: 0.002,
    1050: 0.002,
    1500: 0.002,  # Enough to decide a rate that is seven points from both edges.
}
MAX_TRIALS = max(LOOKS)

# The other half goes to showing a rate in its band. Each gap between looks is split in three, and
# nearly all is spent on a run of those, which starts when an interval first fits inside the band.
FINE_LOOKS = [a + (b - a) * third // 3 for a, b in pairwise(LOOKS) for third in range(3)]
FINE_LOOKS.append(MAX_TRIALS)
RUN_LOOKS = 15
TAIL_BEFORE_RUN, TAIL_IN_RUN, TAIL_AFTER_RUN = 0.0002, 0.0057, 0.0015
# It fits, with some room for luck, once the band is this many standard errors to either side.
FITTING_ERRORS = 2.8

# A rate at least this far from every edge gets a wrong verdict at most this often.
CLEAR_DISTANCE = 0.03
WRONG_VERDICT_CHANCE = 0.01


@dataclass(frozen=True)
class Estimate:
    """A measured clear rate. The verdict says where the whole of its 95% interval lies."""

    verdict: Verdict
    clears: int
    trials: int
    interval: tuple[float, float]

    @property
    def rate(self) -> float:
        return self.clears / self.trials


def estimate(clears_in: Callable[[int], int], band: Band) -> Estimate:
    """Measure until the verdict is clear. `clears_in(n)` counts clears in the first n trials."""
    *_, last = looks(clears_in, band)
    return last


def looks(clears_in: Callable[[int], int], band: Band) -> Iterator[Estimate]:
    """The steps of `estimate`, for a caller that may lose interest before the verdict.

    Each ends at one of the `LOOKS`, or at a verdict on the way there.
    """
    for trials in schedule(band):
        found = at_look(clears_in(trials), trials, band)
        if found.verdict != "undecided":
            yield found
            return
        if trials in LOOKS:
            yield found


@lru_cache
def schedule(band: Band) -> Mapping[int, float]:
    """The trials played by each look at this band, and its tail for showing a rate inside."""
    # On this scale every rate has the same standard error.
    width = math.asin(math.sqrt(band.high)) - math.asin(math.sqrt(band.low))
    run = [trials for trials in FINE_LOOKS if width * math.sqrt(trials) >= FITTING_ERRORS]
    run = run[:RUN_LOOKS] or [MAX_TRIALS]
    tails = {trials: TAIL_BEFORE_RUN if trials < run[0] else TAIL_AFTER_RUN for trials in LOOKS}
    return dict(sorted((tails | dict.fromkeys(run, TAIL_IN_RUN)).items()))


def at_look(clears: int, trials: int, band: Band) -> Estimate:
    """The verdict at one look of the band's `schedule`.

    An end of the interval that lies past the band's middle may show the rate out of band, so it
    takes its tail from `LOOKS`. On its own side, it takes it from the schedule.
    """
    low, high = _exact_interval(clears, trials, schedule(band)[trials])
    far_low, far_high = _exact_interval(clears, trials, LOOKS.get(trials, 0))
    middle = band.middle
    bounds = (
        low if low <= middle else max(far_low, middle),
        high if high >= middle else min(far_high, middle),
    )
    return Estimate(_verdict(bounds, band), clears, trials, bounds)


def judge(clears: int, trials: int, band: Band) -> Estimate:
    """The verdict on a count of trials that was fixed in advance."""
    # Below about 100 trials a 95% interval misses by more than the clear distance too often.
    low, high = interval(clears, trials)
    strict_low, strict_high = _exact_interval(clears, trials, WRONG_VERDICT_CHANCE / 2)
    bounds = min(low, strict_low + CLEAR_DISTANCE), max(high, strict_high - CLEAR_DISTANCE)
    return Estimate(_verdict(bounds, band), clears, trials, bounds)


def interval(clears: int, trials: int) -> tuple[float, float]:
    """A 95% interval for a count of trials that was fixed in advance."""
    return _exact_interval(clears, trials, 0.025)


@lru_cache(maxsize=2**14)
def _exact_interval(clears: int, trials: int, tail: float) -> tuple[float, float]:
    """Clopper and Pearson's interval, rounded so that it is the same on every machine."""
    failures = trials - clears
    low = float(betaincinv(clears, failures + 1, tail)) if clears else 0.0
    high = float(betaincinv(clears + 1, failures, 1 - tail)) if failures else 1.0
    return round(low, 9), round(high, 9)


def _verdict(bounds: tuple[float, float], band: Band) -> Verdict:
    low, high = bounds
    if low > band.high:
        return "too_easy"
    if high < band.low:
        return "too_hard"
    return "in_band" if band.low <= low and high <= band.high else "undecided"
