"""Tune one level: see whether its row still holds, and search for a better one if not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibrate.games import Deal
from calibrate.measure.dead_settings import SALT
from calibrate.measure.guards import Guards
from calibrate.measure.sampler import Sampler
from calibrate.measure.subject import Symptom
from calibrate.plan import LevelPlan, LeverPlan
from calibrate.plan.coherence import has_rules
from calibrate.plan.targets import Assessment
from calibrate.project.table import Row, SearchedRange, Status
from calibrate.tune.joint import JointPrior, JointResult, LevelSummaries, Point, SearchProblem
from calibrate.tune.joint.conclusion import explain
from calibrate.tune.neighbours import NeighbourConstraints
from calibrate.tune.player import LevelPlayer
from calibrate.tune.search import Prior, Reading
from calibrate.tune.searches import find, grid_of, needs_joint_search

RATE_DECIMALS = 3
MEDIAN_FIGURES = 6
# A level that stays out of band is moved only if that brings it this much nearer: in clear rate,
# or as a share of a target's size.
WORTH_A_CHANGE = 0.05
ROUGH_TRIALS = 20


@dataclass(frozen=True)
class TunedLevel:
    """A level's new row. `recheck` is how its old setting measures now, if it had one.

    `suspects` are the settings that seem to do nothing.
    """

    row: Row
    recheck: Assessment | None = None
    readings: tuple[Reading, ...] = ()
    lesson: LevelSummaries | None = None
    symptoms: Sequence[Symptom] = ()
    suspects: Sequence[str] = ()


def is_allowed(level: LevelPlan) -> bool:
    """Whether the project's settings let the row's deal ship."""
    row, deal = level.row, level.deal_at(level.values, level.row.salt)
    shipped = zip(level.levers, level.values, strict=True)
    return (
        row.setting == (deal.intensity, deal.salt, deal.knobs)
        and level.is_within_span
        # A live game's own value may lie between the steps that the tuner takes.
        and (row.imported or all(math.isclose(grid_of(one).nearest(at), at) for one, at in shipped))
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
        and row.searched in (None, searched_range(level))
    )


def searched_range(level: LevelPlan) -> SearchedRange:
    needs_all = len(level.levers) > 1 or has_rules(level)
    return SearchedRange(
        span=level.lever.span,
        max_salts=level.max_salts,
        may_self_clear=level.may_self_clear,
        levers=tuple(map(_freedom_in_words, level.levers)) if needs_all else None,
    )


def _freedom_in_words(lever: LeverPlan) -> str:
    words = f"{lever.name} {lever.span[0]:.12g} to {lever.span[1]:.12g}"
    words += f", only {lever.only}" if lever.only else ""
    return words + ("" if lever.max_step is None else f", max_step {lever.max_step:.12g}")


class LevelTuner:
    """Decides what becomes of a level's row."""

    def __init__(
        self,
        level: LevelPlan,
        neighbourhood: NeighbourConstraints,
        guards: Guards,
        sampler: Sampler,
    ) -> None:
        self.level, self._neighbourhood, self._guards = level, neighbourhood, guards
        self._player = LevelPlayer(
            level, guards, sampler, neighbourhood.taken, neighbourhood.excluded.runs
        )

    def layout(self) -> str | None:
        return self._player.layout(self.level.deal)

    def rough_miss(self) -> float:
        """Roughly how far the shipped deal is from the middle of its band, and from its targets."""
        level, trials = self.level, self._player.trials(self.level.deal, ROUGH_TRIALS)
        runs = (sorted(target.metric.require(trials)) for target in level.targets)
        medians = [values[len(values) // 2] if values else None for values in runs]
        return abs(trials.clears / ROUGH_TRIALS - level.band.middle) + self._off_target(medians)

    def without_search(self) -> TunedLevel | None:
        """The level's row, if the deal that it ships can stay."""
        level = self.level
        if level.spec.fixed:
            return self._fixed()
        if (recheck := self._recheck()) is None:
            return None
        rate, verdict = recheck.rate.rate, recheck.verdict
        would_be_harder = level.never_harder and rate >= level.band.middle
        off_centre = level.was_moved_by_corrections and level.band.inner_half.miss(rate)
        if verdict == "in_band" and (would_be_harder or not off_centre):
            return self._held(recheck, "in_band")
        if would_be_harder and verdict != "off_target":
            status: Status = "unconfirmed" if verdict == "undecided" else "out_of_reach"
            reason = "Players find it too hard, so it is not made harder for the bot's sake."
            return self._held(recheck, status, reason)
        # A live game's level is changed only on evidence that it is out of band.
        if verdict == "undecided" and level.row.imported:
            edge = "its band or a target" if level.targets else "its band"
            reason = f"It is imported, and too near the edge of {edge} to call."
            return self._held(recheck, "unconfirmed", reason)
        return None

    def tune(self, prior: Prior | JointPrior, as_pilot: JointResult | None = None) -> TunedLevel:
        """`as_pilot` is what this prior found for the level with no row and no neighbours."""
        if settled := self.without_search():
            return settled
        recheck = self._recheck()
        # A row that is in band is moved towards its middle, but never re-dealt for that.
        is_in_band = recheck is not None and recheck.verdict == "in_band"
        is_unbound = self.level.row.untuned and self._neighbourhood == NeighbourConstraints()
        found = as_pilot if as_pilot and is_unbound else self.search(prior, centred=is_in_band)
        if recheck and not self._improves_on(recheck, found):
            row = self._unimproved(recheck, found)
        elif found.point:
            deal = self.level.deal_at(*found.point)
            row = self._row(deal, found.status, found.reason, found.rate, found.medians)
        else:
            # Every deal that it may use is unfit, yet the table needs a row. `check` fails it.
            row = self._row(self.level.deal_at(*self._nearest()), found.status, found.reason)
        return TunedLevel(row, recheck, found.scan, found.lesson)

    def search(self, prior: Prior | JointPrior, *, centred: bool = False) -> JointResult:
        problem = self._problem()
        if centred:
            problem = replace(problem, salts=problem.salts[:1], centred=True)
        return find(self._player, problem, prior)

    def _problem(self) -> SearchProblem:
        level, salts = self.level, self.level.salts()
        salts = salts[:1] if SALT in self._neighbourhood.excluded.settings else salts
        keeps_salt = not level.row.untuned and salts[0] == level.row.salt
        return SearchProblem(
            level=level.number,
            levers=level.levers,
            grids=self._neighbourhood.grids(level),
            band=level.band,
            targets=level.targets,
            salts=salts,
            expected=self._neighbourhood.expected or [lever.default for lever in level.levers],
            gap=self._neighbourhood.gap,
            incumbent=self._nearest() if keeps_salt else None,
            is_corrected=level.tuned_for.authored is not None,
        )

    def _nearest(self) -> Point:
        """The row's own point, as nearly as it is allowed."""
        level = self.level
        spans = self._neighbourhood.spans(level)
        values = (
            min(max(at, low), high) for at, (low, high) in zip(level.values, spans, strict=True)
        )
        return Point(tuple(values), level.salts()[0])

    def _recheck(self) -> Assessment | None:
        """The shipped deal measured again, if there is one and it may still ship."""
        level = self.level
        if level.row.untuned or not is_allowed(level) or not self._neighbourhood.admits(level):
            return None
        if self._player.final_rejection(Point(level.values, level.row.salt)):
            return None
        return self._player.assess(level.deal)

    def _improves_on(self, recheck: Assessment, found: JointResult) -> bool:
        if found.point is None or found.status == "in_band":
            return found.point is not None
        if recheck.verdict == "in_band":
            return False
        if found.status == "unconfirmed":
            return recheck.verdict != "undecided"
        band = self.level.band
        was = abs(band.miss(recheck.rate.rate)) + self._off_target(_medians(recheck))
        return was - abs(band.miss(found.rate)) - self._off_target(found.medians) > WORTH_A_CHANGE

    def _off_target(self, medians: Sequence[float | None]) -> float:
        """The misses, each as a share of its target's size. No median at all is a whole miss."""
        total = 0.0
        for median, target in zip(medians, self.level.targets, strict=True):
            low, high = target.range
            nearest = low if median is None else min(max(median, low), high)
            size = abs(nearest) or high - low or 1
            total += 1 if median is None else abs(median - nearest) / size
        return total

    def _unimproved(self, recheck: Assessment, found: JointResult) -> Row:
        level = self.level
        if recheck.verdict == "in_band":
            return self._held(recheck, "in_band").row
        if is_current(level) and level.row.status == found.status:
            return level.row
        if needs_joint_search(level):
            shipped = Point(level.values, level.row.salt)
            return self._held(recheck, *explain(recheck, self._problem(), shipped)).row
        return self._held(recheck, found.status, found.reason).row

    def _held(self, recheck: Assessment, status: Status, reason: str | None = None) -> TunedLevel:
        row = self._row(self.level.deal, status, reason, recheck.rate.rate, _medians(recheck))
        return TunedLevel(row, recheck)

    def _fixed(self) -> TunedLevel:
        level = self.level
        deal = level.deal if level.row.imported else level.untuned().deal
        found = self._player.assess(deal)
        rate, reason = found.rate.rate, None
        if rejection := self._player.unfitness(deal):
            reason = f"It is hand-made, and {rejection}."
        elif found.verdict in ("too_easy", "too_hard"):
            reason = f"It is hand-made, and {found.verdict.replace('_', ' ')} at {rate:.0%}."
        elif found.verdict == "off_target":
            misses = " and ".join(
                f"its median {target.metric} is {one.verdict.replace('_', ' ')} at {one.median:.4g}"
                for target, one in zip(level.targets, found.medians, strict=True)
                if one.verdict in ("too_low", "too_high")
            )
            reason = f"It is hand-made, and {misses}."
        row = self._row(deal, "fixed", reason, rate, _medians(found))
        return TunedLevel(row, None if level.row.untuned else found)

    def _row(
        self,
        deal: Deal,
        status: Status,
        reason: str | None,
        rate: float | None = None,
        medians: Sequence[float | None] = (),
    ) -> Row:
        level = self.level
        named = {
            str(target.metric): float(f"{median:.{MEDIAN_FIGURES}g}")
            for target, median in zip(level.targets, medians, strict=False)
            if median is not None
        }
        return Row(
            **(level.row.model_extra or {}),
            level=level.number,
            verb=level.verb,
            intensity=deal.intensity,
            salt=deal.salt,
            knobs=deal.knobs or None,
            status=status,
            rate=None if rate is None else round(rate, RATE_DECIMALS),
            medians=named or None,
            layout=self._player.layout(deal),
            reason=reason,
            imported=level.row.imported if deal.salt == level.row.salt else None,
            self_clears=(level.may_self_clear and self._player.clears_itself(deal)) or None,
            unguarded=None if self._guards.idle else True,
            searched=searched_range(level) if reason else None,
            tuned_for=level.tuned_for,
        ).sealed()


def _medians(found: Assessment) -> list[float | None]:
    return [one.median for one in found.medians]
