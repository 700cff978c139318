"""Rows of one file that say the same thing twice: events sent again, and totals of one level."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from calibrate.shell import quoted
from calibrate.tabular import Flags, Hashes, Times, hash_numbers, hash_texts
from calibrate.telemetry.columns import NO_COLUMN, ChoiceNeeded, FileColumns
from calibrate.telemetry.filters import FilterResult
from calibrate.telemetry.game_columns import USUAL_METRICS
from calibrate.telemetry.rows import Reason, Rows, add_field, hash_names
from calibrate.telemetry.vocabulary import COLLECTIONS

# With fewer different values, a column of ids may be one of codes for the kinds of event.
FEWEST_IDS = 30
MOST_SHARED_IDS = 0.01


def find_repeated_events(columns: FileColumns, rows: Rows, times: Times | None) -> None:
    """Skip the rows that repeat an event's id. Without ids, mark equal rows as `is_repeat`."""
    if rows.has_totals or columns.settings.columns.get("event_id") == NO_COLUMN:
        return
    has_clock = times is not None and times.has_clock
    if column := columns.optional("event_id"):
        places = np.flatnonzero(rows.used() & column.filled())
        ids = column.map(hash_texts)[places]
        subjects, kinds = _subjects(rows)[places], hash_numbers(rows.kinds[places].astype(float))
        if columns.is_chosen("event_id") or _are_ids(ids, subjects, kinds):
            # An event that is sent again may be stamped with a later time.
            marks = ids + subjects + kinds
        elif has_clock:
            marks = ids + rows.values["hash"][places]
        else:
            return
        if len(repeats := places[_is_repeat(marks)]):
            rows.reasons[repeats] = Reason.REPEATED_EVENT
            columns.warnings.append(
                f"an earlier row has the same `{column.name}` in {len(repeats):,} of its rows, so "
                "those events count once. If they are different events, pass --column "
                "event_id=none."
            )
    elif times and "player" in rows.names and (times.seconds[:1000] % 1 > 0).mean() > 0.5:
        # Nobody ends two attempts in one fraction of a second, unless they took no time.
        is_timed = rows.used() & ~np.isnan(times.seconds)
        if durations := columns.optional("seconds"):
            is_timed &= ~durations.matches("[0.,]+")
        rows.values["is_repeat"] = _is_repeat(rows.values["hash"]) & is_timed


def _subjects(rows: Rows) -> Hashes:
    hashes = np.zeros(len(rows), np.uint64)
    for name in rows.names.keys() & {"level", "player"}:
        add_field(hashes, name, hash_names(rows.names[name]))
    return hashes


def _are_ids(ids: Hashes, subjects: Hashes, kinds: Hashes) -> bool:
    """Not a counter that each player or session starts again, nor the name of an event."""
    distinct = _count_distinct(ids)
    return (
        distinct >= max(FEWEST_IDS, _count_distinct(subjects + kinds) / 2)
        and distinct > len(ids) / 4
        and _count_distinct(ids + subjects) <= distinct * (1 + MOST_SHARED_IDS)
    )


def _count_distinct(hashes: Hashes) -> int:
    return int(np.count_nonzero(np.diff(np.sort(hashes)))) + bool(len(hashes))


def _is_repeat(hashes: Hashes) -> Flags:
    # Sorting takes far less memory than a hash table, and most files have no repeats.
    if _count_distinct(hashes) == len(hashes):
        return np.zeros(len(hashes), bool)
    return pd.Index(hashes).duplicated()


def repeated_totals(columns: FileColumns, rows: Rows, measures: Collection[str]) -> Iterator[str]:
    """Refuse, or warn, where the totals that are added up for one level may be of several."""
    if not ((level := columns.level()) and (columns.clears() or columns.rate())):
        return
    places = np.flatnonzero(rows.used() & (rows.values["passing"] == FilterResult.YES))
    keys = pd.DataFrame({name: names.codes[places] for name, names in rows.names.items()})
    levels = keys[keys.columns.intersection(["level", "verb"])]
    parts: list[str] = []
    for column in columns.candidates("collections", COLLECTIONS):
        finer = levels.assign(**{f"+{column.name}": column.distinct_codes()[places]})
        if column.filled()[places].all() and finer.duplicated().sum() < levels.duplicated().sum():
            levels, parts = finer, [*parts, column.name]
    joined = "+".join((*(parts or ["OTHER"]), level.name))
    if parts:
        found = f"the totals of one level differ in {' and '.join(f'`{one}`' for one in parts)}"
        if not columns.is_chosen("level") and columns.key_of(level.name):
            raise ChoiceNeeded(
                f"{columns.table.file.path}: {found}, so they may be different levels. To add them "
                f"up anyway, pass --column {quoted(f'level={level.name}')}. More likely, a "
                f"level is named by `{joined}`.",
                ["--column", f"level={joined}"],
            )
    else:
        known = {
            name: rows.numbers(name)[places] for name in {*measures, "time"} - {*USUAL_METRICS}
        }
        repeats = places[keys.drop(columns="group", errors="ignore").assign(**known).duplicated()]
        # Rows of at most one clear each are single plays, which may well repeat.
        if not (len(repeats) and (rows.values["clears"] > 1).any()):
            return
        found = (
            f"the totals of a level come again in {len(repeats):,} of its rows, such as "
            f"`{level.text(repeats[0]):.40}` on line {columns.table.lines[repeats[0]]}"
        )
    yield (
        f"{found}, and are added up. If they are different levels, name the columns that tell "
        f"them apart, as in --column {quoted(f'level={joined}')}."
    )
