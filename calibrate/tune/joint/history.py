"""Everything that a joint search has played, and the readings that follow from it."""

from collections.abc import Iterator, Mapping

import numpy as np

from calibrate.games import Trials
from calibrate.games.interface import Number
from calibrate.plan.targets import Assessment, assess, assessments
from calibrate.tune.joint.interface import JointSimulator, SearchProblem
from calibrate.tune.joint.readings import LevelSummaries, Point, PointSummary, TrialArrays, read
from calibrate.tune.search.grid import Floats
from calibrate.tune.search.history import Confirmations

# The limits at a band's edges are read from the same trials as the one in its middle.
EDGE_WEIGHT = 0.3
MOST_LIMITS = 200
# With this many trials of its own, a limit no longer rests on the promise that `caps` makes.
SELF_SUFFICIENT_TRIALS = 200


class JointHistory(Confirmations[Point, Assessment]):
    """Plays the level. Points that differ only in a capped lever share their trials."""

    def __init__(self, simulator: JointSimulator, problem: SearchProblem) -> None:
        super().__init__(simulator)
        self._simulator, self._problem = simulator, problem
        self._metrics = [target.metric for target in problem.targets]
        self._cap = next((i for i, lever in enumerate(problem.levers) if lever.caps), None)
        self._capped_metric = None if self._cap is None else problem.levers[self._cap].caps
        self._explored: dict[Point, TrialArrays] = {}
        self._confirming: dict[Point, TrialArrays] = {}
        self._own: dict[Point, TrialArrays] = {}
        self._of_interest: set[Point] = set()
        self._by_top: dict[Point, list[PointSummary]] = {}

    @property
    def readings(self) -> LevelSummaries:
        readings = [one for own in self._by_top.values() for one in own]
        return LevelSummaries(self._problem.level, self._problem.useful_rates, readings)

    @property
    def trials(self) -> int:
        return sum(map(self.played, self._own))

    def played(self, point: Point) -> int:
        return len(self._own[point].cleared) if point in self._own else 0

    def explored(self, point: Point) -> int:
        return len(self._explored[point].cleared) if point in self._explored else 0

    def top(self, point: Point) -> Point:
        """The point whose trials give the clear rate of this one, and of every lower limit."""
        if self._cap is None:
            return point
        return point.with_value(self._cap, self._problem.grids[self._cap].high)

    def tops(self, rows: Floats) -> Floats:
        """As `top`, for rows of values."""
        rows = rows.copy()
        if self._cap is not None:
            rows[:, self._cap] = self._problem.grids[self._cap].high
        return rows

    def explore(self, point: Point, more_trials: int) -> None:
        self._of_interest.add(point)
        self._explore(point, more_trials)

    def explore_limits(self, point: Point, more_trials: int) -> None:
        """Play the point's top, for the sake of the limits below it."""
        self._explore(self.top(point), more_trials)

    def describe(self, point: Point, trials: int) -> Assessment:
        """Figures from so many confirmation seeds, which is more than a quick verdict took."""
        problem = self._problem
        return assess(self._simulator.confirm(point, trials), problem.band, problem.targets)

    def _explore(self, point: Point, more_trials: int) -> None:
        trials = self._simulator.explore(point, self.explored(point) + more_trials)
        self._explored[point] = self._runs(trials)
        self._pool(point)

    def _looks_at(self, setting: Point) -> Iterator[Assessment]:
        def trials_in(count: int) -> Trials:
            trials = self._simulator.confirm(setting, count)
            self._confirming[setting] = self._runs(trials)
            return trials

        return assessments(trials_in, self._problem.band, self._problem.targets)

    def _runs(self, trials: Trials) -> TrialArrays:
        names = [metric.name for metric in self._metrics]
        return TrialArrays.of(
            trials, [*names, self._capped_metric] if self._capped_metric else names
        )

    def _pool(self, setting: Point) -> None:
        parts = (self._explored.get(setting), self._confirming.get(setting))
        own = self._own[setting] = TrialArrays.joined([part for part in parts if part])
        top = self.top(setting)
        if self._cap is None or self._capped_metric is None:
            self._by_top[top] = [read(setting, own, own, self._metrics)]
        else:
            self._by_top[top] = list(self._read_limits(top, self._cap, self._capped_metric))

    def _read_limits(self, top: Point, cap: int, name: str) -> Iterator[PointSummary]:
        played = {one.values[cap]: runs for one, runs in self._own.items() if self.top(one) == top}
        weights = self._limits_in_band(played, cap, name)
        # The top is there for the limits below it, and is mostly far too easy to be of interest.
        weights |= dict.fromkeys(played.keys() - {top.values[cap]}, 1)
        if top in self._of_interest or top in self.confirmations:
            weights[top.values[cap]] = 1
        for limit, weight in sorted(weights.items()):
            own = played.get(limit)
            parts = [own] if own else []
            if not own or len(own.cleared) < SELF_SUFFICIENT_TRIALS:
                parts += [runs.capped(name, limit) for at, runs in played.items() if at > limit]
            if parts:
                point = top.with_value(cap, limit)
                yield read(point, own, TrialArrays.joined(parts), self._metrics, weight)

    def _limits_in_band(
        self, played: Mapping[Number, TrialArrays], cap: int, name: str
    ) -> dict[Number, float]:
        """Those nearest to the band's edges and middle, each with the weight of its reading."""
        band, grid = self._problem.band, self._problem.grids[cap]
        runs = TrialArrays.joined([*played.values()])
        allowed = np.repeat([*played], [len(one.cleared) for one in played.values()])
        needed = np.where(runs.cleared, runs.columns[name], np.inf)
        # The rate changes only at a limit that some run just needed.
        some = np.sort(needed)[:: 1 + len(needed) // MOST_LIMITS].clip(grid.low, max(played))
        limits = grid.low + grid.step * np.unique(np.ceil((some - grid.low) / grid.step - 1e-9))
        counts = allowed >= limits[:, None] - 1e-9
        rates = (counts & (needed <= limits[:, None])).sum(axis=1) / counts.sum(axis=1).clip(1)
        aims = (band.low, EDGE_WEIGHT), (band.high, EDGE_WEIGHT), (band.middle, 1)
        return {
            grid.nearest(float(limits[np.abs(rates - aim).argmin()])): weight
            for aim, weight in aims
        }
