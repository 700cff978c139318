"""What reading gives: tallies for the statistics, and an account of every row."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from calibrate.telemetry.marks import Identity
from calibrate.telemetry.rows import Rows
from calibrate.telemetry.sheet import Flags, is_among

LevelName = int | str


class KnownLevel(NamedTuple):
    """A level that the game or the bot has. `lever` names the knob tuned in place of intensity."""

    verb: str | None
    lever: str | None


class Example(BaseModel):
    file: str
    line: int
    text: str


class UnknownName(BaseModel):
    kind: Literal["level", "verb", "outcome", "event"]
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
    abandoned_are_failures: bool = False
    warnings: list[str] = []
    simulated: bool = False


class Span(NamedTuple):
    """Where one file's rows lie among all."""

    path: Path
    rows: slice
    identity: Identity


class Origin(NamedTuple):
    """The rows behind the tallies, kept while some name no deal. `levers` is by level."""

    rows: Rows
    spans: list[Span]
    levers: dict[str, str]

    def lacks_deal(self) -> Flags:
        rows, levels = self.rows, self.rows.names["level"]
        has_lever = is_among(levels, self.levers)
        knob = np.where(
            has_lever, np.isnan(rows.numbers("lever")), np.isnan(rows.numbers("intensity"))
        )
        return rows.named("level") & (knob | np.isnan(rows.numbers("salt")))


@dataclass(frozen=True)
class Telemetry:
    """The package's docstring describes `tallies`."""

    tallies: pd.DataFrame
    report: ReadingReport
    origin: Origin | None = field(default=None, repr=False)
