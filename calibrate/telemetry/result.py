"""What reading gives: tallies for the statistics, and an account of every row."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from calibrate.project.level_set import LevelSet
from calibrate.telemetry.marks import Identity
from calibrate.telemetry.names import UnknownName
from calibrate.telemetry.rows import Rows
from calibrate.telemetry.sheet import Flags, is_among
from calibrate.telemetry.tally import tally


class Example(BaseModel):
    file: str
    line: int
    text: str


class ReadingReport(BaseModel):
    """`read` is `used` plus all of `skipped`. `abandoned` counts attempts, not rows.

    `doubt` says why the clear rates cannot be believed as they were read.
    """

    files: list[str] = []
    read: int = 0
    used: int = 0
    skipped: dict[str, int] = {}
    examples: dict[str, Example] = {}
    unknown: list[UnknownName] = []
    abandoned: int = 0
    abandoned_are_failures: bool = False
    doubt: str | None = None
    warnings: list[str] = []
    simulated: bool = False


class Span(NamedTuple):
    """Where one file's rows lie among all."""

    path: Path
    rows: slice
    identity: Identity


class Origin(NamedTuple):
    """Every row that was read, and from where. `levers` names each level's lever."""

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
    """`source` is the tallies, or the rows themselves while some of them name no deal."""

    source: pd.DataFrame | Origin
    report: ReadingReport

    @cached_property
    def tallies(self) -> pd.DataFrame:
        """As the package describes them. Summed late, since `join_deals` would sum them again."""
        return tally(self.source.rows) if isinstance(self.source, Origin) else self.source

    def on_levels(self, levels: LevelSet) -> "Telemetry":
        played = self.tallies["level"].dropna().unique()
        chosen = [one for one in played if not isinstance(one, str) and one in levels]
        return Telemetry(self.tallies[self.tallies["level"].isin(chosen)], self.report)
