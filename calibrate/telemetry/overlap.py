"""Count once what several exports hold. Equal rows within one file are separate attempts."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from calibrate.telemetry.drop import Drop
from calibrate.telemetry.marks import (
    SHORTEST_RUN,
    Identity,
    Marks,
    find_repeats,
    hash_numbers,
    numbered,
)
from calibrate.telemetry.reasons import Reason
from calibrate.telemetry.sheet import Indices

ELSEWHERE = (Reason.REPEATED_IN_ANOTHER_FILE, Reason.PART_OF_A_LARGER_TOTAL)


def skip_overlaps(drops: Sequence[Drop]) -> list[str]:
    """Give repeated rows their reason, and return any warnings."""
    warnings = list(_skip_smaller_totals([one for one in drops if "subject" in one.values]))
    warnings += _totals_beside_attempts(drops)
    warnings += _skip_same_attempts([one for one in drops if one.identity == Identity.ATTEMPT])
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


def _skip_same_attempts(drops: Sequence[Drop]) -> Iterator[str]:
    if len(drops) < 2:
        return
    gists = [drop.gist for drop in drops if drop.gist]
    # A later export may have gained a column, or lost its seconds. Then only the gists match.
    forms = {(one.extras, one.tick) for one in gists}
    tick = max(one.tick for one in gists) if len(forms) > 1 else None
    undated = [one for one in drops if one.gist and np.isnan(one.gist.seconds).all()]
    if tick and undated:
        tick = None
        yield (
            f"{undated[0].path.name} is not laid out as the other files are, and may repeat their "
            "rows. To find out, say how its dates are written with --date-order."
        )
    marks = np.concatenate([numbered(_comparable(one, tick)[_own_rows(one)]) for one in drops])
    is_repeat = pd.Index(marks).duplicated()
    for drop in drops:
        own = _own_rows(drop)
        drop.reasons[own[is_repeat[: len(own)]]] = Reason.REPEATED_IN_ANOTHER_FILE
        is_repeat = is_repeat[len(own) :]


def _comparable(drop: Drop, tick: int | None) -> Marks:
    if not (tick and drop.gist):
        return drop.marks
    ticks = drop.gist.seconds // tick
    return np.where(np.isnan(ticks), drop.marks, drop.gist.marks + hash_numbers(ticks))


def _totals_beside_attempts(drops: Sequence[Drop]) -> Iterator[str]:
    totals = [one.path.name for one in drops if "subject" in one.values]
    attempts = [one.path.name for one in drops if "subject" not in one.values]
    if totals and attempts:
        yield (
            f"The totals in {totals[0]} are added to the attempts in {attempts[0]}. "
            "If one is a summary of the other, remove it."
        )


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
