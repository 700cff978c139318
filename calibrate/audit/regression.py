"""A logistic regression of players' clears, in which each level has an effect of its own.

The binomial likelihood holds whether attempts were counted out or went on until a clear, which
an empirical log-odds does not. Expectation propagation replaces each deal's likelihood by a normal
pseudo-observation, and weighted least squares on those does the rest.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from calibrate.audit.counts import Counts, Floats, column_sums, log_odds, log_odds_variance

# The part of a deal's own effect that other deals of its level share. It can seldom be measured.
LEVEL_SHARE = 0.75
# Levels that are all cleared or never cleared would drive the variance up without end.
MOST_SPREAD = 9.0
MOST_ROUNDS = 60
UNDAMPED_ROUNDS = 8
TOLERANCE = 1e-4
NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(15)


class PseudoObservations(NamedTuple):
    """Normal observations of players' log-odds that say what the counts say."""

    value: Floats
    variance: Floats


@dataclass(frozen=True)
class Regression:
    """`spread` is the variance of the deals' own effects. `noise` is what the bot's trials add."""

    counts: Counts
    design: Floats
    noise: Floats
    observed: PseudoObservations
    coefficients: Floats
    covariance: Floats
    spread: float
    freedom: float
    expected: Floats

    @property
    def weight(self) -> Floats:
        return 1 / (self.observed.variance + self.noise + self.spread)

    def effects(self, expected: Floats) -> Floats:
        """Each deal's own effect, shrunk, if `expected` is what the other terms give."""
        shared, own = self.spread * LEVEL_SHARE, self.spread * (1 - LEVEL_SHARE)
        weight = 1 / (self.observed.variance + self.noise + own)
        sums, group = self.counts.level_sums, self.counts.group
        residual = self.observed.value - expected
        level = (shared * sums(weight * residual) / (1 + shared * sums(weight)))[group]
        return level + own * weight * (residual - level)

    def standard_errors(self) -> Floats:
        """Clustered by level and by player: a few strong players lift every level together."""
        return np.sqrt(np.maximum(np.add(*self.variance_parts()), np.diag(self.covariance)))

    def variance_parts(self) -> tuple[Floats, Floats]:
        """Each coefficient's variance as seen from player to player, and the rest of it."""
        counts, rest = self.counts, np.diag(self.covariance).copy()
        between_players = np.zeros(len(rest))
        if counts.players is None:
            return between_players, rest
        rate = np.zeros(counts.players.attempts.shape[1])
        rate[counts.row] = expit(self.expected + self.effects(self.expected)) + counts.survivor_bias
        residuals = counts.players.residuals(rate)
        squares = column_sums(residuals.power(2))
        per_clear = self.weight * self.observed.variance / counts.dispersion
        pulls = np.zeros((len(rest), len(rate)))
        pulls[:, counts.row] = self.covariance @ self.design.T * per_clear
        # The fit has taken up the players' mean, which costs one of them.
        unbiased = counts.player_count / max(counts.player_count - 1, 1)
        for term, pull in enumerate(pulls):
            by_player = np.asarray(residuals @ pull)
            between_players[term] = unbiased * by_player @ by_player
            # The covariance already holds each cell's own square. Only the products are new.
            rest[term] -= squares @ pull**2
        return between_players, rest


def regress(
    counts: Counts, design: Floats, prior_deviation: Floats, offset: Floats, noise: Floats
) -> Regression:
    """Fit log-odds = offset + design × coefficients, with a normal prior about 0 on each."""
    clears = counts.clears / counts.dispersion
    attempts = counts.attempts / counts.dispersion
    observed = PseudoObservations(log_odds(clears, attempts), log_odds_variance(clears, attempts))
    spread, before = 0.0, np.full(design.shape[1], np.inf)
    for round_ in range(MOST_ROUNDS):
        fit, step = _solve(counts, design, prior_deviation, offset, noise, observed, spread)
        damping = 1 if round_ < UNDAMPED_ROUNDS else 0.5
        step = min(max(damping * step, -spread), MOST_SPREAD - spread)
        if max(abs(step), np.abs(fit.coefficients - before).max()) < TOLERANCE:
            break
        # Observe under the spread that the fit used, or the two chase each other.
        fresh = _pseudo_observations(clears, attempts, *_cavity(fit))
        observed = _blend(observed, fresh, damping) if round_ or not step else observed
        spread, before = spread + step, fit.coefficients
    return fit


