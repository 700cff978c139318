"""A file of any format as columns of text."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from calibrate.errors import InputError
from calibrate.tabular.column import Codes, Column, Flags, Texts, key, only_digits
from calibrate.tabular.columnar import ParquetFile
from calibrate.tabular.files import Chunk, FileOptions, TableFile, open_bytes, open_text
from calibrate.tabular.grid import DelimitedFile, WorkbookFile
from calibrate.tabular.json_lines import JsonFile

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
BLANKS = ("na", "n/a", "#n/a", "nan", "null", "none", "nil", "\\n", "(not set)", "-", "–", "—")
_USUAL = FileOptions()


@dataclass
class TextTable:
    """`names` has every column by its key; `columns` has those that were wanted.

    `lines` and `defects` have an entry for each row. A column is read with a blank first text.
    """

    file: TableFile
    lines: NDArray[np.int32]
    defects: NDArray[np.int8]
    names: dict[str, str]
    columns: dict[str, Column]
    doubled: set[str]

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, name_key: str) -> Column:
        if name_key in self.doubled:
            raise InputError(
                f"{self.file.path}: has two columns named `{self.names[name_key]}`. Rename one."
            )
        return self.columns[name_key]

    def add(self, column: Column) -> None:
        self.columns[key(column.name)], self.names[key(column.name)] = column, column.name

    def keep_rows(self, rows: NDArray[np.intp]) -> None:
        self.lines, self.defects = self.lines[rows], self.defects[rows]
        self.columns = {
            name: replace(one, codes=one.codes[rows]) for name, one in self.columns.items()
        }

    def release(self, name_keys: Iterable[str]) -> None:
        """Give up the memory of columns that have been read."""
        for name_key in name_keys:
            self.columns.pop(name_key, None)
        pa.default_memory_pool().release_unused()

    def line(self, row: int) -> str:
        return f"{self.file.path}: line {self.lines[row]}"

    def place(self, column: Column, rows: Flags) -> str:
        """The first of `rows`, for a message."""
        row = int(rows.argmax())
        return f"{self.line(row)}: {column.name}: `{column.text(row):.60}`"


def read_columns(path: Path, keys: Container[str], options: FileOptions = _USUAL) -> TextTable:
    """Read the columns whose names have these `keys`. The header is the row that has the most."""
    file = _open(path, keys, options)
    return _read(file, file.chunks())


def read_first_rows(table: TextTable) -> dict[str, Column]:
    """All the columns of the table's file, wanted or not, for some thousands of rows."""
    file = _open(table.file.path, table.names, table.file.options)
    return _read(file, islice(file.chunks(), 1)).columns


def _read(file: TableFile, chunks: Iterable[Chunk]) -> TextTable:
    names: dict[str, str] = {}
    doubled: set[str] = set()
    parts: dict[str, list[tuple[int, Codes, Texts]]] = {}
    lines, defects, rows = [np.empty(0, np.int32)], [np.empty(0, np.int8)], 0
    for chunk in chunks:
        for name, texts in chunk.columns:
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
        lines.append(chunk.lines.astype(np.int32))
        defects.append(np.full(len(chunk.lines), chunk.defects, np.int8))
        rows += len(chunk.lines)
    names.pop("", None)
    columns = {name: _join(names[name], parts.pop(name), rows) for name in list(parts) if name}
    pa.default_memory_pool().release_unused()
    return TextTable(file, np.concatenate(lines), np.concatenate(defects), names, columns, doubled)


def column_keys(path: Path, keys: Container[str], options: FileOptions = _USUAL) -> set[str]:
    """The keys of all the columns that the first rows have, without reading the rest."""
    first = islice(_open(path, keys, options).chunks(), 1)
    return {key(name) for chunk in first for name, _ in chunk.columns}


def _open(path: Path, keys: Container[str], options: FileOptions) -> TableFile:
    """The content tells the format, since names often do not."""

    def wanted(name: str) -> bool:
        return key(name) in keys

    with open_bytes(path) as file:
        signature = file.read(4)
    if signature == b"PAR1":
        return ParquetFile(path, wanted, options)
    if signature in WORKBOOK_SIGNATURES:
        return WorkbookFile(path, wanted, options)
    with open_text(path, options) as text:
        head = text.read(4096)
    if re.search(r'\A\W*\[\s*[{\]]|^\ufeff?\s*\{\s*"', head, re.MULTILINE | re.ASCII):
        is_tabular = {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes}
        if not is_tabular or head.startswith("{"):
            return JsonFile(path, wanted, options)
    return DelimitedFile(path, wanted, options)


def _tidy(texts: Texts) -> Texts:
    if only_digits(texts).all():
        return texts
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
