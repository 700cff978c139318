"""Warn where the rows that are summed for one level may not belong together."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

from calibrate.telemetry.layout import Layout
from calibrate.telemetry.outcomes import Outcomes
from calibrate.telemetry.sheet import Column, Floats, Indices
from calibrate.telemetry.times import Times
from calibrate.telemetry.vocabulary import LEVEL_GROUPS, Kind

# A pattern that matters shows in this many rows, and a huge file then costs no more.
MOST_ROWS_EXAMINED = 200_000
# Daily totals that rise this many times, and never fall, are no accident.
FEWEST_RISES = 12
MOST_COLUMNS_NAMED = 3


def warnings(
    layout: Layout,
    places: Indices,
    fields: Mapping[str, pd.Categorical | Floats],
    outcomes: Outcomes,
    times: Times | None,
    bot_columns: Collection[str],
) -> Iterator[str]:
    """About the rows at `places`. `bot_columns` are those of a bot's file that are not ours."""
    rows = _examined(places, fields, outcomes)
    groups = [*layout.candidates("level")[1:], *layout.candidates("level groups", LEVEL_GROUPS)]
    if split := _splitting(rows, groups):
        yield (
            f"rows of one level differ in {split}, and are counted together. If those are "
            "different levels, keep one kind with --where, or pick another --column level=NAME."
        )
    others = [one for name, one in layout.sheet.columns.items() if name in bot_columns]
    if split := _splitting(rows, others):
        yield (
            f"rows of one level differ in {split}, and are counted together. Name a lever with "
            "--column lever=NAME, or keep only the rows that match what players played."
        )
    if outcomes.counts and times and len(rows) == len(places) and _only_grow(rows, times.seconds):
        yield (
            "the totals of different dates are added up, but they only ever grow. "
            "If they are running totals, keep the last date alone with --since."
        )


def _examined(
    places: Indices, fields: Mapping[str, pd.Categorical | Floats], outcomes: Outcomes
) -> pd.DataFrame:
    """Some rows, indexed by place, with `clears`, `fails` and a `group` for each level and deal."""
    places = places[:: len(places) // MOST_ROWS_EXAMINED + 1]
    named = (name for name in fields if name not in ("player", "seconds", "progress"))
    keys = pd.DataFrame({name: fields[name][places] for name in named}, index=places)
    if outcomes.counts:
        clears = outcomes.counts["clears"][places]
        fails = outcomes.counts["attempts"][places] - clears
    else:
        clears, fails = (outcomes.kinds[places] == kind for kind in (Kind.CLEARED, Kind.FAILED))
    group = keys.groupby(list(keys), dropna=False).ngroup()
    return pd.DataFrame({"group": group, "clears": clears, "fails": fails})


def _splitting(rows: pd.DataFrame, columns: list[Column]) -> str:
    """Name the columns that part a level's rows as a setting would.

    A setting comes before the attempt, so several of its values see both clears and failures.
    A cause of death or a score does not.
    """
    found = []
    for column in columns:
        values = column.texts.iloc[column.codes[rows.index]].set_axis(rows.index)
        sums = rows.assign(value=values.where(values != "")).groupby(["group", "value"]).sum()
        if sums.query("clears > 0 and fails > 0").index.get_level_values("group").has_duplicates:
            found.append(f"`{column.name}`")
    return " and ".join(found[:MOST_COLUMNS_NAMED])


def _only_grow(rows: pd.DataFrame, times: Floats) -> bool:
    by_date = rows.assign(time=times[rows.index]).groupby(["group", "time"]).sum()
    steps = by_date.groupby("group").diff().dropna().to_numpy()
    return bool((steps >= 0).all() and np.count_nonzero(steps.any(axis=1)) >= FEWEST_RISES)
