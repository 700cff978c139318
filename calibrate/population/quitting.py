"""When players leave: after a clear, or after so many failures, and where more do than usual.

The chance is fitted to what was observed. Nothing here shows that a failure *causes* anyone to go.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from calibrate.population.funnel import leaves
from calibrate.population.histories import FAILURE_STEPS, Histories, failure_step
from calibrate.population.skill import DRAWS, STEPS
from calibrate.tabular import Flags, Floats

# A player decides after each attempt. The states are the `FAILURE_STEPS`, and then a clear.
AFTER_A_CLEAR = STEPS
STEP_LENGTHS = np.diff(FAILURE_STEPS, append=10**9)
# The two kinds of decision, after a failure and after a clear, by state.
KIND = np.append(np.zeros(STEPS, int), 1)
# The chance of naming any leak in a game that has none.
FALSE_LEAK_CHANCE = 0.01
# A smaller excess is not worth a designer's time, however sure it is.
LEAST_LEAK_RATIO = 1.5
USUAL_CHANCE, CHANCE_DEVIATION, STEP_DEVIATION, TREND_DEVIATION = 0.02, 3.0, 0.8, 0.4
LEAST_SCATTER = 0.05
SHARE_SUSPECTED = 0.15
MOST_ROUNDS, MOST_ITERATIONS = 10, 100


@dataclass(frozen=True)
class Chances:
    """After an attempt: of leaving, by level and state, and of moving on uncleared, by step."""

    leave: Floats
    skip: Floats


@dataclass(frozen=True)
class Quitting:
    """`lost` and `expected` count players by level, after a failure and after a clear.

    `expected` is what the level's failures and clears would cost anywhere else near it in the game.
    `ordinary` is what it would lose if players failed it as often as they fail the median level.
    """

    best: Chances
    draws: list[Chances]
    lost: Floats
    expected: Floats
    ordinary: Floats
    is_leak: Flags

    @classmethod
    def fit(cls, histories: Histories, settled: Flags) -> Self:
        decisions, quits, skip = _counts(histories, settled)
        design, lost = _design(len(histories.levels)), _by_kind(quits)

        def fit_without(left_out: Flags) -> tuple[Floats, Floats, Floats]:
            kept = ~left_out[:, KIND]
            terms, covariance = _regress(design, decisions * kept, quits * kept)
            return terms, covariance, np.exp(design @ terms)

        # A large leak would lift the fit and hide itself, so the likeliest start outside it.
        expected = _by_kind(fit_without(np.zeros(lost.shape, bool))[2] * decisions)
        excess = (lost - expected) / np.sqrt(expected + 1)
        is_leak = excess > np.quantile(excess, 1 - SHARE_SUSPECTED, axis=0)
        for _ in range(MOST_ROUNDS):
            terms, covariance, usual = fit_without(is_leak)
            expected = _by_kind(usual * decisions)
            scatter = _scatter(lost, expected, is_leak)
            # The fit's own error counts too, where there are few levels or few who left.
            slope = np.einsum("ls,sk,lst->lkt", usual * decisions, np.eye(2)[KIND], design)
            unsure = ((slope @ covariance) * slope).sum(axis=2) / (expected**2 + 1e-12)
            is_leak, suspected = _stand_out(lost, expected, scatter**2 + unsure), is_leak
            if (is_leak == suspected).all():
                break

        # Each level keeps what is its own, shrunk as far as levels are seen to be alike.
        prior = np.where(is_leak, 0.5, scatter**-2)
        shape, rate = lost + prior, expected + prior
        dice = np.random.default_rng(1)
        drawn = dice.multivariate_normal(terms, covariance, DRAWS, method="cholesky")

        usual_draws = np.exp(np.tensordot(drawn, design, (1, 2)))
        own_draws = dice.gamma(shape, size=(DRAWS, *shape.shape))
        own_draws /= _by_kind(usual_draws * decisions) + prior

        def leave(usual: Floats, own: Floats) -> Floats:
            return np.minimum(usual * own[..., KIND], 1)

        visitors = np.maximum(np.bincount(histories.visits.level, settled, len(lost)), 1)[:, None]
        ordinary = (usual * np.median(decisions / visitors, axis=0) * visitors).sum(axis=1)
        return cls(
            Chances(leave(usual, shape / rate), skip),
            [Chances(one, skip) for one in leave(usual_draws, own_draws)],
            lost,
            expected,
            ordinary,
            is_leak[:, 0] | is_leak[:, 1],
        )


def _counts(histories: Histories, settled: Flags) -> tuple[Floats, Floats, Floats]:
    """Decisions and quits by level and state, and the chance of moving on with no clear."""
    visits, size = histories.visits, len(histories.levels)
    level, failures, cleared = (
        one[settled] for one in (visits.level, visits.failures, visits.cleared)
    )
    left = leaves(histories)[settled]
    columns = [
        np.bincount(level, np.clip(failures - first, 0, length), size)
        for first, length in zip(FAILURE_STEPS, STEP_LENGTHS, strict=True)
    ]
    decisions = np.column_stack([*columns, np.bincount(level, cleared, size)])
    decisions[-1, AFTER_A_CLEAR] = 0
    # One who only ever abandoned the level is counted as having failed it once.
    decisions[:, 0] += np.bincount(level, ~cleared & (failures == 0), size)
    state = np.where(cleared, AFTER_A_CLEAR, failure_step(np.maximum(failures - 1, 0)))
    quits = np.zeros(decisions.shape)
    np.add.at(quits, (level[left], state[left]), 1)
    skips = np.bincount(state[~left & ~cleared], minlength=STEPS)
    stayed = (decisions - quits).sum(axis=0)[:STEPS]
    decisions[: histories.start] = quits[: histories.start] = 0
    return decisions, quits, skips / np.maximum(stayed, 1)


def _design(levels: int) -> Floats:
    """By level, state and term: a term a state, and for each kind a trend along the game.

    Players who tire easily leave early, so every game loses fewer as it goes on.
    """
    along = np.log(np.arange(1, levels + 1))
    trends = (along - along.mean())[:, None, None] * np.eye(2)[KIND]
    return np.concatenate([np.tile(np.eye(STEPS + 1), (levels, 1, 1)), trends], axis=2)


def _regress(design: Floats, decisions: Floats, quits: Floats) -> tuple[Floats, Floats]:
    """Poisson regression, in which each step's chance is expected to be near the one before."""
    rows, exposure, seen = design.reshape(decisions.size, -1), decisions.ravel(), quits.ravel()
    differences = np.eye(STEPS + 3)
    differences[1:STEPS] -= np.eye(STEPS + 3)[: STEPS - 1]
    deviations = [CHANCE_DEVIATION, *[STEP_DEVIATION] * (STEPS - 1), CHANCE_DEVIATION]
    differences /= np.array([*deviations, TREND_DEVIATION, TREND_DEVIATION])[:, None]
    precision = differences.T @ differences
    terms = mean = np.append(np.full(STEPS + 1, np.log(USUAL_CHANCE)), [0, 0])
    for _ in range(MOST_ITERATIONS):
        expected = exposure * np.exp(rows @ terms)
        covariance = np.linalg.inv((rows.T * expected) @ rows + precision)
        step = covariance @ (rows.T @ (seen - expected) - precision @ (terms - mean))
        terms = terms + step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-6:
            break
    return terms, covariance


