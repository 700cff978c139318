"""Rows of cells under a header: CSV and its kin, and Excel and OpenDocument workbooks."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from calibrate.errors import InputError
from calibrate.shell import quoted
from calibrate.tabular.column import Texts, from_arrow, key
from calibrate.tabular.files import (
    CHUNK_ROWS,
    Chunk,
    Defect,
    FileOptions,
    TableFile,
    Wanted,
    open_bytes,
    open_text,
    read_lines,
)
from calibrate.tabular.nested import ENVELOPES, cell_text, flatten

Cells = Sequence[str]

SEPARATORS = ",;\t|"
MOST_ROWS_ABOVE_HEADER = 50
# One familiar word may be a title or a value. Two make a header.
NAMES_IN_A_HEADER = 2


class DelimitedFile(TableFile):
    def __init__(self, path: Path, wanted: Wanted, options: FileOptions) -> None:
        super().__init__(path, wanted, options)
        with open_text(path, options) as text:
            head = list(islice(read_lines(path, text), MOST_ROWS_ABOVE_HEADER + 1))
        # Line by line, so that a stray quote in a title cannot swallow the header.
        found = {
            separator: find_header([self._split(line, separator) for line in head], wanted)
            for separator in SEPARATORS
        }
        self.separator = max(found, key=lambda separator: found[separator][0])
        self.above = found[self.separator][1]
        self.title = "".join(head[: self.above])
        self.has_points = self.separator == ","

    @staticmethod
    def _split(line: str, separator: str) -> Cells:
        short = line[: csv.field_size_limit()]
        return next(csv.reader([short], delimiter=separator, skipinitialspace=True))

    def chunks(self) -> Iterator[Chunk]:
        with open_text(self.path, self.options) as text:
            # The added line comes back as an empty row, unless a quote was left open.
            lines = chain(islice(read_lines(self.path, text), self.above, None), ["\n"])
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
            rows: Sequence[Cells] = []
            try:
                header = next(reader)
                line = self.above + reader.line_num + 1
                # Unlike lists, tuples of text soon cost the garbage collector nothing.
                for rows in iter(lambda: list(map(tuple, islice(reader, CHUNK_ROWS))), []):
                    heights = np.ones(len(rows), np.int64)
                    if self.above + reader.line_num + 1 - line > len(rows):
                        heights += ["".join(row).count("\n") for row in rows]
                    starts = line + heights.cumsum() - heights
                    line += int(heights.sum())
                    yield grid_chunk(header, rows, starts, self.wanted)
            except csv.Error as error:
                raise InputError(
                    f"{self.path}: line {self.above + reader.line_num}: {error}. "
                    "Look for a quote that is never closed, on or above that line."
                ) from error
            if rows[-1] if rows else header:
                opened = starts[-1] if rows else self.above + 1
                raise InputError(f"{self.path}: line {opened}: a quote is left open. Close it.")


class WorkbookFile(TableFile):
    def _rows(self) -> list[list[str]]:
        sheet = self.options.sheet
        with open_bytes(self.path) as file:
            try:
                book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
            except CalamineError as error:
                raise InputError(
                    f"{self.path}: cannot be read as a workbook: {error}. If it is a zip archive, "
                    "unpack it and name the folder. Otherwise export it again."
                ) from error
            if sheet is not None and sheet not in book.sheet_names:
                raise InputError(
                    f"{self.path}: has no sheet `{sheet}`. "
                    f"Choose from: {', '.join(book.sheet_names)}."
                )
            names = book.sheet_names if sheet is None else [sheet]
            sheets = {name: self._cells(book.get_sheet_by_name(name)) for name in names}
        scores = {name: find_header(rows, self.wanted)[0] for name, rows in sheets.items()}
        if len(tables := [name for name in names if scores[name][0]]) > 1:
            raise InputError(
                f"{self.path}: the sheets {', '.join(tables)} could each hold the data. "
                f"Choose one, as in --sheet {quoted(tables[0])}."
            )
        return sheets[max(names, key=scores.__getitem__)] if names else []

    @staticmethod
    def _cells(sheet: CalamineSheet) -> list[list[str]]:
        rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        return rows

    def chunks(self) -> Iterator[Chunk]:
        rows = self._rows()
        above = find_header(rows, self.wanted)[1]
        self.title = " ".join(chain.from_iterable(rows[:above]))
        for start in range(above + 1, len(rows) + 1, CHUNK_ROWS):
            part = rows[start : start + CHUNK_ROWS]
            yield grid_chunk(rows[above], part, np.arange(len(part)) + start + 1, self.wanted)

    def quote(self, lines: Collection[int]) -> dict[int, str]:
        rows = self._rows()
        return {line: ", ".join(rows[line - 1]) for line in lines}


def find_header(rows: Sequence[Cells], wanted: Wanted) -> tuple[tuple[int, int], int]:
    """How much like a header the likeliest row is, and its index.

    With no familiar names it is the first of the widest rows, whose names a message can then list.
    """

    def likeness(row: Cells) -> tuple[int, int]:
        names = {key(cell) for cell in row if wanted(cell)}
        if len(names) >= NAMES_IN_A_HEADER:
            return len(names), 0
        return 0, sum(bool(cell.strip()) for cell in row)

    scores = [likeness(row) for row in rows[: MOST_ROWS_ABOVE_HEADER + 1]] or [(0, 0)]
    return max(scores), scores.index(max(scores))


def grid_chunk(
    header: Cells, rows: Sequence[Cells], lines: NDArray[np.int64], wanted: Wanted
) -> Chunk:
    """Empty rows are no rows at all, and a short row ends in blanks."""
    header = [name.strip() for name in header]
    listed = cast(
        "pa.ListArray[pa.ListScalar[pa.DataType]]",
        pa.array(rows, pa.list_(pa.large_string())),
    )
    flat = from_arrow(listed.flatten()).str.strip()
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    ends = lengths.cumsum()
    filled_before = np.concatenate(([0], (flat != "").to_numpy().cumsum()))
    kept = filled_before[ends] > filled_before[ends - lengths]
    starts, ends = (ends - lengths)[kept], ends[kept]

    def texts(index: int) -> Texts:
        places = np.where(starts + index < ends, starts + index, -1)
        return pd.Series(flat.array.take(places, allow_fill=True))

    cells = [(name, texts(index) if wanted(name) else None) for index, name in enumerate(header)]
    echoes = sum((cell == name).to_numpy(dtype=int) for name, cell in cells if cell is not None)
    overlong = filled_before[ends] > filled_before[np.minimum(starts + len(header), ends)]
    defects = overlong * Defect.MORE_CELLS_THAN_THE_HEADER
    defects[np.asarray(echoes) >= NAMES_IN_A_HEADER] = Defect.REPEATED_HEADER
    envelopes = (texts(index) for index, name in enumerate(header) if key(name) in ENVELOPES)
    if any(column.str.startswith(("{", "[")).any() for column in envelopes):
        columns = {name: texts(index).fillna("").tolist() for index, name in enumerate(header)}
        cells = flatten(columns, wanted)
    return Chunk(lines[kept], cells, defects)
