"""Signs that a file reads well and would still give wrong clear rates."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from calibrate.phrases import count
from calibrate.tabular import Column, Floats
from calibrate.telemetry.columns import FileColumns
from calibrate.telemetry.filters import FilterResult
from calibrate.telemetry.report import Fault, ReadingReport
from calibrate.telemetry.rows import Reason, Rows
from calibrate.telemetry.vocabulary import LEVEL_GROUPS, Kind

# A few odd rows cannot move a rate far, and a short playtest may really have no failure.
FEWEST_ROWS = 30
FEWEST_LEVELS = 5
LEAST_SHARE_LOST = 0.1
LEAST_SERIOUS_SHIFT = 0.03
_FIXES = {
    Reason.UNKNOWN_OUTCOME: "an unknown outcome. Say what it means, as in --outcome spikes=failed",
    Reason.UNREADABLE_COUNT: "a blank or unreadable count. Write 0 for none, or delete the row",
    Reason.MORE_CLEARS_THAN_ATTEMPTS: "having more clears than attempts. Check the two columns",
    Reason.MORE_OUTCOMES_THAN_STARTS: "having more outcomes than starts. If the game sends no "
    "start for a retry, pass --column starts=none",
}
_MAY_BE_THE_OTHER_SIDE = (Reason.ABANDONED, Reason.NO_OUTCOME, Reason.UNKNOWN_OUTCOME)
_NO_FAILURES = "If the game logs starts and no failures, pass --abandoned fail."
# A pattern that matters shows in this many rows, and a huge file then costs no more.
MOST_ROWS_EXAMINED = 200_000
# Daily totals that rise this many times, and never fall, are no accident.
FEWEST_RISES = 12
MOST_COLUMNS_NAMED = 3


def check_outcomes(rows: Rows, report: ReadingReport, *, has_events: bool) -> bool:
    """Look for signs that the clears, or the failures, were lost.

    `report.doubt` withholds the verdict. It is a sentence without its capital, and names the fix.
    Returns whether the only cause for doubt is that every attempt ended the same way.
    """
    report.doubt = _many_rows_lost(rows)
    if report.doubt is None and (one_sided := _one_side_only(rows)):
        if has_events or np.isin(rows.reasons, _MAY_BE_THE_OTHER_SIDE).any():
            report.doubt = " ".join(one_sided)
            return True
        # Every row states its outcome, so it may be true, and no option could mend it.
        report.warnings.append(f"Check that the export is whole: {one_sided[0]}")
    elif report.abandoned and not report.abandoned_are_failures:
        _, fails = rows.clears_and_fails(rows.used())
        if not fails.any():
            report.warnings.append(f"No attempt failed. {_NO_FAILURES}")
    return False


def surplus_outcomes(rows: Rows) -> Iterator[Fault]:
    """Signs that some outcomes were logged twice."""
    used = rows.used() & np.isin(rows.kinds, (Kind.CLEARED, Kind.FAILED))
    unstarted = int((used & rows.values.pop("lacks_start", False)).sum())
    if unstarted >= max(FEWEST_ROWS, LEAST_SHARE_LOST * used.sum()):
        yield Fault(
            "starts",
            f"there are more outcomes than starts: {unstarted:,} of {used.sum():,} have no start "
            "of their own. The game may send some outcomes twice, or no start for a retry",
            "If a column tells one event from another, name it with --column event_id=NAME",
        )
    if (repeats := used & rows.values.pop("is_repeat", False)).any():
        cleared = rows.kinds == Kind.CLEARED
        rate, without = cleared[used].mean(), cleared[used & ~repeats].mean()
        yield Fault(
            "repeats",
            f"the same player, level, outcome and exact time come again in "
            f"{count(int(repeats.sum()), 'row')}. All are counted, which makes the clear rate "
            f"{rate:.0%}. Without them it is {without:.0%}",
            "To count each once, pass --column event_id=NAME with the name of the time column",
            is_serious=repeats.sum() >= FEWEST_ROWS and abs(rate - without) >= LEAST_SERIOUS_SHIFT,
        )


def _many_rows_lost(rows: Rows) -> str | None:
    counted = int(rows.used().sum())
    for reason, fix in _FIXES.items():
        lost = int((rows.reasons == reason).sum())
        if lost >= max(FEWEST_ROWS, LEAST_SHARE_LOST * (lost + counted)):
            return f"{count(lost, 'row')} are left out for {fix}."
    return None


def _one_side_only(rows: Rows) -> tuple[str, str] | None:
    """What was seen, and the likely fix."""
    used = rows.used()
    kinds, levels = rows.kinds[used], rows.names["level"].codes[used]
    if len(kinds) < FEWEST_ROWS or len(np.unique(levels)) < FEWEST_LEVELS:
        return None
    if (kinds == Kind.CLEARED).all():
        return (
            f"all {count(len(kinds), 'attempt')} are clears.",
            f"{_NO_FAILURES} Otherwise name its word for a failure with --outcome WORD=failed, "
            "or the column that holds it with --column outcome=NAME.",
        )
    if np.isin(kinds, (Kind.FAILED, Kind.ABANDONED)).all():
        return (
            f"none of the {count(len(kinds), 'attempt')} is a clear.",
            "Name the word or event that means a clear, as in --outcome boss_down=cleared.",
        )
    return None


def mixing_warnings(
    columns: FileColumns, rows: Rows, measures: Collection[str], bot_columns: Collection[str]
) -> Iterator[str]:
    """Where the rows that are summed for one level may not belong together.

    `bot_columns` are those of a bot's file that are not ours.
    """
    counted = np.flatnonzero(rows.used() & (rows.values["passing"] == FilterResult.YES))
    places = counted[:: len(counted) // MOST_ROWS_EXAMINED + 1]
    keys = {name: rows.names[name].codes[places] for name in rows.names.keys() & {"level", "verb"}}
    keys |= {name: rows.values[name][places] for name in {*measures} - {"seconds", "progress"}}
    group = pd.DataFrame(keys, places).groupby(list(keys), dropna=False).ngroup()
    clears, fails = rows.clears_and_fails(places)
    sample = pd.DataFrame({"group": group, "clears": clears, "fails": fails})

    groups = [*columns.candidates("level")[1:], *columns.candidates("level groups", LEVEL_GROUPS)]
    if split := _splitting(sample, groups):
        yield (
            f"rows of one level differ in {split}, and are counted together. If those are "
            "different levels, keep one kind with --where, or name the column that tells them "
            "apart with --column level=NAME, or several, as in level=world+stage."
        )
    others = [one for name, one in columns.table.columns.items() if name in bot_columns]
    if split := _splitting(sample, others):
        yield (
            f"rows of one level differ in {split}, and are counted together. If that is a setting "
            "of the level, name it with --column knobs.NAME=COLUMN, or keep only the rows that "
            "match what players played."
        )
    if rows.has_totals and len(places) == len(counted) and _only_grow(sample, rows.numbers("time")):
        yield (
            "the totals of different dates are added up, but they only ever grow. "
            "If they are running totals, keep the last date alone with --since."
        )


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
