"""The one estimator: from counts of clears to a verdict and an interval that agree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from scipy.special import betaincinv

from calibrate.project.bands import Band

Verdict = Literal["in_band", "too_easy", "too_hard", "undecided"]

LOOKS = dict.fromkeys((20, 40, 80, 120, 160, 210, 270, 350, 450, 600, 800, 1200), 0.005)


@dataclass(frozen=True)
class Estimate:
    """A measured clear rate. The verdict says where the whole interval lies."""

    verdict: Verdict
    clears: int
    trials: int
    interval: tuple[float, float]

    @property
    def rate(self) -> float:
        return self.clears / self.trials


def estimate(clears_in: Callable[[int], int], band: Band) -> Estimate:
    """Play more trials only while the verdict is open."""
    *_, last = looks(clears_in, band)
    return last


def looks(clears_in: Callable[[int], int], band: Band) -> Iterator[Estimate]:
    """The steps of `estimate`, for a caller that may lose interest before the verdict."""
    for trials, tail in LOOKS.items():
        clears = clears_in(trials)
        bounds = _exact_interval(clears, trials, tail)
        verdict = _verdict(bounds, band)
        yield Estimate(verdict, clears, trials, bounds)
        if verdict != "undecided":
            return


def judge(clears: int, trials: int, band: Band) -> Estimate:
    """The verdict on a count of trials that was fixed in advance."""
    low, high = interval(clears, trials)
    strict_low, strict_high = _exact_interval(clears, trials, 0.005)
    bounds = min(low, strict_low + 0.03), max(high, strict_high - 0.03)
    return Estimate(_verdict(bounds, band), clears, trials, bounds)


def interval(clears: int, trials: int) -> tuple[float, float]:
    """A 95% interval for a count of trials that was fixed in advance."""
    return _exact_interval(clears, trials, 0.025)


def _exact_interval(clears: int, trials: int, tail: float) -> tuple[float, float]:
    failures = trials - clears
    low = float(betaincinv(clears, failures + 1, tail)) if clears else 0.0
    high = float(betaincinv(clears + 1, failures, 1 - tail)) if failures else 1.0
    return low, high


def _verdict(bounds: tuple[float, float], band: Band) -> Verdict:
    low, high = bounds
    if low > band.high:
        return "too_easy"
    if high < band.low:
        return "too_hard"
    return "in_band" if band.low <= low and high <= band.high else "undecided"
