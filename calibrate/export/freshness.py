"""Whether the table still answers to the game and the project's files. No trial is played."""

from contextlib import closing
from dataclasses import replace

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.games import Description
from calibrate.games.launch import Launcher
from calibrate.measure.supervisor import Supervisor
from calibrate.plan import LevelPlan, Staleness, resolve, resolve_without_game, stale_levels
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


def freshness(project: Project, table: Table, *, ask_game: bool | None = None) -> Freshness:
    """With no `ask_game`, the game is asked if its program is installed."""
    if not ask_game and not any(row.tuned_for for row in table.levels):
        note = "The table does not say what it was tuned for, so it cannot be found out of date."
        return Freshness(game_checked=False, notes=[note])
    game, notes = _describe(project, ask_game)
    plan = resolve(project, game) if game else resolve_without_game(project)
    known = [_comparable(level, was) for level in plan.levels if (was := level.row.tuned_for)]
    stale = stale_levels(level for level in known if not level.locked) | stale_stars(known)
    stale |= stale_rules(plan.levels)
    breaking = {number for _, numbers in broken_rules(plan.levels) for number in numbers}
    # Like an imported row, an edited one is a designer's choice, which `verify` judges by playing.
    edited = stale.pop(Staleness.EDITED, [])
    stale[Staleness.NOT_IN_TABLE] = sorted(plan.by_level.keys() - table.by_level().keys())
    stale[Staleness.NOT_IN_GAME] = sorted(plan.orphan_rows)
    remarks = {
        "Edited by hand, and not measured since": edited,
        "Never tuned, until you run `calibrate tune`": [
            row.level for row in table.levels if row.untuned
        ],
        "No record of what it was tuned for": [
            row.level for row in table.levels if not (row.tuned_for or row.untuned)
        ],
        "Out of date, but locked": [one.number for one in known if one.locked and one.staleness()],
        "An `only` or `max_step` rule is broken, which tuning cannot mend": (
            [] if Staleness.RULE in stale else sorted(breaking)
        ),
        "The same layout as another level": repeated_layouts(plan.levels),
        "Corrected from player data by tag, which cannot be checked without the game": [
            one.number for one in known if not game and plan.corrections.depend_on_tags(one.verb)
        ],
        "No fingerprint, so a change in the game cannot be seen": [
            one.number for one in known if not one.tuned_for.fingerprint
        ],
    }
    notes += [f"{remark}: {name_levels(levels)}." for remark, levels in remarks.items() if levels]
    stale = {cause: levels for cause, levels in stale.items() if levels}
    return Freshness(game_checked=game is not None, stale=stale, notes=notes)


def _describe(project: Project, ask_game: bool | None) -> tuple[Description | None, list[str]]:
    skipped = "The table was not checked against the game"
    if ask_game is False:
        return None, [f"{skipped}."]
    try:
        with closing(Supervisor(Launcher.of(project))) as game:
            return game.describe(), []
    except InputError as error:
        if ask_game or not isinstance(error.__cause__, FileNotFoundError):
            raise
        return None, [f"{skipped}, since `{error.__cause__.filename}` is not installed."]


def _comparable(level: LevelPlan, was: TunedFor) -> LevelPlan:
    """A fingerprint that is known on one side only is no evidence of a change."""
    now = level.tuned_for
    if not (was.fingerprint and now.fingerprint):
        was, now = (target.model_copy(update={"fingerprint": None}) for target in (was, now))
    return replace(level, row=level.row.model_copy(update={"tuned_for": was}), tuned_for=now)
