"""A logistic regression of players' clears, in which each level has an effect of its own.

The binomial likelihood holds whether attempts were counted out or went on until a clear, which
an empirical log-odds does not. Expectation propagation stands a normal reading in for each deal's
likelihood, and weighted least squares on the readings does the rest.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from calibrate.audit.evidence import Evidence, Floats, column_sums, log_odds, log_odds_variance

# The part of a deal's own effect that other deals of its level share. Few drops could measure it.
LEVEL_SHARE = 0.75
# Levels that are all cleared or never cleared would drive the variance up without end.
MOST_SPREAD = 9.0
MOST_ROUNDS = 60
UNDAMPED_ROUNDS = 8
TOLERANCE = 1e-4
NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(15)


class Readings(NamedTuple):
    """The normal readings of players' log-odds that say what the counts say."""

    value: Floats
    variance: Floats


@dataclass(frozen=True)
class Fit:
    """`spread` is the variance of the deals' own effects. `noise` is what the bot's trials add."""

    evidence: Evidence
    design: Floats
    noise: Floats
    readings: Readings
    coefficients: Floats
    covariance: Floats
    spread: float
    freedom: float
    expected: Floats

    @property
    def weight(self) -> Floats:
        return 1 / (self.readings.variance + self.noise + self.spread)

    def effects(self, expected: Floats) -> Floats:
        """Each deal's own effect, shrunk, if `expected` is what the other terms give."""
        shared, own = self.spread * LEVEL_SHARE, self.spread * (1 - LEVEL_SHARE)
        weight = 1 / (self.readings.variance + self.noise + own)
        sums, group = self.evidence.level_sums, self.evidence.group
        residual = self.readings.value - expected
        level = (shared * sums(weight * residual) / (1 + shared * sums(weight)))[group]
        return level + own * weight * (residual - level)

    def standard_errors(self) -> Floats:
        """Clustered by level and by player: a few strong players lift every level together."""
        variance = np.diag(self.covariance).copy()
        evidence = self.evidence
        if evidence.players is None:
            return np.sqrt(variance)
        rate = np.zeros(evidence.players.attempts.shape[1])
        rate[evidence.row] = expit(self.expected + self.effects(self.expected))
        surprises = evidence.players.surprises(rate)
        squares = column_sums(surprises.power(2))
        per_clear = self.weight * self.readings.variance / evidence.dispersion
        pulls = np.zeros((len(variance), len(rate)))
        pulls[:, evidence.row] = self.covariance @ self.design.T * per_clear
        # The fit has taken up the players' mean, which costs one of them.
        crowd = surprises.shape[0]
        unbiased = crowd / max(crowd - 1, 1)
        for term, pull in enumerate(pulls):
            by_player = np.asarray(surprises @ pull)
            # The covariance already holds each cell's own square. Only the products are new.
            variance[term] += max(0, unbiased * by_player @ by_player - squares @ pull**2)
        return np.sqrt(variance)


def regress(
    evidence: Evidence, design: Floats, prior_deviation: Floats, offset: Floats, noise: Floats
) -> Fit:
    """Fit log-odds = offset + design × coefficients, with a normal prior about 0 on each."""
    clears = evidence.clears / evidence.dispersion
    attempts = evidence.attempts / evidence.dispersion
    readings = Readings(log_odds(clears, attempts), log_odds_variance(clears, attempts))
    spread, before = 0.0, np.full(design.shape[1], np.inf)
    for round_ in range(MOST_ROUNDS):
        fit, step = _solve(evidence, design, prior_deviation, offset, noise, readings, spread)
        damping = 1 if round_ < UNDAMPED_ROUNDS else 0.5
        step = min(max(damping * step, -spread), MOST_SPREAD - spread)
        if max(abs(step), np.abs(fit.coefficients - before).max()) < TOLERANCE:
            break
        # The readings are taken under the spread that the fit used, or the two chase each other.
        fresh = _readings(clears, attempts, *_without_own_counts(fit))
        readings = _blend(readings, fresh, damping) if round_ or not step else readings
        spread, before = spread + step, fit.coefficients
    return fit


