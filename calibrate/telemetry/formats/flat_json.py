"""JSON lines with nothing nested in them, which Arrow reads far faster than Python can."""

import io
from collections.abc import Sequence
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json

from calibrate.telemetry.formats.nested import ENVELOPES, parse_record
from calibrate.telemetry.sheet import Texts, Wanted, from_arrow, key

SAMPLED_LINES = 200
# From here Arrow writes a float with an exponent, and a player's number would change its name.
LARGEST_PLAIN_FLOAT = 1e10


def read_flat(lines: Sequence[str], wanted: Wanted) -> list[tuple[str, "Texts | None"]] | None:
    """The cells that `flatten` would give, or None unless every line is a plain, flat object."""
    table = _table(lines)
    if table is None or len({*map(key, table.column_names)}) < table.num_columns:
        return None
    cells = []
    for name in table.column_names:
        column, texts = table[name].combine_chunks(), None
        if wanted(name) or key(name) in ENVELOPES:
            texts = from_arrow(column.cast(pa.large_string()))
            if key(name) in ENVELOPES and texts.str.startswith(("{", "[")).any():
                return None
            if pa.types.is_floating(column.type) and _is_large(column):
                return None
            if pa.types.is_boolean(column.type):
                texts = texts.str.capitalize()
        cells.append((name, texts if wanted(name) else None))
    return cells


def _table(lines: Sequence[str]) -> pa.Table | None:
    text = "".join(lines).encode()
    sample = [parse_record(line) for line in lines[:: len(lines) // SAMPLED_LINES + 1]]
    if not all(sample) or text.count(b"\n{") != len(lines) - 1:
        return None
    try:
        # Left to choose the types, Arrow would turn a build named 2025-03-01 into a time.
        schema = pa.schema(list(cast(pa.StructType, pa.array(np.array(sample, object)).type)))
        if any(map(pa.types.is_nested, schema.types)):
            return None
        table = json.read_json(
            io.BytesIO(text),
            json.ReadOptions(use_threads=False, block_size=len(text) + 1),
            json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        table.validate(full=True)
    except (pa.ArrowException, OverflowError):
        return None
    return table if len(table) == len(lines) else None


def _is_large(floats: "pa.Array[pa.DoubleScalar]") -> bool:
    return (pc.max(pc.abs(floats)).as_py() or 0) >= LARGEST_PLAIN_FLOAT
