"""Recognise the rows of one export in another, and count them once.

Equal rows within one file are separate attempts.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibrate.tabular import Hashes, Times, hash_numbers, key
from calibrate.telemetry.columns import FileColumns
from calibrate.telemetry.names import player_name
from calibrate.telemetry.rows import SEGMENTS, Indices, Reason, Rows, add_field, hash_names, respell
from calibrate.telemetry.vocabulary import HASHED_BUILDS, Kind

# This many rows in the same order, at the very edge of a file, are no accident.
SHORTEST_RUN = 20
FEWEST_DIFFERENT_ROWS = 3
MOST_ALIGNMENTS = 100
# Durations tell attempts apart if at most one pair in this many, of a level, is equal.
PAIRS_PER_TIE = 100
ROWS_SAMPLED = 100_000
ELSEWHERE = (Reason.REPEATED_IN_ANOTHER_FILE, Reason.PART_OF_A_LARGER_TOTAL)


class Identity(IntEnum):
    """How far a file's rows tell one attempt from another."""

    NONE = 0
    PLAYER = 1
    DURATION = 2
    ATTEMPT = 3


class CoreFields(NamedTuple):
    """Who played what, when and to what end: all that two differently made exports must share.

    `extras` names the other fields in the file's own hashes. `tick` is its clock's step in seconds.
    """

    hashes: Hashes
    extras: frozenset[str]
    tick: int


@dataclass
class FileRows(Rows):
    """One file's rows. Once files are stacked it is empty, and `span` says where they went."""

    path: Path
    columns: FileColumns
    is_simulated: bool = False
    has_events: bool = False
    identity: Identity = Identity.NONE
    core: CoreFields | None = None
    span: slice = field(init=False)

    def own(self) -> Indices:
        return np.flatnonzero(~np.isin(self.reasons, ELSEWHERE))


def identify(
    file: FileRows, measures: Collection[str], times: Times | None, *, is_alone: bool
) -> None:
    """Complete the rows' hashes, and judge how far they can be trusted to tell attempts apart."""
    names, values, columns = file.names, file.values, file.columns
    # Who played what and when, whatever came of it.
    subjects = np.zeros(len(file), np.uint64)
    for name in names.keys() - SEGMENTS:
        add_field(subjects, name, _hash_name(file, name))
    for name in values.keys() & {"intensity", "salt"}:
        add_field(subjects, name, hash_numbers(values[name]))
    build = columns.optional("build")
    if build and (columns.is_chosen("build") or key(build.name) in HASHED_BUILDS):
        add_field(subjects, "build", hash_names(build.names(player_name)))
    if times:
        add_field(subjects, "time", times.hashes)
    values["hash"] += subjects
    if "seconds" in values:
        add_field(values["hash"], "seconds", hash_numbers(values["seconds"]))

    if file.has_totals:
        # A lever is read only where the game is known, so it stays out of the stored hashes.
        for name in {*measures} - {"intensity", "salt", "seconds", "progress"}:
            add_field(subjects, name, hash_numbers(values[name]))
        values["subject"] = subjects
    elif not is_alone and times and times.has_clock and {"level", "player"} <= names.keys():
        hashes = hash_numbers(file.kinds.astype(np.float64))
        for name in ("level", "player"):
            add_field(hashes, name, _hash_name(file, name))
        extras = frozenset({*names, *measures, *filter(columns.optional, ("event", "outcome"))})
        # A spreadsheet saves times as it shows them, which is often to the minute.
        tick = 1 if len(file) < SHORTEST_RUN or (times.seconds % 60 > 0).any() else 60
        file.core = CoreFields(hashes, extras, tick)

    if times and (times.has_clock or file.has_totals or "player" in names):
        file.identity = Identity.ATTEMPT
    elif "player" in names:
        is_timed = "seconds" in values and "level" in names
        is_distinct = is_timed and all(
            _seldom_tie(file, one) for one in (Kind.CLEARED, Kind.FAILED)
        )
        file.identity = Identity.DURATION if is_distinct else Identity.PLAYER


def _hash_name(rows: Rows, name: str) -> Hashes:
    folded = {text: text.casefold() for text in rows.names[name].categories if name != "player"}
    return hash_names(respell(rows.names[name], folded))


