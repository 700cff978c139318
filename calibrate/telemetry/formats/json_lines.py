"""JSON lines, or one JSON document."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from pydantic_core import from_json

from calibrate.errors import InputError
from calibrate.telemetry.formats.grid import BATCH_ROWS
from calibrate.telemetry.formats.nested import (
    BATCH_RECORDS,
    Record,
    columns_of,
    flatten,
    parse_record,
)
from calibrate.telemetry.formats.opening import open_text, quote_lines, read_lines
from calibrate.telemetry.formats.regular_json import read_regular
from calibrate.telemetry.reasons import Reason
from calibrate.telemetry.sheet import Batch, Wanted

LARGEST_JSON_DOCUMENT = 2**27


@dataclass
class Json:
    """One object a line, or one document that lists them. There, a line is a place in the list."""

    path: Path
    wanted: Wanted
    title: str = ""
    has_points: bool = True

    def _listed(self) -> Sequence[object] | None:
        with open_text(self.path) as text:
            start = text.read(4096)
            if not re.match(r'\s*(\[|\{[ \t]*\n|\{\s*"[^"]*"\s*:\s*\[[^\n]*\s*\Z)', start):
                return None
            whole = start + text.read(LARGEST_JSON_DOCUMENT)
        if len(whole) > LARGEST_JSON_DOCUMENT:
            raise InputError(f"{self.path}: is too large for one JSON document. Use JSON lines.")
        try:
            document = from_json(whole)
        except ValueError as error:
            if parse_record(whole.partition("\n")[0]):
                return None
            raise InputError(
                f"{self.path}: is not valid JSON: {error}. Write one object a line."
            ) from error
        if isinstance(document, list):
            return document
        lists = [value for value in document.values() if isinstance(value, list)]
        return lists[0] if len(lists) == 1 else [document]

    def batches(self) -> Iterator[Batch]:
        if (listed := self._listed()) is not None:
            records = (entry if isinstance(entry, dict) else None for entry in listed)
            yield from self._flattened(enumerate(records, 1))
            return
        with open_text(self.path) as text:
            lines, first = read_lines(self.path, text), 1
            for part in iter(lambda: list(islice(lines, BATCH_ROWS)), []):
                if cells := read_regular(part, self.wanted):
                    yield Batch(np.arange(len(part)) + first, cells, np.zeros(len(part), np.int8))
                else:
                    yield from self._flattened(
                        (number, parse_record(line.strip("\ufeff, \t\n")))
                        for number, line in enumerate(part, first)
                        if not line.isspace()
                    )
                first += len(part)

    def _flattened(self, numbered: Iterator[tuple[int, Record | None]]) -> Iterator[Batch]:
        for part in iter(lambda: list(islice(numbered, BATCH_RECORDS)), []):
            lines, records = zip(*part, strict=True)
            broken = np.array([record is None for record in records])
            cells = flatten(columns_of([record or {} for record in records]), self.wanted)
            yield Batch(np.array(lines), cells, (broken * Reason.NOT_A_JSON_OBJECT).astype(np.int8))

    def quote(self, lines: Collection[int]) -> dict[int, str]:
        if (listed := self._listed()) is None:
            return quote_lines(self.path, lines)
        return {line: json.dumps(listed[line - 1], ensure_ascii=False) for line in lines}
