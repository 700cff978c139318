"""A better player must do better, or the clear rate is not measuring difficulty."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from statistics import fmean, pvariance
from typing import NamedTuple

from calibrate.check.context import (
    CheckContext,
    CheckOutput,
    CheckSkipped,
    finding,
    rate_row,
    rate_table,
)
from calibrate.check.result import Finding
from calibrate.games import Trials
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.measure.symptoms import NEVER_CLEARS, SKILL_PROFILES
from calibrate.plan import LevelPlan

# Trials of each profile on each verb. A later round is played only while the order is in doubt.
ROUNDS = (200, 800, 3200)
STANDARD_ERRORS = 2.5
# Profiles that clear no more than this are compared by their progress too.
RARELY = 0.02


class _Showing(NamedTuple):
    """Each profile's clear rate, and its progress in each trial if the game reports that."""

    rates: dict[str, float]
    progress: dict[str, list[float]]
    trials: int
    levels: set[int]

    def rarely_clear(self, *profiles: str) -> bool:
        return all(self.rates[profile] <= RARELY for profile in profiles)

    def not_shown(self) -> list[tuple[str, str]]:
        return [pair for pair in pairwise(self.rates) if not self._beats(*pair)]

    def _beats(self, better: str, worse: str) -> bool:
        """Pooling levels overstates the variance, so this errs towards playing another round."""
        moments = [[(self.rates[p], self.rates[p] * (1 - self.rates[p])) for p in (better, worse)]]
        if self.rarely_clear(better, worse) and self.progress[better] and self.progress[worse]:
            runs = self.progress[better], self.progress[worse]
            moments.append([(fmean(own), pvariance(own)) for own in runs])
        return any(
            high - low > STANDARD_ERRORS * math.sqrt((spread + other_spread) / self.trials)
            for (high, spread), (low, other_spread) in moments
        )


def skill_order(context: CheckContext) -> CheckOutput:
    """On each verb, expert beats median and median beats novice, by more than chance."""
    profiles = [profile for profile in SKILL_PROFILES if context.has(profile)]
    if len(profiles) < 2:
        names = ", ".join(SKILL_PROFILES)
        raise CheckSkipped(f"the game lists fewer than two of the profiles {names}")
    findings: list[Finding] = []
    warnings: list[Finding] = []
    rows, checked = [], set[int]()
    chosen = {level.number for level in context.levels}
    for verb, levels in context.by_verb(context.sample).items():
        shown = _play(context, levels, profiles)
        whole = [level for level in context.plan.levels if level.verb == verb]
        # Luck may decide one level of a sound verb, so a few chosen levels cannot fail it.
        if shown.not_shown() and any(one.number not in chosen for one in whole):
            shown = _play(context, whole, profiles)
        if not shown.levels:
            continue
        checked |= shown.levels & chosen
        rows.append(rate_row(verb, shown.rates.values(), shown.trials))
        if not any(shown.rates.values()):
            (findings if shown.not_shown() else warnings).append(_never_clear(levels[0], shown))
        else:
            findings += [_no_better(levels[0], shown, *pair) for pair in shown.not_shown()]
    table = rate_table("Clear rate by skill", profiles, rows)
    return CheckOutput(checked, findings, figures=[table], warnings=warnings)


def _never_clear(level: LevelPlan, shown: _Showing) -> Finding:
    problem = (
        f"no bot clears: {', '.join(shown.rates)} each lose all {shown.trials} trials, "
        "so skill cannot be compared by clear rate"
    )
    if all(shown.progress.values()):
        means = ", ".join(f"{name} {fmean(own):.2%}" for name, own in shown.progress.items())
        order = "not shown to be in order" if shown.not_shown() else "in order"
        problem += f". By mean `progress` they are {order}: {means}"
    else:
        problem += ". If the game reported `progress`, that would be compared"
    return finding(level, problem, NEVER_CLEARS, trial=0, of_whole_verb=True)


def _no_better(level: LevelPlan, shown: _Showing, better: str, worse: str) -> Finding:
    alike = "the profiles play alike, or luck decides this type of level"
    return finding(
        level,
        f"{better} clears {shown.rates[better]:.0%} and {worse} {shown.rates[worse]:.0%} "
        f"of {shown.trials} trials, so {better} is not shown to be better",
        NEVER_CLEARS if shown.rarely_clear(better, worse) else alike,
        trial=0,
        profile=better,
        of_whole_verb=True,
    )


def _play(context: CheckContext, levels: Sequence[LevelPlan], profiles: Sequence[str]) -> _Showing:
    """Only the levels on which the game works count."""
    for wanted in ROUNDS:
        count = math.ceil(wanted / len(levels))
        work = partial(_trials, profiles=profiles, count=count)
        played = context.each(f"Comparing skill on {levels[0].verb}", work, levels)
        if not (trials := count * len(played)):
            return _Showing({}, {}, 0, set())
        runs = {name: [one[name] for one in played.values()] for name in profiles}
        shown = _Showing(
            {name: sum(one.clears for one in own) / trials for name, own in runs.items()},
            {name: [at for one in own for at in one.progress or ()] for name, own in runs.items()},
            trials,
            set(played),
        )
        if not shown.not_shown():
            break
    return shown


def _trials(
    level: LevelPlan, sampler: Sampler, profiles: Sequence[str], count: int
) -> dict[str, Trials]:
    series = {profile: Series.of(level.deal, Purpose.CHECK, profile) for profile in profiles}
    return {profile: sampler.trials(series[profile], count) for profile in profiles}
