"""Tune one level: see whether its row still holds, and search for a better one if not."""

import math
from dataclasses import dataclass

from calibrate.games import Deal
from calibrate.measure.guards import Guards
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan, LeverPlan
from calibrate.project.table import Row, SearchedRange, Status
from calibrate.stats.estimator import Estimate
from calibrate.tune.search import LeverGrid, Measurement, Prior, SearchResult, Setting, search

RATE_DECIMALS = 3
# A level that stays out of band is moved only if that brings it this much nearer.
WORTH_A_CHANGE = 0.05
ROUGH_TRIALS = 20


@dataclass(frozen=True)
class TunedLevel:
    """A level's new row. `recheck` is how its old setting measures now, if it had one."""

    row: Row
    recheck: Estimate | None = None
    readings: tuple[Measurement, ...] = ()


def grid_of(lever: LeverPlan) -> LeverGrid:
    if lever.step:
        return LeverGrid.stepped(*lever.span, lever.step, lever.default)
    return LeverGrid.continuous(*lever.span, lever.default)


def is_allowed(level: LevelPlan) -> bool:
    """Whether the project's settings let the row's deal ship."""
    row, value = level.row, level.value
    deal = level.deal_at(level.values, row.salt)
    return (
        row.setting == (deal.intensity, deal.salt, deal.knobs)
        and level.is_within_span
        # A live game's own value may lie between the steps that the tuner takes.
        and (row.imported or math.isclose(grid_of(level.lever).nearest(value), value))
        and row.salt not in level.banned_salts
    )


def is_current(level: LevelPlan) -> bool:
    """Whether nothing is known to have changed that could give the row another result."""
    row = level.row
    return (
        row.status != "unmeasured"
        and not level.staleness()
        and (row.status == "fixed") == level.spec.fixed
        and (level.spec.fixed or is_allowed(level))
        and row.searched in (None, _searched(level))
    )


def _searched(level: LevelPlan) -> SearchedRange:
    return SearchedRange(
        span=level.lever.span, max_salts=level.max_salts, may_self_clear=level.may_self_clear
    )


