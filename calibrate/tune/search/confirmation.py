"""How many more trials a confirmation will take, for each place that the true rate may have."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from calibrate.stats.band import Band
from calibrate.stats.estimator import MAX_TRIALS, estimate, schedule
from calibrate.tune.search.grid import Floats

# Nested rings about the middle of the band, as shares of its width. A rate in an inner ring is
# quick to confirm, and one beyond the last ring is too near an edge to be worth trying.
RINGS = np.array([0.3, 0.5, 0.7, 0.85])
# A count that passes one look may have passed an earlier one, as if it had this many tries.
TRIES = 1.4


@lru_cache
def ring_edges(band: Band) -> Floats:
    """Rates, with a row for the low side and one for the high. Both start at the best aim.

    That is the middle on the scale where every rate has the same standard error. An edge at 0 or
    1 cannot be crossed, so a ring reaches all the way to it.
    """
    low, high = _angle(np.array(band))
    shares = np.append(0, RINGS) * np.array([[-1], [1]])
    edges: Floats = np.sin((low + high + shares * (high - low)) / 4) ** 2
    edges[0, 1:] *= band.low > 0
    edges[1, 1:] = edges[1, 1:] if band.high < 1 else 1
    edges.flags.writeable = False
    return edges


def can_confirm(band: Band) -> bool:
    """Whether the band is wide enough for the estimator's last interval to fit inside."""
    return estimate(lambda trials: round(band.middle * trials), band).verdict == "in_band"


class ConfirmationLengths:
    """By the normal approximation, for a rate halfway across each side of each ring."""

    def __init__(self, band: Band) -> None:
        looks = schedule(band)
        self._trials = np.array([*looks])
        # The last term is for the exact interval, which is wider by about half a trial.
        margins = -ndtri([*looks.values()]) / np.sqrt(self._trials) + 1 / self._trials
        low, high = _angle(np.array(band))
        self._lows = low + margins if band.low > 0 else -np.inf
        self._highs = high - margins if band.high < 1 else np.inf
        edges = _angle(ring_edges(band))
        self._truths = (edges[:, :-1, None] + edges[:, 1:, None]) / 2
        self._known: dict[tuple[int, int], Floats] = {}

    def after(self, clears: int = 0, played: int = 0) -> Floats:
        """The trials still to play, by side and ring. To end undecided costs a second try."""
        if (clears, played) not in self._known:
            more = np.maximum(self._trials - played, 1e-9)
            so_far = played * _angle(clears / max(played, 1))
            mean = (so_far + more * self._truths) / self._trials
            deviation = np.sqrt(more) / self._trials
            passes = ndtr((self._highs - mean) / deviation) - ndtr((self._lows - mean) / deviation)
            passes = np.maximum.accumulate(passes.clip(0, 1) * (self._trials > played), axis=-1)
            still_open = (1 - passes) ** TRIES
            batches = np.append(np.diff(more), MAX_TRIALS)
            self._known[clears, played] = more[0] + still_open @ batches
        return self._known[clears, played]


def _angle(rates: Floats | float) -> Floats:
    """The scale on which the standard error of a rate is one over the root of its trials."""
    return 2 * np.arcsin(np.sqrt(rates))
