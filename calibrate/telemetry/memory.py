"""telemetry/played_deals/: which table each row of telemetry was played on.

A record knows its rows by their marks, not by their file, so they are found in any later export.
"""

import base64
import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from calibrate.errors import InputError
from calibrate.project.files import read_generated, write_atomically
from calibrate.project.table import Table
from calibrate.telemetry.marks import Marks

MEMORY_FORMAT = 1
# Among ten million remembered rows, one new row in 100,000 is then taken for an old one.
MARK_BYTES = 5
Choices = NDArray[np.int16]


class Deals(BaseModel):
    """A table's intensity, salt and knobs, by level. `assumed` unless the user named the table."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    table: str
    assumed: bool
    levels: dict[int, tuple[float, int, dict[str, int | float]]]

    @classmethod
    def of(cls, table: Table | None, name: str, *, assumed: bool) -> Self:
        levels = {row.level: row.setting for row in table.levels} if table else {}
        return cls(table=name, assumed=assumed, levels=levels)


class _Stored(BaseModel):
    format: Literal[1]
    files: dict[str, str]
    is_exact: bool
    tables: list[Deals]
    choices: str
    marks: str


@dataclass
class Record:
    """Row `i` has `marks[i]`, and was played on table `choices[i]` of the whole memory.

    `files` maps the digest of each file that the rows came from to its name. Rows match one by
    one if `is_exact`, and otherwise only as a run or a whole.
    """

    path: Path
    files: dict[str, str]
    is_exact: bool
    marks: Marks
    choices: Choices
    is_saved: bool


class Memory:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tables: list[Deals] = []
        self.records = [self._read(path) for path in sorted(folder.glob("[0-9]*.json"))]

    def choice_of(self, deals: Deals) -> int:
        if deals not in self.tables:
            self.tables.append(deals)
        return self.tables.index(deals)

    def add(self, files: dict[str, str], marks: Marks, choices: Choices, *, is_exact: bool) -> None:
        digest = hashlib.sha256(marks.tobytes()).hexdigest()[:8]
        path = self.folder / f"{len(self.records) + 1:04}-{digest}.json"
        self.records.append(Record(path, files, is_exact, marks, choices, is_saved=False))

    def save(self) -> None:
        for record in self.records:
            if not record.is_saved:
                write_atomically(record.path, self._stored(record).model_dump_json() + "\n")

    def _stored(self, record: Record) -> _Stored:
        used = np.unique(record.choices)
        choices = np.searchsorted(used, record.choices).astype("<i2")
        marks = record.marks.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :MARK_BYTES]
        return _Stored(
            format=1,
            files=record.files,
            is_exact=record.is_exact,
            tables=[self.tables[choice] for choice in used],
            choices=base64.b64encode(zlib.compress(choices.tobytes())).decode(),
            marks=base64.b64encode(marks.tobytes()).decode(),
        )

    def _read(self, path: Path) -> Record:
        stored = read_generated(path, _Stored, MEMORY_FORMAT)
        try:
            own = np.frombuffer(zlib.decompress(base64.b64decode(stored.choices)), "<i2")
            choices = np.array([self.choice_of(one) for one in stored.tables], np.int16)[own]
            padded = np.zeros((len(choices), 8), np.uint8)
            short = np.frombuffer(base64.b64decode(stored.marks), np.uint8)
            padded[:, :MARK_BYTES] = short.reshape(len(choices), MARK_BYTES)
        except (ValueError, IndexError, zlib.error) as error:
            raise InputError(
                f"{path}: is damaged. Restore it from version control, or delete it and name "
                "the table that was played with --table."
            ) from error
        marks = padded.view("<u8").ravel()
        return Record(path, stored.files, stored.is_exact, marks, choices, is_saved=True)


def shorten(marks: Marks) -> Marks:
    return marks & np.uint64(256**MARK_BYTES - 1)


def file_digests(paths: Sequence[Path]) -> list[str]:
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest()[:16])
    return digests
