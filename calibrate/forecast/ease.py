"""How easy each version is for players, whether or not any has played it.

The bot and the corrections give a first guess. Where telemetry shows that guess to be off, the
error is shared out between the level type, tags, the bot's slope, the level and its layout, as a
Gaussian process does. So a re-tuned level keeps what is its own, and moves as far as the bot does.
"""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.special import expit

from calibrate.audit.counts import log_odds, log_odds_variance
from calibrate.forecast.bot_rates import BotRate, LevelVersion
from calibrate.plan import ProjectPlan
from calibrate.population import Cohort
from calibrate.population.skill import Sparse
from calibrate.tabular import Floats

# The standard deviations of each kind of error, in log-odds, before any telemetry is seen.
OVERALL, VERB, TAG, SLOPE, SLOPE_OF_VERB = 0.7, 0.6, 0.5, 0.35, 0.12
# Corrections from player data have taken out most of those already.
LEFT_BY_CORRECTIONS = 0.3
# The rest is each level's own. Its size is fitted, and split between level, layout and version.
OWN_SIZES = 0.4, 0.1, 0.2, 0.3, 0.55, 0.8, 1.2
OWN_SHARES = 0.6, 0.3, 0.1


def predict_ease(
    plan: ProjectPlan,
    bot: Mapping[LevelVersion, BotRate],
    cohorts: Sequence[Cohort],
    played: Mapping[int, LevelVersion],
) -> pd.DataFrame:
    """A column for each version in `bot`, and a row for each cohort: the best, and then the draws.

    `played` says which of those each entry of a cohort's `ease` is.
    """
    versions = list(bot)
    clears, trials = np.array([(one.clears, one.trials) for one in bot.values()], float).T
    bot_odds = log_odds(clears, trials)
    corrected = [
        _corrected(plan, one.level, odds, with_its_own=not played)
        for one, odds in zip(versions, bot_odds, strict=True)
    ]
    guess = np.array([one.ease_for(expit(np.array(corrected))) for one in cohorts])
    is_corrected = bool(plan.corrections.verbs) and not played
    shared = _shared_errors(plan, versions, bot_odds) * (LEFT_BY_CORRECTIONS if is_corrected else 1)
    own = _own_errors(versions)
    noise = sparse.diags_array(np.sqrt(log_odds_variance(clears, trials)))

    def errors(size: float) -> Sparse:
        """A row a version, and a column for each independent cause."""
        return sparse.hstack([shared, size * own, noise], format="csr")

    place = {version: at for at, version in enumerate(versions)}
    seen = [place[version] for version in played.values()]
    gaps = np.array([one.ease[list(played)] for one in cohorts]) - guess[:, seen]
    unsure = np.diag(gaps[1:].var(axis=0))

    def covariance(size: float) -> Floats:
        return np.asarray((errors(size)[seen] @ errors(size)[seen].T).toarray() + unsure)

    size = min(OWN_SIZES, key=lambda one: _surprise(covariance(one), gaps[0]))
    causes = errors(size)
    dice = np.random.default_rng(5)
    drawn: Floats = causes @ dice.standard_normal((causes.shape[1], len(cohorts)))
    drawn[:, 0] = 0
    # Matheron's rule: a draw from the prior, moved by its misfit to the data.
    pull = np.linalg.solve(covariance(size), gaps.T - drawn[seen])
    ease = guess + (drawn + causes @ (causes[seen].T @ pull)).T
    return pd.DataFrame(ease, columns=pd.Index(versions, dtype=object))


def _corrected(plan: ProjectPlan, number: int, bot_odds: float, *, with_its_own: bool) -> float:
    """A level's own term is left to the telemetry where there is any, or it would count twice."""
    level, corrections = plan.by_level[number], plan.corrections
    if level.verb not in corrections.verbs:
        return bot_odds
    own = corrections.levels.get(number) if with_its_own else None
    tags = sum(corrections.tags.get(tag, 0) for tag in {*level.spec.tags})
    return (
        corrections.verbs[level.verb]
        + corrections.gain * bot_odds
        + tags
        + (own.effect if own else 0)
    )


def _shared_errors(plan: ProjectPlan, versions: Sequence[LevelVersion], bot_odds: Floats) -> Sparse:
    specs = [plan.by_level[one.level].spec for one in versions]
    verb = _membership([spec.verb for spec in specs]).toarray()
    tags = [
        [tag in spec.tags for spec in specs]
        for tag in sorted({tag for spec in specs for tag in spec.tags})
    ]
    centred = (bot_odds - np.median(bot_odds))[:, None]
    parts = [
        np.full(centred.shape, OVERALL),
        VERB * verb,
        SLOPE * centred,
        SLOPE_OF_VERB * verb * centred,
    ]
    return sparse.csr_array(np.column_stack([*parts, *(TAG * np.array(one) for one in tags)]))


def _own_errors(versions: Sequence[LevelVersion]) -> Sparse:
    layouts = [(one.level, one.salt) for one in versions]
    kinds: list[Sequence[Hashable]] = [[one.level for one in versions], layouts, versions]
    parts = [
        np.sqrt(share) * _membership(kind) for share, kind in zip(OWN_SHARES, kinds, strict=True)
    ]
    return sparse.hstack(parts, format="csr")


def _membership(keys: Sequence[Hashable]) -> Sparse:
    column = {key: at for at, key in enumerate(dict.fromkeys(keys))}
    return sparse.eye_array(len(column), format="csr")[[column[key] for key in keys]]


def _surprise(covariance: Floats, gaps: Floats) -> float:
    """Twice the negative log likelihood, but for a constant."""
    factor = np.linalg.cholesky(covariance)
    whitened = linalg.solve_triangular(factor, gaps, lower=True)
    return float(whitened @ whitened + 2 * np.log(np.diag(factor)).sum())
