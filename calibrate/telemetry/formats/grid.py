"""Rows of cells under a header, from delimited text or a workbook."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from calibrate.telemetry.formats.nested import ENVELOPES, flatten
from calibrate.telemetry.reasons import Reason, skip
from calibrate.telemetry.sheet import Batch, Texts, Wanted, from_arrow, key

Row = Sequence[str]

BATCH_ROWS = 50_000
MOST_ROWS_ABOVE_HEADER = 50
# One familiar word may be a title or an outcome. Two make a header.
NAMES_IN_A_HEADER = 2


def find_header(rows: Sequence[Row], wanted: Wanted) -> tuple[tuple[int, int], int]:
    """How much like a header the likeliest row is, and its index.

    With no familiar names it is the first of the widest rows, whose names a message can then list.
    """

    def likeness(row: Row) -> tuple[int, int]:
        names = {key(cell) for cell in row if wanted(cell)}
        if len(names) >= NAMES_IN_A_HEADER:
            return len(names), 0
        return 0, sum(bool(cell.strip()) for cell in row)

    scores = [likeness(row) for row in rows[: MOST_ROWS_ABOVE_HEADER + 1]] or [(0, 0)]
    return max(scores), scores.index(max(scores))


def grid_batch(header: Row, rows: Sequence[Row], lines: NDArray[np.int64], wanted: Wanted) -> Batch:
    """Empty rows are no rows at all, and a short row ends in blanks."""
    header = [name.strip() for name in header]
    listed = cast(
        "pa.ListArray[pa.ListScalar[pa.DataType]]",
        pa.array(rows, pa.list_(pa.large_string())),
    )
    flat = from_arrow(listed.flatten()).str.strip()
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    ends = lengths.cumsum()
    filled_before = np.concatenate(([0], (flat != "").to_numpy().cumsum()))
    kept = filled_before[ends] > filled_before[ends - lengths]
    starts, ends = (ends - lengths)[kept], ends[kept]

    def texts(index: int) -> Texts:
        places = np.where(starts + index < ends, starts + index, -1)
        return pd.Series(flat.array.take(places, allow_fill=True))

    cells = [(name, texts(index) if wanted(name) else None) for index, name in enumerate(header)]
    echoes = sum((cell == name).to_numpy(dtype=int) for name, cell in cells if cell is not None)
    reasons = np.zeros(len(starts), np.int8)
    skip(reasons, np.asarray(echoes) >= NAMES_IN_A_HEADER, Reason.REPEATED_HEADER)
    overlong = filled_before[ends] > filled_before[np.minimum(starts + len(header), ends)]
    skip(reasons, overlong, Reason.MORE_CELLS_THAN_THE_HEADER)
    envelopes = (texts(index) for index, name in enumerate(header) if key(name) in ENVELOPES)
    if any(column.str.startswith(("{", "[")).any() for column in envelopes):
        columns = {name: texts(index).fillna("").tolist() for index, name in enumerate(header)}
        cells = flatten(columns, wanted)
    return Batch(lines[kept], cells, reasons)
