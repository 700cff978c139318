"""Each level as it ships today, with only those measurements that are still about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from calibrate.games.interface import Number
from calibrate.games.metrics import Metric
from calibrate.phrases import count, span
from calibrate.plan import LevelPlan, ProjectPlan, Staleness, Target
from calibrate.plan.targets import OverallVerdict
from calibrate.stats.band import ANY_RATE, Band
from calibrate.stats.estimator import interval
from calibrate.stats.median import MedianVerdict
from calibrate.tune.result import Measurement, SearchTraces
from calibrate.tune.searches import grid_of
from calibrate.verify.result import LevelVerdict, StarsEarned, Verification
from calibrate.verify.survey import LevelSurvey, Survey, still_holds

LevelStatus = OverallVerdict | Literal["refused", "unmeasured"]
STATUS_LABELS: dict[LevelStatus, str] = {
    "in_band": "in band",
    "undecided": "undecided",
    "too_easy": "too easy",
    "too_hard": "too hard",
    "off_target": "off another target",
    "refused": "broken",
    "unmeasured": "not measured",
}
# For a project that has targets and no band.
TARGET_LABELS: dict[LevelStatus, str] = {"in_band": "on target", "off_target": "off target"}
MEDIAN_LABELS: dict[MedianVerdict, str] = {
    "in_range": "in range",
    "undecided": "undecided",
    "too_high": "too high",
    "too_low": "too low",
}
NEW_GAME = {Staleness.GAME, Staleness.GAME_BEHIND_FINGERPRINT, Staleness.WIDTH, Staleness.PROFILE}


@dataclass(frozen=True)
class MedianView:
    """One target of one level. With no `median` there is no `verdict`."""

    range: tuple[float, float]
    median: float | None = None
    verdict: MedianVerdict | None = None
    interval: tuple[float, float] | None = None

    @property
    def miss(self) -> float:
        """How far the median is outside the range, as a share of the nearer edge."""
        if self.median is None:
            return 0
        edge = min(max(self.median, self.range[0]), self.range[1])
        return (self.median - edge) / (abs(edge) or 1)


@dataclass(frozen=True)
class ClearRate:
    """The table keeps a rate without its `trials`, so one from there has no `interval`."""

    rate: float
    interval: tuple[float, float] | None = None
    trials: int = 0

    def __str__(self) -> str:
        if self.interval is None:
            return f"about {self.rate:.0%}, by the tuner's own figure"
        return (
            f"{self.rate:.0%} of {count(self.trials, 'trial')} (95% interval {span(self.interval)})"
        )


@dataclass(frozen=True)
class LevelView:
    """`stale` says why the row needs tuning again. `verdict` is of the game as it is now.

    `problems` say why the level must not ship, whatever its clear rate.
    """

    plan: LevelPlan
    stale: list[Staleness]
    verdict: LevelVerdict | None = None
    survey: LevelSurvey | None = None
    scan: tuple[Measurement, ...] = ()
    problems: Sequence[str] = ()

    @property
    def number(self) -> int:
        return self.plan.number

    @property
    def verb(self) -> str:
        return self.plan.verb

    @property
    def band(self) -> Band:
        return self.plan.band

    @property
    def players_band(self) -> Band:
        return Band(*self.plan.tuned_for.authored or self.band)

    @property
    def has_band(self) -> bool:
        return self.band != ANY_RATE

    @cached_property
    def settings(self) -> dict[str, Number]:
        """The value that each lever ships at."""
        names = (lever.name for lever in self.plan.levers)
        return dict(zip(names, self.plan.values, strict=True))

    @cached_property
    def medians(self) -> dict[Metric, MedianView]:
        if self.verdict is None:
            return {target.metric: self._median_as_tuned(target) for target in self.plan.targets}
        return {
            Metric(one.metric, one.of): MedianView(
                one.range, one.median, None if one.median is None else one.verdict, one.interval
            )
            for one in self.verdict.targets
        }

    def _median_as_tuned(self, target: Target) -> MedianView:
        row = self.plan.row
        median = None if self.stale else (row.medians or {}).get(str(target.metric))
        if median is None:
            return MedianView(target.range)
        view = MedianView(target.range, median, "undecided")
        if row.status == "in_band":
            return replace(view, verdict="in_range")
        if self._tuner_saw_a_miss and view.miss:
            return replace(view, verdict="too_high" if view.miss > 0 else "too_low")
        return view

    @property
    def _tuner_saw_a_miss(self) -> bool:
        return self.plan.row.status != "unconfirmed" and bool(self.plan.row.reason)

    @property
    def loss_progress(self) -> list[int]:
        return self.survey.endings.progress if self.survey else []

    @property
    def stars(self) -> tuple[Number, ...]:
        return self.plan.row.stars or ()

    @property
    def star_metric(self) -> str:
        rule = self.plan.row.stars_for or self.plan.star_rule
        return rule.metric if rule else "result"

    @property
    def stars_earned(self) -> StarsEarned | None:
        """Only if it was measured against the thresholds that ship."""
        earned = self.verdict.stars if self.verdict else None
        is_current = earned and (earned.metric, earned.thresholds) == (self.star_metric, self.stars)
        return earned if is_current else None

    @property
    def plateau(self) -> tuple[float, ...]:
        """The values between which the tuner wanted the rate in band, if it found such a place."""
        if self.plan.row.status != "in_band":
            return ()
        return tuple(self.plan.value * nudge for nudge in grid_of(self.plan.lever).nudges())

    @property
    def scan_may_be_stale(self) -> bool:
        return not self.plan.tuned_for.fingerprint

    @property
    def needs_tuning(self) -> bool:
        """Tuning leaves a locked level alone, however stale it is."""
        return bool(self.stale) and not self.plan.locked

    @property
    def game_has_changed(self) -> bool:
        return not NEW_GAME.isdisjoint(self.stale)

    @cached_property
    def clear_rate(self) -> ClearRate | None:
        """The best estimate. A verdict of out can come after 38 trials, too few for a figure.

        So it is pooled with the tuner's trials of the same deal, which had other seeds. A level in
        band is not, since the tuner picked its setting for how those very trials fell.
        """
        verdict, row = self.verdict, self.plan.row
        if verdict is None and (self.stale or row.rate is None):
            return None
        shipped = () if self.scan_may_be_stale else (self.plan.value, row.salt)
        tried = [(one.clears, one.trials) for one in self.scan if one[:2] == shipped]
        if tried and (verdict.is_out if verdict else row.status != "in_band"):
            tried += [(verdict.outcomes.get("cleared", 0), verdict.trials)] if verdict else []
            clears, trials = map(sum, zip(*tried, strict=True))
            return ClearRate(clears / trials, interval(clears, trials), trials)
        if verdict:
            return ClearRate(verdict.rate, verdict.interval, verdict.trials)
        return ClearRate(row.rate or 0)

    @property
    def rate(self) -> float | None:
        return self.clear_rate.rate if self.clear_rate else None

    @property
    def trials(self) -> int:
        return self.clear_rate.trials if self.clear_rate else 0

    @property
    def skills(self) -> dict[str, tuple[int, int]]:
        """Each profile's clears and trials. Those of the tuned one give `rate`."""
        if self.survey is None:
            return {}
        own = round((self.rate or 0) * self.trials), self.trials
        return self.survey.skills | {self.plan.profile: own}

    @property
    def status(self) -> LevelStatus:
        """With no verdict, the table's word is taken for a row that is up to date."""
        if self.verdict:
            return "refused" if self.problems else self.verdict.verdict
        row = self.plan.row
        if self.rate is None:
            return "unmeasured"
        if row.status == "in_band":
            return "in_band"
        if self._tuner_saw_a_miss and self.miss:
            return "too_easy" if self.miss > 0 else "too_hard"
        if any(one.verdict in ("too_low", "too_high") for one in self.medians.values()):
            return "off_target"
        return "undecided"

    @property
    def is_out(self) -> bool:
        return self.status in ("too_easy", "too_hard", "off_target")

    @property
    def miss(self) -> float:
        return 0 if self.rate is None else self.band.miss(self.rate)


