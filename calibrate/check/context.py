"""What every check works with: the shipped levels, ways to play them, and ways to report."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from calibrate.check.result import Figures, Finding
from calibrate.games import Play, Trials
from calibrate.measure.guards import Guards
from calibrate.measure.runner import Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series, first_difference
from calibrate.measure.subject import Symptom
from calibrate.measure.worker import Result
from calibrate.plan import LevelPlan, ProjectPlan, by_verb
from calibrate.project.check_settings import CheckSettings

SAMPLE_TRIALS = 24


class CheckSkipped(Exception):
    """The game, or the project, lacks something that a check needs."""


class CheckOutput(NamedTuple):
    """The levels that one check looked at, and what it saw."""

    levels: Iterable[int]
    findings: Sequence[Finding] = ()
    figures: Sequence[Figures] = ()
    note: str | None = None
    warnings: Sequence[Finding] = ()


@dataclass
class CheckContext:
    """`levels` are those of the plan that are to be checked."""

    runner: Runner
    plan: ProjectPlan
    levels: Sequence[LevelPlan]
    settings: CheckSettings

    def can(self, capability: str) -> bool:
        return capability in self.plan.game.capabilities

    def has(self, profile: str) -> bool:
        return profile in self.plan.game.profiles

    def needs(self, *, capability: str | None = None, profile: str | None = None) -> None:
        if capability and not self.can(capability):
            raise CheckSkipped(f"the game does not list `{capability}` in its `capabilities`")
        if profile and not self.has(profile):
            raise CheckSkipped(f"the game has no bot named `{profile}` in its `profiles`")

    @cached_property
    def sample(self) -> dict[int, Trials]:
        """The tuning bot's trials on every level that can be played, for checks to share."""
        return self.each("Playing every level", _sample)

    @property
    def playable(self) -> list[LevelPlan]:
        return [level for level in self.levels if level.number in self.sample]

    @property
    def guards(self) -> Guards:
        return Guards.of(self.plan.game)

    def each(
        self,
        label: str,
        work: Callable[[LevelPlan, Sampler], Result],
        levels: Iterable[LevelPlan] | None = None,
        *,
        here: bool = False,
    ) -> dict[int, Result]:
        chosen = self.levels if levels is None else levels
        return self.runner.run_each(label, chosen, work, here=here)

    def count(self, levels: Iterable[int]) -> dict[str, int]:
        return dict(Counter(self.plan.by_level[number].verb for number in sorted(levels)))

    def by_verb(self, results: Mapping[int, Any]) -> dict[str, list[LevelPlan]]:
        """The levels that have a result, by verb."""
        return by_verb(self.plan.by_level[number] for number in results)


def _sample(level: LevelPlan, sampler: Sampler) -> Trials:
    return sampler.trials(Series.of(level.deal, Purpose.CHECK, level.profile), SAMPLE_TRIALS)


def request(level: LevelPlan, count: int, profile: str | None = None, **extras: Any) -> Play:
    """The shipped deal on the check's own seeds, which are the same for every profile."""
    series = Series.of(level.deal, Purpose.CHECK, profile or level.profile)
    return series.request(0, count).model_copy(update=extras)


def play(
    level: LevelPlan, sampler: Sampler, count: int, profile: str | None = None, **extras: Any
) -> Trials:
    return sampler.play_afresh(request(level, count, profile, **extras))


def plays_alike(
    level: LevelPlan,
    sampler: Sampler,
    count: int,
    one: Mapping[str, Any],
    other: Mapping[str, Any],
    *,
    record: bool,
) -> bool:
    """Whether `count` trials are the same under two changes to the request. Most differ at once."""

    def agree_on(trials: int, *, record: bool) -> bool:
        both = (play(level, sampler, trials, record=record, **change) for change in (one, other))
        return first_difference(*both) is None

    return agree_on(1, record=False) and agree_on(count, record=record)


def finding(
    level: LevelPlan,
    problem: str,
    likely_cause: str,
    *,
    trial: int | None = None,
    seed: int | None = None,
    profile: str | None = None,
    of_whole_verb: bool = False,
) -> Finding:
    """A finding on one level. `trial` names a seed by its place among the check's own."""
    if trial is not None:
        seed = request(level, trial + 1).seeds[trial]
    return Finding(
        verb=level.verb,
        of_whole_verb=of_whole_verb,
        level=level.number,
        intensity=level.deal.intensity,
        salt=level.deal.salt,
        knobs=level.deal.knobs,
        profile=(profile or level.profile) if seed else None,
        seed=seed,
        problem=problem,
        likely_cause=likely_cause,
    )


def symptom_finding(level: LevelPlan, symptom: Symptom) -> Finding:
    cause = symptom.likely_cause
    return finding(level, str(symptom), cause, seed=symptom.seed, profile=symptom.profile)


def rate_table(title: str, names: Iterable[str], rows: list[list[str]]) -> Figures:
    return Figures(title=title, header=["level type", *names, "trials", "give or take"], rows=rows)


def rate_row(verb: str, rates: Iterable[float], trials: int) -> list[str]:
    """The margin is two standard errors at 50%, where they are widest."""
    margin = f"{100 / math.sqrt(trials):.0f} points"
    return [verb, *(f"{rate:.0%}" for rate in rates), str(trials), margin]
