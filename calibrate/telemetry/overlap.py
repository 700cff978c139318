"""Count once what several exports hold. Equal rows within one file are separate attempts."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from calibrate.telemetry.drop import Drop
from calibrate.telemetry.marks import SHORTEST_RUN, Identity, find_repeats, numbered
from calibrate.telemetry.reasons import Reason
from calibrate.telemetry.sheet import Indices

ELSEWHERE = (Reason.REPEATED_IN_ANOTHER_FILE, Reason.PART_OF_A_LARGER_TOTAL)


def skip_overlaps(drops: Sequence[Drop]) -> list[str]:
    """Give repeated rows their reason, and return any warnings."""
    warnings = list(_skip_smaller_totals([one for one in drops if "subject" in one.values]))
    _skip_same_attempts([one for one in drops if one.identity == Identity.ATTEMPT])
    vague = [one for one in drops if one.identity < Identity.ATTEMPT]
    alike: dict[str, None] = {}
    for earlier, later in combinations(vague, 2):
        first, second = earlier.marks[_own_rows(earlier)], later.marks[own := _own_rows(later)]
        _, repeats = find_repeats(first, second, min(earlier.identity, later.identity))
        later.reasons[own[repeats]] = Reason.REPEATED_IN_ANOTHER_FILE
        if not (alike or len(repeats)) and any(mark in second for mark in first[-SHORTEST_RUN:]):
            alike = dict.fromkeys((earlier.path.name, later.path.name))
    if alike:
        warnings.append(
            f"{' and '.join(alike)} have rows that look alike, but no time to show that they are "
            "the same attempts, so all are counted. If the exports overlap, add a time column."
        )
    return warnings


def _own_rows(drop: Drop) -> Indices:
    return np.flatnonzero((drop.reasons != ELSEWHERE[0]) & (drop.reasons != ELSEWHERE[1]))


def _skip_same_attempts(drops: Sequence[Drop]) -> None:
    if len(drops) < 2:
        return
    marks = np.concatenate([numbered(one.marks[_own_rows(one)]) for one in drops])
    is_repeat = pd.Index(marks).duplicated()
    for drop in drops:
        own = _own_rows(drop)
        drop.reasons[own[is_repeat[: len(own)]]] = Reason.REPEATED_IN_ANOTHER_FILE
        is_repeat = is_repeat[len(own) :]


def _skip_smaller_totals(drops: Sequence[Drop]) -> Iterator[str]:
    """A running total grows between exports, so its rows are never equal."""
    totals = [_totals(one) for one in drops]
    for first, second in combinations(range(len(drops)), 2):
        if not totals[first].index.isin(totals[second].index).any():
            continue
        for small, large in ((second, first), (first, second)):
            part, whole = totals[small].align(totals[large], join="inner", axis=0)
            drop = drops[small]
            is_dated = drop.identity == Identity.ATTEMPT
            if (is_dated or len(part) == len(totals[small])) and (part <= whole).all(axis=None):
                is_same = part.equals(whole)
                rows = np.isin(drop.values["subject"], part.index) & (drop.reasons == Reason.USED)
                drop.reasons[rows] = ELSEWHERE[0] if is_same else ELSEWHERE[1]
                totals[small] = _totals(drop)
                if not is_same:
                    yield (
                        f"{drops[large].path.name} looks like a later running total of "
                        f"{drop.path.name}, so only the larger counts are used. If they hold "
                        "different attempts, put their rows in one file."
                    )
                break


def _totals(drop: Drop) -> pd.DataFrame:
    values = drop.values
    counts = {"clears": values["clears"], "fails": values["attempts"] - values["clears"]}
    used = drop.reasons == Reason.USED
    return (
        pd.DataFrame(counts, index=values["subject"])
        .iloc[np.flatnonzero(used)]
        .groupby(level=0)
        .sum()
    )
