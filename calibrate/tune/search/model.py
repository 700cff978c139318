"""A Gaussian process on one level's log-odds of a clear, over every value and every salt.

The curve is a trend, plus a part that all of the level's deals share, plus a part that is each
deal's own. Both parts are sums of the same few shapes, and the readings say how much of each.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from calibrate.tune.search.grid import Floats, LeverGrid
from calibrate.tune.search.interface import Measurement

# The widths of the smooth shapes, as shares of the range: a bend, a lobe and a ripple.
WIDTHS = np.array([0.3, 0.12, 0.06])
# The rough shape is a random walk, which forgets where it was over this share of the range.
JUMP_WIDTH = 0.5
# Beyond this the rate is as good as 0 or 1, and a Newton step from there would overshoot.
LOG_ODDS_LIMIT = 6.0
# Newton's method starts from the observed rates, so it needs few steps.
FIT_ROUNDS = 3
# A level departs from its verb's variances as if those came from this many observations.
VERB_EVIDENCE = 2.0


@dataclass(frozen=True)
class Prior:
    """What is believed of a verb's levels before one is played.

    `trend` is a polynomial in the position. `variances` has one entry for each shape of the shared
    part, then one for each shape of a deal's own.
    """

    trend: tuple[float, ...]
    variances: tuple[float, ...]


def shapes(left: Floats, right: Floats) -> Floats:
    """Covariances between positions: offset, slope, bend, lobe, ripple, and jumps of any size."""
    distance = np.abs(left - right)
    stack = np.empty((len(WIDTHS) + 3, *distance.shape))
    stack[0] = 1
    stack[1] = left * right
    for shape, width in zip(stack[2:-1], WIDTHS, strict=True):
        # The cap keeps `exp` off its slow path for results that underflow.
        np.exp(-0.5 * np.minimum(distance / width, 8) ** 2, out=shape)
    stack[-1] = np.exp(-distance / JUMP_WIDTH)
    return stack


def powers(positions: Floats) -> Floats:
    """The terms of the trend, along a new last axis."""
    return positions[..., None] ** np.arange(3)


class GaussianProcess:
    """The posterior given one level's readings, by Laplace's approximation to the binomial.

    It holds nothing to read until `step` has been called. `traits` are further terms of the trend,
    for a fit across levels, which predicts nothing.
    """

    def __init__(
        self, grid: LeverGrid, readings: Sequence[Measurement], traits: ArrayLike = ()
    ) -> None:
        values, self.salts, self.clears, self.trials = np.array(readings, float).reshape(-1, 4).T
        self.positions = grid.positions(values)
        self.design = np.hstack([powers(self.positions), np.tile(traits, (len(values), 1))])
        shared = shapes(self.positions[:, None], self.positions)
        own = shared * (self.salts[:, None] == self.salts)
        self.parts = np.concatenate([shared, own]).reshape(2 * len(shared), -1)
        self.log_odds = np.log((self.clears + 0.5) / (self.trials - self.clears + 0.5))

    def step(self, trend: Floats, variances: Floats) -> None:
        """One Newton step, in which each reading stands as a noisy sight of its log-odds."""
        self.trend, self.variances = trend, variances
        rate = expit(self.log_odds)
        noise = 1 / (self.trials * rate * (1 - rate))
        self.sights = self.log_odds + (self.clears - self.trials * rate) * noise
        covariance = (variances @ self.parts).reshape(len(noise), len(noise))
        self.precision = np.linalg.inv(covariance + np.diag(noise))
        self.pull = self.precision @ (self.sights - self.design @ trend)
        self.log_odds = (self.sights - noise * self.pull).clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)

    def evidence(self) -> tuple[Floats, Floats]:
        """For each variance, a sum of squares and the number of observations that it is worth.

        Their ratio is MacKay's update, whose fixed point has the highest marginal likelihood.
        """
        squares = self.variances**2 * (self.parts @ np.outer(self.pull, self.pull).ravel())
        return squares, self.variances * (self.parts @ self.precision.ravel())

    def predict(self, positions: Floats, salts: Sequence[int]) -> tuple[Floats, Floats, Floats]:
        """The log-odds' mean, variance, and covariance with the first row of `positions`.

        Each is indexed by that row, then the salt, then the column.
        """
        by_part = self.variances.reshape(2, -1)
        stack = shapes(positions[:, None, :, None], self.positions)
        shared, own = np.tensordot(by_part, stack, 1)
        cross = shared + own * (np.array(salts)[:, None, None] == self.salts)
        weighted = cross @ self.precision
        mean = (powers(positions) @ self.trend)[:, None] + cross @ self.pull
        total = by_part.sum(axis=0)
        alone = np.tensordot(total, shapes(positions, positions), 1)[:, None]
        paired = np.tensordot(total, shapes(positions, positions[0]), 1)[:, None]
        variance = alone - np.einsum("...r,...r", weighted, cross)
        return mean, variance, paired - np.einsum("...r,...r", weighted, cross[0])


def fit_level(grid: LeverGrid, readings: Sequence[Measurement], prior: Prior) -> GaussianProcess:
    """Fit one level, which may turn out rougher, steeper or flatter than the rest of its verb."""
    fit = GaussianProcess(grid, readings)
    trend, expected = np.array(prior.trend), np.array(prior.variances)
    fit.step(trend, expected)
    for _ in range(FIT_ROUNDS):
        fit.step(trend, level_variances(expected, *fit.evidence()))
    return fit


def level_variances(verb_variances: Floats, squares: Floats, count: Floats) -> Floats:
    return (VERB_EVIDENCE * verb_variances + squares) / (VERB_EVIDENCE + count)
