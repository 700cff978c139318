"""Search a few levels of each verb first, so that the rest start from what those show."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.plan import LevelPlan, ProjectPlan, by_verb
from calibrate.plan.coherence import is_pinned
from calibrate.stats.band import Band
from calibrate.tune.joint import JointResult
from calibrate.tune.level import LevelTuner, TunedLevel
from calibrate.tune.search import (
    LevelTraits,
    PilotSearch,
    Prior,
    VerbModel,
    generic_prior,
    learn,
    stages,
)
from calibrate.tune.searches import grid_of
from calibrate.tune.steps import stands_alone, step_for_each

# With fewer levels to search, waiting for a verb's pilots would idle the workers for little gain.
LEAST_LEVELS = 24
# A pilot that would not be searched anyway is worth it only if it serves this many levels.
LEVELS_A_PILOT = 5


class PilotRound(NamedTuple):
    """Some levels of one verb to search, and the levels that learn from them."""

    pilots: Sequence[LevelPlan]
    later: Sequence[LevelPlan]


@dataclass(frozen=True)
class PilotResults:
    """By level. A pilot is searched as if it had no row, so in a first tune its search stands."""

    priors: Mapping[int, Prior] = field(default_factory=dict)
    searches: Mapping[int, JointResult] = field(default_factory=dict)

    def step(self, level: LevelPlan) -> Callable[[LevelTuner], TunedLevel]:
        prior = self.priors.get(level.number) or generic_prior()
        return partial(LevelTuner.tune, prior=prior, as_pilot=self.searches.get(level.number))


def search_pilots(
    runner: Runner, plan: ProjectPlan, due: Sequence[LevelPlan], chosen: Sequence[LevelPlan]
) -> PilotResults:
    """Levels that are due but not chosen count too, so that `--levels` moves no result."""
    tunable = by_verb(one for one in plan.levels if stands_alone(one) and not is_pinned(one))
    wanted = {level.number for level in chosen}
    by_verb_and_round = [
        _rounds(tunable.get(verb, []), own, wanted)
        for verb, own in _levels_to_search(runner, due, chosen).items()
    ]
    priors: dict[int, Prior] = {}
    found: dict[int, JointResult] = {}
    searches: dict[str, list[PilotSearch]] = {verb: [] for verb in tunable}
    for at_once in zip_longest(*by_verb_and_round):
        rounds = {one.pilots[0].verb: one for one in at_once if one}
        pilots = [pilot.untuned() for one in rounds.values() for pilot in one.pilots]
        search = partial(_search, {n: priors[n] for one in pilots if (n := one.number) in priors})
        found |= step_for_each(runner, "Trying a few levels of each type", pilots, search)
        if not found:
            runner.stop_if_many_failed()
        for pilot in (one for one in pilots if one.number in found):
            readings = found[pilot.number].scan
            searches[pilot.verb].append(PilotSearch(_traits(pilot), grid_of(pilot.lever), readings))
        jobs = {
            verb: Job(one.pilots[0].spec, partial(_learn, searches[verb]))
            for verb, one in rounds.items()
        }
        for verb, model in runner.run("Learning from them", jobs).items():
            priors |= {one.number: model.prior(_traits(one)) for one in rounds[verb].later if model}
    return PilotResults(priors, found)


def _levels_to_search(
    runner: Runner, due: Sequence[LevelPlan], chosen: Sequence[LevelPlan]
) -> dict[str, list[LevelPlan]]:
    """For each verb that has enough of them, the levels whose rows are not known to hold."""
    due_by_verb = by_verb(level for level in due if stands_alone(level) and not level.spec.fixed)
    common = {verb for verb, levels in due_by_verb.items() if len(levels) >= LEAST_LEVELS}
    candidates = [level for level in chosen if level.verb in common and stands_alone(level)]
    shipped = [level for level in candidates if not level.row.untuned]
    rechecks = step_for_each(runner, "Measuring the table", shipped, LevelTuner.without_search)
    unsettled = {
        verb: [one for one in due_by_verb[verb] if not rechecks.get(one.number)]
        for verb in by_verb(one for one in candidates if not rechecks.get(one.number))
    }
    return {verb: levels for verb, levels in unsettled.items() if len(levels) >= LEAST_LEVELS}


def _rounds(
    levels: Sequence[LevelPlan], to_search: Sequence[LevelPlan], wanted: Container[int]
) -> Iterator[PilotRound]:
    searched = {level.number for level in to_search}
    untuned = {level.number for level in to_search if level.row.untuned}
    later = levels
    for stage, pilots in stages(levels):
        later = later[len(stage) :]
        served = [level.number for level in later if level.number in searched]
        extra = sum(pilot.number not in untuned for pilot in pilots)
        if len(served) < LEVELS_A_PILOT * extra or not any(one in wanted for one in served):
            return
        yield PilotRound(pilots, later)


def _traits(level: LevelPlan) -> LevelTraits:
    band = Band(*(level.tuned_for.authored or level.tuned_for.band))
    return LevelTraits(level.number, band, level.spec.tags)


def _search(priors: Mapping[int, Prior], tuner: LevelTuner) -> JointResult:
    return tuner.search(priors.get(tuner.level.number, generic_prior()))


def _learn(searches: Sequence[PilotSearch], _: Sampler) -> VerbModel | None:
    return learn(searches)
