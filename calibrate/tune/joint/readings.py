"""What the joint search keeps of its trials: for each point, a clear rate and a few quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from calibrate.games import Trials
from calibrate.games.interface import Number
from calibrate.games.metrics import CLEARED, Metric
from calibrate.stats.band import Band
from calibrate.tune.search.grid import Floats

PROGRESS = "progress"


class Point(NamedTuple):
    """One way to ship a level: a value for each of its levers, and a salt."""

    values: tuple[Number, ...]
    salt: int

    def with_value(self, lever: int, value: Number) -> "Point":
        return Point((*self.values[:lever], value, *self.values[lever + 1 :]), self.salt)


class Quartiles(NamedTuple):
    """Of so many `runs`. Ties are spread out, so a metric in whole numbers moves smoothly."""

    runs: int
    lower: float
    median: float
    upper: float
    are_whole: bool

    @classmethod
    def of(cls, values: Floats) -> Self:
        distinct, counts = np.unique(values, return_counts=True)
        shares = (counts.cumsum() - counts / 2) / len(values)
        lower, median, upper = np.interp((0.25, 0.5, 0.75), shares, distinct).tolist()
        return cls(len(values), lower, median, upper, bool((distinct % 1 == 0).all()))


class PointSummary(NamedTuple):
    """`weight` is under 1 where other readings were taken from the same trials."""

    point: Point
    clears: int
    trials: int
    mean_progress: float | None
    quartiles: dict[Metric, Quartiles]
    weight: float = 1


class LevelSummaries(NamedTuple):
    """All that one level's search read."""

    level: int
    band: Band
    readings: Sequence[PointSummary]


@dataclass(frozen=True)
class TrialArrays:
    """Trials as arrays. Progress that the game did not send is not a number."""

    cleared: NDArray[np.bool_]
    columns: dict[str, Floats]

    @classmethod
    def of(cls, trials: Trials, names: Sequence[str]) -> Self:
        """Progress is kept too, since it says which way to go where no run clears."""
        progress = trials.progress or [np.nan] * len(trials.outcomes)
        columns = {PROGRESS: progress} | {name: Metric(name).require(trials) for name in names}
        arrays = {name: np.array(column, float) for name, column in columns.items()}
        return cls(np.array(CLEARED.values(trials), bool), arrays)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = {
            name: np.concatenate([part.columns[name] for part in parts])
            for name in parts[0].columns
        }
        return cls(np.concatenate([part.cleared for part in parts]), columns)

    def values(self, metric: Metric) -> Floats:
        column = self.columns[metric.name]
        wanted = True if metric.of == "all" else self.cleared == (metric.of == "clears")
        return column[wanted & ~np.isnan(column)]

    def capped(self, name: str, limit: float) -> "TrialArrays":
        """As if played under a lower limit. Only its clears have the right metrics."""
        return TrialArrays(self.cleared & (self.columns[name] <= limit), self.columns)


def read(
    point: Point,
    own: TrialArrays | None,
    pooled: TrialArrays,
    metrics: Sequence[Metric],
    weight: float = 1,
) -> PointSummary:
    """`own` runs were played at the point. `pooled` ones add those played under higher limits."""
    quartiles = {}
    for metric in metrics:
        runs = pooled if metric.of == "clears" else own
        if runs and len(values := runs.values(metric)):
            quartiles[metric] = Quartiles.of(values)
    progress = own.values(Metric(PROGRESS)) if own else np.zeros(0)
    mean_progress = float(progress.mean()) if progress.any() else None
    clears, trials = int(pooled.cleared.sum()), len(pooled.cleared)
    return PointSummary(point, clears, trials, mean_progress, quartiles, weight)
