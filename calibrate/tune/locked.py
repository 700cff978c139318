"""Keep safe the levels that players already know: the locked and the imported."""

from collections.abc import Container, Mapping, Sequence, Set

from calibrate.errors import InputError
from calibrate.export.files import exported_before
from calibrate.export.signatures import (
    changes,
    is_live,
    may_have_changed,
    sign,
    signature_from_store,
)
from calibrate.measure.runner import Runner
from calibrate.plan import LevelPlan, ProjectPlan
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet, name_levels
from calibrate.project.table import PlaySignature, Row

MOST_SHARE_OF_BUDGET = 0.25


def check_locked_rows(
    project: Project, plan: ProjectPlan, supplied: Container[int] = ()
) -> list[str]:
    """Refuse to make up a row for a locked level, unless the project can never have had one."""
    known = plan.table.by_level() if plan.table else {}
    locked = (level.number for level in plan.levels if level.locked)
    if not (lost := [level for level in locked if level not in known and level not in supplied]):
        return []
    has_history = project.table_path.parent.exists() or project.result_path("tune").exists()
    if has_history or exported_before(project):
        raise InputError(
            f"{project.table_path}: has no row for locked {name_levels(lost)}. A new row could "
            "differ from the one that players have, so nothing was written. Restore the file from "
            "version control, or `calibrate import` the settings that you ship (a CSV export will "
            "do). If they really ship untuned, run "
            f"`calibrate accept --levels {LevelSet.of(lost)}`."
        )
    return [
        f"There was no table, so locked {name_levels(lost)} will ship untuned, with layout seed 0. "
        "If players have other settings, bring them in with `calibrate import`."
    ]


def compare_live_levels(
    runner: Runner, asked: Sequence[LevelPlan], doubted: Container[int]
) -> dict[int, str | None]:
    """A level locked only after the game changed is named as out of date, and costs no trial."""
    due = [
        level
        for level in asked
        if level.row.plays and (level.row.plays.seal or level.row.imported or not level.staleness())
        if level.number in doubted or may_have_changed(level)
    ]
    with runner.spending_at_most(MOST_SHARE_OF_BUDGET):
        return changes(runner, due)


def signed_rows(
    runner: Runner,
    asked: Sequence[LevelPlan],
    rows: Mapping[int, Row],
    tuned: Set[int],
    doubted: Container[int],
) -> dict[int, Row]:
    """`rows` with their signatures. `asked` have the rows as they were before this tune.

    A live level keeps its signature while it keeps its setting: only `accept` replaces it.
    """
    signatures: dict[int, PlaySignature | None] = {}
    in_full = []
    for before in asked:
        number, old = before.number, before.row.plays
        level = before.with_row(rows[number])
        is_same = level.row.setting == before.row.setting and not before.row.was_edited
        if is_live(level) and old and old.seal == level.row.sealed().seal:
            signatures[number] = old
        elif number in tuned:
            keeps = is_live(level) and old and not old.seal and is_same
            signatures[number] = old if keeps else signature_from_store(runner, level)
            in_full += [level] * (is_live(level) and not keeps)
        elif level.locked and not (old and old.seal) and number not in doubted:
            # Signing a level that may have changed already would pass the change off as the truth.
            in_full += [level] * (not (level.row.tuned_for and may_have_changed(level)))
    signed = (signatures | sign(runner, in_full)).items()
    return {**rows, **{n: rows[n].model_copy(update={"plays": plays}) for n, plays in signed}}


def with_signatures(runner: Runner, levels: Sequence[LevelPlan]) -> dict[int, Row]:
    """The rows of those levels that the game can play, each with a full signature."""
    signed = sign(runner, levels)
    rows = (level.row for level in levels if level.number in signed)
    return {row.level: row.model_copy(update={"plays": signed[row.level]}) for row in rows}
