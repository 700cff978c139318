"""All that is fitted from one body of telemetry. Each part is worked out when first asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from calibrate.population.activity import Activity
from calibrate.population.funnel import Funnel
from calibrate.population.histories import Histories
from calibrate.population.quitting import Quitting
from calibrate.population.skill import SkillFit, fit_skill
from calibrate.population.versions import Versions
from calibrate.telemetry import deal_columns


@dataclass(frozen=True)
class Population:
    histories: Histories
    versions: Versions
    activity: Activity

    @classmethod
    def of(cls, attempts: pd.DataFrame, quit_after_days: float | None = None) -> Self | None:
        """From `Telemetry.attempts`. None if it names no players."""
        if (histories := Histories.of(attempts)) is None:
            return None
        versions = Versions.of(attempts, histories, deal_columns(attempts.columns))
        return cls(histories, versions, Activity.of(histories, quit_after_days))

    @cached_property
    def skill(self) -> SkillFit:
        return fit_skill(self.histories, self.versions.of_row)

    @cached_property
    def funnel(self) -> Funnel | None:
        """None unless levels are played in order, and the data can tell who has left."""
        if not self.histories.is_sequence or self.activity.is_too_short:
            return None
        return Funnel.of(self.histories, self.activity.weight)

    @cached_property
    def quitting(self) -> Quitting | None:
        return Quitting.fit(self.histories, self.activity.settled) if self.funnel else None
