"""Give each row the deal that its player played, though the row does not name it.

telemetry/played_deals/ stores which table each row was played on. It knows rows by their hashes,
not by their file, so they are found in any later export.
"""

import base64
import hashlib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from calibrate.errors import InputError
from calibrate.phrases import count
from calibrate.project.files import read_generated, write_atomically
from calibrate.project.folder import Project
from calibrate.project.table import Table, read_table
from calibrate.tabular import Flags, Hashes
from calibrate.telemetry.folder import DEALS_FOLDER, TELEMETRY_FOLDER
from calibrate.telemetry.game_columns import KNOBS, Levers, lever_names
from calibrate.telemetry.names import as_level
from calibrate.telemetry.overlap import FileRows, Identity, find_repeats, shared_rows
from calibrate.telemetry.rows import DEAL, Indices, Reason, Rows

DEALS_FORMAT = 1
# Among ten million stored rows, one new row in 100,000 is then taken for an old one.
HASH_BYTES = 5
Choices = NDArray[np.int16]
_UNSEEN = -1
_FILTERED = (Reason.FILTERED_OUT, Reason.NO_VALUE_TO_FILTER_ON)


class TableDeals(BaseModel):
    """A table's intensity, salt and knobs, by level. `assumed` unless the user named the table."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    table: str
    assumed: bool
    levels: dict[int, tuple[float, int, dict[str, int | float]]]

    @classmethod
    def of(cls, table: Table | None, name: str, *, assumed: bool) -> Self:
        levels = {row.level: row.setting for row in table.levels} if table else {}
        return cls(table=name, assumed=assumed, levels=levels)


class _PlayedRowsJson(BaseModel):
    """A `PlayedRows` on disk, where the hashes are called `marks`."""

    format: Literal[1]
    files: dict[str, str]
    is_exact: bool
    tables: list[TableDeals]
    choices: str
    marks: str


@dataclass
class PlayedRows:
    """Row `i` has `hashes[i]`, and was played on table `choices[i]` of the whole store.

    `files` maps the digest of each file that the rows came from to its name. Rows match one by
    one if `is_exact`, and otherwise only as a run or a whole.
    """

    files: dict[str, str]
    is_exact: bool
    hashes: Hashes
    choices: Choices
    path: Path | None = None
    is_saved: bool = False


class PlayedDeals:
    """The store. A choice is an index into `tables`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tables: list[TableDeals] = []
        self.records = [self._read(path) for path in sorted(folder.glob("[0-9]*.json"))]

    def choice_of(self, deals: TableDeals) -> int:
        if deals not in self.tables:
            self.tables.append(deals)
        return self.tables.index(deals)

    def choice_for_file(self, digest: str, otherwise: int) -> int:
        """Rows get new hashes when read with other columns, yet were played as before."""
        for record in reversed(self.records):
            if digest in record.files:
                return int(np.bincount(record.choices).argmax())
        return otherwise

    def save(self) -> None:
        for number, record in enumerate(self.records, 1):
            if not record.is_saved:
                digest = hashlib.sha256(record.hashes.tobytes()).hexdigest()[:8]
                path = record.path or self.folder / f"{number:04}-{digest}.json"
                write_atomically(path, self._stored(record).model_dump_json() + "\n")

    def _stored(self, record: PlayedRows) -> _PlayedRowsJson:
        used = np.unique(record.choices)
        choices = np.searchsorted(used, record.choices).astype("<i2")
        hashes = record.hashes.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :HASH_BYTES]
        return _PlayedRowsJson(
            format=1,
            files=record.files,
            is_exact=record.is_exact,
            tables=[self.tables[choice] for choice in used],
            choices=base64.b64encode(zlib.compress(choices.tobytes())).decode(),
            marks=base64.b64encode(hashes.tobytes()).decode(),
        )

    def _read(self, path: Path) -> PlayedRows:
        stored = read_generated(path, _PlayedRowsJson, DEALS_FORMAT)
        try:
            own = np.frombuffer(zlib.decompress(base64.b64decode(stored.choices)), "<i2")
            choices = np.array([self.choice_of(one) for one in stored.tables], np.int16)[own]
            padded = np.zeros((len(choices), 8), np.uint8)
            short = np.frombuffer(base64.b64decode(stored.marks), np.uint8)
            padded[:, :HASH_BYTES] = short.reshape(len(choices), HASH_BYTES)
        except (ValueError, IndexError, zlib.error) as error:
            raise InputError(
                f"{path}: is damaged. Restore it from version control, or delete it and name "
                "the table that was played with --table."
            ) from error
        hashes = padded.view("<u8").ravel()
        return PlayedRows(stored.files, stored.is_exact, hashes, choices, path, is_saved=True)


