"""Each level as it ships today, with only those measurements that are still about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from calibrate.plan import LevelPlan, Staleness, resolve, resolve_without_game
from calibrate.project.folder import Project
from calibrate.project.table import Table
from calibrate.report.dates import predates_the_table, saved_on
from calibrate.stats.band import Band
from calibrate.stats.estimator import Verdict
from calibrate.tune.level import grid_of
from calibrate.tune.result import SavedSearch, SavedSearches
from calibrate.tune.search import Measurement
from calibrate.verify.result import LevelVerdict, Verification
from calibrate.verify.survey import LevelSurvey, Survey, still_holds

Standing = Verdict | Literal["unmeasured"]
STANDINGS: dict[Standing, str] = {
    "in_band": "in band",
    "undecided": "undecided",
    "too_easy": "too easy",
    "too_hard": "too hard",
    "unmeasured": "not measured",
}
# By level, the fields of its target that only the game can give.
Sightings = dict[int, dict[str, object]]
OTHER_GAME = {Staleness.GAME, Staleness.GAME_BEHIND_FINGERPRINT, Staleness.WIDTH, Staleness.PROFILE}


@dataclass(frozen=True)
class LevelView:
    """`stale` says why the row needs tuning again. `verdict` is of the game as it is now.

    A scan is dated if the game may have changed since it was made, with nothing to show it.
    """

    plan: LevelPlan
    stale: list[Staleness]
    verdict: LevelVerdict | None = None
    survey: LevelSurvey | None = None
    scan: tuple[Measurement, ...] = ()
    scan_is_dated: bool = False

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
    def knob(self) -> str:
        return self.plan.lever.name

    @property
    def excuse(self) -> str | None:
        return self.plan.reason_to_miss

    @property
    def value(self) -> float:
        return self.plan.value

    @property
    def plateau(self) -> tuple[float, ...]:
        """The values between which the tuner wanted the rate in band, if it found such a place."""
        if self.plan.row.status != "in_band":
            return ()
        return tuple(self.value * nudge for nudge in grid_of(self.plan.lever).nudges())

    @property
    def needs_tuning(self) -> bool:
        """Tuning leaves a locked level alone, however stale it is."""
        return bool(self.stale) and not self.plan.locked

    @property
    def is_of_another_game(self) -> bool:
        return not OTHER_GAME.isdisjoint(self.stale)

    @property
    def rate(self) -> float | None:
        if self.verdict:
            return self.verdict.rate
        return None if self.stale else self.plan.row.rate

    @property
    def standing(self) -> Standing:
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
        return self.standing in ("too_easy", "too_hard")

    @property
    def miss(self) -> float:
        return 0 if self.rate is None else self.band.miss(self.rate)


def level_views(project: Project, table: Table | None, survey: Survey) -> list[LevelView]:
    verification = project.saved_result("verify", Verification)
    levels: Sequence[LevelPlan] = ()
    if survey.game:
        levels = resolve(project, survey.game).levels
    elif table:
        seen = _last_seen(project, survey, verification)
        levels = [
            replace(level, tuned_for=level.tuned_for.model_copy(update=seen.get(level.number)))
            for level in resolve_without_game(project).levels
        ]
    unseen = [Staleness.GAME_BEHIND_FINGERPRINT]
    views = [
        LevelView(level, level.staleness() + unseen * (level.number in survey.doubted))
        for level in levels
    ]
    verified = {one.level: one for one in verification.levels} if verification else {}
    scans = (project.saved_result("scans", SavedSearches) or SavedSearches()).levels

    def measured(view: LevelView) -> LevelView:
        def holds(verdict: LevelVerdict, width: float | None) -> bool:
            ships_at = project.config.game.ship_width or view.plan.tuned_for.width
            return width == ships_at and still_holds(verdict, view.plan)

        if (found := survey.levels.get(view.number)) and holds(found.verdict, survey.width):
            return replace(view, verdict=found.verdict, survey=found)
        verdict = None if view.number in survey.disowned else verified.get(view.number)
        if verification and verdict and holds(verdict, verification.width):
            return replace(view, verdict=verdict)
        return view

    return [_with_scan(measured(view), scans.get(view.number)) for view in views]


def _last_seen(project: Project, survey: Survey, verification: Verification | None) -> Sightings:
    """What the game has said of itself since the table was written."""
    said = {"survey": (survey.width, survey.fingerprints)}
    if verification:
        said["verify"] = verification.width, {v.level: v.fingerprint for v in verification.levels}
    dated = ((date, name) for name in said if (date := saved_on(project, name)))
    return {
        level: {
            "fingerprint": fingerprint,
            "width": project.config.game.ship_width or said[name][0],
        }
        for _, name in sorted(dated)
        if not predates_the_table(project, name)
        for level, fingerprint in said[name][1].items()
    }


def _with_scan(view: LevelView, scan: SavedSearch | None) -> LevelView:
    """A scan is shown only if it could have led to the row, in what may be the same game."""
    row, now = view.plan.row, view.plan.tuned_for
    if scan is None or (then := scan.tuned_for) is None or view.is_of_another_game:
        return view
    # A level that stays out of band may keep a value that its latest search never tried.
    fits = any(
        one.salt == row.salt and (one.value == view.value or row.status != "in_band")
        for one in scan.readings
    )
    game = {"fingerprint", "width", "profile"}
    if not fits or then.model_dump(include=game) != now.model_dump(include=game):
        return view
    return replace(view, scan=scan.readings, scan_is_dated=not now.fingerprint)
