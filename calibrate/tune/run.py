"""`tune`: keep the rows that hold, tune the rest, and write the table in one step."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from calibrate import __version__
from calibrate.export.files import check_destinations, refresh_exports
from calibrate.games import Description
from calibrate.measure.catalogue import (
    Listing,
    by_verb,
    catalogue,
    select,
    stale_levels,
    untuned_row,
)
from calibrate.measure.guards import Guards
from calibrate.measure.honesty import doubted_levels, spot_check
from calibrate.measure.runner import Budget, Runner, Workers
from calibrate.measure.series import Purpose
from calibrate.project.corrections import read_corrections
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet, name_levels
from calibrate.project.sources import text_digest
from calibrate.project.table import TABLE_FORMAT, Provenance, Row, Table, write_table
from calibrate.tune import options
from calibrate.tune.lean import leans
from calibrate.tune.level import Tuned
from calibrate.tune.result import Action, InBand, LevelChange, Recheck, Scan, Scans, Tuning
from calibrate.tune.search import can_confirm
from calibrate.tune.stages import tune_levels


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
        old = project.table()
        check_destinations(project)
        with Runner(project, workers, budget) as runner:
            listings = catalogue(project, runner.description, old)
            wanted = {
                listing.number: listing.level
                for listing in select(listings, levels)
                if not listing.locked and (listing.row.untuned or not new_only)
            }
            changed = (one for one in listings if one.number in wanted and one.staleness())
            sample, next_verbs = spot_check(runner, wanted.values()), by_verb(changed).keys()
            doubted = doubted_levels(runner, sample, Purpose.CONFIRM, next_verbs)
            due = _due(listings, doubted, fresh=fresh)
            chosen = [listing for listing in due if listing.number in wanted]
            tuned = tune_levels(runner, listings, due, chosen)

            actions = _actions_without_a_result(listings, set(wanted), chosen, runner)
            changes = [_change(one, tuned.get(one.number), actions[one.number]) for one in listings]
            rows = {change.level: change.row for change in changes}
            gone = {row.level: row for row in old.levels if row.level not in rows} if old else {}
            keeps_gone = levels is not None or new_only
            table = _table(project, runner.description, old, rows | gone if keeps_gone else rows)
            exports = [] if dry_run else ship(project, table, old)
            if not dry_run:
                runner.store.trust(tuned.keys() & doubted)

        shipped = [replace(listing, row=rows[listing.number]) for listing in listings]
        measured = [listing for listing in shipped if listing.row.status != "unmeasured"]
        stale = stale_levels(measured, doubted - tuned.keys())
        result = Tuning(
            game=runner.description.name,
            dry_run=dry_run,
            table_changed=table != old,
            exports=exports,
            trials_played=runner.played,
            in_band=_in_band(changes, set().union(*stale.values()), fresh=fresh),
            levels=changes,
            removed=[] if keeps_gone else sorted(gone),
            stale=stale,
            leans=leans(shipped),
            warnings=[
                *_warnings(runner, chosen),
                *_earlier_redeals(shipped),
                *read_corrections(project).warnings(),
            ],
            failures=runner.failures,
        )
        if tuned and not dry_run:
            _save(project, result, tuned)
    return result


def ship(project: Project, table: Table, old: Table | None) -> list[Path]:
    """Writing the table commits the change. Exports derive from it, and catch up on any run."""
    if table != old:
        write_table(project.table_path, table)
    return refresh_exports(project, table)


def _due(listings: Sequence[Listing], doubted: set[int], *, fresh: bool) -> list[Listing]:
    """The levels that cannot be kept without a trial."""
    unlocked = [listing for listing in listings if not listing.locked]
    if fresh:
        return [
            listing if listing.level.fixed else replace(listing, row=untuned_row(listing.level))
            for listing in unlocked
        ]
    return [
        listing
        for listing in unlocked
        if not (listing.level.fingerprint and options.is_current(listing))
        or listing.number in doubted
    ]


def _actions_without_a_result(
    listings: Sequence[Listing], wanted: set[int], chosen: Sequence[Listing], runner: Runner
) -> dict[int, Action]:
    """Why each level would have no new row. Later lines are more specific, and win."""
    actions: dict[int, Action] = {
        listing.number: "locked" if listing.locked else "skipped" for listing in listings
    }
    actions |= dict.fromkeys(wanted, "kept")
    actions |= dict.fromkeys((listing.number for listing in chosen), "unreached")
    actions |= dict.fromkeys((failure.level for failure in runner.failures), "failed")
    return actions


def _change(listing: Listing, tuned: Tuned | None, otherwise: Action) -> LevelChange:
    before, action, row, recheck = listing.row, otherwise, listing.row, None
    if tuned:
        row, action = tuned.row, _action(before, tuned.row)
        recheck = tuned.recheck and Recheck.model_validate(tuned.recheck, from_attributes=True)
    elif action == "unreached" and not options.is_current(listing):
        unknown = {"rate": None, "searched": None, "reason": "The budget ran out before it."}
        row = before.model_copy(update={"status": "unmeasured", **unknown})
    return LevelChange(
        level=listing.number,
        verb=listing.level.verb,
        action=action,
        band=listing.band,
        residual=listing.residual,
        causes=listing.staleness(),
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


def _table(project: Project, game: Description, old: Table | None, rows: dict[int, Row]) -> Table:
    """The old table if no row differs, so that a new version of the tool alone changes no byte."""
    if old and old.by_level() == rows:
        return old
    measured_on = Provenance(
        game=game.name,
        width=game.design_width,
        profile=project.config.tune.profile,
        bands=text_digest(project.bands.model_dump_json(exclude_defaults=True).encode()),
        corrections=read_corrections(project).digest(),
        tool=__version__,
    )
    carried = (old and old.model_extra) or {}
    return Table(**carried, format=TABLE_FORMAT, measured_on=measured_on, levels=(*rows.values(),))


def _in_band(changes: Sequence[LevelChange], stale: set[int], *, fresh: bool) -> InBand:
    """A row that is left out of date was in band in another game, so it counts only before."""
    current = [change for change in changes if change.level not in stale]
    return InBand(
        before_change=sum(bool(one.before and one.before.status == "in_band") for one in changes),
        after_change=None if fresh else sum(one.in_band_before_tuning for one in current),
        after_tuning=sum(change.row.status == "in_band" for change in current),
    )


def _warnings(runner: Runner, chosen: Sequence[Listing]) -> list[str]:
    warnings = []
    if chosen and not Guards.of(runner.description).idle:
        warnings.append("The self-clear guard was skipped: the game lists no `idle` profile.")
    if unmarked := [one.number for one in chosen if not one.level.fingerprint]:
        cost = ", and a budget cannot go on from the last one's trials" if runner.budget else ""
        warnings.append(
            f"With no fingerprint, {name_levels(unmarked)} must be measured on every run{cost}. "
            "Have the game give fingerprints, or name its files in `game.sources`."
        )
    narrow_bands = {band for band in {one.band for one in chosen} if not can_confirm(band)}
    if narrow := [one.number for one in chosen if one.band in narrow_bands]:
        warnings.append(
            f"The band of {name_levels(narrow)} is too narrow for any rate to be confirmed in it. "
            "Widen it to 10 points or more."
        )
    return warnings


def _earlier_redeals(shipped: Sequence[Listing]) -> list[str]:
    """Going back to salt 0 would itself be a re-deal, so that is left to the designer."""
    redealt = [
        one.number
        for one in shipped
        if one.settings.max_salts == 0
        and one.row.salt
        and not (one.row.imported or one.locked or one.banned_salts)
    ]
    note = (
        f"max_salts = 0 keeps the earlier re-deal of {name_levels(redealt)}. "
        "`tune --fresh --levels` goes back to salt 0."
    )
    return [note] if redealt else []


def _save(project: Project, result: Tuning, tuned: Mapping[int, Tuned]) -> None:
    earlier = project.saved_result("scans", Scans) or Scans()
    scans = {
        level: Scan(tuned_for=one.row.tuned_for, readings=one.readings)
        for level, one in tuned.items()
        if one.readings
    }
    project.save_result("scans", Scans(levels=earlier.levels | scans))
    project.save_result("tune", result)