def fill_deals(
    rows: Rows,
    files: Sequence[FileRows],
    levers: Levers,
    project: Project,
    table: Path | None,
) -> list[str]:
    """Take missing deals from `table`, or from the table stored for a row, or else the current one.

    Stores the choice, and returns any warnings. A level that the table lacks is untuned.
    """
    named = table and TableDeals.of(read_table(table), table.name, assumed=False)
    lacking, used = _lacks_deal(rows, levers), rows.used()
    if not (lacking & used).any():
        unused = f"--table {table} is not used: every row gives its own settings and `salt`."
        return [unused] if table else []
    store = PlayedDeals(project.root / TELEMETRY_FOLDER / DEALS_FOLDER)
    shipped = project.table()
    name = project.table_path.name if shipped else "the untuned levels"
    current = store.choice_of(TableDeals.of(shipped, name, assumed=True))
    chosen = store.choice_of(named) if named else None

    choices, warnings = np.full(len(rows), current, np.int16), []
    files = [file for file in files if lacking[file.span].any()]
    # Files whose rows can be told apart are looked up together, in one pass.
    exact = [file for file in files if file.identity == Identity.ATTEMPT]
    alone = [[file] for file in files if file.identity < Identity.ATTEMPT]
    for together in filter(None, [*alone, exact]):
        np.put(choices, *_choose(store, rows, together, current, chosen))
    try:
        store.save()
    except InputError as error:
        warnings.append(f"{error} Until then, name the table that was played with --table.")

    for part in (*DEAL, *(KNOBS + name for name in lever_names(levers))):
        rows.values.setdefault(part, np.full(len(rows), np.nan))
    lacking &= used | (rows.reasons == Reason.ABANDONED)
    for choice in np.unique(choices[lacking]):
        deals, theirs = store.tables[choice], lacking & (choices == choice)
        warnings += _fill(rows, theirs, deals, levers)
        if deals.assumed and (counted := int((theirs & used).sum())):
            warnings.append(_assumption(counted, deals, store.tables[current]))
    return warnings


def _lacks_deal(rows: Rows, levers: Levers) -> Flags:
    levels = rows.names["level"]
    lacking = np.isnan(rows.numbers("intensity")) & ~levels.isin(list(levers))
    for name in lever_names(levers):
        has_it = levels.isin([level for level in levers if name in levers[level]])
        lacking |= has_it & np.isnan(rows.numbers(KNOBS + name))
    return rows.named("level") & (lacking | np.isnan(rows.numbers("salt")))


def _choose(
    store: PlayedDeals, rows: Rows, files: Sequence[FileRows], current: int, chosen: int | None
) -> tuple[Indices, Choices]:
    """The places of the rows of `files`, and their tables. Brings the store up to date."""
    is_exact = files[0].identity == Identity.ATTEMPT
    counts = rows.named("level")
    if is_exact:
        counts &= rows.reasons != Reason.REPEATED_IN_ANOTHER_FILE
    places = np.concatenate([np.flatnonzero(counts[one.span]) + one.span.start for one in files])
    hashes = rows.values["hash"][places] & np.uint64(256**HASH_BYTES - 1)
    # With a filter, --table speaks only for the rows that pass: one build, say.
    is_meant = ~np.isin(rows.reasons[places], _FILTERED)
    found = np.full(len(places), _UNSEEN, np.int16)
    records = [record for record in store.records if record.is_exact == is_exact]
    for record, old, new in _find_stored(records, hashes, files[0].identity):
        if chosen is not None and (record.choices[old[is_meant[new]]] != chosen).any():
            record.choices[old[is_meant[new]]], record.is_saved = chosen, False
        found[new] = record.choices[old]
    if (is_new := found == _UNSEEN).any():
        sources = {}
        for file in files:
            start, stop = np.searchsorted(places, (file.span.start, file.span.stop))
            if is_new[start:stop].any():
                with file.path.open("rb") as content:
                    digest = hashlib.file_digest(content, "sha256").hexdigest()[:16]
                sources[digest] = file.path.name
                found[start:stop][is_new[start:stop]] = store.choice_for_file(digest, current)
        if chosen is not None:
            found[is_new & is_meant] = chosen
        store.records.append(PlayedRows(sources, is_exact, hashes[is_new], found[is_new]))
    return places, found


