"""Parquet, flat or nested."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as parquet

from calibrate.telemetry.formats import columnar
from calibrate.telemetry.formats.grid import BATCH_ROWS
from calibrate.telemetry.formats.opening import open_bytes
from calibrate.telemetry.sheet import Batch, Wanted


@dataclass
class Parquet:
    path: Path
    wanted: Wanted
    title: str = ""
    has_points: bool = True

    def _parts(self) -> Iterator[tuple[int, pa.RecordBatch]]:
        with open_bytes(self.path) as file:
            table, line = parquet.ParquetFile(file), 1
            for part in table.iter_batches(BATCH_ROWS):
                yield line, part
                line += len(part)

    def batches(self) -> Iterator[Batch]:
        for line, part in self._parts():
            cells = columnar.flatten(part, self.wanted, columnar.as_texts)
            yield Batch(np.arange(len(part)) + line, cells, np.zeros(len(part), np.int8))

    def quote(self, lines: Collection[int]) -> dict[int, str]:
        return {
            line: json.dumps(part.slice(line - first, 1).to_pylist()[0], default=str)
            for first, part in self._parts()
            for line in lines
            if first <= line < first + len(part)
        }
