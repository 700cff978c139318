"""The chances of candidate points, as the model sees them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from calibrate.games.metrics import CLEARED, Metric
from calibrate.plan import Target
from calibrate.tune.joint.model import LARGEST_EASE, MEDIAN_ERROR, RATE_UNIT, JointModel, spreads
from calibrate.tune.joint.readings import PROGRESS, LevelSummaries, Point
from calibrate.tune.search.grid import Floats

# Lengths of a confirmation. Each needs the truth to be this many standard errors inside each edge.
CONFIRMATION_TRIALS = np.array([100.0, 160, 250, 420, 750, 1500])
CONFIRMING_ERRORS = 2.7
# The logistic curve that is nearest to the normal one. Its long tails forgive a wrong model.
LOGISTIC_SLOPE = 1.7
# Where not every range can be met, the band counts this much more than a target.
BAND_WEIGHT = 1.5
# The deviation that a batch leaves in the clear rate, on its surface's scale.
KNOWN_RATE = 0.15
# Where no level has been, the trend is supposed to be this many deviations better than expected.
OPTIMISM = 0.5
FAR = 1e6


class ResponsePrediction(NamedTuple):
    """One response at each candidate, on its surface's scale.

    `edges` are its range. `margins` has the low and high edges that each confirmation needs.
    """

    mean: Floats
    deviation: Floats
    edges: Floats
    margins: Floats
    layout_deviation: float

    def hoped_for(self) -> "ResponsePrediction":
        """With luck in all that is unknown of the trend, which one batch would settle for good."""
        own = self.deviation.clip(0, self.layout_deviation)
        luck = OPTIMISM * np.sqrt(self.deviation**2 - own**2)
        inset = min(self.edges[1] - self.edges[0], 1) / 2
        towards = self.mean.clip(self.edges[0] + inset, self.edges[1] - inset) - self.mean
        return self._replace(mean=self.mean + towards.clip(-luck, luck), deviation=own)

    def chance_between(self, low: Floats, high: Floats) -> Floats:
        above, below = (
            (LOGISTIC_SLOPE * distance / self.deviation).clip(-60, 60)
            for distance in (self.mean - low, high - self.mean)
        )
        width = LOGISTIC_SLOPE * np.maximum(high - low, 0) / self.deviation
        chance: Floats = expit(above) * expit(below) * -np.expm1(-width)
        return chance

    @property
    def in_range(self) -> Floats:
        return self.chance_between(*self.edges)

    @property
    def miss(self) -> Floats:
        miss: Floats = np.abs(self.mean - self.mean.clip(*self.edges))
        return miss


class JointPrediction(NamedTuple):
    """The clear rate's prediction, then each target's, given that the rate is in band."""

    predictions: Sequence[ResponsePrediction]

    @property
    def in_range(self) -> Floats:
        chance: Floats = np.prod([one.in_range for one in self.predictions], axis=0)
        return chance

    def confirmable(self, slack: Sequence[float]) -> Floats:
        """A row for each length of confirmation. Each response must also have its `slack` free."""
        chance = np.ones(1)
        for one, room in zip(self.predictions, slack, strict=True):
            room = min(room, (one.edges[1] - one.edges[0]) / 3)
            low = np.maximum(one.margins[0], one.edges[0] + room)
            high = np.minimum(one.margins[1], one.edges[1] - room)
            chance = chance * one.chance_between(low, high)
        return chance

    def hoped_for(self) -> "JointPrediction":
        """As if a first batch had gone well, and shown how to bring the rate where expected."""
        rate, *targets = self.predictions
        targets = [target.hoped_for() for target in targets]
        return JointPrediction(
            [rate._replace(deviation=rate.deviation.clip(0, KNOWN_RATE)), *targets]
        )

    @property
    def shortfall(self) -> Floats:
        """It grows ever more slowly with a miss, so one range gives way and the others are met."""
        each = np.array([1 - one.in_range + np.log1p(one.miss) / 2 for one in self.predictions])
        each[0] *= BAND_WEIGHT
        total: Floats = each.sum(axis=0)
        return total


class Forecaster:
    """Holds the model's predictions against one level's band and targets."""

    def __init__(self, model: JointModel, level: LevelSummaries, targets: Sequence[Target]) -> None:
        self._model, self._level, self._targets = model, level, targets
        self._edges = [self._edges_of(target) for target in targets]
        self._spreads = [
            self._spread_of(target.metric, edges)
            for target, edges in zip(targets, self._edges, strict=True)
        ]
        low, high = level.band
        # An edge at 0 or 1 cannot be crossed, so it needs no margin.
        inward = np.array([low > 0, -1.0 * (high < 1)])[:, None]
        edges = margins = np.array(level.band, float)[:, None]
        for _ in range(3):
            errors = np.sqrt(margins * (1 - margins) / CONFIRMATION_TRIALS)
            margins = (edges + inward * CONFIRMING_ERRORS * errors).clip(0, 1)
        self._rate_edges = (logit(edges[:, 0]) / RATE_UNIT).clip(-FAR, FAR)
        self._rate_margins = (logit(margins[:, :, None]) / RATE_UNIT).clip(-FAR, FAR)
        self._aim = logit(np.sort((edges + inward * (high - low) / 4)[:, 0]))

    def at_points(self, points: Sequence[Point]) -> JointPrediction:
        return self.at(np.array([(*point.values, point.salt) for point in points], float))

    def at(self, candidates: Floats) -> JointPrediction:
        """Each row has a value for each lever, and then a salt."""
        model, levels = self._model, np.full(len(candidates), float(self._level.level))
        inputs = model.prior.inputs(levels, candidates[:, :-1], candidates[:, -1])
        mean, deviation = model.surfaces[CLEARED].predict(inputs)
        predictions = [
            ResponsePrediction(mean, deviation, self._rate_edges, self._rate_margins, KNOWN_RATE)
        ]
        ease = (RATE_UNIT * mean).clip(*self._aim).clip(-LARGEST_EASE, LARGEST_EASE)
        inputs = inputs._replace(ease=ease)
        for target, edges, spread in zip(self._targets, self._edges, self._spreads, strict=True):
            share = {"all": 1, "clears": expit(ease), "losses": expit(-ease)}[target.metric.of]
            runs = CONFIRMATION_TRIALS[:, None] * share
            # However alike they are, it takes a handful of runs to place a median.
            margin = CONFIRMING_ERRORS * MEDIAN_ERROR * spread / np.sqrt(runs) + 3 * FAR * (
                runs < 8
            )
            margins = np.array([edges[0] + margin, edges[1] - margin])
            surface = model.surfaces[target.metric]
            mean, deviation = surface.predict(inputs)
            predictions.append(
                ResponsePrediction(mean, deviation, edges, margins, surface.layout_deviation)
            )
        return JointPrediction(predictions)

    def _edges_of(self, target: Target) -> Floats:
        metric, (low, high) = target.metric, target.range
        seen = [one.quartiles[metric] for one in self._level.readings if metric in one.quartiles]
        if seen and all(one.are_whole for one in seen) and metric.name != PROGRESS:
            low, high = math.ceil(low) - 0.5, math.floor(high) + 0.5
        edges = self._model.prior.scales[metric].of(np.array([low, high], float))
        # No median can pass the end of its metric's scale.
        is_floor = target.range[0] == 0 and all(one.lower >= 0 for one in seen)
        is_ceiling = metric.name == PROGRESS and high >= 1
        return np.where([is_floor, is_ceiling], [-FAR, FAR], edges)

    def _spread_of(self, metric: Metric, edges: Floats) -> float:
        """The deviation of single runs, where the median is in range or near it."""
        seen = [one.quartiles[metric] for one in self._level.readings if metric in one.quartiles]
        scale = self._model.prior.scales[metric]
        medians = scale.of(np.array([one.median for one in seen]))
        return spreads(seen, scale, 1 / (1 + (4 * (medians - medians.clip(*edges))) ** 2))[1]
