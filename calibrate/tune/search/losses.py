"""Read a clear rate from how far the lost trials got, which differs even where all are lost.

Nothing is assumed of a game: its pilots show whether the progress or the length of its losses moves
with the clear rate, and how closely. That only guides the search. Outcomes alone confirm.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from calibrate.tune.search.grid import Floats
from calibrate.tune.search.interface import Reading

Signal = Literal["progress", "log_seconds"]

# A straight line is only roughly right. These are the errors to try, in the log of the rate.
LINE_ERRORS = (0.1, 0.3, 0.9)
# No line is drawn through fewer readings, beyond the first of each level.
LEAST_READINGS = 10
# The line is followed only between these logs of a rate.
LOG_RATES = (-8.0, 0.0)


@dataclass(frozen=True)
class LossModel:
    """The signal's mean is a line in the log of the clear rate, whose scale the variances have."""

    signal: Signal
    intercept: float
    slope: float
    variance_of_a_loss: float
    variance_of_a_level: float
    variance_of_a_reading: float

    def evidence(self, readings: Sequence[Reading]) -> "LossEvidence":
        values, losses = _observed(readings, self.signal)
        precisions = losses / (self.variance_of_a_loss + losses * self.variance_of_a_reading)
        # The level's own offset is unknown, and is the same in all of its readings.
        shared = np.outer(precisions, precisions)
        shared /= 1 / self.variance_of_a_level + precisions.sum()
        log_rates = ((values - self.intercept) / self.slope).clip(*LOG_RATES)
        return LossEvidence(log_rates, np.diag(precisions) - shared)


@dataclass(frozen=True)
class LossEvidence:
    """What one level's losses say of the log of the clear rate, at each of its readings."""

    log_rates: Floats
    precision: Floats

    def near(self, rates: Floats) -> tuple[Floats, Floats]:
        """The gradient of its log-likelihood in the log-odds, and its information matrix."""
        scaled = (1 - rates)[:, None] * self.precision
        return scaled @ (self.log_rates - np.log(rates)), scaled * (1 - rates)


def loss_models(levels: Sequence[tuple[Sequence[Reading], Floats]]) -> Iterator[LossModel]:
    """Those worth testing, given some levels' readings and the rates fitted to them."""
    for signal in get_args(Signal):
        if line := _line(levels, signal):
            yield from (LossModel(signal, *line, error**2) for error in LINE_ERRORS)


def _line(
    levels: Sequence[tuple[Sequence[Reading], Floats]], signal: Signal
) -> tuple[float, float, float, float] | None:
    """The slope comes from within levels, since they differ in length and in much else."""
    centres, products, freedom = [], np.zeros((2, 2)), -1
    for readings, rates in levels:
        values, losses = _observed(readings, signal)
        if losses.any():
            pairs = np.array([np.log(rates), values])
            centres.append(pairs @ losses / losses.sum())
            centred = pairs - centres[-1][:, None]
            products += centred * losses @ centred.T
            freedom += int(np.count_nonzero(losses)) - 1
    (spread, shared), (_, total) = products
    if freedom < LEAST_READINGS or len(centres) < 2 or abs(shared) < 1e-9:
        return None
    slope = shared / spread
    residual = max(total - slope * shared, 0) / freedom
    intercepts = np.array(centres) @ (-slope, 1)
    figures = intercepts.mean(), slope, residual / slope**2, intercepts.var(ddof=1) / slope**2
    # Rounded, so that the last bits of a machine's linear algebra do not reach other levels.
    intercept, slope, of_a_loss, of_a_level = (float(f"{figure:.4g}") for figure in figures)
    return intercept, slope, max(of_a_loss, 1e-4), max(of_a_level, 1e-4)


def _observed(readings: Sequence[Reading], signal: Signal) -> tuple[Floats, Floats]:
    """Each reading's mean, and the number of losses in it."""
    values = np.array([getattr(reading, signal) for reading in readings], float)
    losses = np.array([reading.trials - reading.clears for reading in readings], float)
    return np.nan_to_num(values), losses * ~np.isnan(values)
