"""Sum the rows that count, by level, verb, player, deal and width."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.telemetry.names import as_level
from calibrate.telemetry.rows import NAMES, Rows
from calibrate.telemetry.sheet import BLOCK_ROWS, Floats
from calibrate.telemetry.vocabulary import Kind

DEAL = ("intensity", "salt", "lever")
_COUNTS = ("attempts", "clears", "seconds_count", "progress_count")
SUMS = ["attempts", "clears", "seconds_sum", "seconds_count", "progress_sum", "progress_count"]


def tally(rows: Rows) -> pd.DataFrame:
    """In order of level. A row of totals gives its seconds and its progress as means."""
    level_order = sorted(rows.names["level"].categories, key=_numbers_first)
    rows = Rows(
        rows.names | {"level": rows.names["level"].reorder_categories(level_order)}, rows.values
    )
    places = np.flatnonzero(rows.used())
    groups, examples = rows.groups((*NAMES, *DEAL, "width"), places)
    columns: dict[str, NDArray[Any]] = {}
    for name in NAMES:
        names = rows.names[name]
        spelled = map(as_level, names.categories) if name == "level" else names.categories
        columns[name] = np.array([*spelled, None], object)[names.codes[examples]]
    columns |= {name: rows.numbers(name)[examples] for name in (*DEAL, "width")}
    for name in SUMS:
        columns[name] = np.zeros(len(examples), np.int64 if name in _COUNTS else np.float64)
    columns["progress_max"] = np.full(len(examples), np.nan)
    for start in range(0, len(places), BLOCK_ROWS):
        block, theirs = places[start : start + BLOCK_ROWS], groups[start : start + BLOCK_ROWS]
        is_total = rows.values["kind"][block] == Kind.TOTAL
        attempts = np.where(is_total, rows.numbers("attempts")[block], 1)
        cleared = rows.values["kind"][block] == Kind.CLEARED
        clears = np.where(is_total, rows.numbers("clears")[block], cleared)
        added = {"attempts": attempts, "clears": clears}
        if "seconds" in rows.values:
            added |= _weighted("seconds", rows.values["seconds"][block], attempts)
        if "progress" in rows.values:
            progress = rows.values["progress"][block]
            added |= _weighted("progress", progress, attempts)
            np.fmax.at(columns["progress_max"], theirs, progress)
        for name, values in added.items():
            np.add.at(columns[name], theirs, values.astype(columns[name].dtype))
    series = {name: pd.Series(one, dtype=one.dtype, copy=False) for name, one in columns.items()}
    return pd.DataFrame(series, copy=False)


def _weighted(name: str, values: Floats, weights: Floats) -> dict[str, Floats]:
    counts = np.where(np.isnan(values), 0, weights)
    return {f"{name}_sum": np.nan_to_num(values) * counts, f"{name}_count": counts}


def _numbers_first(name: str) -> tuple[bool, int | str]:
    level = as_level(name)
    return isinstance(level, str), level
