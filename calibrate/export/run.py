"""`export`: write the table in a game's language, or check that what ships is current."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, computed_field

from calibrate.errors import InputError
from calibrate.export.files import Draft, State, draft_exports, usual_languages, write_drafts
from calibrate.export.freshness import Freshness, freshness
from calibrate.export.vectors import VECTORS_FILE, vectors_text
from calibrate.measure.runner import Workers
from calibrate.project.config import Language, language_named
from calibrate.project.files import has_conflict
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.project.table import Table


class ExportedFile(BaseModel):
    """`state` is how the file was found, before anything was written, and so is `has_conflict`."""

    path: Path
    state: State
    written: bool
    has_conflict: bool = False


class Export(BaseModel):
    """`table` is given only by a check."""

    files: list[ExportedFile]
    table: Freshness | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        are_current = all(file.written or file.state == "current" for file in self.files)
        return are_current and not (self.table and self.table.stale)


def export(
    project: Project,
    *,
    to: Sequence[str] = (),
    check: bool = False,
    ask_game: bool | None = None,
    vectors: bool = False,
    levels: LevelSet | str | None = None,
    workers: Workers | None = None,
) -> Export:
    """Write the exports. `check` writes nothing, and says which are stale and if the table is.

    `vectors` adds vectors.json, for which the game plays `levels`, or a few telling ones.
    """
    if levels is not None and not vectors:
        raise InputError(
            "--levels: chooses the levels that --vectors plays. An export has every level."
        )
    if ask_game is not None and not check:
        raise InputError("--game and --no-game go with --check. Add it.")
    if ask_game is False and vectors:
        raise InputError("--vectors: needs the game. Drop it, or drop --no-game.")
    languages = _languages(to) or usual_languages(project)
    if (table := project.table()) is None:
        raise InputError(
            f"{project.table_path}: is missing, so there is nothing to export. "
            "Run `calibrate tune` or `calibrate import` first."
        )
    drafts = draft_exports(project, table, languages)
    if vectors:
        path = project.table_path.with_name(VECTORS_FILE)
        drafts.append(Draft.of(path, vectors_text(project, levels, workers)))
    conflicted = [draft.path for draft in drafts if has_conflict(draft.path)]
    written = [] if check else _write(project, table, drafts)
    return Export(
        files=[
            ExportedFile(
                path=draft.path,
                state=draft.state,
                written=draft.path in written,
                has_conflict=draft.path in conflicted,
            )
            for draft in drafts
        ],
        table=freshness(project, table, ask_game=ask_game) if check else None,
    )


def _write(project: Project, table: Table, drafts: Sequence[Draft]) -> list[Path]:
    with project.writing_tables():
        if project.table() != table:
            raise InputError(f"{project.table_path}: changed during the export. Export again.")
        return write_drafts(drafts)


def _languages(names: Sequence[str]) -> list[Language]:
    words = (word.strip().lower() for name in names for word in name.split(","))
    try:
        return list(dict.fromkeys(map(language_named, words)))
    except ValueError as error:
        raise InputError(f"--to: {error}.") from error
