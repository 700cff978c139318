"""Look again at the rows of a tune, for what only a comparison of deals can show.

A level that moved a dead setting, or came to a stock layout or to another level's, is tuned again
without that choice.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from calibrate.measure.dead_settings import SALT, STOCK_LAYOUTS, dead_settings, dead_symptom
from calibrate.measure.guards import Guards
from calibrate.measure.runner import Runner
from calibrate.measure.sameness import Depth, Runs, identical_groups, shared_runs, shared_series
from calibrate.measure.sampler import Sampler
from calibrate.measure.subject import Symptom
from calibrate.plan import LevelPlan
from calibrate.plan.coherence import has_setting
from calibrate.project.level_set import name_levels
from calibrate.tune.neighbours import Exclusions
from calibrate.tune.waves import WorkingTable

# Levels that are tuned again at once may meet again.
ROUNDS = 3
STOCK = "the generator's stock layout"


def review(runner: Runner, draft: WorkingTable) -> None:
    """Mend the draft, and add what was found to its levels' symptoms."""
    suspects = {number: tuned.suspects for number, tuned in draft.tuned.items()}
    dead = dead_settings(runner, [draft.levels[number] for number in suspects], suspects)
    symptoms = {n: [dead_symptom(draft.levels[n], name) for name in dead[n]] for n in dead}
    stock = _runs(runner, [draft.levels[n] for n in dead if STOCK_LAYOUTS & {*dead[n]}])
    excluded = {
        number: Exclusions(
            frozenset(dead[number]) - STOCK_LAYOUTS,
            {stock[number]: STOCK} if number in stock else {},
        )
        for number in dead
    }
    draft.settle_again({n: one for n, one in excluded.items() if _must_move(draft, n, one)})
    for group in _separate(runner, draft, excluded):
        for number in group:
            symptoms.setdefault(number, []).append(_repeat(group))
    for number in symptoms.keys() & draft.tuned.keys():
        tuned = draft.tuned[number]
        draft.tuned[number] = replace(tuned, symptoms=[*symptoms[number], *tuned.symptoms])


def _must_move(draft: WorkingTable, number: int, excluded: Exclusions) -> bool:
    level = draft.levels[number]
    moved = {
        one.name for one, at in zip(level.levers, level.values, strict=True) if at != one.default
    }
    moved |= {SALT} if level.row.salt != draft.before[number].row.salt else set()
    return bool(excluded.runs or moved & excluded.settings)


def _separate(
    runner: Runner, draft: WorkingTable, excluded: dict[int, Exclusions]
) -> list[list[int]]:
    """Part the levels that play identically, and give the groups that are left."""
    stay: set[int] = set()
    for _ in range(ROUNDS):
        groups, again, optional = _identical(runner, draft), {}, set[int]()
        for group in groups:
            levels = [draft.levels[number] for number in group]
            movable = [n for n in group if _was_changed(draft, n) and n not in stay]
            # Levels that differ untuned have met on a stock layout, which none should have.
            if identical_groups(runner, [level.untuned() for level in levels]) == [group]:
                movable = movable[len(movable) == len(group) :]
                # With one layout between them, a nudge to a setting would only hide that.
                movable = [n for n in movable if SALT not in excluded.get(n, Exclusions()).settings]
                optional.update(movable)
            for runs in _runs(runner, levels[:1]).values():
                for number in movable:
                    was = excluded.get(number, Exclusions())
                    other = f"level {group[group[0] == number]}"
                    again[number] = excluded[number] = replace(was, runs={**was.runs, runs: other})
        if not again:
            return groups
        # Levels that the generator builds alike do not lose their band for the sake of differing.
        stay |= draft.settle_again(again, only_if_in_band=optional)
    return _identical(runner, draft)


def _was_changed(draft: WorkingTable, number: int) -> bool:
    before, level = draft.before[number].row, draft.levels[number]
    is_new = before.untuned or before.setting != level.row.setting
    return number in draft.tuned and bool(is_new) and not level.spec.fixed


def _identical(runner: Runner, draft: WorkingTable) -> list[list[int]]:
    """A row that this tune kept costs no trial, so it takes part only if its trials are stored."""
    if not any(_was_changed(draft, number) for number in draft.tuned):
        return []
    guards = Guards.of(runner.description)

    def is_at_hand(level: LevelPlan) -> bool:
        key = shared_series(guards, level.deal, level.profile).key
        return level.number in draft.tuned or key in runner.store.load(runner.cache_key(level.spec))

    levels = (one for one in draft.levels.values() if has_setting(one) and not one.row.layout)
    return identical_groups(runner, [one for one in levels if is_at_hand(one)])


def _runs(runner: Runner, levels: Sequence[LevelPlan]) -> dict[int, Runs]:
    work = partial(_shipped_runs, Guards.of(runner.description))
    return runner.run_each("Comparing levels", levels, work)


def _shipped_runs(guards: Guards, level: LevelPlan, sampler: Sampler) -> Runs:
    return shared_runs(guards, level.deal, level.profile, Depth.of(guards).suspicious, sampler)


def _repeat(group: Sequence[int]) -> Symptom:
    return Symptom(
        "the same level ships more than once",
        f"{name_levels(group)} play identically",
        "the generator gets the same seed for them, or has few layouts",
    )
