"""A lever that `caps` a metric promises only to end a run, as lost, when the metric would pass it.

Then one batch gives the clear rate of every lower limit. Whatever relies on that tests it here.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from calibrate.games import Trials
from calibrate.games.interface import Number
from calibrate.games.metrics import CLEARED, Metric

REPLAYED_TRIALS = 40


class Breach(NamedTuple):
    """A run that a lower `limit` should have ended otherwise, and how it went at the highest."""

    limit: Number
    trial: int
    cleared: bool
    used: float
    still_cleared: bool


def cut_short(trials: Trials, metric: str, limit: Number) -> Trials:
    """The same runs under a lower limit. Only the outcomes, and the clears' metrics, are true."""
    runs = zip(trials.outcomes, Metric(metric).require(trials), strict=True)
    outcomes = [outcome if used <= limit else "died" for outcome, used in runs]
    return trials.model_copy(update={"outcomes": outcomes})


def first_breach(
    free: Trials, metric: str, limits: Iterable[Number], replay: Callable[[Number], Trials]
) -> Breach | None:
    """`replay` plays the seeds of the `free` runs at a lower limit."""
    cleared, used = CLEARED.values(free), Metric(metric).require(free)
    for limit in limits:
        promised, found = map(CLEARED.values, (cut_short(free, metric, limit), replay(limit)))
        for trial, outcome in enumerate(found):
            if outcome != promised[trial]:
                return Breach(limit, trial, bool(cleared[trial]), used[trial], bool(outcome))
    return None
