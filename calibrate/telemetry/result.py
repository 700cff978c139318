"""What reading gives: tallies for the statistics, and an account of every row."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd
from pydantic import BaseModel

LevelName = int | str

KEYS = ["level", "verb", "player", "intensity", "salt", "lever", "width"]
SUMS = [
    "attempts",
    "clears",
    "seconds_sum",
    "seconds_count",
    "clear_seconds_sum",
    "clear_seconds_count",
    "progress_sum",
    "progress_count",
]


class KnownLevel(NamedTuple):
    """A level that the game or the bot has. `lever` names the knob tuned in place of intensity."""

    verb: str | None
    lever: str | None


class Example(BaseModel):
    file: str
    line: int
    text: str


class UnknownName(BaseModel):
    kind: Literal["level", "verb", "outcome"]
    name: str
    rows: int
    nearest: str | None


class ReadingReport(BaseModel):
    """`read` is `used` plus all of `skipped`. `abandoned` counts attempts, not rows."""

    files: list[str] = []
    read: int = 0
    used: int = 0
    skipped: dict[str, int] = {}
    examples: dict[str, Example] = {}
    unknown: list[UnknownName] = []
    abandoned: int = 0
    warnings: list[str] = []
    simulated: bool = False


@dataclass(frozen=True)
class Telemetry:
    """`tallies` has one row for each of `KEYS`, with `SUMS` and `progress_max`."""

    tallies: pd.DataFrame
    report: ReadingReport
