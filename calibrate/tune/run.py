"""`tune`: keep the rows that hold, tune the rest, and write the table in one step."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from calibrate.export.files import check_destinations, refresh_exports
from calibrate.export.signatures import changes_in_words
from calibrate.measure.cache_validation import (
    unrepeatable_trials,
    validate_cache,
    validation_sample,
)
from calibrate.measure.runner import Budget, Runner, Workers
from calibrate.measure.series import Purpose
from calibrate.measure.subject import symptoms_in_words
from calibrate.plan import LevelPlan, ProjectPlan, by_verb, resolve, stale_levels
from calibrate.plan.coherence import (
    has_missed,
    has_rules,
    rule_breakers,
    stale_rules,
)
from calibrate.plan.refuted import update_refuted
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.project.table import TABLE_FORMAT, Row, Table, write_table
from calibrate.tune.curve_bias import curve_biases
from calibrate.tune.level import TunedLevel, is_current
from calibrate.tune.locked import check_locked_rows, compare_live_levels, signed_rows
from calibrate.tune.refusals import Refusal, refusals
from calibrate.tune.result import (
    Action,
    InBandCounts,
    LevelChange,
    Measurement,
    Remeasurement,
    SearchTrace,
    SearchTraces,
    Tuning,
)
from calibrate.tune.review import review
from calibrate.tune.schedule import find_layouts, tune_levels
from calibrate.tune.stars import check_star_metrics, set_stars
from calibrate.tune.warnings import about_the_search, about_the_table, not_deterministic
from calibrate.tune.waves import WorkingTable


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
        with Runner(project, workers, budget, dry_run=dry_run) as runner:
            plan = resolve(project, runner.description)
            asked = [one for one in plan.select(levels) if one.row.untuned or not new_only]
            warnings = check_locked_rows(project, plan)
            wanted = {level.number: level for level in asked if not level.locked}
            sample = validation_sample(runner, (level.spec for level in wanted.values()))
            changed = by_verb(level for level in wanted.values() if level.staleness())
            doubted = validate_cache(runner, sample, Purpose.CONFIRM, changed.keys())
            replayed = compare_live_levels(runner, asked, doubted)
            chosen, draft = _search(runner, plan, asked, doubted, fresh=fresh)
            tuned = draft.tuned
            refused = refusals(runner, chosen, tuned)
            first_measured = [
                one.spec for one in asked if one.number in tuned and not one.row.tuned_for
            ]
            unrepeatable = unrepeatable_trials(runner, first_measured)

            actions = _actions_without_a_result(plan, set(wanted), chosen, runner)
            changes = [
                _change(one, tuned.get(n), actions[n], refused.get(n))
                for n, one in plan.by_level.items()
            ]
            plan = plan.measured_again(tuned)
            rows, stars = set_stars(
                runner,
                plan.levels,
                {change.level: change.row for change in changes},
                chosen={level.number for level in asked},
                afresh=tuned.keys() if fresh else set(),
                doubted=tuned.keys() & doubted,
            )
            rows = signed_rows(runner, asked, rows, tuned.keys(), doubted)
            changes = [one.model_copy(update={"row": rows[one.level]}) for one in changes]
            keeps_orphans = levels is not None or new_only
            table = _table(plan, rows | plan.orphan_rows if keeps_orphans else rows)
            exports = [] if dry_run else ship(project, table, plan.table)
            if not dry_run:
                runner.store.trust(tuned.keys() & doubted)
                update_refuted(project, tuned)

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
                *warnings,
                *changes_in_words(replayed),
                *not_deterministic(unrepeatable),
                *symptoms_in_words({number: one.symptoms for number, one in tuned.items()}),
                *draft.warnings,
                *about_the_search(chosen, has_budget=bool(runner.budget)),
                *about_the_table(shipped),
                *plan.corrections.warnings(),
            ],
            failures=runner.failures,
            stars=stars,
            play_differently=[level for level, change in replayed.items() if change],
        )
        if tuned and not dry_run:
            _save(project, result, tuned)
    return result


def ship(project: Project, table: Table, old: Table | None) -> list[Path]:
    """Writing the table commits the change. Exports derive from it, and catch up on any run."""
    if table != old:
        write_table(project.table_path, table)
    return refresh_exports(project, table)


def _search(
    runner: Runner, plan: ProjectPlan, asked: Sequence[LevelPlan], doubted: set[int], *, fresh: bool
) -> tuple[list[LevelPlan], WorkingTable]:
    """The levels that needed trials, and what became of them."""
    wanted = {level.number for level in asked if not level.locked}
    rows_now = [_as_tuned(one, fresh=fresh and n in wanted) for n, one in plan.by_level.items()]
    layouts, breakers = find_layouts(runner, rows_now), rule_breakers(rows_now)
    suspect = doubted | layouts.repeats
    due = _due(plan, suspect | breakers | _may_be_freed(rows_now, suspect), fresh=fresh)
    chosen = [level for level in due if level.number in wanted]
    check_star_metrics(runner, asked)
    draft = tune_levels(runner, plan, due, chosen, layouts, breakers)
    review(runner, draft)
    return chosen, draft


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


def _change(
    level: LevelPlan, tuned: TunedLevel | None, otherwise: Action, refusal: Refusal | None
) -> LevelChange:
    before, action, row, recheck = level.row, otherwise, level.row, None
    if tuned:
        row, action = tuned.row, _action(before, tuned.row)
        recheck = tuned.recheck and Remeasurement.of(tuned.recheck)
    elif action == "unreached" and not is_current(level):
        row = before.unmeasured("The budget ran out before it.")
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
        refusal=refusal,
        warnings=[*map(str, tuned.symptoms)] if tuned else [],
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


def _save(project: Project, result: Tuning, tuned: Mapping[int, TunedLevel]) -> None:
    earlier = project.saved_result("scans", SearchTraces) or SearchTraces()
    searches = {
        level: SearchTrace(
            tuned_for=one.row.tuned_for,
            readings=tuple(Measurement(*reading[:4]) for reading in one.readings),
        )
        for level, one in tuned.items()
        if one.readings
    }
    project.save_result("scans", SearchTraces(levels=earlier.levels | searches))
    project.save_result("tune", result)