def level_views(
    plan: ProjectPlan,
    survey: Survey,
    verification: Verification | None,
    scans: SearchTraces,
    ship_width: float | None,
) -> list[LevelView]:
    verified = {one.level: one for one in verification.levels} if verification else {}

    def view_of(level: LevelPlan) -> LevelView:
        def holds(verdict: LevelVerdict, width: float | None) -> bool:
            return width == (ship_width or level.tuned_for.width) and still_holds(verdict, level)

        doubted = [Staleness.GAME_BEHIND_FINGERPRINT] * (level.number in survey.doubted)
        view = _with_scan(LevelView(level, level.staleness() + doubted), scans)
        verdicts = []
        if (found := survey.levels.get(level.number)) and holds(found.verdict, survey.width):
            view, verdicts = replace(view, survey=found), [found.verdict]
        verdict = None if level.number in survey.disowned else verified.get(level.number)
        # With no fingerprint, an earlier `verify` may have been of another game than the survey.
        is_comparable = verdict and (verdict.fingerprint or not verdicts)
        if verification and verdict and is_comparable and holds(verdict, verification.width):
            verdicts.append(verdict)
        # Assertions can change behind a fingerprint, so only this run can clear a level of them.
        judges = verdicts[:1] if level.number in survey.measured else verdicts
        problems = [*dict.fromkeys(problem for one in judges for problem in one.problems)]
        longest = max(verdicts, key=lambda one: one.trials, default=None)
        return replace(view, verdict=longest, problems=problems)

    return list(map(view_of, plan.levels))


def as_last_seen(
    plan: ProjectPlan,
    survey: Survey,
    verification: Verification | None,
    newer_results: Sequence[str],
    ship_width: float | None,
) -> ProjectPlan:
    """With the fingerprints and width in results saved since the table, given oldest first."""
    said = {"survey": (survey.width, survey.fingerprints)}
    if verification:
        said["verify"] = verification.width, {v.level: v.fingerprint for v in verification.levels}
    seen = {
        level: {"fingerprint": fingerprint, "width": ship_width or width}
        for width, fingerprints in (said[name] for name in newer_results if name in said)
        for level, fingerprint in fingerprints.items()
    }
    levels = [
        replace(level, tuned_for=level.tuned_for.model_copy(update=seen.get(level.number)))
        for level in plan.levels
    ]
    return replace(plan, levels=levels)


def _with_scan(view: LevelView, scans: SearchTraces) -> LevelView:
    """A scan is of one lever. It is shown if it could have led to the row, in the same game."""
    if len(view.plan.levers) > 1:
        return view
    row, now, scan = view.plan.row, view.plan.tuned_for, scans.levels.get(view.number)
    if scan is None or (then := scan.tuned_for) is None or view.game_has_changed:
        return view
    # A level that stays out of band may keep a value that its latest search never tried.
    fits = any(
        one.salt == row.salt and (one.value == view.plan.value or row.status != "in_band")
        for one in scan.readings
    )
    game = {"fingerprint", "width", "profile"}
    is_same_game = then.model_dump(include=game) == now.model_dump(include=game)
    return replace(view, scan=scan.readings) if fits and is_same_game else view