def _find_stored(
    records: Sequence[PlayedRows], hashes: Hashes, identity: Identity
) -> Iterator[tuple[PlayedRows, Indices, Indices]]:
    """For each record, the places of the same rows in it and in `hashes`."""
    if identity < Identity.ATTEMPT:
        left = np.arange(len(hashes))
        for record in records:
            old, new = find_repeats(record.hashes, hashes[left], identity)
            yield record, old, left[new]
            left = np.delete(left, new)
    elif records:
        old, new = shared_rows(np.concatenate([record.hashes for record in records]), hashes)
        start = 0
        for record in records:
            inside = (old >= start) & (old < start + len(record.hashes))
            yield record, old[inside] - start, new[inside]
            start += len(record.hashes)


def _fill(rows: Rows, theirs: Flags, deals: TableDeals, levers: Levers) -> Iterator[str]:
    """Fill in the blank parts of each deal, and warn of rows that contradict the table."""
    levels, names = rows.names["level"], lever_names(levers)
    codes = levels.codes[theirs]
    settings = np.tile([1.0, 0.0, *[np.nan] * len(names)], (len(levels.categories), 1))
    dropped: dict[str, str] = {}
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        name = levels.categories[code]
        if isinstance(level := as_level(name), int) and level in deals.levels:
            intensity, salt, knobs = deals.levels[level]
            kept = {lever: knobs[lever] for lever in levers.get(name, ()) if lever in knobs}
            settings[code] = intensity, salt, *(kept.get(lever, np.nan) for lever in names)
            dropped = dict.fromkeys(knobs.keys() - kept, name) | dropped
    for lever, name in sorted(dropped.items()):
        yield (
            f"Players had a `{lever}` from {deals.table}, first on level {name}, where it is no "
            "longer tuned. The bot plays without it, so leave those rows out if it matters."
        )
    differs = np.zeros(len(codes), bool)
    for name, column in zip((*DEAL, *(KNOBS + one for one in names)), settings.T, strict=True):
        own, tabled = rows.values[name][theirs], column[codes]
        is_named = ~np.isnan(own)
        differs |= is_named & (own != tabled) & ~np.isnan(tabled)
        tabled[is_named] = own[is_named]
        rows.values[name][theirs] = tabled
    differs &= rows.used()[theirs]
    if differs.any():
        yield (
            f"In {count(int(differs.sum()), 'row')}, the intensity, layout seed (`salt`) or other "
            f"setting differs from {deals.table}, first on level "
            f"{levels.categories[codes[differs.argmax()]]}. What those rows leave out comes from "
            "that table and may be wrong. Pass the levels.json that was played with --table."
        )


def _assumption(rows: int, deals: TableDeals, current: TableDeals) -> str:
    if not deals.levels:
        table = "the untuned levels"
    elif deals.levels == current.levels:
        table = "the current table"
    else:
        table = "the table that was current when they were first read"
    return (
        f"The version of the level that was played (its settings and `salt`) is missing from "
        f"{count(rows, 'row')}, so it is taken from {table}. If players had another table, pass "
        f"its levels.json with --table. The choice is saved in {TELEMETRY_FOLDER}/{DEALS_FOLDER}/: "
        "commit that folder."
    )
