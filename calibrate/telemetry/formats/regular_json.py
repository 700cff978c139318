"""JSON lines in which each field keeps its type, which Arrow reads far faster than Python can."""

import io
from collections.abc import Sequence

import pyarrow as pa
from pyarrow import json

from calibrate.telemetry.formats import columnar
from calibrate.telemetry.formats.nested import parse_record
from calibrate.telemetry.sheet import Cell, Texts, Wanted


def read_regular(lines: Sequence[str], wanted: Wanted) -> list[Cell] | None:
    """The cells that `nested.flatten` would give, or None if Arrow cannot be sure of them."""
    text, first = "".join(lines).encode(), parse_record(lines[0])
    if not (first and text.count(b"\n{") == len(lines) - 1):
        return None
    # Left to choose the types, Arrow would turn a build named 2025-03-01 into a time.
    strings = {name: pa.string() for name, value in first.items() if isinstance(value, str)}
    try:
        table = json.read_json(
            io.BytesIO(text),
            json.ReadOptions(use_threads=False, block_size=len(text) + 1),
            json.ParseOptions(explicit_schema=pa.schema(strings)),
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
