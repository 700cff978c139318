"""Each player's attempts, gathered into one visit a level."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.tabular import Flags, Floats
from calibrate.telemetry import LevelName

Codes = NDArray[np.int32]

# A retry's effect, and the wish to quit, are fitted once for each of these runs of failure counts.
FAILURE_STEPS = np.array([0, 1, 2, 3, 4, 5, 7, 10, 15, 25])
# Some players come back to a level that they have cleared, even where most never do.
SHARE_OF_REPLAYS_IGNORED = 0.05
LEAST_SHARE_IN_SEQUENCE = 0.8
# A level with fewer players than this share of the busiest is not where the game begins.
LEAST_SHARE_AT_THE_START = 0.1
SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Visits:
    """One player on one level, by player and then by level.

    `failures` are those before the first clear. `first_row` and `last_row` are rows of the
    telemetry: the first attempt, and the first clear or else the last attempt.
    """

    player: Codes
    level: Codes
    failures: Codes
    cleared: Flags
    first_row: Codes
    last_row: Codes

    @cached_property
    def is_furthest(self) -> Flags:
        return np.append(starts_of_runs(self.player)[1:], True)


@dataclass(frozen=True)
class Histories:
    """The attempts of named players on named levels. `row` is each one's row of the telemetry.

    `level` codes are places in `levels`, which are in the order of play. `failures_before` counts
    within a visit, and `is_replay` says that the visit had its clear already. Without
    `knows_order`, as in totals, those two hold only from row to row. `days` has an entry for every
    row of the telemetry, counted from the first, or is None unless every attempt has a time.
    """

    levels: list[LevelName]
    row: Codes
    player: Codes
    level: Codes
    attempts: Codes
    clears: Codes
    failures_before: Codes
    is_replay: Flags
    knows_order: bool
    days: Floats | None
    visits: Visits

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self | None:
        """From `Telemetry.attempts`. None if no row names both its player and its level."""
        is_named = (table["player"].notna() & table["level"].notna()).to_numpy()
        row = np.flatnonzero(is_named).astype(np.int32)
        if not table["attempts"].to_numpy()[row].any():
            return None
        player = _renumbered(table["player"].cat.codes.to_numpy()[row])
        levels, level = _in_order_of_play(table["level"].iloc[row], player)
        days = _days(table["time"], row)
        visit = player.astype(np.int64) * len(levels) + level
        attempts, clears = (
            table[n].to_numpy()[row].astype(np.int32) for n in ("attempts", "clears")
        )
        has_totals = bool(table["outcome"].isna().to_numpy()[row].any())
        has_clock = days is not None and bool((days[row] % 1).any())
        if not (has_clock or has_totals) and _stop_at_a_clear(visit, clears):
            # Rows with no time may be in any order, but a visit's only clear came last.
            order = np.lexsort((clears, visit))
        else:
            order = visit.argsort(kind="stable")
        is_first = starts_of_runs(visit[order])
        row, player, level, attempts, clears = (
            one[order] for one in (row, player, level, attempts, clears)
        )
        del visit, order
        failures = attempts - clears
        is_replay = _sum_before(clears, is_first) > 0
        first = np.flatnonzero(is_first)
        visits = Visits(
            player=player[first],
            level=level[first],
            failures=np.add.reduceat(failures * ~is_replay, first, dtype=np.int32),
            cleared=np.add.reduceat(clears, first) > 0,
            first_row=np.minimum.reduceat(row, first),
            last_row=np.maximum.reduceat(row * ~is_replay, first),
        )
        before = _sum_before(failures, is_first)
        return cls(
            levels,
            row,
            player,
            level,
            attempts,
            clears,
            before,
            is_replay,
            not has_totals,
            days,
            visits,
        )

    @property
    def player_count(self) -> int:
        return int(self.player[-1]) + 1

    @cached_property
    def visitors(self) -> NDArray[np.intp]:
        return np.bincount(self.visits.level, minlength=len(self.levels))

    @cached_property
    def is_sequence(self) -> bool:
        """Whether players take the levels one after another, so that there is a funnel."""
        visits = self.visits
        same_player = ~visits.is_furthest[:-1]
        if not same_player.any():
            return False
        is_next = np.diff(visits.level) == 1
        # With no times, the order of the rows is the only sign of how named levels follow.
        if self.days is not None or not all(isinstance(level, int) for level in self.levels):
            when = visits.first_row if self.days is None else self.days[visits.first_row]
            is_next &= np.diff(when) >= 0
        return bool(is_next[same_player].mean() >= LEAST_SHARE_IN_SEQUENCE)

    @cached_property
    def start(self) -> int:
        """The level at which the game begins."""
        return int(np.argmax(self.visitors >= LEAST_SHARE_AT_THE_START * self.visitors.max()))

    @cached_property
    def is_beginner(self) -> Flags:
        """For each player, whether the data has the start of their history."""
        if not self.is_sequence:
            return np.ones(self.player_count, bool)
        return self.visits.level[starts_of_runs(self.visits.player)] <= self.start


def failure_step(failures: Codes) -> Codes:
    return (FAILURE_STEPS.searchsorted(failures, side="right") - 1).astype(np.int32)


def starts_of_runs(values: NDArray[np.integer]) -> Flags:
    return np.append(True, values[1:] != values[:-1])


def _renumbered(codes: NDArray[np.integer]) -> Codes:
    """From 0, with no gaps."""
    numbers = np.cumsum(np.bincount(codes) > 0, dtype=np.int32) - 1
    return np.asarray(numbers[codes])


def _in_order_of_play(played: pd.Series, player: Codes) -> tuple[list[LevelName], Codes]:
    """Numbered levels go by number. Named ones go by how many others a player had seen before."""
    codes = played.cat.codes.to_numpy()
    names, level = played.cat.categories[np.unique(codes)].tolist(), _renumbered(codes)
    if all(isinstance(name, int) for name in names):
        return names, level
    seen = pd.DataFrame({"player": player, "level": level}).drop_duplicates()
    place = seen.groupby("player").cumcount().groupby(seen["level"]).mean().to_numpy()
    order = place.argsort(kind="stable")
    return [names[code] for code in order], order.argsort().astype(np.int32)[level]


def _days(times: pd.Series, row: Codes) -> Floats | None:
    if times.isna().to_numpy()[row].any():
        return None
    days: Floats = (times - times.min()).dt.total_seconds().to_numpy() / SECONDS_A_DAY
    return days


def _stop_at_a_clear(visit: NDArray[np.int64], clears: Codes) -> bool:
    counts = np.unique(visit[clears > 0], return_counts=True)[1]
    return bool((counts > 1).sum() <= SHARE_OF_REPLAYS_IGNORED * len(counts))


def _sum_before(values: Codes, is_first: Flags) -> Codes:
    """The sum of the earlier values in the same run."""
    total = np.cumsum(values) - values
    return np.asarray(total - np.maximum.accumulate(total * is_first), np.int32)
