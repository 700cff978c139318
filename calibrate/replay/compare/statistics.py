"""Whether two sets of runs differ by more than chance. The unit is always a whole run."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from calibrate.replay.compare.surroundings import Floats

FALSE_ALARM_RATE = 0.05
SHUFFLES = 3999
# A smaller change than this share of a measure is of no interest, however sure.
LEAST_SHARE = 0.02


class Contrast(NamedTuple):
    """`size` is `other` minus `one`, in standard deviations of a run."""

    one: float
    other: float
    size: float
    is_clear: bool


def between(one: Floats, other: Floats, tests: int) -> Contrast | None:
    """A permutation test, which holds for clears and for a single run alike.

    It is one of `tests`, which share the rate of false alarms. NaN is a run with no value.
    """
    one, other = one[~np.isnan(one)], other[~np.isnan(other)]
    if not (len(one) and len(other)):
        return None
    pooled = np.concatenate([one, other])
    pooled -= pooled.mean()
    random, fewer = np.random.default_rng(0), min(len(one), len(other))
    sums = np.array([random.choice(pooled, fewer, replace=False).sum() for _ in range(SHUFFLES)])
    as_far = np.count_nonzero(abs(sums) >= abs(pooled[: len(one)].sum()) - 1e-9)
    return _contrast(one, other, (as_far + 1) / (SHUFFLES + 1) * tests)


def paired(one: Floats, other: Floats, tests: int) -> Contrast | None:
    """A t-test, for runs that share their deals and seeds pair by pair."""
    is_known = ~np.isnan(one + other)
    one, other = one[is_known], other[is_known]
    if len(one) < 2:
        return None
    changes = other - one
    error = max(changes.std(ddof=1) / np.sqrt(len(changes)), 1e-12)
    return _contrast(one, other, 2 * stdtr(len(changes) - 1, -abs(changes.mean()) / error) * tests)


def _contrast(one: Floats, other: Floats, chance: float) -> Contrast:
    means = float(one.mean()), float(other.mean())
    change, least = means[1] - means[0], max(LEAST_SHARE * max(map(abs, means)), 1e-9)
    spread = np.concatenate([one - means[0], other - means[1]]).std()
    is_clear = chance <= FALSE_ALARM_RATE and abs(change) >= least
    return Contrast(*means, float(change / max(spread, least)), bool(is_clear))
