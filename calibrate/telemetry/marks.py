"""Recognise the rows of one export in another.

A row's mark is a hash of what it says. Projects commit marks, so the hash must never change.
"""

from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.telemetry.sheet import BLOCK_ROWS, Floats, Indices, Texts, per_row

Marks = NDArray[np.uint64]

# This many rows in the same order, at the very edge of a file, are no accident.
SHORTEST_RUN = 20
FEWEST_DIFFERENT_ROWS = 3
MOST_ALIGNMENTS = 100


class Identity(IntEnum):
    """How far a file's rows tell one attempt from another."""

    NONE = 0
    PLAYER = 1
    DURATION = 2
    ATTEMPT = 3


def hash_texts(texts: Texts) -> Marks:
    """Zero for a blank, as in `hash_numbers`, so that an empty column equals a missing one."""
    hashes = pd.util.hash_array(texts.to_numpy(object), categorize=False)
    return np.where(texts == "", np.uint64(0), hashes)


def hash_names(names: pd.Categorical) -> Marks:
    return per_row(names, hash_texts(pd.Series(names.categories)), blank=0)


def hash_numbers(numbers: Floats) -> Marks:
    """To a thousandth, which survives a change of format."""
    hashes = np.empty(len(numbers), np.uint64)
    for start in range(0, len(numbers), BLOCK_ROWS):
        # The added half gives zero a hash other than a blank's.
        thousandths = np.rint(numbers[start : start + BLOCK_ROWS] * 1000) + 0.5
        hashes[start : start + BLOCK_ROWS] = pd.util.hash_array(thousandths)
    hashes[np.isnan(numbers)] = 0
    return hashes


def mix(marks: Marks, field: str, hashes: Marks) -> None:
    """Add one field to `marks`, in a way that does not depend on the order of the fields."""
    marks += hashes * (hash_texts(pd.Series([field]))[0] | np.uint64(1))


def numbered(marks: Marks) -> Marks:
    """Make equal marks differ, by counting them: the third in one file is the third in another."""
    order = np.argsort(marks, kind="stable")
    ranked = marks[order]
    again = np.flatnonzero(ranked[1:] == ranked[:-1]) + 1
    counts = again - np.searchsorted(ranked, ranked[again])
    ranked[:] = marks
    ranked[order[again]] += pd.util.hash_array(counts)
    return ranked


def find_repeats(earlier: Marks, later: Marks, identity: Identity) -> tuple[Indices, Indices]:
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
    if may_be_whole and all(mark in larger for mark in smaller[:SHORTEST_RUN]):
        shared = shared_rows(earlier, later)
        if len(shared[0]) == len(smaller):
            return shared
    return np.arange(0), np.arange(0)


def shared_rows(earlier: Marks, later: Marks) -> tuple[Indices, Indices]:
    """The places, in each, of the rows that both have."""
    if np.array_equal(earlier, later):
        return np.arange(len(earlier)), np.arange(len(later))
    places = pd.Index(numbered(earlier)).get_indexer_for(pd.Index(numbered(later)))
    found = np.flatnonzero(places >= 0)
    return places[found], found


def _shared_run(first: Marks, second: Marks) -> tuple[Indices, Indices] | None:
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
