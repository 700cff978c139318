"""A Gaussian process on one response, such as a median, over levels, levers and salts.

The response is a trend that a verb's levels share, plus a part that is the level's own, plus a
part that is the layout's own. The trend is a weighted sum of fixed terms, so all that other levels
have taught fits in a mean and a covariance. Responses are in units of about a target's width.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr

from calibrate.tune.search.grid import Floats

# Deviations of the trend's weights. All are wide, so no shape comes as a surprise.
OFFSET, BY_LEVEL, BY_EASE = 3.0, (2.0, 1.0), (0.25, 0.03)
SLOPE, CURVATURE, INTERACTION, WAVE = 6.0, 3.0, 2.0, 0.25
# Waves along each lever, in half cycles over its range, let the trend rise and fall.
HALF_CYCLES = np.array([2.0, 4.0])
# Deviations of the rest: the level's offset, slope and bend, the salt, the layout and roughness.
DEVIATIONS = (0.4, 0.7, 0.3, 0.2, 0.5, 0.1)
BEND_WIDTH = 0.2
# A layout's part fades as a lever moves, over this share of its range. Learning shortens it for a
# lever that builds a new layout, such as a size, and lengthens it for one that does not.
LAYOUT_REACH = 0.25
# How far the logarithms of those figures may be from the truth, before and after learning.
GENERIC_DOUBT, LEARNED_DOUBT = 1.0, 0.4
FIT_STEPS = 15
CENSORING_ROUNDS = 3


class SurfaceInputs(NamedTuple):
    """A row for each point. `ease` is the log-odds of a clear there, on which a metric may depend.

    `levels` and `positions` are shares of their ranges.
    """

    levels: Floats
    positions: Floats
    salts: Floats
    ease: Floats


class SurfaceObservations(NamedTuple):
    """Where `censored` is 1 the truth is only known to be above the value, and at -1 below it."""

    inputs: SurfaceInputs
    values: Floats
    noise: Floats
    censored: Floats


@dataclass(frozen=True)
class Hyperparameters:
    """The trend's weights, and the logarithms of the `DEVIATIONS` and of each lever's reach."""

    mean: Floats
    covariance: Floats
    scales: Floats
    doubt: float

    @classmethod
    def generic(cls, levers: int) -> Self:
        left, right = _pairs(levers)
        deviations = np.concatenate(
            [
                [OFFSET, *BY_LEVEL, *BY_EASE],
                np.full(levers, SLOPE),
                np.where(left == right, CURVATURE, INTERACTION),
                np.full(2 * len(HALF_CYCLES) * levers, WAVE),
            ]
        )
        scales = np.log([*DEVIATIONS, *[LAYOUT_REACH] * levers])
        return cls(np.zeros(len(deviations)), np.diag(deviations**2), scales, GENERIC_DOUBT)


@cache
def _pairs(levers: int) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    return np.triu_indices(levers)


def _terms(at: SurfaceInputs) -> Floats:
    count, levers = at.positions.shape
    left, right = _pairs(levers)
    phases = (np.pi * at.positions[:, :, None] * HALF_CYCLES).reshape(count, 2 * levers)
    return np.column_stack(
        [
            *(np.ones(count), at.levels, at.levels**2, at.ease, at.ease**2),
            at.positions,
            at.positions[:, left] * at.positions[:, right],
            np.cos(phases),
            np.sin(phases),
        ]
    )


class _Kernel:
    """The covariance of all but the trend, between two sets of points."""

    def __init__(self, left: SurfaceInputs, right: SurfaceInputs) -> None:
        self.squares = (left.positions.T[:, :, None] - right.positions.T[:, None]) ** 2
        distance = self.squares.sum(axis=0)
        same_level = left.levels[:, None] == right.levels
        self._same_salt = same_level & (left.salts[:, None] == right.salts)
        self._parts = np.empty((len(DEVIATIONS), *distance.shape))
        self._parts[0] = same_level
        self._parts[1] = same_level * (left.positions @ right.positions.T)
        self._parts[2] = same_level * _fade(distance / BEND_WIDTH**2)
        self._parts[3] = self._same_salt
        self._parts[5] = self._same_salt & (distance < 1e-14)

    def at(self, scales: Floats) -> Floats:
        variances, reaches = np.split(np.exp(2 * scales), [len(DEVIATIONS)])
        self._parts[4] = self._same_salt * _fade(np.tensordot(1 / reaches, self.squares, 1))
        return np.tensordot(variances, self._parts, 1)

    def gradient(self, scales: Floats, weights: Floats) -> Floats:
        """Of the weighted sum of the covariances that `at` last gave."""
        variances, reaches = np.split(np.exp(2 * scales), [len(DEVIATIONS)])
        by_reach = np.tensordot(self.squares, weights * self._parts[4]) * variances[4] / reaches
        return np.concatenate([2 * variances * np.tensordot(self._parts, weights), by_reach])


def _fade(squares: Floats) -> Floats:
    # The cap keeps `exp` off its slow path for results that underflow.
    return np.exp(-0.5 * np.minimum(squares, 64))


class ResponseSurface:
    """The posterior of one response. `scales` replace the belief's, and come from `best_scales`."""

    def __init__(
        self, belief: Hyperparameters, seen: SurfaceObservations, scales: Floats | None = None
    ) -> None:
        self._belief, self._seen = belief, seen
        self._scales = belief.scales if scales is None else scales
        terms = _terms(seen.inputs)
        self._kernel = _Kernel(seen.inputs, seen.inputs)
        self._with_weights = terms @ belief.covariance
        self._trend_covariance = self._with_weights @ terms.T
        self._trend = terms @ belief.mean
        self._values, self._noise = seen.values.copy(), seen.noise.copy()
        covariance = self._trend_covariance + self._kernel.at(self._scales)
        self._solve(covariance)
        for _ in range(CENSORING_ROUNDS if seen.censored.any() else 0):
            self._replace_censored()
            self._solve(covariance)

    @property
    def fitted(self) -> Floats:
        """The mean at each point that was seen."""
        return self._values - self._noise * self._pull

    @property
    def layout_deviation(self) -> float:
        """How much one layout differs from the next, which no trial on another can remove."""
        return float(np.sqrt(np.exp(2 * self._scales[3 : len(DEVIATIONS)]).sum()))

    def predict(self, at: SurfaceInputs) -> tuple[Floats, Floats]:
        """The mean and the deviation."""
        terms = _terms(at)
        cross = terms @ self._with_weights.T + _Kernel(at, self._seen.inputs).at(self._scales)
        parts = np.exp(2 * self._scales[: len(DEVIATIONS)])
        variance = parts.sum() + parts[1] * ((at.positions**2).sum(axis=1) - 1)
        variance += np.einsum("ij,ij->i", terms @ self._belief.covariance, terms)
        variance -= np.einsum("ij,ij->i", cross @ self._precision, cross)
        return terms @ self._belief.mean + cross @ self._pull, np.sqrt(variance.clip(1e-8))

    def best_scales(self) -> Floats:
        """Those that are most probable, given the belief and what was seen."""
        expected, errors = self._belief.scales, self._values - self._trend
        # A reach may be next to nothing or the whole range, so it is the more doubtful.
        doubts = self._belief.doubt * np.where(np.arange(len(expected)) < len(DEVIATIONS), 1, 1.5)
        known = self._trend_covariance + np.diag(self._noise)

        def surprise(steps: Floats) -> tuple[float, Floats]:
            scales = expected + doubts * steps
            covariance = known + self._kernel.at(scales)
            precision = np.linalg.inv(covariance)
            pull = precision @ errors
            value = errors @ pull + np.linalg.slogdet(covariance)[1] + steps @ steps
            gradient = self._kernel.gradient(scales, precision - np.outer(pull, pull))
            return value / 2, doubts * gradient / 2 + steps

        from scipy.optimize import minimize  # Slow to import, and most tunes never get here.

        start = (self._scales - expected) / doubts
        bounds = [(-4, 4)] * len(start)
        best = minimize(
            surprise, start, jac=True, bounds=bounds, options={"maxiter": FIT_STEPS, "ftol": 1e-4}
        )
        # Rounded, so that the last bits of a machine's linear algebra go no further.
        scales: Floats = (expected + doubts * best.x).round(2)
        return scales

    def learned(self) -> Hyperparameters:
        """What another level of the verb should believe."""
        belief, shared = self._belief, self._with_weights
        return replace(
            belief,
            mean=(belief.mean + shared.T @ self._pull).round(4),
            covariance=belief.covariance - shared.T @ self._precision @ shared,
            scales=self._scales,
            doubt=LEARNED_DOUBT,
        )

    def _solve(self, covariance: Floats) -> None:
        self._precision = np.linalg.inv(covariance + np.diag(self._noise))
        self._pull = self._precision @ (self._values - self._trend)

    def _replace_censored(self) -> None:
        """Expectation propagation: each bound becomes the observation that has the same effect."""
        which = self._seen.censored != 0
        side, diagonal = self._seen.censored[which], self._precision.diagonal()[which]
        mean = self._values[which] - self._pull[which] / diagonal
        variance = (1 / diagonal - self._noise[which]).clip(1e-6)
        total = variance + self._seen.noise[which]
        margin = side * (mean - self._seen.values[which]) / np.sqrt(total)
        margin = margin.clip(-20, 3)
        hazard = np.exp(-0.5 * margin**2 - log_ndtr(margin)) / np.sqrt(2 * np.pi)
        self._values[which] = mean + side * np.sqrt(total) / (hazard + margin)
        self._noise[which] = total / (hazard * (hazard + margin)) - variance
