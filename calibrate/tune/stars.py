"""Set each level's star thresholds and par, from the bot's clears of the level that ships."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.games.metrics import Metric
from calibrate.measure.runner import Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan, by_verb
from calibrate.plan.stars import needs_stars, stars_for, stars_hold
from calibrate.project.table import Row, StarRule
from calibrate.stats.thresholds import thresholds

# With this many clears, a star's true share is on average 3 points from the one asked for.
ENOUGH_CLEARS = 150
FEWEST_CLEARS = 30
MOST_TRIALS = 1500
# A level is given up only after this many, if at its rate it would never have the fewest clears.
FAIR_CHANCE = 400
FAR_FROM_ASKED = 0.15


class StarChanges(BaseModel):
    """Levels by what became of their stars. `pending` are tuned, and wait for new stars."""

    changed: list[int] = []
    removed: list[int] = []
    pending: list[int] = []


def check_star_metrics(runner: Runner, levels: Iterable[LevelPlan]) -> None:
    """Find a misspelt metric with one trial of each verb, rather than after the whole tune."""
    new = (level for level in levels if level.star_rule and not stars_hold(level))
    firsts = [first for first, *_ in by_verb(new).values()]
    runner.run_each("Looking for the stars' metric", firsts, _first_result, here=True)


def set_stars(
    runner: Runner,
    levels: Sequence[LevelPlan],
    rows: Mapping[int, Row],
    *,
    chosen: Set[int],
    afresh: Set[int],
    doubted: Set[int],
) -> tuple[dict[int, Row], StarChanges]:
    """`rows` with their stars. `levels` have the rows as they were before this tune.

    Only the `chosen` levels are played. Those tuned `afresh` keep no stars from before, and
    `doubted` ones, whose game changed behind its fingerprints, keep only imported stars.
    """
    imported = {one.number for one in levels if one.row.stars_for and one.row.stars_for.imported}
    forget = afresh | (doubted - imported)
    after = [
        one.with_row(_carried(one.row, rows[one.number], one.number in forget)) for one in levels
    ]
    settled = [one for one in after if one.number in chosen and _is_settled(one)]
    due = [one for one in settled if one.star_rule and (needs_stars(one) or _is_unprovable(one))]
    starred = {one.number: one.row for one in after}
    starred |= {
        one.number: one.row.with_stars_of(None)
        for one in after
        if one.number in chosen and one.row.stars_for and not one.star_rule
    }
    starred |= runner.run_each("Setting stars", due, _with_new_stars)

    changes = StarChanges()
    for level in levels:
        old, new = level.row, starred[level.number]
        if needs_stars(shipped := level.with_row(new)):
            if old.stars_for or _is_settled(shipped):
                changes.pending.append(level.number)
        elif (old.stars, old.par) != (new.stars, new.par):
            (changes.changed if new.stars else changes.removed).append(level.number)
    return starred, changes


def _carried(old: Row, new: Row, forget: bool) -> Row:
    """Stars of another setting would mislead, so they go even if there is no time for new ones."""
    is_void = old.stars_for and (forget or old.setting != new.setting)
    return new.with_stars_of(None if is_void else old)


def _is_settled(level: LevelPlan) -> bool:
    """A level that is still to be tuned may yet move."""
    return level.locked or (level.row.status != "unmeasured" and not level.staleness())


def _is_unprovable(level: LevelPlan) -> bool:
    was = level.row.stars_for
    return not (level.spec.fingerprint or level.locked or (was and was.imported))


def _with_new_stars(level: LevelPlan, sampler: Sampler) -> Row:
    row, rule = level.row, level.star_rule
    assert rule
    results, trials = _results_of_clears(level, sampler)
    stars, par, reason = None, None, None
    if len(results) < FEWEST_CLEARS:
        reason = f"The bot cleared {len(results)} of {trials:,} trials, too few to set stars by."
    else:
        stars, (par,) = (_met_by(shares, results, rule) for shares in (rule.shares, [rule.par]))
        reason = _shortcoming(stars, results, rule)
    imported = (row.stars_for and row.stars_for.imported and stars_hold(level)) or None
    if imported:
        stars, par = row.stars or stars, par if row.par is None else row.par
        reason = None if row.stars else reason
    found = {"clears": len(results), "imported": imported, "reason": reason}
    record = stars_for(row, rule).model_copy(update=found)
    return row.model_copy(update={"stars": stars, "par": par, "stars_for": record})


def _shortcoming(stars: Sequence[float], results: Sequence[float], rule: StarRule) -> str | None:
    reached = (rule.share_meeting(threshold, results) for threshold in stars)
    if len(set(stars)) < len(stars):
        aim = "give each star its own threshold"
    elif any(abs(a - b) > FAR_FROM_ASKED for a, b in zip(reached, rule.shares, strict=True)):
        aim = "come near the `shares` under [stars]"
    else:
        return None
    advice = "a smaller `round_to`" if rule.round_to else "a metric that varies more"
    return f"Clears are too alike in `{rule.metric}` to {aim}. Try {advice}."


def _met_by(shares: Sequence[float], results: Sequence[float], rule: StarRule) -> tuple[float, ...]:
    sign = -1 if rule.better == "less" else 1
    found = thresholds([sign * result for result in results], shares, rule.round_to)
    return tuple(sign * threshold for threshold in found)


def _results_of_clears(level: LevelPlan, sampler: Sampler) -> tuple[list[float], int]:
    """With the count of trials. That depends only on how many clear, so it biases no result."""
    count = ENOUGH_CLEARS
    while True:
        results = _results(level, sampler, count)
        rate = max(len(results), 1) / count
        is_hopeless = count >= FAIR_CHANCE and rate * MOST_TRIALS < FEWEST_CLEARS / 2
        if len(results) >= ENOUGH_CLEARS or count == MOST_TRIALS or is_hopeless:
            return results, count
        count = min(max(math.ceil(ENOUGH_CLEARS / rate), count + 1), 3 * count, MOST_TRIALS)


def _first_result(level: LevelPlan, sampler: Sampler) -> list[float]:
    return _results(level, sampler, 1)


def _results(level: LevelPlan, sampler: Sampler, count: int) -> list[float]:
    assert level.star_rule
    trials = sampler.trials(Series.of(level.deal, Purpose.STARS, level.profile), count)
    try:
        return Metric(level.star_rule.metric, "clears").require(trials)
    except InputError as error:
        raise InputError(f"calibrate.toml: stars.metric: level {level.number}: {error}") from error
