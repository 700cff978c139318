"""A Rasch model: the log-odds of a clear = the version's ease + the player's skill + retries.

Skill is normal, and is integrated out on a grid. Quitting needs no term, since it depends only on
attempts that were seen: the fit is the same whoever leaves.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.special import expit, log_expit, logit, softmax

from calibrate.population.histories import FAILURE_STEPS, Histories, failure_step
from calibrate.tabular import Floats

# A `csr_array`. Its stubs cannot follow products and sums along an axis.
Sparse = Any

# The fit holds a matrix with a row and a column for each.
MOST_VERSIONS = 6000
NODES = np.linspace(-4.5, 4.5, 45)
NORMAL = softmax(-(NODES**2) / 2)
# After the versions' terms come the retry steps but the first, then these.
STEPS = len(FAILURE_STEPS)
REPLAY, VETERAN, LOG_SPREAD = -3, -2, -1
SHARED_TERMS = STEPS - 1 + 3
# The priors' standard deviations. They matter only where there is next to no data.
EASE_DEVIATION = 2.5
RETRY_STEP_DEVIATION = 0.3
GROUP_DEVIATION = 1.0
USUAL_SPREAD, LOG_SPREAD_DEVIATION = 0.7, 1.0
DRAWS = 400
MOST_ITERATIONS, MOST_HALVINGS = 60, 10
SETTLED_LOG_LIKELIHOOD = 0.005
PLAYERS_AT_ONCE = 2000


@dataclass(frozen=True)
class Cohort:
    """One value of all that the model knows. Each is in log-odds.

    `ease` is by version, for a first attempt at skill 0. `retry` is by `FAILURE_STEPS`.
    `shares` is the part of the players who begin that has each of `skills`.
    """

    ease: Floats
    retry: Floats
    spread: float
    shares: Floats

    @property
    def skills(self) -> Floats:
        return self.spread * NODES

    def rates(self) -> Floats:
        """The share of first attempts that would clear each version, if everyone played it."""
        return np.asarray(expit(self.ease[:, None] + self.skills) @ self.shares)

    def ease_for(self, rates: Floats) -> Floats:
        """The inverse of `rates`."""
        grid = np.linspace(-14, 14, 561)
        on_grid = expit(grid[:, None] + self.skills) @ self.shares
        return np.interp(logit(rates), logit(on_grid), grid)


@dataclass(frozen=True)
class SkillFit:
    """`players_rates` is as `best.rates()`, but for just the players who came to each version.

    Where nobody leaves, the two are equal. `draws` are from the posterior, for intervals.
    """

    best: Cohort
    draws: list[Cohort]
    players_rates: Floats

    @cached_property
    def rate_draws(self) -> Floats:
        """A row a draw, and a column a version."""
        return np.array([draw.rates() for draw in self.draws])


def fit_skill(histories: Histories, version: NDArray[np.integer]) -> SkillFit:
    """`version` numbers, from 0, what was played in each row of the telemetry.

    Use one number a level, or one for each setting of it, and at most `MOST_VERSIONS`.
    """
    model = _Model(histories, version)
    terms = model.prior_mean.copy()
    terms[: model.versions] = model.pooled_log_odds()
    value, posterior = model.evaluate(terms)
    for _ in range(MOST_ITERATIONS):
        gradient, factor = model.gradient(terms, posterior), model.information(terms, posterior)
        step = linalg.cho_solve((factor, False), gradient)
        if gradient @ step < SETTLED_LOG_LIKELIHOOD:
            break
        step /= max(1, np.abs(step).max() / 2)
        for _ in range(MOST_HALVINGS):
            if (tried := model.evaluate(terms + step))[0] > value:
                break
            step /= 2
        else:
            break
        terms, (value, posterior) = terms + step, tried
    # The players' own posteriors keep a shape that is not normal.
    shares = posterior[histories.is_beginner].mean(axis=0)
    noise = np.random.default_rng(0).standard_normal((len(terms), DRAWS))
    drawn = terms + linalg.solve_triangular(factor, noise).T
    best, *draws = (model.cohort(one, shares) for one in (terms, *drawn))
    return SkillFit(best, draws, model.players_rates(terms, posterior))


class _Model:
    """Counts with a row a player, and a column for each version, retry step and kind of player."""

    def __init__(self, histories: Histories, version: NDArray[np.integer]) -> None:
        self.versions = int(version.max()) + 1
        step = np.where(histories.is_replay, STEPS, failure_step(histories.failures_before))
        self.is_veteran = ~histories.is_beginner
        shape = self.versions, STEPS + 1, 2
        place = version[histories.row], step * histories.knows_order
        cell = np.ravel_multi_index((*place, self.is_veteran[histories.player].astype(int)), shape)
        is_used = np.bincount(cell) > 0
        cell = (np.cumsum(is_used) - 1)[cell]
        self.version_of_cell, step, is_veteran = np.unravel_index(np.flatnonzero(is_used), shape)

        def counted(values: NDArray[np.int32]) -> Sparse:
            kept, size = values > 0, (histories.player_count, len(step))
            where = histories.player[kept], cell[kept]
            return sparse.csr_array((values[kept].astype(float), where), size)

        self.attempts, self.clears = counted(histories.attempts), counted(histories.clears)
        shared = np.zeros((len(step), SHARED_TERMS))
        shared[:, :STEPS] = step[:, None] == np.arange(1, STEPS + 1)
        shared[:, VETERAN] = is_veteran
        self.of_version: Sparse = sparse.eye_array(self.versions, format="csr")[
            self.version_of_cell
        ]
        self.design: Sparse = sparse.hstack(
            [self.of_version, sparse.csr_array(shared)], format="csr"
        )
        self.prior_mean = np.zeros(self.versions + SHARED_TERMS)
        self.prior_mean[: self.versions] = np.median(self.pooled_log_odds())
        self.prior_mean[LOG_SPREAD] = np.log(USUAL_SPREAD)
        self.prior_precision = _prior_precision(self.versions)

    def pooled_log_odds(self) -> Floats:
        clears, attempts = (n.sum(axis=0) @ self.of_version for n in (self.clears, self.attempts))
        return np.asarray(np.log((clears + 0.5) / (attempts - clears + 0.5)))

    def cohort(self, terms: Floats, shares: Floats) -> Cohort:
        retry = np.append(0, terms[self.versions : REPLAY])
        return Cohort(terms[: self.versions], retry, float(np.exp(terms[LOG_SPREAD])), shares)

    def evaluate(self, terms: Floats) -> tuple[float, Floats]:
        """The log posterior, and each player's posterior over the nodes."""
        log_odds = self._log_odds(terms)
        joint = self.attempts @ log_expit(-log_odds) + self.clears @ log_odds + np.log(NORMAL)
        peak = joint.max(axis=1, keepdims=True)
        joint = np.exp(joint - peak)
        total = joint.sum(axis=1, keepdims=True)
        off = terms - self.prior_mean
        value = (peak + np.log(total)).sum() - off @ (self.prior_precision @ off) / 2
        return float(value), joint / total

    def gradient(self, terms: Floats, posterior: Floats) -> Floats:
        expected = (self.attempts.T @ posterior) * expit(self._log_odds(terms))
        residual = self.clears.T @ posterior - expected
        gradient: Floats = self.design.T @ residual.sum(axis=1)
        gradient[LOG_SPREAD] = residual.sum(axis=0) @ NODES * np.exp(terms[LOG_SPREAD])
        return np.asarray(gradient - self.prior_precision @ (terms - self.prior_mean))

    def information(self, terms: Floats, posterior: Floats) -> Floats:
        """The Cholesky factor of the curvature, with each player's posterior taken as normal."""
        spread, by_cell = np.exp(terms[LOG_SPREAD]), self.design @ terms
        skill = spread * posterior @ NODES
        unsure = spread**2 * posterior @ NODES**2 - skill**2
        # A rate averaged over a normal is that of log-odds drawn in by this much.
        flattening = 1 / np.sqrt(1 + 0.35 * unsure)
        matrix = self.prior_precision.toarray()
        cell_weight = np.zeros(len(by_cell))
        across, own = np.zeros(len(terms)), 0.0
        # Players with histories of one length touch the same few columns.
        by_length = np.diff(self.attempts.indptr).argsort(kind="stable")
        for some in np.array_split(by_length, len(by_length) // PLAYERS_AT_ONCE + 1):
            weight = self.attempts[some]
            who = np.repeat(some, np.diff(weight.indptr))
            rate = expit((by_cell[weight.indices] + skill[who]) * flattening[who])
            weight.data *= rate * (1 - rate) * flattening[who]
            cell_weight += weight.sum(axis=0)
            variance = 1 / (weight.sum(axis=1) + spread**-2)
            by_term = weight @ self.design
            used = np.unique(by_term.indices)
            scaled = by_term[:, used].toarray() * np.sqrt(variance)[:, None]
            matrix[np.ix_(used, used)] -= scaled.T @ scaled
            across += 2 * (skill[some] * variance / spread**2) @ by_term
            own += 2 * ((1 - variance / spread**2) ** 2).sum()
        matrix += (self.design.T @ self.design.multiply(cell_weight[:, None])).toarray()
        # The spread's row is added by hand, so that an approximation cannot make it indefinite.
        factor = linalg.cholesky(matrix, overwrite_a=True)
        column = linalg.solve_triangular(factor, across, trans="T")
        column[LOG_SPREAD] = np.sqrt(
            LOG_SPREAD_DEVIATION**-2 + max(own - float(column @ column), own / 20)
        )
        factor[:, LOG_SPREAD] = column
        return np.asarray(factor)

    def players_rates(self, terms: Floats, posterior: Floats) -> Floats:
        came = (self.attempts @ self.of_version).sign().T
        log_odds = terms[: self.versions, None] + np.exp(terms[LOG_SPREAD]) * NODES
        clears = sum(
            ((came @ (posterior * kind[:, None])) * expit(log_odds + shift)).sum(axis=1)
            for kind, shift in ((~self.is_veteran, 0), (self.is_veteran, terms[VETERAN]))
        )
        players = came.sum(axis=1)
        return np.asarray(np.where(players > 0, clears / np.maximum(players, 1), np.nan))

    def _log_odds(self, terms: Floats) -> Floats:
        return np.asarray((self.design @ terms)[:, None] + np.exp(terms[LOG_SPREAD]) * NODES)


def _prior_precision(versions: int) -> Sparse:
    """Each retry step is expected to be near the one before it."""
    steps = (np.eye(STEPS - 1) - np.eye(STEPS - 1, k=-1)) / RETRY_STEP_DEVIATION
    others = np.array([GROUP_DEVIATION, GROUP_DEVIATION, LOG_SPREAD_DEVIATION])
    blocks = sparse.eye_array(versions) / EASE_DEVIATION**2, steps.T @ steps, np.diag(others**-2)
    return sparse.csr_array(sparse.block_diag(blocks))