def _solve(
    evidence: Evidence,
    design: Floats,
    prior_deviation: Floats,
    offset: Floats,
    noise: Floats,
    readings: Readings,
    spread: float,
) -> tuple[Fit, float]:
    """The best coefficients for these readings, and a step towards the spread's REML estimate."""
    from statsmodels.regression.linear_model import WLS

    shared, group = spread * LEVEL_SHARE, evidence.group
    weight = 1 / (readings.variance + noise + spread - shared)
    total = evidence.level_sums(weight)
    table = np.column_stack([readings.value - offset, design])
    means = np.zeros((len(total), table.shape[1]))
    np.add.at(means, group, table * (weight / total[group])[:, None])
    # Taking away this much of its mean makes the deals of a level independent (Fuller and Battese).
    apart = table - ((1 - 1 / np.sqrt(1 + shared * total))[:, None] * means)[group]
    priors = np.eye(table.shape[1])[1:]
    rows = np.vstack([apart, priors])
    solved = WLS(rows[:, 0], rows[:, 1:], np.concatenate([weight, prior_deviation**-2])).fit()
    coefficients, covariance = solved.params, solved.normalized_cov_params

    precision = total / (1 + shared * total)
    unexplained = 1 - precision * np.sum(means[:, 1:] @ covariance * means[:, 1:], axis=1)
    residual = means[:, 0] - means[:, 1:] @ coefficients
    freedom = float(unexplained.sum())
    step = 0.0
    # With one total a verb nothing is left over, and a total has only its binomial error.
    if freedom > 0.5 and len(total) > len(np.unique(evidence.verb[design.any(axis=1)])):
        score = np.sum((precision * residual) ** 2 - precision * unexplained)
        step = float(score / np.sum(precision**2 * unexplained))
    expected = offset + design @ coefficients
    fit = Fit(
        evidence, design, noise, readings, coefficients, covariance, spread, freedom, expected
    )
    return fit, step


def _without_own_counts(fit: Fit) -> tuple[Floats, Floats]:
    """The mean and variance of each deal's log-odds, from everything but its own counts."""
    shared, evidence = fit.spread * LEVEL_SHARE, fit.evidence
    alone = fit.noise + fit.spread - shared
    weight = 1 / (fit.readings.variance + alone)
    pull = weight * (fit.readings.value - fit.expected)
    level = shared / (1 + shared * (evidence.level_sums(weight)[evidence.group] - weight))
    mean = fit.expected + level * (evidence.level_sums(pull)[evidence.group] - pull)
    return mean, np.maximum(level + alone, TOLERANCE)


def _readings(clears: Floats, attempts: Floats, mean: Floats, variance: Floats) -> Readings:
    """The readings that would move a normal belief just as the counts do."""
    trust = variance / (variance + log_odds_variance(clears, attempts))
    mode = mean + trust * (log_odds(clears, attempts) - mean)
    for _ in range(MOST_ROUNDS):
        rate = expit(mode)
        curvature = attempts * rate * (1 - rate) + 1 / variance
        step = (clears - attempts * rate - (mode - mean) / variance) / curvature
        mode = mode + np.clip(step, -1, 1)
        if np.abs(step).max() < TOLERANCE:
            break
    points = mode + NODES[:, None] / np.sqrt(curvature)
    height = clears * points - attempts * np.logaddexp(0, points)
    height += NODES[:, None] ** 2 / 2 - (points - mean) ** 2 / (2 * variance)
    mass = NODE_WEIGHTS[:, None] * np.exp(height - height.max(axis=0))
    mass /= mass.sum(axis=0)
    centre = np.sum(mass * points, axis=0)
    precision = 1 / np.sum(mass * (points - centre) ** 2, axis=0) - 1 / variance
    reading_variance = 1 / np.maximum(precision, TOLERANCE)
    return Readings(mean + (centre - mean) * (1 + reading_variance / variance), reading_variance)


def _blend(old: Readings, new: Readings, share: float) -> Readings:
    old_weight, new_weight = (1 - share) / old.variance, share / new.variance
    total = old_weight + new_weight
    return Readings((old_weight * old.value + new_weight * new.value) / total, 1 / total)
