"""What a tune did."""

from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel

from calibrate.measure.runner import Failure
from calibrate.plan.targets import Assessment, OverallVerdict
from calibrate.project.table import Row, TunedFor
from calibrate.stats.band import Band
from calibrate.tune.curve_bias import CurveBias
from calibrate.tune.refusals import Refusal
from calibrate.tune.stars import StarChanges

Action = Literal[
    "kept",  # Nothing about it changed, so it cost no trial.
    "held",  # It was measured again, and its setting stays.
    "moved",  # The same layout, with a new intensity or lever.
    "redealt",  # A new salt.
    "new",  # It was tuned for the first time.
    "locked",
    "skipped",  # `--levels` or `--new-only` left it out.
    "unreached",  # The budget ran out first.
    "failed",  # The game kept failing on it.
]


class Remeasurement(BaseModel):
    """How a level's old setting measures in the game as it is now."""

    verdict: OverallVerdict
    rate: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, found: Assessment) -> Self:
        return cls(verdict=found.verdict, rate=found.rate.rate, interval=found.rate.interval)


class LevelChange(BaseModel):
    """`residual` is the part of its correction, in log-odds, that a floor or ceiling refused.

    `warnings` are signs that the level, or its clear rate, is not what it seems.
    """

    level: int
    verb: str
    action: Action
    band: Band
    residual: float
    causes: list[str]
    before: Row | None
    recheck: Remeasurement | None
    row: Row
    refusal: Refusal | None = None
    warnings: list[str] = []

    @property
    def rate_now(self) -> float | None:
        """How the old setting clears in the game as it is now."""
        measured = self.recheck or self.refusal
        return measured.rate if measured else None

    @property
    def in_band_before_tuning(self) -> bool:
        if self.recheck:
            return self.recheck.verdict == "in_band" and self.row.status != "fixed"
        was_measured = self.action in ("held", "moved", "redealt", "new")
        return not was_measured and self.row.status == "in_band"


class InBandCounts(BaseModel):
    """Rows in band: as last tuned, in the game as it is now, and after this tune.

    A fresh tune does not measure the old rows, so it cannot give the second. Rows that are left
    out of date count only in the first.
    """

    before_change: int
    after_change: int | None
    after_tuning: int


class Tuning(BaseModel):
    """`stale` has the rows that were left out of date, by cause.

    `play_differently` are the locked or imported levels that no longer play as they did.
    """

    game: str
    dry_run: bool
    table_changed: bool
    exports: list[Path]
    trials_played: int
    in_band: InBandCounts
    levels: list[LevelChange]
    removed: list[int]
    stale: dict[str, list[int]]
    leans: list[CurveBias]
    warnings: list[str]
    failures: list[Failure]
    stars: StarChanges = StarChanges()
    play_differently: list[int] = []

    def levels_that(self, *actions: Action) -> list[LevelChange]:
        return [change for change in self.levels if change.action in actions]


class Measurement(NamedTuple):
    """All the trials that a search played at one setting."""

    value: float
    salt: int
    clears: int
    trials: int


class SearchTrace(BaseModel):
    """All that one search played, and the game and band that it was played for."""

    tuned_for: TunedFor | None
    readings: tuple[Measurement, ...]


class SearchTraces(BaseModel):
    """Each level's latest search, kept for the report."""

    levels: dict[int, SearchTrace] = {}
