"""Whether the table still answers to the game and the project's files.

No trial is played, but on locked and imported levels whose fingerprints have changed.
"""

from dataclasses import replace

from pydantic import BaseModel

from calibrate.errors import GameError, InputError
from calibrate.export.signatures import changes, changes_in_words, may_have_changed
from calibrate.measure.runner import Runner, Workers
from calibrate.plan import (
    LevelPlan,
    ProjectPlan,
    Staleness,
    resolve,
    resolve_without_game,
    stale_levels,
)
from calibrate.plan.coherence import broken_rules, repeated_layouts, stale_rules
from calibrate.plan.stars import stale_stars
from calibrate.project.folder import Project
from calibrate.project.level_set import name_levels
from calibrate.project.table import Table, TunedFor


class Freshness(BaseModel):
    """`stale` has levels by cause. `notes` say what could not be checked, or fails no gate."""

    game_checked: bool
    stale: dict[str, list[int]] = {}
    notes: list[str] = []

    @property
    def needs_tune(self) -> bool:
        return bool(self.stale.keys() - {Staleness.PLAYS_DIFFERENTLY})


def freshness(project: Project, table: Table, *, ask_game: bool | None = None) -> Freshness:
    """With no `ask_game`, the game is asked if its program is installed."""
    if not ask_game and not any(row.tuned_for or row.plays for row in table.levels):
        note = "The table does not say what it was tuned for, so it cannot be found out of date."
        return Freshness(game_checked=False, notes=[note])
    plan, replayed, notes = _ask(project, ask_game)
    has_game, plan = plan is not None, plan or resolve_without_game(project)
    known = [_comparable(level, was) for level in plan.levels if (was := level.row.tuned_for)]
    stale = stale_levels(level for level in known if not level.locked) | stale_stars(known)
    stale |= stale_rules(plan.levels)
    breaking = {number for _, numbers in broken_rules(plan.levels) for number in numbers}
    edited = [one for one in plan.levels if one.row.was_edited]
    stale[Staleness.EDITED] = [level.number for level in edited]
    stale[Staleness.PLAYS_DIFFERENTLY] = [
        number for number, change in replayed.items() if change and plan.by_level[number].locked
    ]
    stale[Staleness.NOT_IN_TABLE] = sorted(plan.by_level.keys() - table.by_level().keys())
    stale[Staleness.NOT_IN_GAME] = sorted(plan.orphan_rows)
    notes += changes_in_words(replayed)
    locked = project.config.ledger.locked
    remarks = {
        "Edited by hand, and not measured since": [one.number for one in edited if not one.locked],
        "Locked, and edited by hand. Undo the edit, or run `calibrate accept`": [
            level.number for level in edited if level.locked
        ],
        "Never tuned, until you run `calibrate tune`": [
            row.level for row in table.levels if row.untuned and row.level not in locked
        ],
        "Not fit to ship, as the last `calibrate tune` found": [
            row.level for row in table.levels if row.is_unfit
        ],
        "No record of what it was tuned for": [
            row.level for row in table.levels if not (row.tuned_for or row.untuned or row.imported)
        ],
        "Imported, and not measured until you run `calibrate tune`": [
            one.number
            for one in plan.levels
            if one.row.imported and not (one.row.tuned_for or one.locked)
        ],
        "Out of date, but locked": [one.number for one in known if one.locked and one.staleness()],
        "An `only` or `max_step` rule is broken, which tuning cannot mend": (
            [] if Staleness.RULE in stale else sorted(breaking)
        ),
        "The same layout as another level": repeated_layouts(plan.levels),
        "Corrected from player data by tag, which cannot be checked without the game": [
            one.number
            for one in known
            if not has_game and plan.corrections.depend_on_tags(one.verb)
        ],
        "No fingerprint, so a change in the game cannot be seen": [
            one.number for one in known if not one.tuned_for.fingerprint
        ],
    }
    notes += [f"{remark}: {name_levels(levels)}." for remark, levels in remarks.items() if levels]
    stale = {cause: levels for cause, levels in stale.items() if levels}
    return Freshness(game_checked=has_game, stale=stale, notes=notes)


def _ask(
    project: Project, ask_game: bool | None
) -> tuple[ProjectPlan | None, dict[int, str | None], list[str]]:
    """The game's plan and how its live levels have changed, or else why it was not asked."""
    skipped = "The table was not checked against the game"
    if ask_game is False:
        return None, {}, [f"{skipped}."]
    try:
        runner = Runner(project, Workers(jobs=1), use_store=False)
    except InputError as error:
        command = project.config.game.command
        if ask_game or not command or not isinstance(error.__cause__, FileNotFoundError):
            raise
        return None, {}, [f"{skipped}, since `{command[0]}` is not installed."]
    with runner:
        plan = resolve(project, runner.description)
        replayed = changes(runner, filter(may_have_changed, plan.levels))
    if failed := runner.failures:
        raise GameError(failed[0].message)
    return plan, replayed, []


def _comparable(level: LevelPlan, was: TunedFor) -> LevelPlan:
    """A fingerprint that is known on one side only is no evidence of a change."""
    now = level.tuned_for
    if not (was.fingerprint and now.fingerprint):
        was, now = (target.model_copy(update={"fingerprint": None}) for target in (was, now))
    return replace(level, row=level.row.model_copy(update={"tuned_for": was}), tuned_for=now)
