"""The chances of every candidate setting, as the model sees them."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit, ndtr

from calibrate.stats.band import Band
from calibrate.tune.search.confirmation import RINGS, ring_edges
from calibrate.tune.search.grid import Floats, LeverGrid
from calibrate.tune.search.interface import Setting
from calibrate.tune.search.model import GaussianProcess

# The rings that count as well aimed, and as worth starting to confirm.
AIM_RING, CONFIRM_RING = 1, 2
# No chance is taken to be smaller, so that dividing by one is safe.
LEAST_CHANCE = 1e-9


class Posterior:
    """Arrays with a row for each salt and a column for each value.

    `in_rings` has one such table for each ring, and those named `nudge_` one for each nudge.
    `in_slices` has, by side and then by ring, the chance of that ring but no smaller one.
    """

    def __init__(
        self,
        fit: GaussianProcess,
        grid: LeverGrid,
        band: Band,
        values: Sequence[float],
        salts: Sequence[int],
    ) -> None:
        self.values, self.salts = tuple(values), tuple(salts)
        nudged = np.outer((1, *grid.nudges()), values)
        # As they would be played, but not held within the range.
        nudged = grid.low + ((nudged - grid.low) / grid.step).round() * grid.step
        positions = grid.positions(nudged)
        mean, variance, covariance = fit.predict(positions, salts)
        deviation = np.sqrt(variance[0])
        edges = logit(ring_edges(band))[..., None, None]
        below = ndtr((edges - mean[0]) / deviation)
        # A nudge matters only if the value itself is on aim, so suppose that it was seen there.
        # A ring's deviation in log-odds is about the band's width in rate.
        surprise = mean[0].clip(*edges[:, 1 + AIM_RING]) - mean[0]
        gain = covariance[1:] / (variance[0] + (band.high - band.low) ** 2)
        nudge_means = mean[1:] + gain * surprise

        self.positions: Floats = positions[0]
        self.rate: Floats = expit(mean[0])
        # It is 0 in the middle of the band. The cap keeps a long shot worth trying.
        share = 2 * np.abs(self.rate - band.middle) / max(band.high - band.low, 0.01)
        self.off_centre: Floats = np.minimum(share, RINGS[-1]) ** 2
        self.deviation: Floats = deviation
        self.in_band: Floats = 1 - _chance_outside(band, mean[0], deviation)
        self.in_rings: Floats = below[1, 1:] - below[0, 1:]
        self.in_slices: Floats = np.abs(below[:, 1:] - below[:, :-1])
        self.nudge_deviations: Floats = np.sqrt(variance[1:] - gain * covariance[1:])
        self.nudge_risks: Floats = _chance_outside(band, nudge_means, self.nudge_deviations)
        self.nudge_playable = ((grid.low <= nudged) & (nudged <= grid.high))[1:, None]
        # The chance of a plateau, given that the value itself is on aim.
        self.holds: Floats = np.maximum((1 - self.nudge_risks).prod(axis=0), LEAST_CHANCE)

    def index(self, setting: Setting) -> tuple[int, int]:
        return self.salts.index(setting.salt), self.values.index(setting.value)

    def distances(self, value: float) -> Floats:
        """How far each value is from this one, as a share of the range."""
        distances: Floats = np.abs(self.positions - self.positions[self.values.index(value)])
        return distances


def _chance_outside(band: Band, mean: Floats, deviation: Floats) -> Floats:
    return ndtr((logit(band.low) - mean) / deviation) + ndtr((mean - logit(band.high)) / deviation)
