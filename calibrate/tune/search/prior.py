"""Learn how a verb's levels answer to their knob, from the searches of some earlier ones."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import expit, logit

from calibrate.stats.band import Band
from calibrate.tune.search.grid import Floats, LeverGrid
from calibrate.tune.search.interface import Reading
from calibrate.tune.search.losses import LossModel, loss_models
from calibrate.tune.search.model import VERB_EVIDENCE, GaussianProcess, Prior, level_variances

Item = TypeVar("Item")

# Each later stage is as long as all before it. Twice the pilots saved about 1% of the trials.
FIRST_STAGE_LEVELS, PILOTS_A_STAGE = 6, 12
LEARNING_ROUNDS = 25
# The generic variances count as this many observations, against those of the pilots. With more,
# a smooth game goes on paying to rule out roughness.
GENERIC_EVIDENCE = 0.015
# In log-likelihood. Losses that only repeat the trend would make the search too sure of itself.
LOSSES_MUST_GAIN = 6.0
# How far a verb's trend may be from flat, in log-odds: its offset, slope and curvature.
TREND_DEVIATIONS = (1.0, 6.0, 4.0)
# The same for what a level's traits add. A designer's curve may follow the bands, or ignore them.
BAND_EFFECT, BAND_DEVIATION, NUMBER_DEVIATION, TAG_DEVIATION = 0.5, 0.7, 0.2, 0.5
# Deviations in log-odds for offset, slope, bend, lobe, ripple, jumps and noise: first in what a
# level's deals share, then in what is each deal's own. The last few are rare, and pilots find them.
SHARED = (1.5, 4.0, 0.7, 0.4, 0.1, 0.5, 0.02)
OWN = (0.6, 0.7, 0.3, 0.4, 0.15, 0.3, 0.04)
GENERIC_VARIANCES = np.square(SHARED + OWN)


class LevelTraits(NamedTuple):
    """What is known of a level before it is played. `band` is the designer's own."""

    number: int
    band: Band
    tags: Sequence[str] = ()

    def as_numbers(self, tags: Sequence[str]) -> Floats:
        band_log_odds = logit(np.clip(self.band.middle, 0.01, 0.99))
        has_tags = (tag in self.tags for tag in tags)
        return np.array([band_log_odds, math.log1p(abs(self.number)), *has_tags])


class PilotSearch(NamedTuple):
    traits: LevelTraits
    grid: LeverGrid
    readings: Sequence[Reading]


@dataclass(frozen=True)
class VerbModel:
    """`terms` are those of the trend, and then the effects of traits, measured from `centre`."""

    tags: Sequence[str]
    centre: Floats
    terms: Floats
    covariance: Floats
    variances: Floats
    losses: LossModel | None

    def prior(self, level: LevelTraits) -> Prior:
        """The less that the level is like the pilots, the wider its prior."""
        at_default = np.append((1, 0, 0), level.as_numbers(self.tags) - self.centre)
        variances = self.variances.copy()
        variances[0] += at_default @ self.covariance @ at_default
        variances[0] += TAG_DEVIATION**2 * len({*level.tags} - {*self.tags})
        variances[1] += self.covariance[1, 1]
        trend = np.append(at_default @ self.terms, self.terms[1:3])
        # Rounded, so that the last bits of a machine's linear algebra do not reach other levels.
        trend, variances = trend.round(3), variances.round(5) + 1e-5
        return Prior(tuple(trend.tolist()), tuple(variances.tolist()), self.losses)


def generic_prior() -> Prior:
    """No direction, and some of every shape."""
    return Prior((0.0, 0.0, 0.0), tuple(GENERIC_VARIANCES.tolist()))


def stages(levels: Sequence[Item]) -> Iterator[tuple[Sequence[Item], Sequence[Item]]]:
    """A verb's levels in runs, each with the pilots among them, from which the later runs learn.

    Both go by place alone, so that appended levels change nothing for the others.
    """
    first, last = 0, FIRST_STAGE_LEVELS
    while first < len(levels):
        stage = levels[first:last]
        yield stage, stage[:: math.ceil((last - first) / PILOTS_A_STAGE)]
        first, last = last, 2 * last


def learn(pilots: Sequence[PilotSearch]) -> VerbModel | None:
    """What best explains the pilots, if any was played."""
    if not (pilots := [pilot for pilot in pilots if pilot.readings]):
        return None
    tags = sorted({tag for pilot in pilots for tag in pilot.traits.tags})
    traits = np.array([pilot.traits.as_numbers(tags) for pilot in pilots])
    centre = traits.mean(axis=0)
    fits = [
        GaussianProcess(pilot.grid, pilot.readings, own - centre)
        for pilot, own in zip(pilots, traits, strict=True)
    ]
    deviations = [*TREND_DEVIATIONS, BAND_DEVIATION, NUMBER_DEVIATION, *[TAG_DEVIATION] * len(tags)]
    precision = np.diag(np.power(deviations, -2))
    expected = BAND_EFFECT * np.eye(len(deviations))[len(TREND_DEVIATIONS)]
    terms, variances = expected, GENERIC_VARIANCES
    pilots_variances = np.tile(variances, (len(fits), 1))
    for _ in range(LEARNING_ROUNDS):
        for fit, own in zip(fits, pilots_variances, strict=True):
            fit.step(terms, own)
        pairs = [(fit, fit.precision @ fit.design) for fit in fits]
        covariance = np.linalg.inv(precision + sum(fit.design.T @ pull for fit, pull in pairs))
        terms = covariance @ (precision @ expected + sum(fit.sights @ pull for fit, pull in pairs))
        squares, counts = np.stack([fit.evidence() for fit in fits], axis=1)
        # As in REML, the terms have used up some of the observations.
        used = [fit.parts @ (pull @ covariance @ pull.T).ravel() for fit, pull in pairs]
        counts -= pilots_variances * used
        # A pilot that is far rougher than the rest, as with a cliff, says little about them.
        weights = 1 / (1 + squares / (VERB_EVIDENCE * variances))
        pooled_squares = GENERIC_EVIDENCE * GENERIC_VARIANCES + (weights * squares).sum(axis=0)
        variances = pooled_squares / (GENERIC_EVIDENCE + (weights * counts).sum(axis=0))
        pilots_variances = level_variances(variances, squares, counts)
    fitted = [(pilot.readings, fit) for pilot, fit in zip(pilots, fits, strict=True)]
    return VerbModel(tags, centre, terms, covariance, variances, _learn_losses(fitted))


def _learn_losses(fitted: Sequence[tuple[Sequence[Reading], GaussianProcess]]) -> LossModel | None:
    """The model that best foresees the pilots' outcomes, if it clearly adds to the prior."""
    best, to_beat = None, sum(fit.log_likelihood() for _, fit in fitted) + LOSSES_MUST_GAIN
    for model in loss_models([(readings, expit(fit.log_odds)) for readings, fit in fitted]):
        score = sum(fit.log_likelihood(model.evidence(readings)) for readings, fit in fitted)
        if score > to_beat:
            best, to_beat = model, score
    return best
