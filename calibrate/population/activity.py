"""Telling a player who has left from one who is between sessions when the data ends."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calibrate.population.histories import Histories, starts_of_runs
from calibrate.tabular import Flags, Floats

# A player has left after a silence from which at most this share come back.
SHARE_WHO_RETURN = 0.05
# In less time than this, a silence that many return from says nothing of who has left.
LEAST_DAYS_TO_ASSUME = 14
# A few devices have a wrong clock, and would stretch the window.
SHARE_OF_TIMES_IGNORED = 0.001
# One player never stands for more than ten.
LEAST_SHARE_FOLLOWED = 0.1


@dataclass(frozen=True)
class Activity:
    """A visit is `settled` if it ended early enough to show whether the player came back.

    `weight` makes up for those that are not. It is the inverse of the share of beginners who joined
    in time to be followed so far, since otherwise quick players would be counted more than slow.
    `quit_after_days` is None where the data cannot tell who has left, and all then count as gone.
    `share_returning` is the part of the silences so long that ended with another attempt.
    """

    settled: Flags
    weight: Floats
    window_days: float | None = None
    quit_after_days: float | None = None
    share_returning: float = 0
    still_playing: int | None = None

    @classmethod
    def of(cls, histories: Histories, quit_after_days: float | None = None) -> Self:
        visits, days = histories.visits, histories.days
        everyone = np.ones(len(visits.player), bool), np.ones(len(visits.player))
        if days is None:
            return cls(*everyone)
        # Rows are in order of time, so this is each player's attempts in order.
        player, row = np.divmod(
            np.sort(histories.player * np.int64(len(days)) + histories.row), len(days)
        )
        when, is_first = days[row], starts_of_runs(player)
        del player, row
        opening, end = np.quantile(when, [SHARE_OF_TIMES_IGNORED, 1 - SHARE_OF_TIMES_IGNORED])
        window, is_last = float(end - opening), np.append(is_first[1:], True)
        # Only a silence that starts early has the time to show that it ends.
        is_early = when <= opening + window / 3
        gaps = np.sort(np.diff(when)[(is_early & ~is_last)[:-1]])[::-1]
        for_good = int((is_early & is_last).sum())
        silence = quit_after_days
        if silence is None:
            allowed = int(for_good * SHARE_WHO_RETURN / (1 - SHARE_WHO_RETURN))
            silence = float(gaps[allowed]) if allowed < len(gaps) else 0
            if not window or (silence > window / 3 and window < LEAST_DAYS_TO_ASSUME):
                return cls(*everyone, window)
            silence = min(silence, window / 3)
        returns = int((gaps > silence).sum())
        joined, cut_off = when[is_first], end - silence
        is_active = when[is_last] > cut_off
        ended = days[visits.last_row]
        settled = (ended <= cut_off) & ~(visits.is_furthest & is_active[visits.player])
        followed = np.sort(cut_off - joined[histories.is_beginner])
        share = 1 - followed.searchsorted(ended - joined[visits.player] - 1e-9) / len(followed)
        weight = np.where(settled, 1 / np.maximum(share, LEAST_SHARE_FOLLOWED), 0)
        returning = returns / max(returns + for_good, 1)
        return cls(settled, weight, window, silence, returning, int(is_active.sum()))

    @property
    def is_too_short(self) -> bool:
        return self.window_days is not None and self.quit_after_days is None
