"""JSON lines, or one JSON document."""

import io
import json
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice, starmap
from typing import NamedTuple, TypeVar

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
    read_blocks,
)
from calibrate.tabular.nested import JsonObject, columns_of, flatten, parse_record

Item = TypeVar("Item")

LARGEST_JSON_DOCUMENT = 2**27
# A nested event takes some kilobytes as Python objects.
CHUNK_RECORDS = 10_000
# Two keep up with the rest of the reading, and each holds a part in memory.
PARSERS = 2


class Part(NamedTuple):
    """Some lines in UTF-8, and the first byte of each. An object for each line would be slow."""

    first_line: int
    text: bytes
    initials: bytes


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
        with open_text(self.path, self.options) as text, ThreadPoolExecutor(PARSERS) as threads:
            # Half the work is Arrow's parsing, so that is kept ahead, on other cores.
            parts = parts_of(read_blocks(self.path, text))
            started = ((part, threads.submit(parse_regular, part)) for part in parts)
            yield from chain.from_iterable(starmap(self._chunks_of, _ahead(PARSERS, started)))

    def _chunks_of(self, part: Part, parsed: Future[pa.RecordBatch | None]) -> Iterable[Chunk]:
        if cells := flatten_regular(parsed.result(), self.wanted):
            return [Chunk(np.arange(len(part.initials)) + part.first_line, cells)]
        return self._flattened(
            (number, parse_record(line.strip("\ufeff, \t\n")))
            for number, line in enumerate(map(bytes.decode, io.BytesIO(part.text)), part.first_line)
            if not line.isspace()
        )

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


def parts_of(blocks: Iterable[str]) -> Iterator[Part]:
    """Blocks of whole lines, regrouped as `CHUNK_ROWS` lines at a time."""
    first_line, held, initials = 1, io.BytesIO(), b""
    for block in map(str.encode, blocks):
        codes = np.frombuffer(block, np.uint8)
        starts = np.append(0, np.flatnonzero(codes[:-1] == ord("\n")) + 1)
        taken, cuts = 0, starts[CHUNK_ROWS - len(initials) :: CHUNK_ROWS]
        initials += codes[starts].tobytes()
        for cut in cuts:
            held.write(block[taken:cut])
            yield Part(first_line, held.getvalue(), initials[:CHUNK_ROWS])
            first_line, initials = first_line + CHUNK_ROWS, initials[CHUNK_ROWS:]
            held, taken = io.BytesIO(), cut
        held.write(block[taken:])
    if initials:
        yield Part(first_line, held.getvalue(), initials)


def _ahead(count: int, items: Iterable[Item]) -> Iterator[Item]:
    """Each item, once so many more have been made."""
    waiting: deque[Item] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    yield from waiting


def parse_regular(part: Part) -> pa.RecordBatch | None:
    """None unless each line is one object, and each field keeps its type.

    Then Arrow reads far faster than Python can.
    """
    text, lines = part.text, len(part.initials)
    first = parse_record(io.BytesIO(text).readline().decode())
    if not (first and part.initials.count(b"{", 1) == lines - 1):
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
        in_order = table.select(list(dict.fromkeys((*first, *table.column_names))))
        return in_order.combine_chunks().to_batches()[0] if len(table) == lines else None
    except (pa.ArrowException, ValueError):
        return None


def flatten_regular(table: pa.RecordBatch | None, wanted: Wanted) -> list[NamedTexts] | None:
    """What `flatten` would give, or None if Arrow cannot be sure of it."""
    if table is None:
        return None
    try:
        return columnar.flatten(table, wanted, _as_written)
    except (pa.ArrowException, ValueError):
        return None


def _as_written(column: columnar.Array) -> Texts:
    if pa.types.is_timestamp(column.type) or columnar.has_large_floats(column):
        raise ValueError("Arrow has lost how these were written")
    return columnar.as_texts(column)
