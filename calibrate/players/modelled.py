"""The figures that come from following each player: cohort rates, the funnel and the leaks."""

from typing import Any

import numpy as np
from scipy.special import expit

from calibrate.players.result import Cause, LevelLoss, LevelPlayers, SkillSpread
from calibrate.population import Population
from calibrate.population.skill import NODES
from calibrate.stats.shares import (
    ERRORS,
    interval_of_draws,
    mean_with_interval,
    share_interval,
)
from calibrate.tabular import Floats
from calibrate.telemetry import LevelName

# A level is called hard if its failures alone cost this many times what a usual level's would.
HARD_RATIO = 1.5
WEAK_AND_STRONG = 0.1, 0.9


def with_histories(
    counted: dict[LevelName, LevelPlayers], population: Population
) -> list[LevelPlayers]:
    """The levels in the order of play, and then any that no named player tried."""
    histories, activity = population.histories, population.activity
    visits, size = histories.visits, len(histories.levels)
    shares = _shares(population)
    is_playing = visits.is_furthest & ~activity.settled
    still_playing = np.bincount(visits.level[is_playing], minlength=size)
    order = visits.level.argsort(kind="stable")
    found = {}
    for code, own in enumerate(np.split(order, histories.visitors.cumsum()[:-1])):
        level = counted[histories.levels[code]]
        figures: dict[str, Any] = {}
        for name, (share, interval) in shares.items():
            if np.isfinite(share[code]):
                figures |= {name: share[code], f"{name}_interval": interval[code].tolist()}
        if len(won := own[visits.cleared[own] & activity.settled[own]]):
            tries = mean_with_interval(visits.failures[won].astype(float) + 1, activity.weight[won])
            figures["attempts_to_clear"], figures["attempts_to_clear_interval"] = tries
        if population.funnel and activity.still_playing is not None:
            figures["still_playing"] = still_playing[code]
        found[level.level] = LevelPlayers(**dict(level) | figures)
    return list(
        (found | {name: one for name, one in counted.items() if name not in found}).values()
    )


def _shares(population: Population) -> dict[str, tuple[Floats, Floats]]:
    histories, versions, skill = population.histories, population.versions, population.skill
    visits, weight, size = histories.visits, population.activity.weight, len(histories.levels)
    rate = versions.by_level(skill.best.rates())
    tried = np.bincount(visits.level, visits.cleared | (visits.failures > 0), size) > 0
    shares = {
        "cohort_rate": (
            np.where(tried, rate, np.nan),
            interval_of_draws(rate, versions.by_level(skill.rate_draws)),
        ),
    }
    if population.activity.is_too_short:
        return shares
    done, squares, stuck = (
        np.bincount(visits.level, one, size)
        for one in (weight, weight**2, weight * ~visits.cleared)
    )
    with np.errstate(invalid="ignore"):
        shares["never_clear"] = stuck / done, share_interval(stuck / done, done**2 / squares)
    if funnel := population.funnel:
        ends = share_interval(funnel.reach, funnel.followed)
        # Those who begin are those who attempt the first level.
        ends[histories.start] = funnel.reach[histories.start]
        shares["reach"] = funnel.reach, ends
        left = share_interval(funnel.leave, funnel.at_risk)
        shares["lost"] = funnel.lost, funnel.arrive[:, None] * left
    else:
        came = histories.visitors / histories.player_count
        shares["reach"] = came, share_interval(came, histories.player_count)
    return shares


def losses(population: Population) -> list[LevelLoss]:
    """Every level that anyone left on, the most costly first."""
    if not ((funnel := population.funnel) and (quitting := population.quitting)):
        return []
    expected = quitting.expected.sum(axis=1)
    is_hard = expected >= HARD_RATIO * quitting.ordinary

    def cause(code: int) -> Cause:
        return "leak" if quitting.is_leak[code] else "hard" if is_hard[code] else "usual"

    return [
        LevelLoss(
            level=population.histories.levels[code],
            cause=cause(code),
            lost=funnel.lost[code],
            players=quitting.lost[code].sum(),
            after_a_clear=quitting.lost[code, 1],
            expected_players=expected[code],
        )
        for code in np.argsort(-funnel.lost, kind="stable")
        if funnel.lost[code] > 0
    ]


def skill_spread(population: Population) -> SkillSpread | None:
    """It takes several players, each seen more than once, to tell skill from luck."""
    histories, best, draws = population.histories, population.skill.best, population.skill.draws
    if (np.bincount(histories.player, histories.attempts) > 1).sum() < 2:
        return None
    factor = np.exp(ERRORS * np.log([one.spread for one in draws]).std())
    below = best.shares.cumsum() - best.shares / 2
    weak, middle, strong = np.interp(np.insert(WEAK_AND_STRONG, 1, 0.5), below, best.spread * NODES)
    retry, error = best.retry[1], ERRORS * np.std([one.retry[1] for one in draws])
    has_retries = histories.knows_order and (histories.failures_before > 0).any()
    return SkillSpread(
        spread=best.spread,
        spread_interval=(best.spread / factor, best.spread * factor),
        weak=expit(weak - middle),
        strong=expit(strong - middle),
        retry=retry if has_retries else None,
        retry_interval=(retry - error, retry + error) if has_retries else None,
    )