def _solve(
    counts: Counts,
    design: Floats,
    prior_deviation: Floats,
    offset: Floats,
    noise: Floats,
    observed: PseudoObservations,
    spread: float,
) -> tuple[Regression, float]:
    """The best coefficients for these observations, and a step to the spread's REML estimate."""
    shared, group = spread * LEVEL_SHARE, counts.group
    weight = 1 / (observed.variance + noise + spread - shared)
    total = counts.level_sums(weight)
    table = np.column_stack([observed.value - offset, design])
    means = np.zeros((len(total), table.shape[1]))
    np.add.at(means, group, table * (weight / total[group])[:, None])
    # Taking away this much of its mean makes the deals of a level independent (Fuller and Battese).
    apart = table - ((1 - 1 / np.sqrt(1 + shared * total))[:, None] * means)[group]
    products = apart[:, 1:].T * weight @ apart
    covariance = np.linalg.inv(products[:, 1:] + np.diag(prior_deviation**-2))
    coefficients = covariance @ products[:, 0]

    precision = total / (1 + shared * total)
    unexplained = 1 - precision * np.sum(means[:, 1:] @ covariance * means[:, 1:], axis=1)
    residual = means[:, 0] - means[:, 1:] @ coefficients
    freedom = float(unexplained.sum())
    step = 0.0
    # With one total a verb nothing is left over, and a total has only its binomial error.
    if freedom > 0.5 and len(total) > len(np.unique(counts.verb[design.any(axis=1)])):
        score = np.sum((precision * residual) ** 2 - precision * unexplained)
        step = float(score / np.sum(precision**2 * unexplained))
    expected = offset + design @ coefficients
    return Regression(
        counts, design, noise, observed, coefficients, covariance, spread, freedom, expected
    ), step


def _cavity(fit: Regression) -> tuple[Floats, Floats]:
    """The mean and variance of each deal's log-odds, from everything but its own counts."""
    shared, counts = fit.spread * LEVEL_SHARE, fit.counts
    alone = fit.noise + fit.spread - shared
    weight = 1 / (fit.observed.variance + alone)
    pull = weight * (fit.observed.value - fit.expected)
    level = shared / (1 + shared * (counts.level_sums(weight)[counts.group] - weight))
    mean = fit.expected + level * (counts.level_sums(pull)[counts.group] - pull)
    return mean, np.maximum(level + alone, TOLERANCE)


def _pseudo_observations(
    clears: Floats, attempts: Floats, mean: Floats, variance: Floats
) -> PseudoObservations:
    """The observations that would move a normal belief just as the counts do."""
    shrinkage = variance / (variance + log_odds_variance(clears, attempts))
    mode = mean + shrinkage * (log_odds(clears, attempts) - mean)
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
    mass = softmax(height + np.log(NODE_WEIGHTS)[:, None], axis=0)
    centre = np.sum(mass * points, axis=0)
    precision = 1 / np.sum(mass * (points - centre) ** 2, axis=0) - 1 / variance
    own_variance = 1 / np.maximum(precision, TOLERANCE)
    return PseudoObservations(mean + (centre - mean) * (1 + own_variance / variance), own_variance)


def _blend(old: PseudoObservations, new: PseudoObservations, share: float) -> PseudoObservations:
    old_weight, new_weight = (1 - share) / old.variance, share / new.variance
    total = old_weight + new_weight
    return PseudoObservations((old_weight * old.value + new_weight * new.value) / total, 1 / total)
