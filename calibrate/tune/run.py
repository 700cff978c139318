"""`tune`: keep the rows that hold, tune the rest, and write the table in one step."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from calibrate.export.files import check_destinations, refresh_exports
from calibrate.measure.cache_validation import validate_cache, validation_sample
from calibrate.measure.runner import Budget, Runner, Workers
from calibrate.measure.series import Purpose
from calibrate.plan import LevelPlan, ProjectPlan, by_verb, resolve, stale_levels
from calibrate.plan.coherence import (
    broken_rules,
    has_missed,
    has_rules,
    holds,
    repeated_layouts,
    rule_breakers,
    stale_rules,
)
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet, name_levels
from calibrate.project.table import TABLE_FORMAT, Row, Table, write_table
from calibrate.tune.curve_bias import curve_biases
from calibrate.tune.level import TunedLevel, is_current
from calibrate.tune.result import (
    Action,
    InBandCounts,
    LevelChange,
    Remeasurement,
    SearchTrace,
    SearchTraces,
    Tuning,
)
from calibrate.tune.schedule import find_layouts, tune_levels
from calibrate.tune.search import can_confirm
from calibrate.tune.stars import check_star_metrics, set_stars


def tune(
    project: Project,
    *,
    levels: LevelSet | str | None = None,
    fresh: bool = False,
    new_only: bool = False,
    dry_run: bool = False,
    budget: Budget | None = None,
    workers: Workers | None = None,
) -> Tuning:
    """Bring levels into band. `fresh` tunes them as if they had no row; locked rows always stay."""
    with nullcontext() if dry_run else project.writing_tables():
        check_destinations(project)
        with Runner(project, workers, budget) as runner:
            plan = resolve(project, runner.description)
            asked = [one for one in plan.select(levels) if one.row.untuned or not new_only]
            wanted = {level.number: level for level in asked if not level.locked}
            sample = validation_sample(runner, (level.spec for level in wanted.values()))
            changed = by_verb(level for level in wanted.values() if level.staleness())
            doubted = validate_cache(runner, sample, Purpose.CONFIRM, changed.keys())
            rows_now = [
                _as_tuned(one, fresh=fresh and n in wanted) for n, one in plan.by_level.items()
            ]
            layouts, breakers = find_layouts(runner, rows_now), rule_breakers(rows_now)
            suspect = doubted | layouts.repeats
            freed = _may_be_freed(rows_now, suspect)
            due = _due(plan, suspect | breakers | freed, fresh=fresh)
            chosen = [level for level in due if level.number in wanted]
            check_star_metrics(runner, asked)
            draft = tune_levels(runner, plan, due, chosen, layouts, breakers)
            tuned = draft.tuned

            actions = _actions_without_a_result(plan, set(wanted), chosen, runner)
            changes = [_change(one, tuned.get(n), actions[n]) for n, one in plan.by_level.items()]
            rows, stars = set_stars(
                runner,
                plan.levels,
                {change.level: change.row for change in changes},
                chosen={level.number for level in asked},
                afresh=tuned.keys() if fresh else set(),
                doubted=tuned.keys() & doubted,
            )
            changes = [one.model_copy(update={"row": rows[one.level]}) for one in changes]
            keeps_orphans = levels is not None or new_only
            table = _table(plan, rows | plan.orphan_rows if keeps_orphans else rows)
            exports = [] if dry_run else ship(project, table, plan.table)
            if not dry_run:
                runner.store.trust(tuned.keys() & doubted)

        shipped = plan.with_rows(rows).levels
        measured = (level for level in shipped if level.row.status != "unmeasured")
        stale = stale_levels(measured, doubted - tuned.keys())
        result = Tuning(
            game=plan.game.name,
            dry_run=dry_run,
            table_changed=table != plan.table,
            exports=exports,
            trials_played=runner.played,
            in_band=_in_band(changes, set().union(*stale.values()), fresh=fresh),
            levels=changes,
            removed=[] if keeps_orphans else sorted(plan.orphan_rows),
            stale=stale,
            leans=curve_biases(shipped),
            warnings=[
                *draft.warnings,
                *_warnings(runner, chosen),
                *_earlier_redeals(shipped),
                *_clashes(shipped),
                *_held_back(shipped),
                *plan.corrections.warnings(),
            ],
            failures=runner.failures,
            stars=stars,
        )
        if tuned and not dry_run:
            _save(project, result, tuned)
    return result


def ship(project: Project, table: Table, old: Table | None) -> list[Path]:
    """Writing the table commits the change. Exports derive from it, and catch up on any run."""
    if table != old:
        write_table(project.table_path, table)
    return refresh_exports(project, table)


def _as_tuned(level: LevelPlan, *, fresh: bool) -> LevelPlan:
    return level.untuned() if fresh and not level.spec.fixed else level


def _may_be_freed(levels: Sequence[LevelPlan], suspect: set[int]) -> set[int]:
    """The rows that missed under a rule, in each verb where a level that held them may now move."""
    suspect = suspect.union(*stale_rules(levels).values())
    unlocked = (level for level in levels if not level.locked)
    verbs = {one.verb for one in unlocked if one.number in suspect or not is_current(one)}
    return {
        one.number for one in levels if one.verb in verbs and has_rules(one) and has_missed(one)
    }


def _due(plan: ProjectPlan, doubted: set[int], *, fresh: bool) -> list[LevelPlan]:
    """The levels that cannot be kept without a trial."""
    unlocked = [level for level in plan.levels if not level.locked]
    if fresh:
        return [_as_tuned(level, fresh=True) for level in unlocked]
    return [
        level
        for level in unlocked
        if not (level.spec.fingerprint and is_current(level)) or level.number in doubted
    ]


def _actions_without_a_result(
    plan: ProjectPlan, wanted: set[int], chosen: Sequence[LevelPlan], runner: Runner
) -> dict[int, Action]:
    """Why each level would have no new row. Later lines are more specific, and win."""
    actions: dict[int, Action] = {
        level.number: "locked" if level.locked else "skipped" for level in plan.levels
    }
    actions |= dict.fromkeys(wanted, "kept")
    actions |= dict.fromkeys((level.number for level in chosen), "unreached")
    actions |= dict.fromkeys((failure.level for failure in runner.failures), "failed")
    return actions


def _change(level: LevelPlan, tuned: TunedLevel | None, otherwise: Action) -> LevelChange:
    before, action, row, recheck = level.row, otherwise, level.row, None
    if tuned:
        row, action = tuned.row, _action(before, tuned.row)
        recheck = tuned.recheck and Remeasurement.of(tuned.recheck)
    elif action == "unreached" and not is_current(level):
        unknown = {"rate": None, "searched": None, "reason": "The budget ran out before it."}
        row = before.model_copy(update={"status": "unmeasured", **unknown})
    return LevelChange(
        level=level.number,
        verb=level.verb,
        action=action,
        band=level.band,
        residual=level.residual,
        causes=[*level.staleness()],
        before=None if before.untuned else before,
        recheck=recheck,
        row=row,
    )


def _action(before: Row, after: Row) -> Action:
    if before.untuned:
        return "new"
    if before.salt != after.salt:
        return "redealt"
    return "held" if before.setting == after.setting else "moved"


def _table(plan: ProjectPlan, rows: dict[int, Row]) -> Table:
    """The old table if no row differs, so that a new version of the tool alone changes no byte."""
    if plan.table and plan.table.by_level() == rows:
        return plan.table
    carried = (plan.table and plan.table.model_extra) or {}
    levels = tuple(rows.values())
    return Table(**carried, format=TABLE_FORMAT, measured_on=plan.provenance, levels=levels)


def _in_band(changes: Sequence[LevelChange], stale: set[int], *, fresh: bool) -> InBandCounts:
    """A row that is left out of date was in band in another game, so it counts only before."""
    current = [change for change in changes if change.level not in stale]
    return InBandCounts(
        before_change=sum(bool(one.before and one.before.status == "in_band") for one in changes),
        after_change=None if fresh else sum(one.in_band_before_tuning for one in current),
        after_tuning=sum(change.row.status == "in_band" for change in current),
    )


def _warnings(runner: Runner, chosen: Sequence[LevelPlan]) -> list[str]:
    warnings = []
    if chosen and not chosen[0].has_idle_bot:
        warnings.append(
            "Levels were not checked for clearing themselves with no input. To have that checked, "
            "add a bot that does nothing, and list it in `profiles` as `idle`."
        )
    if unmarked := [one.number for one in chosen if not one.spec.fingerprint]:
        cost = ", and a budget cannot go on from the last one's trials" if runner.budget else ""
        warnings.append(
            f"Nothing says when {name_levels(unmarked)} changed, so every run measures them "
            f"again{cost}. Name the game's files in `game.sources` in calibrate.toml, or give "
            "each level a `fingerprint` that changes when it does."
        )
    narrow_bands = {band for band in {one.band for one in chosen} if not can_confirm(band)}
    if narrow := [one.number for one in chosen if one.band in narrow_bands]:
        warnings.append(
            f"The band of {name_levels(narrow)} is too narrow for any rate to be confirmed in it. "
            "Widen it to 10 points or more."
        )
    return warnings


def _earlier_redeals(shipped: Sequence[LevelPlan]) -> list[str]:
    """Going back to salt 0 would itself be a re-deal, so that is left to the designer."""
    redealt = [
        one.number
        for one in shipped
        if one.max_salts == 0
        and one.row.salt
        and not (one.row.imported or one.locked or one.banned_salts)
    ]
    note = (
        f"max_salts = 0 allows no new layouts, but an earlier tune chose one for "
        f"{name_levels(redealt)}, and that stays. To go back to your own layout (salt 0), run "
        "`calibrate tune --fresh --levels` with those levels."
    )
    return [note] if redealt else []


def _clashes(shipped: Sequence[LevelPlan]) -> Iterator[str]:
    """What is left between levels that this tune could not, or was not asked to, change."""
    remedy = "Tune them all, after unlocking any that are locked"
    for name, numbers in broken_rules(shipped):
        yield (
            f"`{name}` breaks its `only` or `max_step` rule at {name_levels(numbers)}. {remedy}, "
            "or loosen the rule in calibrate.toml."
        )
    if repeats := repeated_layouts(shipped):
        yield (
            f"Layouts repeat among {name_levels(repeats)}. {remedy}, or allow more layouts with "
            "`max_salts` under [tune] in calibrate.toml."
        )


def _held_back(shipped: Sequence[LevelPlan]) -> Iterator[str]:
    for hold, numbers in holds(shipped).items():
        others = name_levels(hold.by)
        yield (
            f"`{hold.lever}` can go no {hold.further} at {name_levels(numbers)}: its `{hold.rule}` "
            f"rule ties it to {others}, and one level is never moved for another's sake. If "
            f"{hold.further} would help, narrow the band or targets of {others} so that "
            f"`{hold.lever}` must go {hold.further} there too, narrow its `range` in "
            "calibrate.toml, or loosen the rule."
        )


def _save(project: Project, result: Tuning, tuned: Mapping[int, TunedLevel]) -> None:
    earlier = project.saved_result("scans", SearchTraces) or SearchTraces()
    searches = {
        level: SearchTrace(tuned_for=one.row.tuned_for, readings=one.readings)
        for level, one in tuned.items()
        if one.readings
    }
    project.save_result("scans", SearchTraces(levels=earlier.levels | searches))
    project.save_result("tune", result)
