"""Tune one level: see whether its row still holds, and search for a better one if not."""

from dataclasses import dataclass

from calibrate.games import Deal
from calibrate.measure.catalogue import Listing
from calibrate.measure.estimator import Estimate
from calibrate.measure.guards import Guards
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.project.table import Row, Status
from calibrate.tune import options
from calibrate.tune.search import Finding, Prior, Reading, Setting, search

RATE_DECIMALS = 3
# A level that stays out of band is moved only if that brings it this much nearer.
WORTH_A_CHANGE = 0.05
GLANCE_TRIALS = 20


@dataclass(frozen=True)
class Tuned:
    """A level's new row. `recheck` is how its old setting measures now, if it had one."""

    row: Row
    recheck: Estimate | None = None
    readings: tuple[Reading, ...] = ()


class LevelTuner:
    """The search's `Subject`, and the rules for what becomes of the level's row."""

    def __init__(self, listing: Listing, guards: Guards, sampler: Sampler) -> None:
        self._listing = listing
        self._guards = guards
        self._sampler = sampler
        self._objections: dict[Setting, str | None] = {}

    def explore(self, setting: Setting, trials: int) -> int:
        return self._sampler.clears(self._series(self._deal(setting), Purpose.SEARCH), trials)

    def confirm(self, setting: Setting, trials: int) -> int:
        return self._sampler.clears(self._series(self._deal(setting), Purpose.CONFIRM), trials)

    def objection(self, setting: Setting) -> str | None:
        return self._objection_to(self._deal(setting), in_full=False)

    def final_objection(self, setting: Setting) -> str | None:
        if setting not in self._objections:
            self._objections[setting] = self._objection_to(self._deal(setting))
        return self._objections[setting]

    def glance(self) -> float:
        """Roughly how far the shipped deal is from the middle of its band."""
        series = self._series(self._listing.deal, Purpose.CONFIRM)
        rate = self._sampler.clears(series, GLANCE_TRIALS) / GLANCE_TRIALS
        return abs(rate - self._listing.band.middle)

    def without_search(self) -> Tuned | None:
        """The level's row, if the deal that it ships can stay."""
        listing = self._listing
        if listing.level.fixed:
            return self._fixed()
        if (recheck := self._recheck()) is None:
            return None
        would_be_harder = listing.never_harder and recheck.rate >= listing.band.middle
        off_centre = listing.was_moved_by_corrections and listing.band.inner_half.miss(recheck.rate)
        if recheck.verdict == "in_band" and (would_be_harder or not off_centre):
            return Tuned(self._row(listing.deal, "in_band", recheck.rate), recheck)
        if would_be_harder:
            status: Status = "unconfirmed" if recheck.verdict == "undecided" else "out_of_reach"
            reason = "Players find it too hard, so it is not made harder for the bot's sake."
            return Tuned(self._row(listing.deal, status, recheck.rate, reason), recheck)
        # A live game's level is changed only on evidence that it is out of band.
        if recheck.verdict == "undecided" and listing.row.imported:
            reason = "It is imported, and too near the edge of its band to call."
            return Tuned(self._row(listing.deal, "unconfirmed", recheck.rate, reason), recheck)
        return None

    def tune(self, prior: Prior) -> Tuned:
        if settled := self.without_search():
            return settled
        recheck = self._recheck()
        if recheck and recheck.verdict == "in_band":
            return self._recentred(recheck, prior)
        finding = self.search(prior)
        if recheck and not self._improves_on(recheck, finding):
            if options.is_current(self._listing) and self._listing.row.status == finding.status:
                return Tuned(self._listing.row, recheck, finding.readings)
            deal, rate = self._listing.deal, recheck.rate
        elif finding.setting:
            deal, rate = self._deal(finding.setting), finding.rate
        else:
            # Every deal that it may use is unfit, yet the table needs a row. `check` fails it.
            deal, rate = self._deal(self._nearest_allowed()), None
        row = self._row(deal, finding.status, rate, finding.reason)
        return Tuned(row, recheck, finding.readings)

    def search(self, prior: Prior, most_salts: int | None = None) -> Finding:
        listing = self._listing
        salts = options.salts(listing)[:most_salts]
        keeps_salt = not listing.row.untuned and salts[0] == listing.row.salt
        incumbent = self._nearest_allowed() if keeps_salt else None
        return search(self, options.axis(listing), listing.band, salts, prior, incumbent)

    def _recheck(self) -> Estimate | None:
        """The shipped deal measured again, if there is one and it may still ship."""
        listing = self._listing
        if listing.row.untuned or not options.is_allowed(listing):
            return None
        if self.final_objection(options.shipped_setting(listing)):
            return None
        return self._sampler.estimate(self._series(listing.deal, Purpose.CONFIRM), listing.band)

    def _recentred(self, recheck: Estimate, prior: Prior) -> Tuned:
        """A row that is in band is moved towards its middle, but never re-dealt for that."""
        finding = self.search(prior, most_salts=1)
        deal, rate = self._listing.deal, recheck.rate
        if finding.setting and finding.status == "in_band":
            deal, rate = self._deal(finding.setting), finding.rate
        return Tuned(self._row(deal, "in_band", rate), recheck, finding.readings)

    def _improves_on(self, recheck: Estimate, finding: Finding) -> bool:
        band = self._listing.band
        if finding.setting is None:
            return False
        if finding.status == "out_of_reach":
            return abs(band.miss(recheck.rate)) - abs(band.miss(finding.rate)) > WORTH_A_CHANGE
        return finding.status == "in_band" or recheck.verdict != "undecided"

    def _fixed(self) -> Tuned:
        listing, lever = self._listing, self._listing.level.lever
        as_made = self._deal(Setting(lever.default if lever else 1.0, 0))
        deal = listing.deal if listing.row.imported else as_made
        found = self._sampler.estimate(self._series(deal, Purpose.CONFIRM), listing.band)
        reason = None
        if objection := self._objection_to(deal):
            reason = f"It is hand-made, and {objection}."
        elif found.verdict in ("too_easy", "too_hard"):
            reason = f"It is hand-made, and {found.verdict.replace('_', ' ')} at {found.rate:.0%}."
        row = self._row(deal, "fixed", found.rate, reason)
        return Tuned(row, None if listing.row.untuned else found)

    def _row(
        self, deal: Deal, status: Status, rate: float | None, reason: str | None = None
    ) -> Row:
        listing = self._listing
        excused = listing.may_self_clear and self._guards.self_clearing_seed(self._sampler, deal)
        return Row(
            **(listing.row.model_extra or {}),
            level=listing.number,
            verb=listing.level.verb,
            intensity=deal.intensity,
            salt=deal.salt,
            knobs=deal.knobs or None,
            status=status,
            rate=None if rate is None else round(rate, RATE_DECIMALS),
            reason=reason,
            imported=listing.row.imported if deal.salt == listing.row.salt else None,
            self_clears=True if excused else None,
            unguarded=None if self._guards.idle else True,
            searched=options.searched(listing) if reason else None,
            tuned_for=listing.target,
        ).sealed()

    def _nearest_allowed(self) -> Setting:
        low, high = options.span(self._listing)
        value = options.shipped_setting(self._listing).value
        return Setting(min(max(value, low), high), options.salts(self._listing)[0])

    def _objection_to(self, deal: Deal, *, in_full: bool = True) -> str | None:
        may_self_clear = self._listing.may_self_clear
        return self._guards.objection(
            self._sampler, deal, may_self_clear=may_self_clear, in_full=in_full
        )

    def _deal(self, setting: Setting) -> Deal:
        return options.deal_of(self._listing, setting)

    def _series(self, deal: Deal, purpose: Purpose) -> Series:
        return Series.of(deal, purpose, self._listing.target.profile)
