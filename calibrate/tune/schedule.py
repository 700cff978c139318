"""The order of a tune's work: what is learned first, and who is served first on a budget."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from calibrate.measure.guards import Guards
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.worker import Result
from calibrate.plan import LevelPlan, ProjectPlan, by_verb
from calibrate.plan.coherence import has_rules, has_setting, is_pinned
from calibrate.tune.layouts import LayoutOwners
from calibrate.tune.level import LevelTuner, is_current
from calibrate.tune.neighbours import NeighbourConstraints
from calibrate.tune.search import PILOT_LEVELS, LeverGrid, Measurement, Prior, generic_prior, learn
from calibrate.tune.searches import grid_of, needs_joint_search
from calibrate.tune.slow_levels import slow_levels, unfinished_in_words
from calibrate.tune.waves import Step, WorkingTable, tune_in_waves

# With fewer levels to search, learning a verb's shape would cost more trials than it saved.
WORTH_A_PILOT = 2 * PILOT_LEVELS
RANKING_SHARE_OF_BUDGET = 0.25
# A level that there was no budget to rank counts as one just outside its band.
UNSEEN_MISS = 0.2


def find_layouts(runner: Runner, levels: Sequence[LevelPlan]) -> LayoutOwners:
    return LayoutOwners(
        levels, partial(_for_each, runner, "Comparing layouts", step=LevelTuner.layout)
    )


def tune_levels(
    runner: Runner,
    plan: ProjectPlan,
    due: Sequence[LevelPlan],
    chosen: Sequence[LevelPlan],
    layouts: LayoutOwners,
    breakers: set[int],
) -> WorkingTable:
    """Tune the `chosen` levels, which are some of those that are `due`.

    The rows of the `breakers` break a rule between levels, so they bind no other.
    """
    unsettled = breakers | {level.number for level in chosen}
    staying = {one.number for one in plan.levels if has_setting(one)} - unsettled
    draft = WorkingTable(runner, plan.levels, staying, layouts)
    priors: dict[int, Prior] = {}
    slow = slow_levels(runner, chosen)
    quick = [level for level in chosen if level.number not in slow]
    if runner.budget:
        quick = _worst_first(runner, quick)
    else:
        due_alone, alone = ([*filter(_stands_alone, levels)] for levels in (due, chosen))
        priors = _learned_priors(runner, plan, _verbs_worth_a_pilot(runner, due_alone, alone))
    _tune(runner, draft, quick, priors, breakers)
    if slow:
        last = sorted(
            (one for one in chosen if one.number in slow), key=lambda one: slow[one.number]
        )
        _tune(runner, draft, last, priors, breakers)
        finished = draft.tuned.keys() | {failure.level for failure in runner.failures}
        draft.warnings += unfinished_in_words({n: slow[n] for n in slow.keys() - finished})
    return draft


def _tune(
    runner: Runner,
    draft: WorkingTable,
    levels: Sequence[LevelPlan],
    priors: Mapping[int, Prior],
    breakers: set[int],
) -> None:
    alone, generic = [*filter(_stands_alone, levels)], generic_prior()
    steps: dict[int, Step] = {
        one.number: partial(LevelTuner.tune, prior=priors.get(one.number, generic)) for one in alone
    }
    draft.settle("Tuning", alone, steps, {})
    tune_in_waves(runner, draft, [level for level in levels if not _stands_alone(level)], breakers)


def _stands_alone(level: LevelPlan) -> bool:
    """Whether its setting owes nothing to those of the levels around it."""
    return level.spec.fixed or not (needs_joint_search(level) or has_rules(level))


def _worst_first(runner: Runner, levels: Sequence[LevelPlan]) -> list[LevelPlan]:
    """Rows that are measured again only for want of a fingerprint go last."""
    changed = [level for level in levels if not is_current(level)]
    with runner.spending_at_most(RANKING_SHARE_OF_BUDGET):
        misses = _for_each(runner, "Finding the worst levels", changed, LevelTuner.rough_miss)
    changed.sort(key=lambda level: -misses.get(level.number, UNSEEN_MISS))
    return [*changed, *filter(is_current, levels)]


def _verbs_worth_a_pilot(
    runner: Runner, due: Sequence[LevelPlan], chosen: Sequence[LevelPlan]
) -> set[str]:
    """Levels that are due but not chosen count too, so that `--levels` moves no result."""
    due_by_verb = by_verb(level for level in due if not level.spec.fixed)
    common = {verb for verb, levels in due_by_verb.items() if len(levels) >= WORTH_A_PILOT}
    candidates = [level for level in chosen if level.verb in common]
    shipped = [level for level in candidates if not level.row.untuned]
    rechecks = _for_each(runner, "Measuring the table", shipped, LevelTuner.without_search)
    return {
        verb
        for verb in {one.verb for one in candidates if not rechecks.get(one.number)}
        if sum(not rechecks.get(one.number) for one in due_by_verb[verb]) >= WORTH_A_PILOT
    }


def _learned_priors(runner: Runner, plan: ProjectPlan, verbs: set[str]) -> dict[int, Prior]:
    """Learn each verb's shape from its first levels, which appended levels cannot displace.

    They keep the generic prior themselves, so their own tuning finds these trials in the store.
    """
    tunable = (one for one in plan.levels if _stands_alone(one) and not is_pinned(one))
    levels_of = by_verb(level for level in tunable if level.verb in verbs)
    pilots = [level.untuned() for own in levels_of.values() for level in own[:PILOT_LEVELS]]
    search = partial(LevelTuner.search, prior=generic_prior())
    found = _for_each(runner, "Trying a few levels of each type", pilots, search)
    jobs = {}
    for verb, own in by_verb(pilot for pilot in pilots if pilot.number in found).items():
        searches = [(grid_of(pilot.lever), found[pilot.number].scan) for pilot in own]
        jobs[verb] = Job(own[0].spec, partial(_learn, searches))
    learned = runner.run("Learning from them", jobs)
    return {one.number: learned[verb] for verb in learned for one in levels_of[verb][PILOT_LEVELS:]}


def _learn(searches: Sequence[tuple[LeverGrid, Sequence[Measurement]]], _: Sampler) -> Prior:
    return learn(searches)


def _for_each(
    runner: Runner, label: str, levels: Sequence[LevelPlan], step: Callable[[LevelTuner], Result]
) -> dict[int, Result]:
    return runner.run_each(label, levels, partial(_take_step, step, Guards.of(runner.description)))


def _take_step(
    step: Callable[[LevelTuner], Result], guards: Guards, level: LevelPlan, sampler: Sampler
) -> Result:
    return step(LevelTuner(level, NeighbourConstraints(), guards, sampler))