def _by_kind(by_state: Floats) -> Floats:
    return np.asarray(by_state @ np.eye(2)[KIND])


def _scatter(lost: Floats, expected: Floats, is_leak: Flags) -> Floats:
    """For each kind, the standard deviation of levels about the fit, beyond chance, as a ratio.

    With enough players every level differs surely, and a leak must stand out from that. The median
    is used so that leaks cannot hide one another.
    """
    tried = np.geomspace(LEAST_SCATTER, 2, 40)[:, None]
    scatter = np.full(2, LEAST_SCATTER)
    for kind in (0, 1):
        if (counts := (expected[:, kind] >= 1) & ~is_leak[:, kind]).any():
            seen, mean = lost[counts, kind], expected[counts, kind]
            distance = (
                np.abs(np.sqrt(seen + 0.25) - np.sqrt(mean)) * 2 / np.sqrt(1 + mean * tried**2)
            )
            fits = np.median(distance, axis=1) <= stats.norm.ppf(0.75)
            scatter[kind] = tried[np.argmax(fits) if fits.any() else -1, 0]
    return scatter


def _stand_out(lost: Floats, expected: Floats, relative_variance: Floats) -> Flags:
    shape = 1 / relative_variance
    chance = stats.nbinom.sf(lost - 1, shape, shape / (shape + expected))
    is_large = lost.sum(axis=1) >= LEAST_LEAK_RATIO * expected.sum(axis=1)
    return np.asarray((chance < FALSE_LEAK_CHANCE / lost.size) & is_large[:, None])
