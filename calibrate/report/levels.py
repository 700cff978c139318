"""Each level as it ships today, with only those measurements that are still about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from calibrate.plan import LevelPlan, ProjectPlan, Staleness
from calibrate.plan.targets import OverallVerdict
from calibrate.stats.band import Band
from calibrate.tune.level import grid_of
from calibrate.tune.result import SavedSearches
from calibrate.tune.search import Measurement
from calibrate.verify.result import LevelVerdict, Verification
from calibrate.verify.survey import LevelSurvey, Survey, still_holds

LevelStatus = OverallVerdict | Literal["unmeasured"]
STATUS_LABELS: dict[LevelStatus, str] = {
    "in_band": "in band",
    "undecided": "undecided",
    "too_easy": "too easy",
    "too_hard": "too hard",
    "off_target": "off another target",
    "unmeasured": "not measured",
}
NEW_GAME = {Staleness.GAME, Staleness.GAME_BEHIND_FINGERPRINT, Staleness.WIDTH, Staleness.PROFILE}


@dataclass(frozen=True)
class LevelView:
    """`stale` says why the row needs tuning again. `verdict` is of the game as it is now."""

    plan: LevelPlan
    stale: list[Staleness]
    verdict: LevelVerdict | None = None
    survey: LevelSurvey | None = None
    scan: tuple[Measurement, ...] = ()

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

    @property
    def rate(self) -> float | None:
        if self.verdict:
            return self.verdict.rate
        return None if self.stale else self.plan.row.rate

    @property
    def status(self) -> LevelStatus:
        """With no verdict, the table's word is taken for a row that is up to date."""
        if self.verdict:
            return self.verdict.verdict
        row = self.plan.row
        if self.rate is None:
            return "unmeasured"
        if row.status == "in_band":
            return "in_band"
        if row.status != "unconfirmed" and row.reason and (miss := self.band.miss(self.rate)):
            return "too_easy" if miss > 0 else "too_hard"
        return "undecided"

    @property
    def is_out(self) -> bool:
        return self.status in ("too_easy", "too_hard")

    @property
    def miss(self) -> float:
        return 0 if self.rate is None else self.band.miss(self.rate)


def level_views(
    plan: ProjectPlan,
    survey: Survey,
    verification: Verification | None,
    scans: SavedSearches,
    ship_width: float | None,
) -> list[LevelView]:
    verified = {one.level: one for one in verification.levels} if verification else {}

    def view_of(level: LevelPlan) -> LevelView:
        def holds(verdict: LevelVerdict, width: float | None) -> bool:
            return width == (ship_width or level.tuned_for.width) and still_holds(verdict, level)

        doubted = [Staleness.GAME_BEHIND_FINGERPRINT] * (level.number in survey.doubted)
        view = _with_scan(LevelView(level, level.staleness() + doubted), scans)
        if (found := survey.levels.get(level.number)) and holds(found.verdict, survey.width):
            return replace(view, verdict=found.verdict, survey=found)
        verdict = None if level.number in survey.disowned else verified.get(level.number)
        if verification and verdict and holds(verdict, verification.width):
            return replace(view, verdict=verdict)
        return view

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


def _with_scan(view: LevelView, scans: SavedSearches) -> LevelView:
    """A scan is shown only if it could have led to the row, in what may be the same game."""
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