def _seldom_tie(rows: Rows, kind: Kind) -> bool:
    """Whole seconds, or a level of fixed length, make a player's second playtest like the first."""
    places = np.flatnonzero(rows.kinds[:ROWS_SAMPLED] == kind)
    sample = pd.DataFrame({0: rows.names["level"].codes[places], 1: rows.values["seconds"][places]})
    sizes = (sample.groupby(keys, dropna=False).size() for keys in ([0], [0, 1]))
    pairs, ties = (int((size * (size - 1) // 2).sum()) for size in sizes)
    return pairs >= PAIRS_PER_TIE * (ties + 1)


def skip_overlaps(files: Sequence[FileRows]) -> list[str]:
    """Give repeated rows their reason, and return any warnings."""
    totals = [one for one in files if one.has_totals]
    warnings = list(_skip_smaller_totals(totals))
    if totals and (attempts := [one for one in files if not one.has_totals]):
        warnings.append(
            f"The totals in {totals[0].path.name} are added to the attempts in "
            f"{attempts[0].path.name}. If one is a summary of the other, remove it."
        )
    warnings += _skip_same_attempts([one for one in files if one.identity == Identity.ATTEMPT])
    vague = [one for one in files if one.identity < Identity.ATTEMPT]
    alike: dict[str, None] = {}
    for earlier, later in combinations(vague, 2):
        first, second = (one.values["hash"][one.own()] for one in (earlier, later))
        _, repeats = find_repeats(first, second, min(earlier.identity, later.identity))
        later.reasons[later.own()[repeats]] = Reason.REPEATED_IN_ANOTHER_FILE
        if not (alike or len(repeats)) and any(one in second for one in first[-SHORTEST_RUN:]):
            alike = dict.fromkeys((earlier.path.name, later.path.name))
    if alike:
        warnings.append(
            f"{' and '.join(alike)} have rows that look alike, but no time to show that they are "
            "the same attempts, so all are counted. If the exports overlap, add a time column."
        )
    return warnings


def _skip_same_attempts(files: Sequence[FileRows]) -> Iterator[str]:
    if len(files) < 2:
        return
    cores = [file.core for file in files if file.core]
    # A later export may have gained a column, or lost its seconds. Then only the cores match.
    forms = {(one.extras, one.tick) for one in cores}
    tick = max(one.tick for one in cores) if len(forms) > 1 else None
    undated = [one for one in files if one.core and np.isnan(one.values["time"]).all()]
    if tick and undated:
        tick = None
        yield (
            f"{undated[0].path.name} is not laid out as the other files are, and may repeat "
            "their rows. To find out, pass --date-order day-first or --date-order month-first."
        )
    hashes = np.concatenate([numbered(_comparable(one, tick)[one.own()]) for one in files])
    is_repeat = pd.Index(hashes).duplicated()
    for file in files:
        own = file.own()
        file.reasons[own[is_repeat[: len(own)]]] = Reason.REPEATED_IN_ANOTHER_FILE
        is_repeat = is_repeat[len(own) :]


def _comparable(file: FileRows, tick: int | None) -> Hashes:
    if not (tick and file.core):
        return file.values["hash"]
    ticks = file.values["time"] // tick
    return np.where(np.isnan(ticks), file.values["hash"], file.core.hashes + hash_numbers(ticks))


def _skip_smaller_totals(files: Sequence[FileRows]) -> Iterator[str]:
    """A running total grows between exports, so its rows are never equal."""
    totals = [_totals(one) for one in files]
    for first, second in combinations(range(len(files)), 2):
        if not totals[first].index.isin(totals[second].index).any():
            continue
        for small, large in ((second, first), (first, second)):
            part, whole = totals[small].align(totals[large], join="inner", axis=0)
            file = files[small]
            is_dated = file.identity == Identity.ATTEMPT
            if (is_dated or len(part) == len(totals[small])) and (part <= whole).all(axis=None):
                is_same = part.equals(whole)
                rows = np.isin(file.values["subject"], part.index) & file.used()
                file.reasons[rows] = ELSEWHERE[0] if is_same else ELSEWHERE[1]
                totals[small] = _totals(file)
                if not is_same:
                    yield (
                        f"{files[large].path.name} looks like a later running total of "
                        f"{file.path.name}, so only the larger counts are used. If they hold "
                        "different attempts, put their rows in one file."
                    )
                break


def _totals(file: FileRows) -> pd.DataFrame:
    places = file.used()
    counts = pd.DataFrame(np.column_stack(file.clears_and_fails(places)))
    return counts.groupby(file.values["subject"][places]).sum()


def numbered(hashes: Hashes) -> Hashes:
    """Make equal hashes differ, by counting them: the third in one file is the third in another."""
    order = np.argsort(hashes, kind="stable")
    ranked = hashes[order]
    again = np.flatnonzero(ranked[1:] == ranked[:-1]) + 1
    counts = again - np.searchsorted(ranked, ranked[again])
    ranked[:] = hashes
    ranked[order[again]] += pd.util.hash_array(counts)
    return ranked


def find_repeats(earlier: Hashes, later: Hashes, identity: Identity) -> tuple[Indices, Indices]:
    """The places, in each, of the rows that `later` repeats from `earlier`.

    Two equal rows that say little, such as `3,died`, are as likely two attempts as one, so they
    match only as a whole file, or as a run in the same order.
    """
    if identity == Identity.DURATION:
        return shared_rows(earlier, later)
    if run := _shared_run(earlier, later):
        return run
    if run := _shared_run(later, earlier):
        return run[1], run[0]
    smaller, larger = sorted((earlier, later), key=len)
    may_be_whole = identity == Identity.PLAYER or len(smaller) == len(larger)
    if may_be_whole and all(one in larger for one in smaller[:SHORTEST_RUN]):
        shared = shared_rows(earlier, later)
        if len(shared[0]) == len(smaller):
            return shared
    return np.arange(0), np.arange(0)


def shared_rows(earlier: Hashes, later: Hashes) -> tuple[Indices, Indices]:
    """The places, in each, of the rows that both have."""
    if np.array_equal(earlier, later):
        return np.arange(len(earlier)), np.arange(len(later))
    places = pd.Index(numbered(earlier)).get_indexer_for(pd.Index(numbered(later)))
    found = np.flatnonzero(places >= 0)
    return places[found], found


def _shared_run(first: Hashes, second: Hashes) -> tuple[Indices, Indices] | None:
    """Where `second` begins inside `first` and agrees with it until either ends."""
    whole, opening = first.tobytes(), second[:SHORTEST_RUN].tobytes()
    if len(second) < SHORTEST_RUN:
        starts = [0, len(first) - len(second)] if len(second) <= len(first) else []
    else:
        starts, found = [], -1
        while len(starts) < MOST_ALIGNMENTS and (found := whole.find(opening, found + 1)) >= 0:
            starts.append(found // first.itemsize)
    tails = range(max(0, len(first) - SHORTEST_RUN), len(first))
    starts += [start for start in tails if len(set(first[start:])) >= FEWEST_DIFFERENT_ROWS]
    for start in starts:
        length = min(len(first) - start, len(second))
        if length and np.array_equal(first[start : start + length], second[:length]):
            return np.arange(start, start + length), np.arange(length)
    return None
