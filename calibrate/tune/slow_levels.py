"""Find the levels that would spend a time budget alone, so that they can wait for the rest."""

import math
import time
from collections.abc import Mapping, Sequence
from functools import partial

from calibrate.measure.runner import TRIALS_PER_SHARE, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan
from calibrate.project.level_set import name_levels

TIMING_SHARE_OF_BUDGET = 0.2
# A level is slow if tuning it would take this much of the budget, and many times a quick one's.
SLOW_SHARE_OF_BUDGET = 0.1
TIMES_A_QUICK_LEVEL = 5
# A first trial may load the level, and any may meet a busy machine.
TIMINGS = 2


def slow_levels(runner: Runner, levels: Sequence[LevelPlan]) -> dict[int, float]:
    """The seconds that a trial takes, on each level that is slow for this budget."""
    minutes, trials = runner.budget.minutes, runner.budget.trials
    timed = levels if trials is None else levels[: int(trials * TIMING_SHARE_OF_BUDGET / TIMINGS)]
    if not minutes:
        return {}
    affordable = 60 * minutes * SLOW_SHARE_OF_BUDGET / TRIALS_PER_SHARE
    with runner.spending_at_most(TIMING_SHARE_OF_BUDGET):
        seconds = runner.run_each("Timing the levels", timed, partial(_trial_seconds, affordable))
    # If the time went on a single level, there is none to compare it with, and no need to.
    quick = sorted(seconds.values())[len(seconds) // 4] if len(seconds) > 1 else 0
    limit = max(affordable, TIMES_A_QUICK_LEVEL * quick)
    return {level: took for level, took in seconds.items() if took > limit}


def unfinished_in_words(slow: Mapping[int, float]) -> list[str]:
    if not slow:
        return []
    minutes = math.ceil(sum(slow.values()) * TRIALS_PER_SHARE / 60)
    return [
        f"Slow to play, so left until last and not finished: {name_levels(slow)}. A trial takes "
        f"up to {max(slow.values()):.2g} s, so tuning needs roughly {minutes} min of play. "
        "Raise --max-minutes, or find what makes the game slow there."
    ]


def _trial_seconds(affordable: float, level: LevelPlan, sampler: Sampler) -> float:
    series, fastest = Series.of(level.deal, Purpose.SEARCH, level.profile), math.inf
    for trial in range(TIMINGS):
        started = time.perf_counter()
        sampler.play_afresh(series.request(trial, trial + 1))
        if (fastest := min(fastest, time.perf_counter() - started)) <= affordable:
            break
    return fastest
