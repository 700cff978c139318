"""The two searches behind one call. A level's levers and targets say which it gets."""

import math
from dataclasses import dataclass, field
from statistics import fmean

from calibrate.games import Trials
from calibrate.games.metrics import Metric
from calibrate.plan import LevelPlan, LeverPlan
from calibrate.plan.lever import RESOLUTION
from calibrate.tune.joint import (
    JointPrior,
    JointResult,
    JointSimulator,
    Point,
    SearchProblem,
    search_jointly,
)
from calibrate.tune.search import LeverGrid, Prior, Setting, search


def grid_of(lever: LeverPlan) -> LeverGrid:
    if lever.step:
        return LeverGrid.stepped(*lever.span, lever.step, lever.default)
    return LeverGrid.continuous(*lever.span, lever.default, RESOLUTION)


def needs_joint_search(level: LevelPlan) -> bool:
    """With one lever and only outcomes to go by, a model of that one curve's shapes does better."""
    return bool(len(level.levers) > 1 or level.lever.caps or level.targets)


def find(
    simulator: JointSimulator, problem: SearchProblem, prior: Prior | JointPrior
) -> JointResult:
    """The kind of prior chooses the search."""
    if isinstance(prior, JointPrior):
        return search_jointly(simulator, problem, prior)
    shipped = problem.incumbent
    incumbent = shipped and Setting(shipped.values[0], shipped.salt)
    level, (grid,) = SingleLeverSimulator(simulator), problem.grids
    centred = problem.centred or problem.is_corrected
    found = search(level, grid, problem.band, problem.salts, prior, incumbent, centred=centred)
    point = found.setting and _point(found.setting)
    return JointResult(point, found.status, found.reason, found.rate, scan=found.readings)


@dataclass
class SingleLeverSimulator:
    """A level as the search over one lever sees it: counts of clears, and means of losses."""

    simulator: JointSimulator
    _explored: dict[Setting, Trials] = field(default_factory=dict)
    _confirmed: dict[Setting, Trials] = field(default_factory=dict)

    def explore(self, setting: Setting, trials: int) -> int:
        self._explored[setting] = self.simulator.explore(_point(setting), trials)
        return self._explored[setting].clears

    def confirm(self, setting: Setting, trials: int) -> int:
        self._confirmed[setting] = self.simulator.confirm(_point(setting), trials)
        return self._confirmed[setting].clears

    def losses(self, setting: Setting) -> tuple[float | None, float | None]:
        played = [one[setting] for one in (self._explored, self._confirmed) if setting in one]
        progress, seconds = (
            [value for trials in played for value in Metric(name, "losses").values(trials)]
            for name in ("progress", "seconds")
        )
        # The log of the mean, since a run may be lost at once.
        is_timed = any(seconds)
        return fmean(progress) if progress else None, math.log(fmean(seconds)) if is_timed else None

    def rejection(self, setting: Setting) -> str | None:
        return self.simulator.rejection(_point(setting))

    def final_rejection(self, setting: Setting) -> str | None:
        return self.simulator.final_rejection(_point(setting))


def _point(setting: Setting) -> Point:
    return Point((setting.value,), setting.salt)
