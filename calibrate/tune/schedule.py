"""The order of a tune's work: what is learned first, and who is served first on a budget."""

from collections.abc import Sequence
from functools import partial

from calibrate.measure.runner import Runner
from calibrate.plan import LevelPlan, ProjectPlan
from calibrate.plan.coherence import has_setting
from calibrate.tune.layouts import LayoutOwners
from calibrate.tune.level import LevelTuner, is_current
from calibrate.tune.pilots import PilotResults, search_pilots
from calibrate.tune.slow_levels import slow_levels, unfinished_in_words
from calibrate.tune.steps import stands_alone, step_for_each
from calibrate.tune.waves import WorkingTable, tune_in_waves

RANKING_SHARE_OF_BUDGET = 0.25
# A level that there was no budget to rank counts as one just outside its band.
UNSEEN_MISS = 0.2


def find_layouts(runner: Runner, levels: Sequence[LevelPlan]) -> LayoutOwners:
    return LayoutOwners(
        levels, partial(step_for_each, runner, "Comparing layouts", step=LevelTuner.layout)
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
    pilots = PilotResults()
    slow = slow_levels(runner, chosen)
    quick = [level for level in chosen if level.number not in slow]
    if runner.budget:
        quick = _worst_first(runner, quick)
    else:
        pilots = search_pilots(runner, plan, due, chosen)
    _tune(runner, draft, quick, pilots, breakers)
    if slow:
        last = sorted(
            (one for one in chosen if one.number in slow), key=lambda one: slow[one.number]
        )
        _tune(runner, draft, last, pilots, breakers)
        finished = draft.tuned.keys() | {failure.level for failure in runner.failures}
        draft.warnings += unfinished_in_words({n: slow[n] for n in slow.keys() - finished})
    return draft


def _tune(
    runner: Runner,
    draft: WorkingTable,
    levels: Sequence[LevelPlan],
    pilots: PilotResults,
    breakers: set[int],
) -> None:
    alone = [*filter(stands_alone, levels)]
    draft.settle("Tuning", alone, {level.number: pilots.step(level) for level in alone}, {})
    tune_in_waves(runner, draft, [level for level in levels if not stands_alone(level)], breakers)


def _worst_first(runner: Runner, levels: Sequence[LevelPlan]) -> list[LevelPlan]:
    """Rows that are measured again only for want of a fingerprint go last."""
    changed = [level for level in levels if not is_current(level)]
    with runner.spending_at_most(RANKING_SHARE_OF_BUDGET):
        misses = step_for_each(runner, "Finding the worst levels", changed, LevelTuner.rough_miss)
    changed.sort(key=lambda level: -misses.get(level.number, UNSEEN_MISS))
    return [*changed, *filter(is_current, levels)]