class LevelTuner:
    """Plays a level for the search, and decides what becomes of its row."""

    def __init__(self, level: LevelPlan, guards: Guards, sampler: Sampler) -> None:
        self._level = level
        self._guards = guards
        self._sampler = sampler
        self._rejections: dict[Setting, str | None] = {}

    def explore(self, setting: Setting, trials: int) -> int:
        return self._sampler.hits(self._series(self._deal(setting), Purpose.SEARCH), trials)

    def confirm(self, setting: Setting, trials: int) -> int:
        return self._sampler.hits(self._series(self._deal(setting), Purpose.CONFIRM), trials)

    def rejection(self, setting: Setting) -> str | None:
        return self._rejection_of(self._deal(setting), in_full=False)

    def final_rejection(self, setting: Setting) -> str | None:
        if setting not in self._rejections:
            self._rejections[setting] = self._rejection_of(self._deal(setting))
        return self._rejections[setting]

    def rough_miss(self) -> float:
        """Roughly how far the shipped deal is from the middle of its band."""
        series = self._series(self._level.deal, Purpose.CONFIRM)
        return abs(
            self._sampler.hits(series, ROUGH_TRIALS) / ROUGH_TRIALS - self._level.band.middle
        )

    def without_search(self) -> TunedLevel | None:
        """The level's row, if the deal that it ships can stay."""
        level = self._level
        if level.spec.fixed:
            return self._fixed()
        if (recheck := self._recheck()) is None:
            return None
        would_be_harder = level.never_harder and recheck.rate >= level.band.middle
        off_centre = level.was_moved_by_corrections and level.band.inner_half.miss(recheck.rate)
        if recheck.verdict == "in_band" and (would_be_harder or not off_centre):
            return TunedLevel(self._row(level.deal, "in_band", recheck.rate), recheck)
        if would_be_harder:
            status: Status = "unconfirmed" if recheck.verdict == "undecided" else "out_of_reach"
            reason = "Players find it too hard, so it is not made harder for the bot's sake."
            return TunedLevel(self._row(level.deal, status, recheck.rate, reason), recheck)
        # A live game's level is changed only on evidence that it is out of band.
        if recheck.verdict == "undecided" and level.row.imported:
            reason = "It is imported, and too near the edge of its band to call."
            return TunedLevel(self._row(level.deal, "unconfirmed", recheck.rate, reason), recheck)
        return None

    def tune(self, prior: Prior) -> TunedLevel:
        if settled := self.without_search():
            return settled
        recheck = self._recheck()
        if recheck and recheck.verdict == "in_band":
            return self._recentred(recheck, prior)
        found = self.search(prior)
        if recheck and not self._improves_on(recheck, found):
            if is_current(self._level) and self._level.row.status == found.status:
                return TunedLevel(self._level.row, recheck, found.readings)
            deal, rate = self._level.deal, recheck.rate
        elif found.setting:
            deal, rate = self._deal(found.setting), found.rate
        else:
            # Every deal that it may use is unfit, yet the table needs a row. `check` fails it.
            deal, rate = self._deal(self._nearest_allowed()), None
        row = self._row(deal, found.status, rate, found.reason)
        return TunedLevel(row, recheck, found.readings)

    def search(self, prior: Prior, most_salts: int | None = None) -> SearchResult:
        level = self._level
        salts = level.salts()[:most_salts]
        keeps_salt = not level.row.untuned and salts[0] == level.row.salt
        incumbent = self._nearest_allowed() if keeps_salt else None
        return search(self, grid_of(level.lever), level.band, salts, prior, incumbent)

    def _recheck(self) -> Estimate | None:
        """The shipped deal measured again, if there is one and it may still ship."""
        level = self._level
        if level.row.untuned or not is_allowed(level):
            return None
        if self.final_rejection(Setting(level.value, level.row.salt)):
            return None
        return self._sampler.estimate(self._series(level.deal, Purpose.CONFIRM), level.band)

    def _recentred(self, recheck: Estimate, prior: Prior) -> TunedLevel:
        """A row that is in band is moved towards its middle, but never re-dealt for that."""
        found = self.search(prior, most_salts=1)
        deal, rate = self._level.deal, recheck.rate
        if found.setting and found.status == "in_band":
            deal, rate = self._deal(found.setting), found.rate
        return TunedLevel(self._row(deal, "in_band", rate), recheck, found.readings)

    def _improves_on(self, recheck: Estimate, found: SearchResult) -> bool:
        band = self._level.band
        if found.setting is None:
            return False
        if found.status == "out_of_reach":
            return abs(band.miss(recheck.rate)) - abs(band.miss(found.rate)) > WORTH_A_CHANGE
        return found.status == "in_band" or recheck.verdict != "undecided"

    def _fixed(self) -> TunedLevel:
        level = self._level
        deal = level.deal if level.row.imported else level.untuned().deal
        found = self._sampler.estimate(self._series(deal, Purpose.CONFIRM), level.band)
        reason = None
        if rejection := self._rejection_of(deal):
            reason = f"It is hand-made, and {rejection}."
        elif found.verdict in ("too_easy", "too_hard"):
            reason = f"It is hand-made, and {found.verdict.replace('_', ' ')} at {found.rate:.0%}."
        row = self._row(deal, "fixed", found.rate, reason)
        return TunedLevel(row, None if level.row.untuned else found)

    def _row(
        self, deal: Deal, status: Status, rate: float | None, reason: str | None = None
    ) -> Row:
        level = self._level
        excused = level.may_self_clear and self._guards.self_clearing_seed(self._sampler, deal)
        return Row(
            **(level.row.model_extra or {}),
            level=level.number,
            verb=level.verb,
            intensity=deal.intensity,
            salt=deal.salt,
            knobs=deal.knobs or None,
            status=status,
            rate=None if rate is None else round(rate, RATE_DECIMALS),
            reason=reason,
            imported=level.row.imported if deal.salt == level.row.salt else None,
            self_clears=True if excused else None,
            unguarded=None if self._guards.idle else True,
            searched=_searched(level) if reason else None,
            tuned_for=level.tuned_for,
        ).sealed()

    def _nearest_allowed(self) -> Setting:
        low, high = self._level.lever.span
        return Setting(min(max(self._level.value, low), high), self._level.salts()[0])

    def _rejection_of(self, deal: Deal, *, in_full: bool = True) -> str | None:
        may_self_clear = self._level.may_self_clear
        return self._guards.rejection(
            self._sampler, deal, may_self_clear=may_self_clear, in_full=in_full
        )

    def _deal(self, setting: Setting) -> Deal:
        return self._level.deal_at([setting.value, *self._level.values[1:]], setting.salt)

    def _series(self, deal: Deal, purpose: Purpose) -> Series:
        return Series.of(deal, purpose, self._level.profile)
