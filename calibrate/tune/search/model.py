"""A Gaussian process on one level's log-odds of a clear, over every value and every salt.

The curve is a trend, plus a part that all of the level's deals share, plus a part that is each
deal's own. Both parts are sums of the same few shapes, and the readings say how much of each.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from calibrate.tune.search.grid import Floats, LeverGrid
from calibrate.tune.search.interface import Reading
from calibrate.tune.search.losses import LossEvidence, LossModel

# The widths of the smooth shapes, as shares of the range: a bend, a lobe and a ripple.
WIDTHS = np.array([0.3, 0.11, 0.045])
# The rough shape is a random walk, which forgets where it was over this share of the range.
JUMP_WIDTH = 0.5
# Where a value seeds the generator, each one has noise that not even its nearest neighbour shares.
SAME_POSITION = 1e-9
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
    losses: LossModel | None = None


def shapes(left: Floats, right: Floats) -> Floats:
    """Covariances between positions: offset, slope, bend, lobe, ripple, jumps and noise."""
    return _shapes(left.tobytes(), left.shape, right.tobytes())


# Most steps of a search only add trials to a reading, and so ask for the same again.
@lru_cache(maxsize=4)
def _shapes(packed_left: bytes, left_shape: tuple[int, ...], packed_right: bytes) -> Floats:
    left, right = np.frombuffer(packed_left).reshape(left_shape), np.frombuffer(packed_right)
    distance = np.abs(left - right)
    stack = np.empty((len(WIDTHS) + 4, *distance.shape))
    stack[0] = 1
    stack[1] = left * right
    for shape, width in zip(stack[2:-2], WIDTHS, strict=True):
        # The cap keeps `exp` off its slow path for results that underflow.
        np.exp(-0.5 * np.minimum(distance / width, 8) ** 2, out=shape)
    stack[-2] = np.exp(-distance / JUMP_WIDTH)
    stack[-1] = distance < SAME_POSITION
    stack.flags.writeable = False
    return stack


def _mixed(variances: Floats, left: Floats, right: Floats) -> Floats:
    """The sum of the shapes, for each row of `variances`."""
    stack = shapes(left, right)
    mixed = variances @ stack.reshape(len(stack), -1)
    return mixed.reshape(variances.shape[:-1] + stack.shape[1:])


def powers(positions: Floats) -> Floats:
    """The terms of the trend, along a new last axis."""
    return positions[..., None] ** np.arange(3)


class GaussianProcess:
    """The posterior given one level's readings, by Laplace's approximation to the binomial.

    It holds nothing to read until `step` has been called. `traits` are further terms of the trend,
    for a fit across levels, which predicts nothing.
    """

    def __init__(
        self,
        grid: LeverGrid,
        readings: Sequence[Reading],
        traits: ArrayLike = (),
        losses: LossModel | None = None,
    ) -> None:
        counts = np.array([reading[:4] for reading in readings], float).reshape(-1, 4)
        values, self.salts, self.clears, self.trials = counts.T
        self.from_losses = losses and losses.evidence(readings)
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
        weights, surprise = self.trials * rate * (1 - rate), self.clears - self.trials * rate
        if self.from_losses:
            gradient, information = self.from_losses.near(rate)
            noise, surprise = np.linalg.inv(np.diag(weights) + information), surprise + gradient
        else:
            noise = np.diag(1 / weights)
        self.sights = self.log_odds + noise @ surprise
        self.precision = np.linalg.inv((variances @ self.parts).reshape(noise.shape) + noise)
        self.pull = self.precision @ (self.sights - self.design @ trend)
        self.log_odds = (self.sights - noise @ self.pull).clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)

    def evidence(self) -> tuple[Floats, Floats]:
        """For each variance, a sum of squares and the number of observations that it is worth.

        Their ratio is MacKay's update, whose fixed point has the highest marginal likelihood.
        """
        squares = self.variances**2 * (self.parts @ np.outer(self.pull, self.pull).ravel())
        return squares, self.variances * (self.parts @ self.precision.ravel())

    def log_likelihood(self, losses: LossEvidence | None = None) -> float:
        """Of the outcomes that were fitted, as the prior foresees them with help from `losses`."""
        mean = self.design @ self.trend
        covariance = (self.variances @ self.parts).reshape(self.precision.shape)
        rate = expit(self.log_odds)
        if losses:
            gradient, information = losses.near(rate)
            covariance = np.linalg.solve(np.eye(len(mean)) + covariance @ information, covariance)
            mean = mean + covariance @ (gradient + information @ (self.log_odds - mean))
        covariance = covariance + np.diag(1 / (self.trials * rate * (1 - rate)))
        misses = self.sights - mean
        distance = misses @ np.linalg.solve(covariance, misses)
        return -float(distance + np.linalg.slogdet(covariance).logabsdet) / 2

    def predict(self, positions: Floats, salts: Sequence[int]) -> tuple[Floats, Floats, Floats]:
        """The log-odds' mean, variance, and covariance with the first row of `positions`.

        Each is indexed by that row, then the salt, then the column.
        """
        by_part = self.variances.reshape(2, -1)
        shared, own = _mixed(by_part, positions[:, None, :, None], self.positions)
        cross = shared + own * (np.array(salts)[:, None, None] == self.salts)
        weighted = cross @ self.precision
        mean = (powers(positions) @ self.trend)[:, None] + cross @ self.pull
        total = by_part.sum(axis=0)
        # Only the slope's variance depends on the position.
        alone = (total.sum() + total[1] * (positions**2 - 1))[:, None]
        paired = _mixed(total, positions, positions[0])[:, None]
        variance = alone - np.einsum("...r,...r", weighted, cross)
        return mean, variance, paired - np.einsum("...r,...r", weighted, cross[0])


def fit_level(grid: LeverGrid, readings: Sequence[Reading], prior: Prior) -> GaussianProcess:
    """Fit one level, which may turn out rougher, steeper or flatter than the rest of its verb."""
    fit = GaussianProcess(grid, readings, losses=prior.losses)
    trend, expected = np.array(prior.trend), np.array(prior.variances)
    fit.step(trend, expected)
    for _ in range(FIT_ROUNDS):
        fit.step(trend, level_variances(expected, *fit.evidence()))
    return fit


def level_variances(verb_variances: Floats, squares: Floats, count: Floats) -> Floats:
    return (VERB_EVIDENCE * verb_variances + squares) / (VERB_EVIDENCE + count)
