"""Parquet, and Arrow's tables: flattened as `nested` does records, but many times as fast."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from calibrate.tabular import nested
from calibrate.tabular.column import Texts, from_arrow
from calibrate.tabular.files import CHUNK_ROWS, Chunk, NamedTexts, TableFile, Wanted, open_bytes
from calibrate.tabular.nested import DEEPEST_NESTING, is_envelope

Array: TypeAlias = "pa.Array[Any]"
Reader = Callable[[Array], Texts]

# From here Arrow writes a float with an exponent, and an ID would be spelled differently.
LARGEST_PLAIN_FLOAT = 1e10


class ParquetFile(TableFile):
    def _parts(self) -> Iterator[tuple[int, pa.RecordBatch]]:
        with open_bytes(self.path) as file:
            table, line = parquet.ParquetFile(file), 1
            for part in table.iter_batches(CHUNK_ROWS):
                yield line, part
                line += len(part)

    def chunks(self) -> Iterator[Chunk]:
        for line, part in self._parts():
            cells = flatten(part, self.wanted, as_texts)
            yield Chunk(np.arange(len(part)) + line, cells)

    def quote(self, lines: Collection[int]) -> dict[int, str]:
        return {
            line: json.dumps(part.slice(line - first, 1).to_pylist()[0], default=str)
            for first, part in self._parts()
            for line in lines
            if first <= line < first + len(part)
        }


def flatten(table: pa.RecordBatch, wanted: Wanted, read: Reader) -> list[NamedTexts]:
    """`read` turns a wanted leaf into text."""
    columns = dict(zip(table.schema.names, table.columns, strict=True))
    return nested.merge(_cells(columns, "", DEEPEST_NESTING, wanted, read))


def as_texts(column: Array) -> Texts:
    kind = column.type
    is_odd = pa.types.is_duration(kind) or "binary" in str(kind) or pa.types.is_nested(kind)
    if is_odd or isinstance(kind, pa.BaseExtensionType) or has_large_floats(column):
        return nested.as_texts(column.to_pylist())
    if pa.types.is_float64(kind):
        # To write a float costs several times as much as to find that it has come up before.
        found = column.view(pa.int64()).dictionary_encode()
        return from_arrow(found.dictionary.view(kind).cast(pa.large_string()).take(found.indices))
    texts = from_arrow(column.cast(pa.large_string()))
    return texts.str.capitalize() if pa.types.is_boolean(kind) else texts


def has_large_floats(column: Array) -> bool:
    is_float = pa.types.is_floating(column.type)
    return is_float and (pc.max(pc.abs(column)).as_py() or 0) >= LARGEST_PLAIN_FLOAT


def _cells(
    columns: Mapping[str, Array], prefix: str, depth: int, wanted: Wanted, read: Reader
) -> Iterator[NamedTexts]:
    branches: list[Iterator[NamedTexts]] = []
    for name, column in columns.items():
        inner = "" if is_envelope(prefix, name) else f"{prefix}{name}."
        if depth and pa.types.is_struct(column.type):
            branches.append(_cells(_fields(column), inner, depth - 1, wanted, read))
        elif depth and _lists_parameters(column.type):
            branches.append(_parameters(column, inner, wanted, read))
        elif depth and not inner and as_texts(column).str.startswith(("{", "[")).any():
            branches.append(nested.cells({name: column.to_pylist()}, wanted))
        else:
            yield prefix + name, read(column) if wanted(prefix + name) else None
    for branch in branches:
        yield from branch


def _fields(struct: Any) -> dict[str, Array]:
    return dict(zip(struct.type.names, struct.flatten(), strict=True))


def _lists_parameters(kind: Any) -> bool:
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.types.is_struct(kind.value_type) and {"key", "value"} <= {*kind.value_type.names}
    return pa.types.is_map(kind)


def _parameters(lists: Any, prefix: str, wanted: Wanted, read: Reader) -> Iterator[NamedTexts]:
    """A column for each key in Firebase's lists of `{key, value}`, or in a map."""
    if pa.types.is_map(kind := lists.type):
        lists = lists.cast(pa.list_(pa.struct({"key": kind.key_type, "value": kind.item_type})))
    entries = lists.flatten()
    rows = np.repeat(np.arange(len(lists)), lists.value_lengths().fill_null(0).to_numpy())
    keys = entries.field("key").cast(pa.string()).dictionary_encode()
    codes = keys.indices.fill_null(-1).to_numpy()
    for code, name in enumerate(keys.dictionary.to_pylist()):
        if not wanted(prefix + name):
            yield prefix + name, None
            continue
        places, found = np.full(len(lists), -1), np.flatnonzero(codes == code)
        places[rows[found]] = found
        values = entries.field("value").take(pa.array(places, mask=places < 0))
        typed = _fields(values) if pa.types.is_struct(values.type) else {"_value": values}
        filled = [
            read(column)
            for field, column in typed.items()
            if field.endswith("_value") and column.null_count < len(column)
        ]
        yield prefix + name, reduce(pd.Series.fillna, filled or [as_texts(pa.nulls(len(lists)))])
