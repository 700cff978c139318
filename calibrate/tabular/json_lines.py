"""JSON lines, or one JSON document."""

import io
import json
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import json as arrow_json
from pydantic_core import from_json

from calibrate.errors import InputError
from calibrate.tabular import columnar
from calibrate.tabular.column import Texts
from calibrate.tabular.files import (
    CHUNK_ROWS,
    Chunk,
    Defect,
    NamedTexts,
    TableFile,
    Wanted,
    open_text,
    read_lines,
)
from calibrate.tabular.nested import JsonObject, columns_of, flatten, parse_record

LARGEST_JSON_DOCUMENT = 2**27
# A nested event takes some kilobytes as Python objects.
CHUNK_RECORDS = 10_000


class JsonFile(TableFile):
    """One object a line, or one document that lists them. There, a line is a place in the list."""

    def _listed(self) -> Sequence[object] | None:
        with open_text(self.path, self.options) as text:
            start = text.read(4096)
            if not re.match(r'\s*(\[|\{[ \t]*\n|\{\s*"[^"]*"\s*:\s*\[[^\n]*\s*\Z)', start):
                return None
            whole = start + text.read(LARGEST_JSON_DOCUMENT)
        if len(whole) > LARGEST_JSON_DOCUMENT:
            raise InputError(
                f"{self.path}: is too large for one JSON document. Write one object a line."
            )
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

    def chunks(self) -> Iterator[Chunk]:
        if (listed := self._listed()) is not None:
            records = (entry if isinstance(entry, dict) else None for entry in listed)
            yield from self._flattened(enumerate(records, 1))
            return
        with open_text(self.path, self.options) as text:
            lines, first = read_lines(self.path, text), 1
            for part in iter(lambda: list(islice(lines, CHUNK_ROWS)), []):
                if cells := read_regular(part, self.wanted):
                    yield Chunk(np.arange(len(part)) + first, cells)
                else:
                    yield from self._flattened(
                        (number, parse_record(line.strip("\ufeff, \t\n")))
                        for number, line in enumerate(part, first)
                        if not line.isspace()
                    )
                first += len(part)

    def _flattened(self, numbered: Iterator[tuple[int, JsonObject | None]]) -> Iterator[Chunk]:
        for part in iter(lambda: list(islice(numbered, CHUNK_RECORDS)), []):
            lines, records = zip(*part, strict=True)
            broken = np.array([record is None for record in records])
            cells = flatten(columns_of([record or {} for record in records]), self.wanted)
            yield Chunk(np.array(lines), cells, broken * Defect.NOT_A_JSON_OBJECT)

    def quote(self, lines: Collection[int]) -> dict[int, str]:
        if (listed := self._listed()) is None:
            return super().quote(lines)
        return {line: json.dumps(listed[line - 1], ensure_ascii=False) for line in lines}


def read_regular(lines: Sequence[str], wanted: Wanted) -> list[NamedTexts] | None:
    """What `flatten` would give, or None if Arrow cannot be sure of it.

    Where each field keeps its type, Arrow reads far faster than Python can.
    """
    text, first = "".join(lines).encode(), parse_record(lines[0])
    if not (first and text.count(b"\n{") == len(lines) - 1):
        return None
    # Left to choose the types, Arrow would turn a build named 2025-03-01 into a time.
    strings = {name: pa.string() for name, value in first.items() if isinstance(value, str)}
    try:
        table = arrow_json.read_json(
            io.BytesIO(text),
            arrow_json.ReadOptions(use_threads=False, block_size=len(text) + 1),
            arrow_json.ParseOptions(explicit_schema=pa.schema(strings)),
        )
        table.validate(full=True)
        if len(table) != len(lines):
            return None
        in_order = table.select(list(dict.fromkeys((*first, *table.column_names))))
        return columnar.flatten(in_order.combine_chunks().to_batches()[0], wanted, _as_written)
    except (pa.ArrowException, ValueError):
        return None


def _as_written(column: columnar.Array) -> Texts:
    if pa.types.is_timestamp(column.type) or columnar.has_large_floats(column):
        raise ValueError("Arrow has lost how these were written")
    return columnar.as_texts(column)
