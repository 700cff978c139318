"""Turn a log of events into attempts: each start goes with the outcome that follows it."""

import numpy as np
import pandas as pd

from calibrate.tabular import Flags, Floats
from calibrate.telemetry.filters import FilterResult
from calibrate.telemetry.game_columns import KNOBS
from calibrate.telemetry.rows import SEGMENTS, Indices, Reason, Rows
from calibrate.telemetry.vocabulary import Kind

# Past this, the game was left in the background, and the clock says nothing of the level.
LONGEST_ATTEMPT_SECONDS = 3600


def pair_events(rows: Rows) -> None:
    """A start with no outcome becomes an abandoned attempt. An outcome may be `lacks_start`."""
    if "from_end" in rows.values:
        _skip_second_events(rows)
    kinds = rows.kinds
    if not (rows.used() & (kinds == Kind.STARTED)).any():
        return
    order = np.flatnonzero(rows.used() & (kinds != Kind.TOTAL))
    is_timed = rows.values.get("is_timed_event", np.False_)
    clock = np.where(is_timed, rows.numbers("time"), np.nan)
    times = clock[order]
    groups = _by_player_and_level(rows, order)
    # In the same second, one attempt's outcome is likelier to precede the next one's start.
    ranks = np.lexsort(((kinds[order] == Kind.STARTED) & ~np.isnan(times), times, groups))
    order, times, groups = order[ranks], times[ranks], groups[ranks]
    del ranks
    is_start = kinds[order] == Kind.STARTED
    together = groups[1:] == groups[:-1]
    pairs = np.flatnonzero(together & is_start[:-1] & ~is_start[1:])
    is_vague = np.zeros(groups[-1] + 1, bool)
    is_vague[groups[1:][together & ~(times[1:] > times[:-1])]] = True
    is_vague[groups[~rows.named("player")[order]]] = True

    abandoned = order[_unpaired(groups, is_start, pairs, is_vague)]
    unstarted = _unpaired(groups, ~is_start, pairs + 1, is_vague)
    # Where a player's level has no start at all, the export may just have none to give.
    has_start = np.bincount(groups, is_start) > 0
    rows.values["lacks_start"] = np.zeros(len(rows), bool)
    rows.values["lacks_start"][order[unstarted[has_start[groups[unstarted]]]]] = True
    rows.reasons[order[is_start]] = Reason.START_OF_AN_ATTEMPT
    rows.reasons[abandoned], kinds[abandoned] = Reason.USED, Kind.ABANDONED
    # With no player, the next outcome may be anyone's.
    pairs = pairs[rows.named("player")[order[pairs]]]
    _inherit(rows, order[pairs], order[pairs + 1], clock)


def _by_player_and_level(rows: Rows, places: Indices) -> Indices:
    """A number for each row at `places`, which it shares with that player's others on its level."""
    keys = pd.DataFrame({one: rows.names[one].codes[places] for one in ("level", "verb", "player")})
    return np.asarray(keys.groupby(list(keys), sort=False).ngroup(), np.intp)


def _unpaired(groups: Indices, on_side: Flags, paired: Indices, is_vague: Flags) -> Indices:
    """The unpaired starts, or outcomes. Where order is in doubt, only those beyond the others."""
    is_unpaired = on_side.copy()
    is_unpaired[paired] = False
    unpaired = np.flatnonzero(is_unpaired)
    theirs = groups[unpaired]
    surplus = np.bincount(groups, weights=np.where(on_side, 1, -1))
    later_ones = np.searchsorted(theirs, theirs, side="right") - np.arange(len(theirs)) - 1
    return unpaired[~is_vague[theirs] | (later_ones < surplus[theirs])]


def _inherit(rows: Rows, starts: Indices, ends: Indices, clock: Floats) -> None:
    """Games often send the deal, or the build, only with the start."""
    values = rows.values
    for name in values:
        if name in ("intensity", "salt", "width") or name.startswith(KNOBS):
            blank = np.isnan(values[name][ends])
            values[name][ends[blank]] = values[name][starts[blank]]
    blank = values["passing"][ends] == FilterResult.BLANK
    values["passing"][ends[blank]] = values["passing"][starts[blank]]
    for names in (rows.names[name] for name in SEGMENTS):
        blank = pd.isna(names[ends])
        names[ends[blank]] = names[starts[blank]]
    seconds = values.setdefault("seconds", np.full(len(rows), np.nan))
    took = (clock[ends] - clock[starts]).round(3)
    timed = np.isnan(seconds[ends]) & (took > 0) & (took <= LONGEST_ATTEMPT_SECONDS)
    seconds[ends[timed]] = took[timed]


def _skip_second_events(rows: Rows) -> None:
    """Where a player's `level_end` and `level_fail` tell of the same, keep the more numerous."""
    kinds = rows.kinds
    for kind in (Kind.CLEARED, Kind.FAILED, Kind.ABANDONED):
        places = np.flatnonzero(rows.used() & (kinds == kind))
        from_end = rows.values["from_end"][places]
        if from_end.any() and not from_end.all():
            groups = _by_player_and_level(rows, places)
            ends_win = np.bincount(groups, weights=np.where(from_end, 1, -1)) >= 0
            rows.reasons[places[from_end != ends_win[groups]]] = Reason.SECOND_EVENT_OF_ONE_OUTCOME
