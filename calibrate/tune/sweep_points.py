"""Play the points of a sweep: each on trials of its own, or all of a limit's from one batch."""

import logging
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from pydantic import BaseModel

from calibrate.games import Deal, Trials
from calibrate.games.interface import Number
from calibrate.games.metrics import Metric
from calibrate.measure.caps import REPLAYED_TRIALS, cut_short, first_breach
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan, LeverPlan, Target
from calibrate.project.table import INTENSITY_DECIMALS
from calibrate.stats.estimator import interval
from calibrate.stats.median import judge_median
from calibrate.tune.search import NUDGES

log = logging.getLogger(__name__)

# A value of each setting that is swept.
Values = tuple[Number, ...]


class SweepMedian(BaseModel):
    """With no runs there is no `median`, and with too few no `interval`."""

    median: float | None
    interval: tuple[float, float] | None
    runs: int
    in_range: bool


class SweepPoint(BaseModel):
    """`on_target` says that the rate reads in band, and each of `medians` in its range.

    On a plateau, that also holds 2% to either side.
    """

    value: int | float
    rate: float
    interval: tuple[float, float]
    trials: int
    in_band: bool
    on_plateau: bool
    by_value: int | float | None = None
    medians: list[SweepMedian] = []
    on_target: bool = False


def snapped(lever: LeverPlan, value: float) -> Number:
    if not lever.step:
        value = float(f"{value:.5g}") if lever.in_knobs else round(value, INTENSITY_DECIMALS)
    return lever.nearest(value)


@dataclass(frozen=True)
class SweepAxis:
    lever: LeverPlan
    values: list[Number]
    shipped: Number | None

    def nudged(self, value: Number) -> list[Number]:
        return [] if self.lever.step else [snapped(self.lever, value * by) for by in NUDGES]

    @property
    def highest_needed(self) -> Number:
        return max([self.values[-1], *self.nudged(self.values[-1])])


@dataclass(frozen=True)
class SweepGrid:
    """With a `limit`, trials are played at its highest value only, and cut short for the rest."""

    level: LevelPlan
    deal: Deal
    profile: str
    trials: int
    axes: list[SweepAxis]
    limit: SweepAxis | None = None

    def deal_at(self, values: Values) -> Deal:
        deal = self.deal
        for axis, value in zip(self.axes, values, strict=True):
            deal = axis.lever.set_in(deal, value)
        return deal

    def series_at(self, values: Values) -> Series:
        deal = self.deal_at(values)
        if self.limit:
            deal = self.limit.lever.set_in(deal, self.limit.highest_needed)
        return Series.of(deal, Purpose.SWEEP, self.profile)

    def trials_at(self, values: Values, sampler: Sampler) -> Trials:
        played = sampler.trials(self.series_at(values), self.trials)
        if self.limit is None:
            return played
        lever = self.limit.lever
        return cut_short(played, str(lever.caps), lever.value_in(self.deal_at(values)))

    def nudged(self, values: Values) -> Iterator[Values]:
        for index, axis in enumerate(self.axes):
            for near in axis.nudged(values[index]):
                yield (*values[:index], near, *values[index + 1 :])

    def jobs(self) -> dict[str, Job[list[SweepPoint]]]:
        """One for each batch that is played."""
        batches: dict[str, list[Values]] = {}
        for values in product(*(axis.values for axis in self.axes)):
            batches.setdefault(self.series_at(values).key, []).append(values)
        spec = self.level.spec
        return {key: Job(spec, partial(_points, self, group)) for key, group in batches.items()}


def measure(runner: Runner, grid: SweepGrid) -> tuple[list[SweepPoint], str | None]:
    """The points, and the name of the limit whose values were read from one batch, if any."""
    label = f"Sweeping {' and '.join(axis.lever.name for axis in grid.axes)}"

    def run(limit: SweepAxis | None) -> list[list[SweepPoint]]:
        return list(runner.run(label, replace(grid, limit=limit).jobs()).values())

    # A lower limit leaves a clear as it was. How far a run had got when it was stopped is unknown.
    can_cut_short = all(target.metric.of == "clears" for target in grid.level.targets)
    limit = next((axis for axis in grid.axes if axis.lever.caps and can_cut_short), None)
    batches = run(limit)
    if limit and not all(batches):
        log.warning(
            "`%s` does more than end a run, though it has `caps`, so each value is played. "
            "Run `calibrate check` to see how.",
            limit.lever.name,
        )
        limit, batches = None, run(None)
    points = (point for batch in batches for point in batch)
    in_order = sorted(points, key=lambda point: (point.value, point.by_value or 0))
    return in_order, limit.lever.name if limit else None


def _points(grid: SweepGrid, batch: Sequence[Values], sampler: Sampler) -> list[SweepPoint]:
    """Empty, if they would rest on a promise that the game breaks."""
    if grid.limit and not _only_cuts_short(grid, grid.limit, batch[0], sampler):
        return []

    def read(values: Values) -> SweepPoint:
        return _point(grid.level, values, grid.trials_at(values, sampler))

    points = list(map(read, batch))
    for point, values in zip(points, batch, strict=True):
        nudged = map(read, grid.nudged(values))
        point.on_plateau = point.on_target and all(near.on_target for near in nudged)
    return points


def _only_cuts_short(grid: SweepGrid, limit: SweepAxis, values: Values, sampler: Sampler) -> bool:
    lever, series = limit.lever, grid.series_at(values)
    count = min(REPLAYED_TRIALS, grid.trials)
    free = sampler.trials(series, count)
    usual = statistics.median(Metric(str(lever.caps)).require(free))
    lower = min(limit.values[:-1] or limit.values, key=lambda value: abs(value - usual))

    def replay(value: Number) -> Trials:
        return sampler.play_afresh(lever.set_in(series.request(0, count), value))

    return not first_breach(free, str(lever.caps), [lower], replay)


def _point(level: LevelPlan, values: Values, trials: Trials) -> SweepPoint:
    count = len(trials.outcomes)
    in_band = not level.band.miss(trials.clears / count)
    medians = [_median(target, trials) for target in level.targets]
    return SweepPoint(
        value=values[0],
        by_value=values[1] if values[1:] else None,
        rate=trials.clears / count,
        interval=interval(trials.clears, count),
        trials=count,
        in_band=in_band,
        medians=medians,
        on_target=in_band and all(median.in_range for median in medians),
        on_plateau=False,
    )


def _median(target: Target, trials: Trials) -> SweepMedian:
    found, (low, high) = judge_median(target.metric.require(trials), target.range), target.range
    in_range = found.median is not None and low <= found.median <= high
    return SweepMedian(
        median=found.median, interval=found.interval, runs=found.count, in_range=in_range
    )
