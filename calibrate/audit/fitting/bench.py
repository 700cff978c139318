"""Play the deals that people played, with other parameters and always on the same seeds."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from calibrate.audit.evidence import Floats, Indices, Mask, log_odds
from calibrate.audit.fitting.dials import Values
from calibrate.errors import GameError
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Series
from calibrate.plan import LevelPlan

Key = TypeVar("Key", bound=Hashable)


class Setting(NamedTuple):
    """Parameters to try, on these rows of the drop."""

    rows: Indices
    values: Values


@dataclass(frozen=True)
class Bench:
    """`series` has the unfitted bot's series for each row of the drop."""

    runner: Runner
    level_plans: Mapping[int, LevelPlan]
    series: Mapping[int, Series]

    def play(self, label: str, settings: Mapping[Key, Setting], trials: int) -> dict[Key, Mask]:
        """Which trials cleared under each setting, with a row a deal and a column a seed."""
        places: dict[int, list[tuple[Key, int]]] = defaultdict(list)
        wanted: dict[int, list[Series]] = defaultdict(list)
        for key, (rows, values) in settings.items():
            for index, row in enumerate(rows.tolist()):
                series = self.series[row].model_copy(update={"parameters": values})
                places[series.level].append((key, index))
                wanted[series.level].append(series)
        jobs = {
            level: Job(self.level_plans[level].spec, partial(_cleared, own, trials))
            for level, own in wanted.items()
        }
        played = self.runner.run(label, jobs)
        for failure in self.runner.failures:
            if failure.level in jobs:
                raise GameError(
                    f"The game kept failing on level {failure.level} with other parameters, all "
                    f"inside the ranges that it lists. Mend it or narrow them.\n{failure.message}"
                )
        cleared = {key: np.zeros((len(one.rows), trials), bool) for key, one in settings.items()}
        for level, own in places.items():
            for (key, index), outcomes in zip(own, played[level], strict=True):
                cleared[key][index] = outcomes
        return cleared


def log_odds_of(cleared: Mask) -> Floats:
    return log_odds(
        cleared.sum(axis=1, dtype=float), np.full(len(cleared), cleared.shape[1], float)
    )


def _cleared(series: Sequence[Series], count: int, sampler: Sampler) -> list[Mask]:
    return [
        np.array([outcome == "cleared" for outcome in sampler.trials(one, count).outcomes])
        for one in series
    ]
