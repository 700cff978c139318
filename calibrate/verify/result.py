"""What `verify` found."""

from collections import Counter
from typing import Literal, get_args

from pydantic import BaseModel, computed_field

from calibrate.games import Deal
from calibrate.measure.runner import Failure
from calibrate.stats.band import Band
from calibrate.stats.estimator import Verdict

FAR_OUT = 0.10
Duration = Literal["too_short", "too_long"]


class LevelVerdict(BaseModel):
    """`seconds` is the median length of a clear; `excuse` is the ledger's reason for a miss.

    `medians` has each of the game's metrics among clears, and `progress` among losses.
    """

    level: int
    verb: str
    verdict: Verdict
    rate: float
    interval: tuple[float, float]
    trials: int
    band: Band
    intensity: float
    salt: int
    knobs: dict[str, int | float]
    profile: str
    fingerprint: str | None
    outcomes: dict[str, int]
    lost_seed: int | None
    seconds: float | None
    seconds_band: tuple[float, float] | None
    duration: Duration | None
    excuse: str | None
    medians: dict[str, float] = {}

    @property
    def is_out(self) -> bool:
        return self.verdict in ("too_easy", "too_hard")

    @property
    def deal(self) -> Deal:
        return Deal(level=self.level, intensity=self.intensity, salt=self.salt, knobs=self.knobs)


class Verification(BaseModel):
    """`locked` are the levels that `tune` leaves alone, however stale they are."""

    game: str
    width: int | float | None
    has_table: bool
    levels: list[LevelVerdict]
    stale: dict[str, list[int]]
    locked: list[int] = []
    warnings: list[str] = []
    failures: list[Failure]
    trials_played: int
    seconds_are_estimates: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> dict[str, int]:
        verdicts = Counter(level.verdict for level in self.levels)
        return {verdict: verdicts[verdict] for verdict in get_args(Verdict)}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def far_out(self) -> list[int]:
        """Levels that read more than ten points outside their band."""
        return [one.level for one in self.levels if abs(one.band.miss(one.rate)) > FAR_OUT]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unexcused(self) -> list[int]:
        """Levels out of band that the ledger does not list."""
        return [one.level for one in self.levels if one.is_out and not one.excuse]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def needlessly_excused(self) -> list[int]:
        """Levels that the ledger lists, though they are in band."""
        return [one.level for one in self.levels if one.verdict == "in_band" and one.excuse]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not (self.unexcused or self.needlessly_excused or self.failures)
