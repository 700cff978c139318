"""One table's forecast: the cohort is sent through it once for each draw of what is not known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from calibrate.forecast.result import CohortTotals, LevelOutlook, Predicted
from calibrate.population import Cohort
from calibrate.population.progression import send_through
from calibrate.population.quitting import Chances
from calibrate.stats.shares import TAIL
from calibrate.tabular import Floats


@dataclass(frozen=True)
class Outlook:
    """Each array has a row for the best values and then one for each draw.

    `by_level` is keyed by the fields of `LevelOutlook`, and `totals` by those of `CohortTotals`.
    """

    by_level: dict[str, Floats]
    totals: dict[str, Floats]

    @classmethod
    def of(
        cls, cohorts: Sequence[Cohort], chances: Sequence[Chances], ease: Floats, seconds: Floats
    ) -> Self:
        """`seconds` is the length of an attempt at each level, or NaN."""
        cohorts = [replace(one, ease=own) for one, own in zip(cohorts, ease, strict=True)]
        journeys = list(map(send_through, cohorts, chances))
        reach, attempts, clears = (
            np.array([getattr(one, name) for one in journeys])
            for name in ("reach", "attempts", "clears")
        )
        minutes, came = attempts * seconds / 60, np.maximum(reach, np.finfo(float).tiny)
        by_level = {
            "rate": clears / np.maximum(attempts, np.finfo(float).tiny),
            "cohort_rate": np.array([one.rates() for one in cohorts]),
            "reach": reach,
            "attempts": attempts / came,
            "minutes": minutes / came,
        }
        totals = {
            "finish": np.array([one.finish for one in journeys]),
            "levels": reach.sum(axis=1),
            "attempts": attempts.sum(axis=1),
            "minutes": minutes.sum(axis=1),
        }
        return cls(by_level, totals)

    def level(self, place: int) -> LevelOutlook:
        figures: dict[str, object] = {}
        for name, values in self.by_level.items():
            if found := _predicted(values[:, place]):
                figures |= {name: found.value, f"{name}_interval": found.interval}
        return LevelOutlook.model_validate(figures)

    def total(self, less: "Outlook | None" = None) -> CohortTotals:
        values = {
            name: one - (less.totals[name] if less else 0) for name, one in self.totals.items()
        }
        return CohortTotals.model_validate({name: _predicted(one) for name, one in values.items()})


def _predicted(values: Floats) -> Predicted | None:
    if np.isnan(values[0]):
        return None
    low, high = np.quantile(values[1:], [TAIL, 1 - TAIL])
    return Predicted(value=values[0], interval=(min(low, values[0]), max(high, values[0])))
