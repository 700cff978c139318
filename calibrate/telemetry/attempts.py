"""What reading gives: the attempts in order, their sums, and an account of every row."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from calibrate.project.level_set import LevelSet
from calibrate.tabular import Floats
from calibrate.telemetry.game_columns import METRICS, lever_columns, metric_columns
from calibrate.telemetry.names import as_level
from calibrate.telemetry.report import ReadingReport
from calibrate.telemetry.rows import DEAL, NAMES, SEGMENTS, Reason, Rows
from calibrate.telemetry.vocabulary import Kind

Ordering = Literal["time", "date", "mixed", "file"]

SUMS = ["attempts", "clears", "seconds_sum", "seconds_count", "progress_sum", "progress_count"]
ROWS_GROUPED_AT_ONCE = 250_000
_NUMBERS = (*DEAL, "width", "seconds", "progress")
_OUTCOMES = {Kind.CLEARED: "cleared", Kind.FAILED: "failed", Kind.ABANDONED: "abandoned"}
_OUTCOME_OF_KIND = pd.Categorical([_OUTCOMES.get(kind) for kind in Kind])


@dataclass(frozen=True)
class Telemetry:
    """`attempts` has a row for each attempt, or for each row of totals, the earliest first.

    - `level`, `verb`, `player`, `build`, `platform` and `group` (of an A/B test) are categorical,
      and null where they are not known. A level is an `int` or a `str`, or null in a verb's total.
    - `time` is in UTC, or NaT. In a log of events it is that of the attempt's last event.
    - `intensity`, `salt`, `width`, `seconds` and `progress` are floats, or NaN. So are `knobs.NAME`
      and `metrics.NAME`, for each lever and metric that is known. In a total, metrics are means.
    - `outcome` is `cleared`, `failed` or `abandoned`, or null in a total.
    - `attempts` and `clears` are what the row counts for. An abandoned attempt has its row, and
      counts for none unless those are failures.

    `column_keys` has the files' columns, read or not. `is_one_sided` says that the report's `doubt`
    is only that every attempt ended the same way.
    """

    attempts: pd.DataFrame
    report: ReadingReport
    column_keys: frozenset[str] = frozenset()
    is_one_sided: bool = False

    @cached_property
    def metrics(self) -> dict[str, str]:
        """The column of each metric that has any value, by the metric's name."""
        columns = metric_columns(self.attempts.columns).items()
        return {name: column for name, column in columns if self.attempts[column].notna().any()}

    @cached_property
    def ordered_by(self) -> Ordering:
        """`mixed` if only some rows have a time: the rest come last. Ties are in file order."""
        times = self.attempts["time"].dropna()
        if times.empty or len(times) < len(self.attempts):
            return "file" if times.empty else "mixed"
        return "date" if times.dt.normalize().equals(times) else "time"

    @cached_property
    def tallies(self) -> pd.DataFrame:
        """The `SUMS` and `progress_max` of the attempts, by level, verb, player and deal.

        Names are plain objects here. A `*_sum` is 0, and `progress_max` NaN, for a count of 0.
        """
        parts = [dict(_tally(part)) for part in _by_levels(self.attempts)]
        rows = sum(len(part["level"]) for part in parts)
        sums: dict[str, Any] = {one: np.zeros(rows, float if "sum" in one else int) for one in SUMS}
        # A column at a time, so that the parts and the whole are never both in memory.
        for name in list(parts[0]):
            column = pd.concat([part.pop(name) for part in parts], ignore_index=True)
            if column.dtype == "category":
                names = np.array([*column.cat.categories, None], object)
                column = pd.Series(names[column.cat.codes], dtype=object, copy=False)
            sums[name] = column
        return pd.DataFrame(sums, copy=False).reindex(
            columns=[*_keys(self.attempts.columns), *SUMS, "progress_max"]
        )

    def on_levels(self, levels: LevelSet) -> Self:
        played = self.attempts["level"]
        chosen = [one for one in played.cat.categories if isinstance(one, int) and one in levels]
        return replace(self, attempts=self.attempts[played.isin(chosen)].reset_index(drop=True))


def deal_columns(names: Iterable[str]) -> list[str]:
    """The columns that say which version of a level was played, in a table that has `names`."""
    return [*DEAL, *lever_columns(names), "width"]


def _keys(names: Iterable[str]) -> list[str]:
    return ["level", "verb", "player", *deal_columns(names)]


def ordered_attempts(rows: Rows) -> pd.DataFrame:
    """Empties `rows` as it goes, so that no column is held twice for long."""
    places = np.flatnonzero(rows.used() | (rows.reasons == Reason.ABANDONED))
    places = places[rows.numbers("time")[places].argsort(kind="stable")]

    def take(name: str) -> Floats:
        if name not in rows.values:
            return np.broadcast_to(np.nan, len(places))
        return rows.values.pop(name)[places]

    columns: dict[str, Any] = {name: rows.names.pop(name)[places] for name in NAMES}
    levels = columns["level"].rename_categories(as_level)
    numbers_first = sorted(levels.categories, key=lambda level: (isinstance(level, str), level))
    columns["level"] = levels.set_categories(pd.Index(numbers_first, dtype=object))
    columns["time"] = (take("time") * 1e6).round().astype("datetime64[us]")
    named = [*lever_columns(rows.values), *metric_columns(rows.values).values()]
    columns |= {name: take(name) for name in dict.fromkeys((*_NUMBERS, *named))}
    kinds = rows.kinds[places]
    columns["outcome"] = _OUTCOME_OF_KIND[kinds]
    for name, alone in ("attempts", rows.used()[places]), ("clears", kinds == Kind.CLEARED):
        columns[name] = np.where(kinds == Kind.TOTAL, take(name), alone).astype(np.int64)
    return pd.DataFrame(columns, copy=False)


def _by_levels(attempts: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """What there is to sum, a few levels at a time, since grouping takes much memory."""
    levels, counts = attempts["level"].cat, attempts["attempts"].to_numpy() > 0
    codes, parts = levels.codes.to_numpy(), len(attempts) // ROWS_GROUPED_AT_ONCE + 1
    edges = np.linspace(-1, len(levels.categories), parts + 1).astype(int).tolist()
    blank = [name for name in _NUMBERS if attempts[name].isna().all()]
    unsummed = [name for name in attempts.columns if name.startswith(METRICS)]
    attempts = attempts.drop(columns=[*SEGMENTS, "time", "outcome", *blank, *unsummed])
    for first, stop in pairwise(edges):
        yield attempts[counts & (codes >= first) & (codes < stop)]


def _tally(attempts: pd.DataFrame) -> pd.DataFrame:
    for name in attempts.columns.intersection(["seconds", "progress"]):
        attempts[f"{name}_count"] = attempts["attempts"] * attempts[name].notna()
        attempts[f"{name}_sum"] = attempts["attempts"] * attempts[name]
    keys = [name for name in _keys(attempts.columns) if name in attempts]
    groups = attempts.groupby(keys, dropna=False, observed=True, sort=False, as_index=False)
    sums = groups[[name for name in SUMS if name in attempts]].sum()
    if "progress" in attempts:
        sums["progress_max"] = groups[["progress"]].max()["progress"]
    return sums.sort_values(keys, na_position="first")
