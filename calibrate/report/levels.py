"""Each level as it ships today, with only those measurements that are still about it."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

from calibrate.games import Description, Level
from calibrate.measure.catalogue import EDITED, Listing, catalogue
from calibrate.measure.estimator import Verdict
from calibrate.measure.freshness import freshness, lever_of
from calibrate.measure.survey import LevelSurvey, Survey, still_holds
from calibrate.measure.verify import LevelVerdict, Verification
from calibrate.project.bands import Band
from calibrate.project.corrections import read_corrections
from calibrate.project.folder import Project
from calibrate.project.table import Row, Table, Target
from calibrate.report.dates import predates_the_table, saved_on
from calibrate.tune import options
from calibrate.tune.result import Scan, Scans
from calibrate.tune.search import Reading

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
OTHER_GAME = {"the game changed", "the width changed", "the profile changed"}
LYING = "the game changed and its fingerprints did not"


@dataclass(frozen=True)
class LevelView:
    """`stale` says why the row needs tuning again. `verdict` is of the game as it is now.

    A scan is dated if the game may have changed since it was made, with nothing to show it.
    """

    listing: Listing
    stale: list[str]
    excuse: str | None
    verdict: LevelVerdict | None = None
    survey: LevelSurvey | None = None
    scan: tuple[Reading, ...] = ()
    scan_is_dated: bool = False

    @property
    def number(self) -> int:
        return self.listing.number

    @property
    def verb(self) -> str:
        return self.listing.level.verb

    @property
    def band(self) -> Band:
        return self.listing.band

    @property
    def knob(self) -> str:
        lever = self.listing.level.lever
        return lever.name if lever else "intensity"

    @property
    def value(self) -> float:
        return options.shipped_setting(self.listing).value

    @property
    def plateau(self) -> tuple[float, ...]:
        """The values between which the tuner wanted the rate in band, if it found such a place."""
        if self.listing.row.status != "in_band":
            return ()
        return tuple(self.value * nudge for nudge in options.axis(self.listing).nudges())

    @property
    def needs_tuning(self) -> bool:
        """Tuning leaves a locked level alone, however stale it is."""
        return bool(self.stale) and not self.listing.locked

    @property
    def is_of_another_game(self) -> bool:
        return not {*OTHER_GAME, LYING}.isdisjoint(self.stale)

    @property
    def rate(self) -> float | None:
        if self.verdict:
            return self.verdict.rate
        return None if self.stale else self.listing.row.rate

    @property
    def standing(self) -> Standing:
        """With no verdict, the table's word is taken for a row that is up to date."""
        if self.verdict:
            return self.verdict.verdict
        row = self.listing.row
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
    if survey.game:
        views = _of_the_game(project, table, survey.game)
    else:
        views = _of_the_table(project, table, _last_seen(project, survey, verification))
    views = [
        replace(view, stale=[*view.stale, LYING]) if view.number in survey.doubted else view
        for view in views
    ]
    verified = {one.level: one for one in verification.levels} if verification else {}
    scans = (project.saved_result("scans", Scans) or Scans()).levels

    def measured(view: LevelView) -> LevelView:
        def holds(verdict: LevelVerdict, width: float | None) -> bool:
            ships_at = project.config.game.ship_width or view.listing.target.width
            return width == ships_at and still_holds(verdict, view.listing, project)

        if (found := survey.levels.get(view.number)) and holds(found.verdict, survey.width):
            return replace(view, verdict=found.verdict, survey=found)
        verdict = None if view.number in survey.disowned else verified.get(view.number)
        if verification and verdict and holds(verdict, verification.width):
            return replace(view, verdict=verdict)
        return view

    return [_with_scan(measured(view), scans.get(view.number)) for view in views]


def _of_the_game(project: Project, table: Table | None, game: Description) -> list[LevelView]:
    ledger = project.config.ledger
    return [
        LevelView(listing, listing.staleness(), ledger.reason_to_miss(listing.number))
        for listing in catalogue(project, game, table)
    ]


def _last_seen(project: Project, survey: Survey, verification: Verification | None) -> Sightings:
    """What the game has said of itself since the table was written."""
    said = {"survey": (survey.width, survey.fingerprints)}
    if verification:
        said["verify"] = verification.width, {v.level: v.fingerprint for v in verification.levels}
    dated = ((date, name) for name in said if (date := saved_on(project, name)))
    return {
        level: {"fingerprint": fingerprint, "width": said[name][0]}
        for _, name in sorted(dated)
        if not predates_the_table(project, name)
        for level, fingerprint in said[name][1].items()
    }


def _of_the_table(project: Project, table: Table | None, seen: Sightings) -> list[LevelView]:
    """Without the game, the rows can still be held against the bands and the corrections."""
    if table is None:
        return []
    stale = defaultdict(list, {row.level: [EDITED] for row in table.levels if row.was_edited})
    for cause, levels in freshness(project, table, ask_game=False).stale.items():
        for level in levels:
            stale[level].append(cause)
    corrections, ledger = read_corrections(project), project.config.ledger

    def view(row: Row) -> LevelView:
        settings, target = project.config.tune.for_verb(row.verb), row.tuned_for
        if target is None or row.level in stale:
            authored = project.bands.at(row.level)
            band = corrections.aim(row.level, row.verb, (), authored).band
            known = target.model_dump(include={"fingerprint", "width"}) if target else {}
            target = Target(band=band, authored=authored, profile=settings.profile, **known)
        last_seen = target.model_copy(update=seen.get(row.level))
        if last_seen != target:
            stale[row.level].append("the game changed")
        listing = Listing(
            level=Level(level=row.level, verb=row.verb, lever=lever_of(row)),
            row=row,
            target=last_seen,
            settings=settings,
            locked=row.level in ledger.locked,
            may_self_clear=ledger.lets_self_clear(row.level),
            banned_salts=ledger.banned_salts(row.level),
            never_harder=False,
            residual=0,
        )
        causes = stale.get(row.level, []) if row.tuned_for else listing.staleness()
        return LevelView(listing, causes, ledger.reason_to_miss(row.level))

    return [view(row) for row in table.levels]


def _with_scan(view: LevelView, scan: Scan | None) -> LevelView:
    """A scan is shown only if it could have led to the row, in what may be the same game."""
    row, now = view.listing.row, view.listing.target
    if scan is None or (then := scan.tuned_for) is None or view.is_of_another_game:
        return view
    shipped = options.shipped_setting(view.listing)
    # A level that stays out of band may keep a value that its latest search never tried.
    fits = any(
        one.salt == shipped.salt and (one.value == shipped.value or row.status != "in_band")
        for one in scan.readings
    )
    game = {"fingerprint", "width", "profile"}
    if not fits or then.model_dump(include=game) != now.model_dump(include=game):
        return view
    return replace(view, scan=scan.readings, scan_is_dated=not now.fingerprint)
