"""A playtest, as planned."""

from pydantic import BaseModel

from calibrate.audit.result import Rounded
from calibrate.measure.runner import Failure


class TesterGroup(BaseModel):
    """These people each play `levels` in order, in about `minutes`, and then `spare_levels`."""

    people: int
    levels: list[int]
    spare_levels: list[int]
    minutes: Rounded


class LevelToTest(BaseModel):
    """`minutes` is one person's. `gain` is in levels brought into band, anywhere in the table."""

    level: int
    verb: str
    people: int
    minutes: Rounded
    gain: Rounded


class Playtest(BaseModel):
    """Of `tunable_levels`, `in_band_before` and `in_band_after` are expected in band for players.

    Both are after `audit --write` and `tune`: on the `attempts_known`, and with the playtest too.
    `levels` has the most useful first.
    """

    people: int
    minutes: float
    most_attempts: int
    groups: list[TesterGroup]
    levels: list[LevelToTest]
    tunable_levels: int
    in_band_before: Rounded
    in_band_after: Rounded
    gain: Rounded
    attempts_known: int
    simulated: bool
    warnings: list[str]
    failures: list[Failure]
    trials_played: int
