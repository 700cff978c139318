"""How the bot does on each version of a level that a forecast needs."""

import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from calibrate.audit.bot_play import play_series
from calibrate.games import Deal, Trials
from calibrate.games.metrics import Metric
from calibrate.measure.cache_validation import validate_cache
from calibrate.measure.runner import Runner
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan, ProjectPlan
from calibrate.project.table import Row

# A row does not say how many trials its rate is from. This many is usual.
TRIALS_OF_A_ROW = 150


@dataclass(frozen=True)
class LevelVersion:
    """`recorded_rate` is the bot's, from a table. It is None for a version that is to be played."""

    level: int
    intensity: float
    salt: int
    knobs: tuple[tuple[str, float], ...]
    recorded_rate: float | None = None

    @classmethod
    def of(cls, deal: Deal, recorded_rate: float | None = None) -> Self:
        knobs = tuple(sorted(deal.knobs.items()))
        return cls(deal.level, deal.intensity, deal.salt, knobs, recorded_rate)

    @property
    def deal(self) -> Deal:
        return Deal(
            level=self.level, intensity=self.intensity, salt=self.salt, knobs=dict(self.knobs)
        )


@dataclass(frozen=True)
class BotRate:
    clears: float
    trials: int
    seconds: float | None = None


def shipping(level: LevelPlan, *, use_rows: bool) -> LevelVersion:
    return LevelVersion.of(
        level.deal, level.row.rate if use_rows and not level.staleness() else None
    )


def earlier(level: LevelPlan, row: Row, *, use_rows: bool) -> LevelVersion:
    """A row of an older table. If the game has changed since, only the row knows how it played."""
    deal, was = level.with_row(row).deal, row.tuned_for
    is_same_game = was is None or was.fingerprint == level.spec.fingerprint
    if deal == level.deal and (
        is_same_game or (row.rate == level.row.rate and not level.staleness())
    ):
        return shipping(level, use_rows=use_rows)
    is_recorded = (use_rows or not is_same_game) and not row.was_edited
    return LevelVersion.of(deal, row.rate if is_recorded else None)


def measure(
    runner: Runner, plan: ProjectPlan, versions: Iterable[LevelVersion], trials: int
) -> Mapping[LevelVersion, BotRate]:
    """It plays the audit's trials, so each command reuses the other's."""
    rates, series = {}, {}
    for one in versions:
        if one.recorded_rate is None:
            series[one] = Series.of(one.deal, Purpose.AUDIT, plan.by_level[one.level].profile)
        else:
            rates[one] = BotRate(one.recorded_rate * TRIALS_OF_A_ROW, TRIALS_OF_A_ROW)
    if series:
        levels = {one.level for one in series}
        validate_cache(runner, (plan.by_level[level].spec for level in levels), Purpose.AUDIT)
        rates |= play_series(runner, plan, "Measuring the bot", series, trials, _bot_rate)
    return rates


def _bot_rate(trials: Trials) -> BotRate:
    seconds = Metric("seconds").values(trials)
    return BotRate(
        trials.clears, len(trials.outcomes), statistics.fmean(seconds) if seconds else None
    )
