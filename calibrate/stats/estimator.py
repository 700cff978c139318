"""The one estimator: from counts of clears to an interval, and a verdict that agrees with it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from scipy.special import betaincinv

from calibrate.stats.band import Band

Verdict = Literal["in_band", "too_easy", "too_hard", "undecided"]

# The trials played by each look, and the tail that its exact interval leaves out on either side.
# The chance that any of the intervals misses the true rate is at most 5%, so the one shown holds
# wherever the measurement stops. Most of the 5% goes to the looks at which a level in the middle
# of a band 20 to 30 points wide is settled. The tests work the guarantees out exactly.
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
    """The steps of `estimate`, for a caller that may lose interest before the verdict."""
    for trials in LOOKS:
        yield (found := at_look(clears_in(trials), trials, band))
        if found.verdict != "undecided":
            return


def at_look(clears: int, trials: int, band: Band) -> Estimate:
    """The verdict at one of the `LOOKS`."""
    bounds = _exact_interval(clears, trials, LOOKS[trials])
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
