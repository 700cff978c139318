"""`merge`: settle a git conflict in the generated files, keeping the good rows of both sides."""

import json
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.export.files import draft_exports, exported_before, write_drafts
from calibrate.export.signatures import is_live
from calibrate.export.vectors import VECTORS_FILE
from calibrate.games.launch import Launcher
from calibrate.measure.supervisor import Supervisor
from calibrate.plan import LevelPlan
from calibrate.plan.project import resolve_table
from calibrate.project.conflicts import conflict_sides
from calibrate.project.corrections import Corrections, corrections_path, write_corrections
from calibrate.project.files import Model, has_conflict, read_text, validate
from calibrate.project.folder import Project
from calibrate.project.level_set import name_levels
from calibrate.project.table import Row, Table, with_rows, write_table
from calibrate.tune.level import is_current

MergeSide = Literal["ours", "theirs"]


class Merging(BaseModel):
    """`ours` and `theirs` are the levels on which the sides differed, by whose row was kept.

    `out_of_date` are the levels for `tune` to measure, since no row was made for the merged game.
    """

    written: list[Path]
    ours: list[int] = []
    theirs: list[int] = []
    out_of_date: list[int] = []
    warnings: list[str] = []


def merge(project: Project, *, prefer: MergeSide | None = None) -> Merging:
    """Rewrite the generated files that have conflicts. `prefer` decides where nothing else can."""
    result = Merging(written=[])
    with project.writing_tables():
        _merge_corrections(project, prefer, result)
        if has_conflict(project.table_path):
            _merge_table(project, prefer, result)
        if table := project.table():
            result.written += _export(project, table)
    result.written = [*dict.fromkeys(result.written)]
    if has_conflict(project.table_path.with_name(VECTORS_FILE)):
        result.warnings.append(
            f"{VECTORS_FILE} has a conflict too. After `calibrate tune`, run "
            "`calibrate export --vectors`."
        )
    return result


def _merge_corrections(project: Project, prefer: MergeSide | None, result: Merging) -> None:
    """The terms of two fits do not mix, so one is kept whole. The bans of both hold."""
    if not has_conflict(path := corrections_path(project)):
        return
    ours, theirs = _sides(path, Corrections)
    if prefer is None:
        raise InputError(
            f"{path}: both sides changed the corrections from player data, and two sets cannot be "
            "mixed. Choose one with --prefer ours or --prefer theirs. Nothing was written."
        )
    kept, other = (ours, theirs) if prefer == "ours" else (theirs, ours)
    walls = {(wall.level, wall.salt): wall for wall in (*other.walls, *kept.walls)}
    write_corrections(
        project, kept.model_copy(update={"walls": tuple(map(walls.get, sorted(walls)))})
    )
    result.written.append(path)
    result.warnings.append(
        f"The corrections from player data are {prefer}, with both sides' banned layouts. To use "
        "both sides' data, run `calibrate audit --write`."
    )


def _merge_table(project: Project, prefer: MergeSide | None, result: Merging) -> None:
    path = project.table_path
    ours, theirs = _sides(path, Table)
    base = _rows_in(conflict_sides(read_text(path)).base)
    # A game that compiles an export in cannot start while that has markers.
    result.written += _export(project, ours, only_conflicted=True)
    with closing(Supervisor(Launcher.of(project))) as game:
        plan = resolve_table(project, game.describe(), ours)
    our_rows, their_rows = ours.by_level(), theirs.by_level()
    rows: dict[int, Row] = {}
    undecided: list[int] = []
    for number in sorted(our_rows.keys() | their_rows.keys()):
        our, their = our_rows.get(number), their_rows.get(number)
        if our != their:
            side = _better(plan.by_level.get(number), our, their, base.get(number), prefer)
            {"ours": result.ours, "theirs": result.theirs, None: undecided}[side].append(number)
            if side == "theirs":
                rows[number] = their_rows[number]
    if undecided:
        raise InputError(
            f"{path}: the sides have different settings for {name_levels(undecided)}, locked or "
            "imported, and only you know which the players have. Choose with --prefer ours or "
            "--prefer theirs, or delete the wrong rows. The table is as it was."
        )
    write_table(path, with_rows(ours, rows))
    result.written.insert(0, path)
    merged = plan.with_rows(rows).levels
    result.out_of_date = [one.number for one in merged if not (one.locked or is_current(one))]


def _better(
    level: LevelPlan | None,
    ours: Row | None,
    theirs: Row | None,
    base: Row | None,
    prefer: MergeSide | None,
) -> MergeSide | None:
    """Whose row to keep, or None if that is for the user to say."""
    if ours is None or theirs is None:
        return "ours" if ours else "theirs"
    if base in (ours, theirs):
        return "theirs" if base == ours else "ours"
    if level is None:
        return prefer or "ours"
    our, their = level.with_row(ours), level.with_row(theirs)
    are_set = not (ours.untuned or theirs.untuned)
    if are_set and ours.setting != theirs.setting and (is_live(our) or is_live(their)):
        return prefer
    if _merit(our) == _merit(their):
        return prefer or "ours"
    return "ours" if _merit(our) > _merit(their) else "theirs"


def _merit(level: LevelPlan) -> tuple[bool, bool, bool, int]:
    row = level.row
    return not row.untuned, is_current(level), row.status == "in_band", -len(level.staleness())


def _sides(path: Path, model: type[Model]) -> tuple[Model, Model]:
    def parsed(text: str, side: str) -> Model:
        try:
            return validate(json.loads(text), model, f"{path}, on {side} side of the conflict")
        except ValueError as error:
            raise InputError(
                f"{path}: {side} side of the conflict is not valid JSON: {error}. If you began "
                f"to edit it, bring the conflict back with `git checkout --merge {path.name}`."
            ) from error

    sides = conflict_sides(read_text(path))
    return parsed(sides.ours, "our"), parsed(sides.theirs, "their")


def _rows_in(lines: str) -> dict[int, Row]:
    """The table has one row a line, and its other lines are no rows."""
    rows = []
    for line in lines.split("\n"):
        with suppress(ValueError):
            rows.append(Row.model_validate_json(line.strip().removesuffix(",")))
    return {row.level: row for row in rows}


def _export(project: Project, table: Table, *, only_conflicted: bool = False) -> list[Path]:
    languages = dict.fromkeys((*project.config.export.languages, *exported_before(project)))
    drafts = draft_exports(project, table, languages)
    return write_drafts([one for one in drafts if has_conflict(one.path) or not only_conflicted])
