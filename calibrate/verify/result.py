"""What `verify` found."""

from collections import Counter
from typing import Literal, get_args

from pydantic import BaseModel, computed_field

from calibrate.games import Deal
from calibrate.measure.runner import Failure
from calibrate.plan.targets import OverallVerdict
from calibrate.project.bands import Runs
from calibrate.project.star_settings import Better
from calibrate.stats.band import Band
from calibrate.stats.estimator import Verdict
from calibrate.stats.median import MedianVerdict

FAR_OUT = 0.10
Duration = Literal["too_short", "too_long"]


class TargetVerdict(BaseModel):
    """`runs` counts the trials that the median is of. With too few there is no `interval`."""

    metric: str
    of: Runs
    range: tuple[float, float]
    verdict: MedianVerdict
    median: float | None
    interval: tuple[float, float] | None
    runs: int


class ExtraAllowance(BaseModel):
    """What `extra` more of a limit would do. `rescued` is the share of losses that it would win."""

    lever: str
    extra: int | float
    rate: float
    rescued: float | None
    trials: int


class StarsEarned(BaseModel):
    """`shares` of the `clears` met each of the row's `thresholds`. `[stars]` asked for `wanted`."""

    metric: str
    better: Better
    thresholds: tuple[int | float, ...]
    shares: tuple[float, ...]
    wanted: tuple[float, ...]
    par: int | float | None
    par_share: float | None
    clears: int


class LevelVerdict(BaseModel):
    """`seconds` is the median length of a clear; `excuse` is the ledger's reason for a miss.

    `medians` has each of the game's metrics among clears, and `progress` among losses.
    `problems` say why this version must not ship, whatever its rate: the game's failed assertions.
    """

    level: int
    verb: str
    verdict: OverallVerdict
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
    targets: list[TargetVerdict] = []
    extra: list[ExtraAllowance] = []
    stars: StarsEarned | None = None
    problems: list[str] = []

    @property
    def is_out(self) -> bool:
        return self.verdict in ("too_easy", "too_hard", "off_target")

    @property
    def deal(self) -> Deal:
        return Deal(level=self.level, intensity=self.intensity, salt=self.salt, knobs=self.knobs)


class Verification(BaseModel):
    """`locked` are the levels that `tune` leaves alone, however stale they are.

    `missed_by_tune` are those that it could not bring into band, in the game as it is now.
    `play_differently` are the locked or imported ones that no longer play as they did.
    `trials_reused` came from the trial store, and are not among `trials_played`.
    """

    game: str
    width: int | float | None
    has_table: bool
    levels: list[LevelVerdict]
    stale: dict[str, list[int]]
    locked: list[int] = []
    missed_by_tune: list[int] = []
    warnings: list[str] = []
    failures: list[Failure]
    trials_played: int
    trials_reused: int = 0
    play_differently: list[int] = []
    seconds_are_estimates: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> dict[str, int]:
        verdicts = Counter[str](level.verdict for level in self.levels)
        names = [*get_args(Verdict), *["off_target"] * any(one.targets for one in self.levels)]
        return {verdict: verdicts[verdict] for verdict in names}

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
    def refused(self) -> list[int]:
        """Levels with `problems`, which nothing excuses."""
        return [one.level for one in self.levels if one.problems]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not (self.refused or self.unexcused or self.needlessly_excused or self.failures)
