"""A file of any format as columns of text, held so that a repeated text is read only once."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from calibrate.errors import InputError
from calibrate.telemetry.reasons import Reasons

Texts: TypeAlias = "pd.Series[str]"
# A column's name, and its texts if it is wanted.
Cell: TypeAlias = "tuple[str, Texts | None]"
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]
Indices = NDArray[np.intp]
Scalar = TypeVar("Scalar", bound=np.generic)
Wanted = Callable[[str], bool]

# Work on this many rows at a time, so that its temporary arrays stay small.
BLOCK_ROWS = 200_000
# Every column that `gather` makes has the empty text first.
BLANK_CODE = 0
BLANKS = ("na", "n/a", "#n/a", "nan", "null", "none", "nil", "\\n", "(not set)", "-", "–", "—")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """What `Level ID`, `level_id` and `levelId` have in common."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


class Batch(NamedTuple):
    """Some rows of a file."""

    lines: NDArray[np.int64]
    cells: list[Cell]
    reasons: Reasons


@dataclass(frozen=True)
class Column:
    """Row `i` holds `texts[codes[i]]`, which is trimmed, and empty for a blank."""

    name: str
    texts: Texts
    codes: Codes

    def blocks(self) -> Iterator[Texts]:
        for start in range(0, len(self.texts), BLOCK_ROWS):
            yield self.texts.iloc[start : start + BLOCK_ROWS]

    def map(self, read: Callable[[Texts], NDArray[Scalar]]) -> NDArray[Scalar]:
        by_text = np.concatenate([read(block) for block in self.blocks()])
        if len(by_text) > BLOCK_ROWS:
            pa.default_memory_pool().release_unused()
        return by_text[self.codes]

    def matches(self, pattern: str) -> Flags:
        return self.map(lambda texts: matches(texts, pattern))

    def filled(self) -> Flags:
        return self.map(lambda texts: (texts != "").to_numpy())

    def names(self, read: Callable[[str], str]) -> pd.Categorical:
        """Each cell as `read` spells it. A blank is null."""
        codes, distinct = pd.factorize(self.texts)
        spelled = pd.Categorical(pd.array([read(text) or None for text in distinct], dtype="str"))
        return spelled[codes][self.codes]

    def text(self, row: int) -> str:
        return self.texts.iloc[int(self.codes[row])]

    def filled_from(self, other: Self) -> "Column":
        codes = np.where(self.filled(), self.codes, other.codes.astype(np.intp) + len(self.texts))
        return Column(self.name, pd.concat([self.texts, other.texts], ignore_index=True), codes)


@dataclass
class Sheet:
    """`names` has every column by its key; `columns` has those that were wanted."""

    path: Path
    lines: NDArray[np.int32]
    reasons: Reasons
    names: dict[str, str]
    columns: dict[str, Column]
    doubled: set[str]
    warnings: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, name_key: str) -> Column:
        if name_key in self.doubled:
            raise InputError(
                f"{self.path}: has two columns named `{self.names[name_key]}`. Rename one."
            )
        return self.columns[name_key]

    def release(self, name_keys: Iterable[str]) -> None:
        """Give up the memory of columns that have been read."""
        for name_key in name_keys:
            self.columns.pop(name_key, None)
        pa.default_memory_pool().release_unused()

    def place(self, column: Column, rows: Flags) -> str:
        """The first of `rows`, for a message."""
        row = int(rows.argmax())
        return f"{self.path}: line {self.lines[row]}: {column.name}: `{column.text(row):.60}`"


def per_row(names: pd.Categorical, by_category: NDArray[Scalar], blank: float) -> NDArray[Scalar]:
    """Each row's entry of `by_category`, and `blank` for a null."""
    return np.append(by_category, np.array(blank, by_category.dtype))[np.asarray(names.codes)]


def is_among(names: pd.Categorical, known: Iterable[str]) -> Flags:
    return per_row(names, names.categories.isin(list(known)), blank=False)


def from_arrow(texts: "pa.Array[Any]") -> Texts:
    return pd.Series(pd.arrays.ArrowExtensionArray(texts)).astype("str")


def matches(texts: Texts, pattern: str) -> Flags:
    """With Arrow's expressions, which take linear time, and where a digit is 0 to 9."""
    found = pc.match_substring_regex(pa.array(texts), f"(?is)^(?:{pattern})$")
    return np.array(found.fill_null(False), dtype=bool)


def gather(path: Path, batches: Iterable[Batch]) -> Sheet:
    """Join batches, which need not have the same columns."""
    names: dict[str, str] = {}
    doubled: set[str] = set()
    parts: dict[str, list[tuple[int, Codes, Texts]]] = {}
    lines, reasons, rows = [np.empty(0, np.int32)], [np.empty(0, np.int8)], 0
    for batch in batches:
        for name, texts in batch.cells:
            names.setdefault(key(name), name)
            if texts is None:
                continue
            earlier = parts.setdefault(key(name), [])
            if earlier and earlier[-1][0] == rows and len(texts):
                doubled.add(key(name))
            elif len(texts):
                codes, distinct = pd.factorize(texts.fillna(""))
                codes = codes.astype(np.min_scalar_type(len(distinct)))
                earlier.append((rows, codes, _tidy(pd.Series(distinct))))
        lines.append(batch.lines.astype(np.int32))
        reasons.append(batch.reasons)
        rows += len(batch.lines)
    names.pop("", None)
    columns = {name: _join(names[name], parts.pop(name), rows) for name in list(parts) if name}
    pa.default_memory_pool().release_unused()
    return Sheet(path, np.concatenate(lines), np.concatenate(reasons), names, columns, doubled)


def _tidy(texts: Texts) -> Texts:
    # `'007` and `="007"` are how a spreadsheet is told to leave a cell alone. A byte-order mark
    # within a file is what joining two files leaves.
    if (wrapped := texts.str.startswith(("'", '="', "\ufeff"))).any():
        texts = texts.mask(wrapped, texts.str.strip("'=\"\ufeff"))
    texts = texts.str.strip()
    return texts.mask(texts.str.lower().isin(BLANKS), "")


def _join(name: str, parts: list[tuple[int, Codes, Texts]], rows: int) -> Column:
    texts = pd.concat([pd.Series([""]), *(part[2] for part in parts)], ignore_index=True)
    places = np.arange(len(texts), dtype=np.uint32)
    # Where texts hardly repeat, as times do not, looking for equal ones costs more than it saves.
    if len(texts) < rows / 4:
        found, distinct = pd.factorize(texts)
        places, texts = found.astype(np.uint32), pd.Series(distinct)
    codes, count = np.zeros(rows, np.min_scalar_type(len(texts))), 1
    for start, part_codes, part_texts in parts:
        codes[start : start + len(part_codes)] = places[count:][part_codes]
        count += len(part_texts)
    return Column(name, texts, codes)
