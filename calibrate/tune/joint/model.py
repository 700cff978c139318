"""Turn readings into a surface for the clear rate, and one for the median of each target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import logit

from calibrate.games.metrics import CLEARED, Metric
from calibrate.plan import Target
from calibrate.tune.joint.readings import LevelSummaries, PointSummary, Quartiles
from calibrate.tune.joint.response_surface import (
    Hyperparameters,
    ResponseSurface,
    SurfaceInputs,
    SurfaceObservations,
)
from calibrate.tune.search.grid import Floats, LeverGrid

# The unit of the clear rate's surface, in log-odds.
RATE_UNIT = 2.0
LARGEST_EASE = 5.0
# Where no run clears, halving the mean progress counts as this much less in log-odds.
LOG_ODDS_A_HALVING = 3.5
# A reading is trusted less for each log-odds that it lies outside its band, past the first.
# Layouts differ in steepness, so what happens far off says little of what happens in band.
RATE_DRIFT, MEDIAN_DRIFT = 0.2, 0.1
# A median's standard error, in deviations of a mean's; and the quartiles' distance in deviations.
MEDIAN_ERROR, QUARTILE_SPAN = 1.25, 1.35
# A reading's own spread counts as much as the usual one once it has this many runs.
SPREAD_RUNS = 10


class MetricScale(NamedTuple):
    """Metrics mostly change by ratio, so this is a logarithm that also takes zero and less."""

    knee: float
    centre: float
    unit: float

    @classmethod
    def around(cls, low: float, high: float) -> Self:
        knee = min((abs(edge) for edge in (low, high) if edge), default=1) / 5
        bottom, top = np.arcsinh(np.array([low, high]) / knee).tolist()
        unit = min(max(top - bottom, 0.15), 0.5)
        return cls(knee, min(max(0, bottom + unit / 2), top - unit / 2), unit)

    def of(self, values: Floats) -> Floats:
        return (np.arcsinh(values / self.knee) - self.centre) / self.unit


@dataclass(frozen=True)
class JointPrior:
    """What is believed of a verb's levels before one is played.

    `axes` and `levels` span all of them, so that a position means the same on each.
    """

    axes: tuple[LeverGrid, ...]
    levels: tuple[int, int]
    scales: Mapping[Metric, MetricScale]
    beliefs: Mapping[Metric, Hyperparameters] = field(default_factory=dict)

    @classmethod
    def generic(
        cls, axes: Sequence[LeverGrid], levels: Sequence[int], targets: Sequence[Target]
    ) -> Self:
        scales = {target.metric: MetricScale.around(*target.range) for target in reversed(targets)}
        return cls(tuple(axes), (min(levels), max(levels)), scales)

    def belief(self, metric: Metric) -> Hyperparameters:
        return self.beliefs.get(metric) or Hyperparameters.generic(len(self.axes))

    def positions(self, values: Floats) -> Floats:
        return np.column_stack([axis.positions(values[:, i]) for i, axis in enumerate(self.axes)])

    def inputs(self, levels: Floats, values: Floats, salts: Floats) -> SurfaceInputs:
        first, last = self.levels
        along = (levels - (first + last) / 2) / max(last - first, 1)
        return SurfaceInputs(along, self.positions(values), salts, np.zeros(len(salts)))


class JointModel:
    """The surfaces, given some levels' readings. `scales` are those of an earlier fit.

    With `refit`, the scales are first brought up to date, which takes far longer than the rest.
    """

    def __init__(
        self,
        prior: JointPrior,
        levels: Sequence[LevelSummaries],
        metrics: Sequence[Metric],
        scales: Mapping[Metric, Floats],
        *,
        refit: bool,
    ) -> None:
        self.prior, self.scales, self._refit = prior, dict(scales), refit
        self.surfaces: dict[Metric, ResponseSurface] = {}
        readings = [reading for level in levels for reading in level.readings]
        owners = [level for level in levels for _ in level.readings]
        inputs = prior.inputs(
            np.array([level.level for level in owners], float),
            np.array([one.point.values for one in readings], float).reshape(-1, len(prior.axes)),
            np.array([one.point.salt for one in readings], float),
        )
        lows, highs = logit(np.array([level.band for level in owners], float).reshape(-1, 2)).T
        self._fit(CLEARED, _rate_observations(readings, inputs, lows, highs))
        ease = (RATE_UNIT * self.surfaces[CLEARED].fitted).clip(-LARGEST_EASE, LARGEST_EASE)
        drift = MEDIAN_DRIFT * _outside(ease, lows, highs)
        for metric in metrics:
            at = inputs._replace(ease=ease)
            self._fit(metric, _median_observations(readings, metric, prior, at, drift))

    def _fit(self, metric: Metric, seen: SurfaceObservations) -> None:
        belief = self.prior.belief(metric)
        self.surfaces[metric] = ResponseSurface(belief, seen, self.scales.get(metric))
        if self._refit and len(seen.values):
            self.scales[metric] = self.surfaces[metric].best_scales()
            self.surfaces[metric] = ResponseSurface(belief, seen, self.scales[metric])


def learn_jointly(prior: JointPrior, levels: Sequence[LevelSummaries]) -> JointPrior:
    """The prior for a verb's other levels, from all that these have read."""
    scales = {metric: belief.scales for metric, belief in prior.beliefs.items()}
    model = JointModel(replace(prior, beliefs={}), levels, [*prior.scales], scales, refit=True)
    beliefs = {metric: model.surfaces[metric].learned() for metric in model.scales}
    return replace(prior, beliefs=beliefs)


