"""Whether the table still answers to the game and the project's files. No trial is played."""

from contextlib import closing
from dataclasses import replace

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.games import Description, Level, Lever
from calibrate.games.launch import Launcher
from calibrate.measure.catalogue import EDITED, Listing, catalogue, stale_levels
from calibrate.measure.supervisor import Supervisor
from calibrate.project.corrections import read_corrections
from calibrate.project.folder import Project
from calibrate.project.level_set import name_levels
from calibrate.project.table import Row, Table, Target


class Freshness(BaseModel):
    """`stale` has levels by cause. `notes` say what could not be checked, or fails no gate."""

    game_checked: bool
    stale: dict[str, list[int]] = {}
    notes: list[str] = []


def freshness(project: Project, table: Table, *, ask_game: bool | None = None) -> Freshness:
    """With no `ask_game`, the game is asked if its program is installed."""
    if not ask_game and not any(row.tuned_for for row in table.levels):
        note = "The table does not say what it was tuned for, so it cannot be found stale."
        return Freshness(game_checked=False, notes=[note])
    game, notes = _describe(project, ask_game)
    rows = table.by_level()
    listings = catalogue(project, game or _as_tuned(project, table), table)
    # Only the game knows a level's tags, and a correction may move its band by them.
    corrections = read_corrections(project)
    tag_dependent = corrections.verbs if corrections.tags and not game else {}
    known = [
        _comparable(listing, was, knows_tags=listing.level.verb not in tag_dependent)
        for listing in listings
        if (was := listing.row.tuned_for)
    ]
    stale = stale_levels([listing for listing in known if not listing.locked])
    # Like an imported row, an edited one is a designer's choice, which `verify` judges by playing.
    edited = stale.pop(EDITED, [])
    if game:
        numbers = {listing.number for listing in listings}
        stale["not in the table"] = sorted(numbers - rows.keys())
        stale["no longer in the game"] = sorted(rows.keys() - numbers)
    remarks = {
        "Edited by hand, and not measured since": edited,
        "No record of what it was tuned for": [
            row.level for row in table.levels if not row.tuned_for
        ],
        "Out of date, but locked": [one.number for one in known if one.locked and one.staleness()],
        "Corrected by tag, so new corrections cannot be seen without the game": [
            one.number for one in known if one.level.verb in tag_dependent
        ],
        "No fingerprint, so a change in the game cannot be seen": [
            one.number for one in known if not one.target.fingerprint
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


def _as_tuned(project: Project, table: Table) -> Description:
    """The game as the table remembers it, against which only the project's files can differ."""
    config, ledger = project.config, project.config.ledger
    # The ledger may name a level that the game has and the table does not.
    entries = (*ledger.may_self_clear, *ledger.may_miss_band, *ledger.banned)
    levels = {entry.level: Level(level=entry.level) for entry in entries}
    for row in table.levels:
        fingerprint = row.tuned_for.fingerprint if row.tuned_for else None
        levels[row.level] = Level(
            level=row.level, verb=row.verb, fingerprint=fingerprint, lever=lever_of(row)
        )
    widths = (row.tuned_for.width for row in table.levels if row.tuned_for)
    return Description(
        design_width=config.game.ship_width or next(widths, None),
        profiles=tuple(one.profile for one in (config.tune, *config.tune.verbs.values())),
        verbs=tuple(config.tune.verbs),
        levels=tuple(levels.values()),
    )


def lever_of(row: Row) -> Lever | None:
    """Only the game knows a lever's range. Calling it stepped claims no plateau for it."""
    for name, value in (row.knobs or {}).items():
        return Lever(name=name, min=value, max=value, step=1, default=value)
    return None


def _comparable(listing: Listing, was: Target, *, knows_tags: bool) -> Listing:
    """What is known on one side only is no evidence of a change."""
    now = listing.target
    if not knows_tags and listing.was_moved_by_corrections:
        now = now.model_copy(update={"band": was.band})
    if not (was.fingerprint and now.fingerprint):
        was, now = (target.model_copy(update={"fingerprint": None}) for target in (was, now))
    return replace(listing, row=listing.row.model_copy(update={"tuned_for": was}), target=now)
