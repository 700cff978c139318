"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook

from calibrate.errors import InputError
from calibrate.project.files import suggest
from calibrate.telemetry.formats.grid import BATCH_ROWS, find_header, grid_batch
from calibrate.telemetry.formats.nested import cell_text
from calibrate.telemetry.formats.opening import open_bytes
from calibrate.telemetry.sheet import Batch, Wanted


class Workbook:
    has_points = True

    def __init__(self, path: Path, wanted: Wanted, sheet: str | None) -> None:
        self.path, self.wanted, self.sheet = path, wanted, sheet
        self.title = ""

    def _rows(self) -> list[list[str]]:
        with open_bytes(self.path) as file:
            book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
            if self.sheet is not None and self.sheet not in book.sheet_names:
                raise InputError(
                    f"{self.path}: has no sheet `{self.sheet}`. "
                    + suggest(self.sheet, book.sheet_names)
                )
            names = book.sheet_names if self.sheet is None else [self.sheet]
            sheets = {name: self._cells(book.get_sheet_by_name(name)) for name in names}
        scores = {name: find_header(rows, self.wanted)[0] for name, rows in sheets.items()}
        if len(tables := [name for name in names if scores[name][0]]) > 1:
            raise InputError(
                f"{self.path}: the sheets {', '.join(tables)} could each be the telemetry. "
                f"Choose one, as in --sheet '{tables[0]}'."
            )
        return sheets[max(names, key=scores.__getitem__)] if names else []

    @staticmethod
    def _cells(sheet: CalamineSheet) -> list[list[str]]:
        rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        return rows

    def batches(self) -> Iterator[Batch]:
        rows = self._rows()
        above = find_header(rows, self.wanted)[1]
        self.title = " ".join(chain.from_iterable(rows[:above]))
        for start in range(above + 1, len(rows) + 1, BATCH_ROWS):
            part = rows[start : start + BATCH_ROWS]
            yield grid_batch(rows[above], part, np.arange(len(part)) + start + 1, self.wanted)

    def quote(self, lines: Collection[int]) -> dict[int, str]:
        rows = self._rows()
        return {line: ", ".join(rows[line - 1]) for line in lines}
