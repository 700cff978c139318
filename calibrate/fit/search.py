"""Choose a verb's parameters from its training levels.

A step up and down of each parameter gives its slopes, and a regression of players on those gives
the direction to move in. The bot is not linear, so how far to go is then found by playing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from calibrate.audit.bot_play import Key
from calibrate.audit.counts import Counts, Floats, Indices, Mask, log_odds
from calibrate.audit.regression import regress
from calibrate.fit.experiment import (
    Experiment,
    ScaledParameter,
    Values,
    Variant,
    moved,
    parameters_of,
)

MOST_PROBED_DEALS = 40
LEAST_ERRORS = 2
# The profile stays as it is unless the players are this many times likelier under another.
LEAST_BAYES_FACTOR = 3
# A parameter is told apart if the data fix it to a third of a step, with next to no prior.
MOST_ERROR_STEPS = 1 / 3
WIDE_PRIOR_STEPS = 10
# A parameter that does less than this share of what the chief one does is left as it is.
LEAST_SHARE = 0.1
ROUNDS = 4
MOST_REACH = 3
TOLERANCE = 0.05


@dataclass(frozen=True)
class Sensitivity:
    """`slopes` has a row a deal and a column a parameter, in log-odds a step.

    `probed` are the places in `counts` that were played. The rest have the verb's mean slopes.
    """

    verb: str
    profile: str
    counts: Counts
    parameters: Sequence[ScaledParameter]
    probed: Indices
    slopes: Floats


def probe(experiment: Experiment, verb: str, counts: Counts, trials: int) -> Sensitivity:
    """Play a step up and a step down of each parameter. No player's result comes into it."""
    # The most tried deals would not do: where players retry, those are the unluckiest.
    probed = np.random.default_rng(0).permutation(len(counts))[:MOST_PROBED_DEALS]
    rows = counts.row[probed]
    profile = experiment.series[int(rows[0])].profile
    parameters = parameters_of(experiment, profile, rows, trials)
    variants = {
        (column, side): Variant(rows, {one.knob.name: one.at(side)})
        for column, one in enumerate(parameters)
        for side in (1, -1)
    }
    cleared = experiment.play("Trying each parameter", variants, trials)
    # At the end of its range, a parameter steps one way only.
    steps = [max(1, sum(one.at(side) != one.present for side in (1, -1))) for one in parameters]

    def slopes_on(seeds: slice) -> Floats:
        change = [
            _log_odds(cleared[column, 1][:, seeds]) - _log_odds(cleared[column, -1][:, seeds])
            for column in range(len(parameters))
        ]
        return np.divide(np.column_stack(change), steps, dtype=np.float64)

    # Common seeds cancel an unknown part of the noise, so it is measured between two halves.
    halves = slopes_on(slice(0, None, 2)) - slopes_on(slice(1, None, 2))
    measured, noise = slopes_on(slice(None)), np.sqrt(np.mean(halves**2, axis=0)) / 2
    mean = measured.mean(axis=0)
    moves = np.abs(mean) > LEAST_ERRORS * noise / np.sqrt(len(probed))
    slopes = np.tile(mean * moves, (len(counts), 1))
    slopes[probed] += _above_noise(measured - mean, noise)
    return Sensitivity(verb, profile, counts, parameters, probed, slopes)


def _above_noise(departures: Floats, noise: Floats) -> Floats:
    """Keep the patterns over deals that are larger than noise makes (Gavish and Donoho).

    Noise left in would give parameters that act alike a signature each, and seem to part them.
    """
    scaled = departures / np.where(noise > 0, noise, np.inf)
    left, sizes, right = np.linalg.svd(scaled, full_matrices=False)
    root_deals, root_columns = np.sqrt(len(scaled)), np.sqrt(np.count_nonzero(noise))
    largest, smallest = (root_deals + root_columns) ** 2, (root_deals - root_columns) ** 2
    kept = np.sqrt(np.maximum(sizes**2 - largest, 0) * np.abs(sizes**2 - smallest))
    return np.asarray(left * (kept / np.maximum(sizes, 1)) @ right * noise)


@dataclass
class LineSearch:
    """`reached` maps each multiple of `steps` played to the share of the wanted change it made."""

    sensitivity: Sensitivity
    steps: Floats
    told_apart: Mask
    probed: Indices
    reached: dict[float, float] = field(default_factory=lambda: {0.0: 0.0})

    @property
    def values(self) -> Values:
        return self._at(min(self.reached, key=lambda reach: abs(self.reached[reach] - 1)))

    @property
    def is_settled(self) -> bool:
        near = any(abs(share - 1) < TOLERANCE for share in self.reached.values())
        return near or not self._wanted.any() or self._next_reach in self.reached

    def next_variant(self) -> Variant:
        return Variant(self.sensitivity.counts.row[self.probed], self._at(self._next_reach))

    def record(self, cleared: Mask) -> None:
        change = _log_odds(cleared) - self.sensitivity.counts.bot_log_odds[self.probed]
        wanted = self._wanted
        self.reached[self._next_reach] = float(change @ wanted / (wanted @ wanted))

    @property
    def _wanted(self) -> Floats:
        return self.sensitivity.slopes[self.probed] @ self.steps

    @property
    def _next_reach(self) -> float:
        shares, reaches = zip(*sorted((s, reach) for reach, s in self.reached.items()), strict=True)
        if shares[-1] >= 1:
            return round(float(np.interp(1, shares, reaches)), 2)
        furthest = max(reaches)
        further = furthest / max(self.reached[furthest], 0.5) if furthest else 1.0
        return round(min(further, MOST_REACH), 2)

    def _at(self, reach: float) -> Values:
        return moved(self.sensitivity.parameters, reach * self.steps)


def search(experiment: Experiment, searches: Mapping[Key, LineSearch], trials: int) -> None:
    """Run the searches to their end. They share each round of play."""
    for _ in range(ROUNDS):
        variants = {key: one.next_variant() for key, one in searches.items() if not one.is_settled}
        for key, cleared in experiment.play("Fitting", variants, trials).items():
            searches[key].record(cleared)


def _log_odds(cleared: Mask) -> Floats:
    return log_odds(cleared.sum(axis=1, dtype=float), cleared.shape[1])


def start_search(sensitivity: Sensitivity, training: Mask) -> LineSearch:
    known, prior = sensitivity.counts.only(training), np.ones(len(sensitivity.parameters))
    fit = regress(
        known, sensitivity.slopes[training], prior, known.bot_log_odds, known.bot_variance
    )
    steps, covariance = fit.coefficients, fit.covariance
    # Savage and Dickey: the prior's density at no change, over the posterior's.
    log_factor = (steps @ np.linalg.solve(covariance, steps) + np.linalg.slogdet(covariance)[1]) / 2
    differs = log_factor > np.log(LEAST_BAYES_FACTOR)
    work = np.abs(steps) * np.linalg.norm(sensitivity.slopes, axis=0)
    precision = np.linalg.inv(covariance) - np.diag(prior - WIDE_PRIOR_STEPS**-2)
    return LineSearch(
        sensitivity,
        steps=np.where(differs & (work > LEAST_SHARE * work.max()), steps, 0),
        told_apart=np.diag(np.linalg.inv(precision)) < MOST_ERROR_STEPS**2,
        probed=sensitivity.probed[training[sensitivity.probed]],
    )
