"""What `forecast` predicts. Intervals are 95%, and a figure that cannot be given is None."""

from pydantic import BaseModel

from calibrate.audit.result import Figure, Interval, Rounded


class Predicted(BaseModel):
    value: Rounded
    interval: Interval


class CohortTotals(BaseModel):
    """For each player who begins: the chance of getting past the last level, and what they play."""

    finish: Predicted
    levels: Predicted
    attempts: Predicted
    minutes: Predicted | None = None


class LevelOutlook(BaseModel):
    """As in `players`. `attempts` and `minutes` are for each player who reaches the level."""

    rate: Rounded
    rate_interval: Interval
    cohort_rate: Rounded
    cohort_rate_interval: Interval
    reach: Rounded
    reach_interval: Interval
    attempts: Rounded
    attempts_interval: Interval
    minutes: Figure = None
    minutes_interval: Interval | None = None


class LevelForecast(LevelOutlook):
    """`players` is how many of the cohort reach it. `before` is for the table that players had."""

    level: int
    players: int
    changed: bool = False
    before: LevelOutlook | None = None


class Forecast(BaseModel):
    """`cohort` is the number of players who begin: as in the telemetry, or else a round number.

    `assumptions` has what was taken for granted, for want of data. `change` is `totals` less
    `before`. Its intervals are narrower than theirs, since most of their errors are shared.
    """

    simulated: bool
    from_telemetry: bool
    cohort: int
    totals: CohortTotals
    before: CohortTotals | None
    change: CohortTotals | None
    levels: list[LevelForecast]
    assumptions: list[str]
    warnings: list[str]
    trials_played: int = 0
