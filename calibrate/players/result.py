"""What `players` finds. Intervals are 95%, and a figure that the data cannot give is None."""

from typing import Literal

from pydantic import BaseModel

from calibrate.audit.result import Figure, Interval, Precise, Rounded
from calibrate.telemetry import LevelName, ReadingReport

Cause = Literal["leak", "hard", "usual"]


class PlayersMedian(BaseModel):
    median: Precise
    interval: tuple[Precise, Precise] | None
    attempts: int


class LevelPlayers(BaseModel):
    """`rate` counts every attempt, and so favours those who were good enough to get here.

    `cohort_rate` is the share of first attempts that would clear if everyone who began played it.
    `attempts_to_clear` is the mean of those who cleared it, and `never_clear` a share of those who
    tried it. `reach` and `lost` are shares of those who begin: they attempt it, or go no further.
    `medians` are by a name such as `seconds of clears`.
    """

    level: LevelName
    attempts: int
    clears: int
    rate: Figure
    rate_interval: Interval | None
    players: int | None = None
    still_playing: int | None = None
    cohort_rate: Figure = None
    cohort_rate_interval: Interval | None = None
    attempts_to_clear: Figure = None
    attempts_to_clear_interval: Interval | None = None
    never_clear: Figure = None
    never_clear_interval: Interval | None = None
    reach: Figure = None
    reach_interval: Interval | None = None
    lost: Figure = None
    lost_interval: Interval | None = None
    medians: dict[str, PlayersMedian] = {}


class LevelLoss(BaseModel):
    """A level that loses players: `lost` of those who begin, and `players` of those in the data.

    `expected_players` is how many its failures and clears would lose on any other level.
    """

    level: LevelName
    cause: Cause
    lost: Rounded
    players: int
    after_a_clear: int
    expected_players: Rounded


class SkillSpread(BaseModel):
    """`spread` is a standard deviation, and `retry` what a second try gains, both in log-odds.

    `weak` and `strong` are the clear rates at the 10th and 90th percentiles of skill, on a level
    that the middle player clears half the time.
    """

    spread: Rounded
    spread_interval: Interval
    weak: Rounded
    strong: Rounded
    retry: Figure
    retry_interval: Interval | None


class LevelDifference(BaseModel):
    """Each pair is the first side's, then the second's, for the same players.

    `leave` is the share of those who get here that go no further. `change` is the second side's
    `cohort_rate` less the first's. The two verdicts allow for the number of levels tested.
    """

    level: LevelName
    players: tuple[int, int]
    cohort_rate: tuple[Rounded, Rounded]
    change: Rounded
    change_interval: Interval
    rate_changed: bool
    leave: tuple[Rounded, Rounded] | None = None
    leave_changed: bool = False
    reach: tuple[Rounded, Rounded] | None = None


class Change(BaseModel):
    """Two builds, groups, platforms or periods. `shift` is in log-odds, and common to all levels.

    `reach_change` is the second side's `reach` of `reach_level` less the first's.
    """

    by: str
    sides: tuple[str, str]
    players: tuple[int, int]
    verdict: str
    levels: list[LevelDifference]
    shift: Figure = None
    shift_interval: Interval | None = None
    reach_level: LevelName | None = None
    reach_change: Figure = None
    reach_change_interval: Interval | None = None


class Players(BaseModel):
    """`beginners` are the players whose history starts in the data. The rest began before it.

    A player has quit after `quit_after_days` with no attempt. `costliest` is the most costly first.
    """

    simulated: bool
    rows: ReadingReport
    players: int | None = None
    beginners: int | None = None
    still_playing: int | None = None
    quit_after_days: Figure = None
    skill: SkillSpread | None = None
    levels: list[LevelPlayers]
    costliest: list[LevelLoss] = []
    leaks: list[LevelLoss] = []
    change: Change | None = None
    warnings: list[str]
