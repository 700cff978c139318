"""What a search is asked to do, what it asks of a level, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from calibrate.games import Trials
from calibrate.games.interface import Number
from calibrate.plan import LeverPlan, Target
from calibrate.stats.band import Band
from calibrate.tune.joint.readings import LevelSummaries, Point
from calibrate.tune.search.grid import LeverGrid
from calibrate.tune.search.interface import Reading, SettingValidator, Status

FEW_RUNS = 0.03


@dataclass(frozen=True)
class SearchProblem:
    """One level to tune. `grids` has the values that each lever may take, given its neighbours.

    `salts` are in order of preference. `expected` has the values that would make the curve
    smoothest, going by levels that are `gap` or more away, and `incumbent` those that ship.
    With `centred`, the rate should be in the middle half of the band. If the band `is_corrected`,
    players may fall to either side of it, so the nearer its middle the better.
    """

    level: int
    levers: Sequence[LeverPlan]
    grids: Sequence[LeverGrid]
    band: Band
    targets: Sequence[Target]
    salts: Sequence[int]
    expected: Sequence[Number]
    gap: int = 1
    incumbent: Point | None = None
    centred: bool = False
    is_corrected: bool = False

    @property
    def useful_rates(self) -> Band:
        """The band, without the rates that leave too few clears or losses to have a median."""
        runs = {target.metric.of for target in self.targets}
        low, high = self.band
        if "clears" in runs and low == 0:
            low = min(FEW_RUNS, high / 4)
        if "losses" in runs and high == 1:
            high = 1 - min(FEW_RUNS, (1 - low) / 4)
        return Band(low, high)

    def contains(self, point: Point) -> bool:
        return point.values == tuple(map(LeverGrid.nearest, self.grids, point.values))

    @property
    def start(self) -> Point:
        values = self.incumbent.values if self.incumbent else self.expected
        return Point(tuple(map(LeverGrid.nearest, self.grids, values)), self.salts[0])


class JointSimulator(SettingValidator[Point], Protocol):
    """One level. Whatever a method raises passes through the search."""

    def explore(self, point: Point, trials: int) -> Trials:
        """The first `trials` search trials of this point."""

    def confirm(self, point: Point, trials: int) -> Trials:
        """The same, on seeds that `explore` never uses."""


@dataclass(frozen=True)
class JointResult:
    """The best point of a level, or None if the guards rejected all that were tried.

    `reason` is a sentence for the designer, given unless the status is `in_band`. `medians` has one
    entry for each target. `scan` is what was read along the first lever, through the best point,
    and `lesson` all that other levels can learn from.
    """

    point: Point | None
    status: Status
    reason: str | None
    rate: float = 0
    medians: Sequence[float | None] = ()
    scan: tuple[Reading, ...] = ()
    lesson: LevelSummaries | None = None
