"""Learn how a verb answers to its knob, from the readings of its first few levels."""

from collections.abc import Sequence

import numpy as np

from calibrate.tune.search.grid import LeverGrid
from calibrate.tune.search.interface import Measurement
from calibrate.tune.search.model import GaussianProcess, Prior

# Enough to tell a verb's shapes apart. A larger pilot saved under 2% of the trials.
PILOT_LEVELS = 12
LEARNING_ROUNDS = 30
# The generic variances count as this many observations, against those of the pilot.
GENERIC_EVIDENCE = 0.2
# How far a verb's trend may be from flat, in log-odds: its offset, slope and curvature.
TREND_DEVIATIONS = np.array([1.0, 6.0, 4.0])
# Deviations in log-odds for offset, slope, bend, lobe, ripple and jumps: first in what a level's
# deals share, then in what is each deal's own. All are wide, so no shape comes as a surprise.
SHARED = (1.5, 4.0, 0.7, 0.4, 0.2, 0.5)
OWN = (0.6, 0.7, 0.3, 0.4, 0.2, 0.3)


def generic_prior() -> Prior:
    """No direction, and some of every shape."""
    return Prior((0.0, 0.0, 0.0), tuple(deviation**2 for deviation in SHARED + OWN))


def learn(pilot: Sequence[tuple[LeverGrid, Sequence[Measurement]]]) -> Prior:
    """The prior that best explains the pilot, shrunk towards the generic one."""
    generic = generic_prior()
    fits = [GaussianProcess(grid, readings) for grid, readings in pilot if readings]
    if not fits:
        return generic
    trend, expected = np.array(generic.trend), np.array(generic.variances)
    variances = expected
    for _ in range(LEARNING_ROUNDS):
        for fit in fits:
            fit.step(trend, variances)
        squares, count = np.sum([fit.evidence() for fit in fits], axis=0)
        variances = (GENERIC_EVIDENCE * expected + squares) / (GENERIC_EVIDENCE + count)
        information = sum(fit.powers.T @ fit.precision @ fit.powers for fit in fits)
        pull = sum(fit.powers.T @ fit.precision @ fit.sights for fit in fits)
        trend = np.linalg.solve(information + np.diag(TREND_DEVIATIONS**-2), pull)
    # Rounded, so that the last bits of a machine's linear algebra do not reach other levels.
    return Prior(tuple(trend.round(3).tolist()), tuple(variances.round(5).tolist()))
