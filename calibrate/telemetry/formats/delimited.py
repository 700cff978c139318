"""CSV and its kin, with any usual separator."""

import csv
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from calibrate.errors import InputError
from calibrate.telemetry.formats.grid import (
    BATCH_ROWS,
    MOST_ROWS_ABOVE_HEADER,
    Row,
    find_header,
    grid_batch,
)
from calibrate.telemetry.formats.opening import open_text, quote_lines, read_lines
from calibrate.telemetry.sheet import Batch, Wanted

SEPARATORS = ",;\t|"


class Delimited:
    def __init__(self, path: Path, wanted: Wanted) -> None:
        self.path, self.wanted = path, wanted
        with open_text(path) as text:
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
    def _split(line: str, separator: str) -> Row:
        short = line[: csv.field_size_limit()]
        return next(csv.reader([short], delimiter=separator, skipinitialspace=True))

    def batches(self) -> Iterator[Batch]:
        with open_text(self.path) as text:
            # The added line comes back as an empty row, unless a quote was left open.
            lines = chain(islice(read_lines(self.path, text), self.above, None), ["\n"])
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
            rows: Sequence[Row] = []
            try:
                header = next(reader)
                line = self.above + reader.line_num + 1
                # Unlike lists, tuples of text soon cost the garbage collector nothing.
                for rows in iter(lambda: list(map(tuple, islice(reader, BATCH_ROWS))), []):
                    heights = np.ones(len(rows), np.int64)
                    if self.above + reader.line_num + 1 - line > len(rows):
                        heights += ["".join(row).count("\n") for row in rows]
                    starts = line + heights.cumsum() - heights
                    line += int(heights.sum())
                    yield grid_batch(header, rows, starts, self.wanted)
            except csv.Error as error:
                raise InputError(
                    f"{self.path}: line {self.above + reader.line_num}: {error}. "
                    "Look for a quote that is never closed, on or above that line."
                ) from error
            if rows[-1] if rows else header:
                opened = starts[-1] if rows else self.above + 1
                raise InputError(f"{self.path}: line {opened}: a quote is left open. Close it.")

    def quote(self, lines: Collection[int]) -> dict[int, str]:
        return quote_lines(self.path, lines)
