"""Parquet, flat or nested."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as parquet

from calibrate.telemetry.formats.grid import BATCH_ROWS
from calibrate.telemetry.formats.nested import (
    BATCH_RECORDS,
    ENVELOPES,
    flatten,
)
from calibrate.telemetry.formats.opening import open_bytes
from calibrate.telemetry.sheet import Batch, Texts, Wanted, from_arrow, key

_CASTS_TO_TEXT = (
    *(pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_null),
    *(pa.types.is_string, pa.types.is_large_string, pa.types.is_dictionary),
    *(pa.types.is_timestamp, pa.types.is_date, pa.types.is_decimal),
)


@dataclass
class Parquet:
    path: Path
    wanted: Wanted
    title: str = ""
    has_points: bool = True

    def _parts(self) -> Iterator[tuple[int, pa.RecordBatch]]:
        with open_bytes(self.path) as file:
            table, line = parquet.ParquetFile(file), 1
            is_nested = any(pa.types.is_nested(kind) for kind in table.schema_arrow.types)
            for part in table.iter_batches(BATCH_RECORDS if is_nested else BATCH_ROWS):
                yield line, part
                line += len(part)

    def batches(self) -> Iterator[Batch]:
        for line, part in self._parts():
            cells: list[tuple[str, Texts | None]]
            if any(map(self._needs_python, part.schema)):
                cells = flatten(part.to_pydict(), self.wanted)
            else:
                cells = [
                    (name, from_arrow(column.cast(pa.large_string())))
                    if self.wanted(name)
                    else (name, None)
                    for name, column in zip(part.schema.names, part.columns, strict=True)
                ]
            yield Batch(np.arange(len(part)) + line, cells, np.zeros(len(part), np.int8))

    @staticmethod
    def _needs_python(field: "pa.Field[pa.DataType]") -> bool:
        is_plain = any(test(field.type) for test in _CASTS_TO_TEXT)
        return not is_plain or key(field.name) in ENVELOPES - {"event"}

    def quote(self, lines: Collection[int]) -> dict[int, str]:
        return {
            line: json.dumps(part.slice(line - first, 1).to_pylist()[0], default=str)
            for first, part in self._parts()
            for line in lines
            if first <= line < first + len(part)
        }