def spreads(
    quartiles: Sequence[Quartiles], scale: MetricScale, weights: Floats
) -> tuple[Floats, float]:
    """The deviation of single runs at each reading, and the usual one, by these weights."""
    runs, lower, _, upper, _ = np.array(quartiles, float).reshape(-1, 5).T
    own = (scale.of(upper) - scale.of(lower)) / QUARTILE_SPAN
    weights = weights * (runs - 1)
    usual = float((weights @ own + 1) / (weights.sum() + 1))
    return (runs * own + SPREAD_RUNS * usual) / (runs + SPREAD_RUNS), usual


def _outside(log_odds: Floats, lows: Floats, highs: Floats) -> Floats:
    distances: Floats = np.abs(log_odds - log_odds.clip(lows, highs))
    return (distances - 1).clip(0)


def _rate_observations(
    readings: Sequence[PointSummary], inputs: SurfaceInputs, lows: Floats, highs: Floats
) -> SurfaceObservations:
    rows = [(one.clears, one.trials, one.weight, one.mean_progress or np.nan) for one in readings]
    clears, trials, weights, progress = np.array(rows, float).reshape(-1, 4).T
    wins, losses = clears + 0.5, trials - clears + 0.5
    log_odds, noise = np.log(wins / losses), (1 / wins + 1 / losses) / weights
    censored = (clears == trials) * 1.0 - (clears == 0)
    steered = (clears == 0) & ~np.isnan(progress)
    log_odds[steered] += LOG_ODDS_A_HALVING * np.log2(progress[steered].clip(0.01))
    censored[steered] = 0
    noise += (RATE_DRIFT * _outside(log_odds, lows, highs)) ** 2
    # A bound is as sharp as the step from no loss to one.
    noise[censored != 0] = 1
    return SurfaceObservations(inputs, log_odds / RATE_UNIT, noise / RATE_UNIT**2, censored)


def _median_observations(
    readings: Sequence[PointSummary],
    metric: Metric,
    prior: JointPrior,
    inputs: SurfaceInputs,
    drift: Floats,
) -> SurfaceObservations:
    which = np.array([metric in one.quartiles for one in readings], bool)
    having = [one for one in readings if metric in one.quartiles]
    quartiles, scale = [one.quartiles[metric] for one in having], prior.scales[metric]
    deviations, _ = spreads(quartiles, scale, np.ones(len(having)))
    runs = np.array([one.quartiles[metric].runs * one.weight for one in having])
    return SurfaceObservations(
        SurfaceInputs(*(column[which] for column in inputs)),
        scale.of(np.array([one.median for one in quartiles])),
        (MEDIAN_ERROR * deviations) ** 2 / runs + drift[which] ** 2 + 1e-4,
        np.zeros(len(having)),
    )
