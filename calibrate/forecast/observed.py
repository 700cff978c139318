"""What telemetry gives a forecast, joined to the game's own levels."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from calibrate.audit.bot_play import deal_played
from calibrate.audit.source import TelemetrySource
from calibrate.errors import InputError
from calibrate.games import Deal
from calibrate.plan import ProjectPlan
from calibrate.players.limits import limits_of
from calibrate.population import Population
from calibrate.population.quitting import Chances
from calibrate.project.table import Row
from calibrate.telemetry import KnownLevel, LevelName, ReadingReport
from calibrate.telemetry.game_columns import USUAL_METRICS

# A level that nobody has played loses players as the median of so many nearest levels does.
NEAREST_LEVELS = 9


@dataclass(frozen=True)
class Observed:
    """`seconds` is the mean length of an attempt, by level, where the data has it."""

    population: Population | None
    report: ReadingReport
    seconds: dict[Hashable, float]
    warnings: list[str]

    @classmethod
    def read(
        cls, source: TelemetrySource, plan: ProjectPlan, quit_after_days: float | None
    ) -> Self:
        known: dict[LevelName, KnownLevel] = {
            one.number: KnownLevel(one.verb, tuple(one.deal.knobs)) for one in plan.levels
        }
        telemetry = source.read(known, USUAL_METRICS)
        attempts, report = telemetry.attempts, telemetry.report
        if report.doubt:
            raise InputError(f"No forecast was made: {report.doubt}")
        population = Population.of(attempts, quit_after_days)
        if population and not population.histories.clears.any():
            raise InputError(
                f"No forecast was made: no player in {', '.join(report.files)} clears any level. "
                "Check that the export has the clears."
            )
        seconds = attempts.groupby("level", observed=True)["seconds"].mean().dropna().to_dict()
        warnings = [*report.warnings, *map(str, report.unknown)]
        return cls(population, report, seconds, [*warnings, *limits_of(population, attempts)])

    def deals(self, plan: ProjectPlan, otherwise: Mapping[int, Row]) -> dict[int, Deal]:
        """Each version that the game can build, by its number. The one played last comes last.

        A version that the telemetry does not name is taken to be the level's row in `otherwise`.
        """
        if self.population is None:
            return {}
        versions, histories = self.population.versions, self.population.histories
        recency = pd.Series(histories.row).groupby(versions.of_row[histories.row]).median()
        settings = versions.settings.assign(width=np.nan).to_dict("records")
        deals = {}
        for number in recency.sort_values().index:
            level = plan.by_level[int(histories.levels[versions.level[number]])]
            if deal := deal_played(level, settings[number]):
                deals[number] = deal
            elif level.number in otherwise:
                deals[number] = level.with_row(otherwise[level.number]).deal
        return deals

    def chances(self, levels: Sequence[int]) -> list[Chances] | None:
        """For `levels`: the best, and then the draws."""
        if self.population is None or (quitting := self.population.quitting) is None:
            return None
        played = np.array(self.population.histories.levels)
        nearest = np.abs(np.subtract.outer(levels, played)).argsort(axis=1, kind="stable")[
            :, :NEAREST_LEVELS
        ]
        is_new = played[nearest[:, 0]] != levels

        def on_levels(one: Chances) -> Chances:
            leave = one.leave[nearest[:, 0]]
            leave[is_new] = np.median(one.leave[nearest[is_new]], axis=1)
            return Chances(leave, one.skip)

        return [on_levels(one) for one in (quitting.best, *quitting.draws)]
