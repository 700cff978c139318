"""A better player must do better, or the clear rate is not measuring difficulty."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from calibrate.check.context import (
    CheckContext,
    CheckOutput,
    CheckSkipped,
    finding,
    rate_row,
    rate_table,
)
from calibrate.check.result import Finding
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan

PROFILES = ("expert", "median", "novice")
# Trials of each profile on each verb. A later round is played only while the order is in doubt.
ROUNDS = (200, 800, 3200)
STANDARD_ERRORS = 2.5


def skill_order(context: CheckContext) -> CheckOutput:
    """On each verb, expert beats median and median beats novice, by more than chance."""
    profiles = [profile for profile in PROFILES if context.has(profile)]
    if len(profiles) < 2:
        raise CheckSkipped(f"the game lists fewer than two of the profiles {', '.join(PROFILES)}")
    findings: list[Finding] = []
    rows, checked = [], set[int]()
    chosen = {level.number for level in context.levels}
    for verb, levels in context.by_verb(context.sample).items():
        rates, trials, played = _rates(context, levels, profiles)
        whole = [level for level in context.plan.levels if level.verb == verb]
        # Luck may decide one level of a sound verb, so a few chosen levels cannot fail it.
        if _not_shown(rates, trials) and any(one.number not in chosen for one in whole):
            rates, trials, played = _rates(context, whole, profiles)
        checked |= played & chosen
        if played:
            rows.append(rate_row(verb, rates.values(), trials))
        findings += [
            finding(
                levels[0],
                f"{better} clears {rates[better]:.0%} and {worse} "
                f"{rates[worse]:.0%} of {trials} trials, so {better} is not shown to be better",
                "the profiles play alike, or luck decides this type of level",
                trial=0,
                profile=better,
                of_whole_verb=True,
            )
            for better, worse in _not_shown(rates, trials)
        ]
    table = rate_table("Clear rate by skill", profiles, rows)
    return CheckOutput(checked, findings, figures=[table])


def _rates(
    context: CheckContext, levels: Sequence[LevelPlan], profiles: Sequence[str]
) -> tuple[dict[str, float], int, set[int]]:
    """Each profile's rate, its trials, and the levels played: those on which the game works."""
    for wanted in ROUNDS:
        count = math.ceil(wanted / len(levels))
        work = partial(_clears, profiles=profiles, count=count)
        clears = context.each(f"Comparing skill on {levels[0].verb}", work, levels)
        if not (trials := count * len(clears)):
            return {}, 0, set()
        rates = {name: sum(one[name] for one in clears.values()) / trials for name in profiles}
        if not _not_shown(rates, trials):
            break
    return rates, trials, set(clears)


def _clears(
    level: LevelPlan, sampler: Sampler, profiles: Sequence[str], count: int
) -> dict[str, int]:
    series = {profile: Series.of(level.deal, Purpose.CHECK, profile) for profile in profiles}
    return {profile: sampler.hits(series[profile], count) for profile in profiles}


def _not_shown(rates: Mapping[str, float], trials: int) -> list[tuple[str, str]]:
    """Pooling levels overstates the variance, so this errs towards playing another round."""

    def margin(better: str, worse: str) -> float:
        variance = sum(rates[name] * (1 - rates[name]) for name in (better, worse)) / trials
        return rates[better] - rates[worse] - STANDARD_ERRORS * math.sqrt(variance)

    return [pair for pair in pairwise(rates) if margin(*pair) <= 0]
