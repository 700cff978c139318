"""Join the game's levels to the project's files: what each ships as, and what it aims at."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from calibrate.errors import InputError
from calibrate.games import Deal, Description, Level
from calibrate.measure.guards import IDLE_PROFILE
from calibrate.project.bands import Band
from calibrate.project.config import VerbSettings
from calibrate.project.corrections import read_corrections
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet, chosen_levels, name_levels
from calibrate.project.table import Row, Table, Target

EDITED = "the row was edited"


@dataclass(frozen=True)
class Listing:
    """One level. Where the table has no row for it, `row` is the untuned level."""

    level: Level
    row: Row
    target: Target
    settings: VerbSettings
    locked: bool
    may_self_clear: bool
    banned_salts: frozenset[int]
    never_harder: bool
    residual: float
    has_idle_bot: bool = False

    @property
    def number(self) -> int:
        return self.level.level

    @property
    def band(self) -> Band:
        return Band(*self.target.band)

    @property
    def deal(self) -> Deal:
        """The level as it ships. The game is sent no knob but the lever that it lists."""
        row, lever = self.row, self.level.lever
        knobs = {lever.name: (row.knobs or {}).get(lever.name, lever.default)} if lever else {}
        return Deal(level=self.number, intensity=row.intensity, salt=row.salt, knobs=knobs)

    @property
    def was_moved_by_corrections(self) -> bool:
        was, now = self.row.tuned_for, self.target
        if was is None or was.band == now.band:
            return False
        return (was.authored or was.band) == (now.authored or now.band)

    @property
    def has_allowed_intensity(self) -> bool:
        """Only a range that the designer wrote can rule out what a live game ships."""
        low, high = self.settings.intensity
        is_exempt = self.row.imported and "intensity" not in self.settings.model_fields_set
        return is_exempt or low <= self.row.intensity <= high

    def staleness(self) -> list[str]:
        """What has changed since the row was tuned."""
        was, now = self.row.tuned_for, self.target
        if was is None:
            return ["never measured" if self.row.status == "unmeasured" else "no provenance"]
        tunes_intensity = not self.row.knobs and self.row.status != "fixed"
        changes = {
            "the game changed": (was.fingerprint, self.row.verb)
            != (now.fingerprint, self.level.verb),
            EDITED: self.row.was_edited,
            "the width changed": was.width != now.width,
            "the profile changed": was.profile != now.profile,
            "the band changed": was.band != now.band and not self.was_moved_by_corrections,
            "the corrections changed": self.was_moved_by_corrections,
            "the deal is banned": self.row.salt in self.banned_salts and self.row.status != "fixed",
            "the game gained an idle bot": self.row.unguarded and self.has_idle_bot,
            "the intensity is out of range": tunes_intensity and not self.has_allowed_intensity,
            "the lever changed": self._has_left_its_lever,
            "the level became hand-made": self.level.fixed
            and self.row.status not in ("fixed", "unmeasured"),
            "it may no longer play itself": self.row.self_clears and not self.may_self_clear,
        }
        return [change for change, happened in changes.items() if happened]

    @property
    def _has_left_its_lever(self) -> bool:
        if (lever := self.level.lever) is None:
            return bool(self.row.knobs)
        if self.row.status == "fixed":
            return False
        value = (self.row.knobs or {}).get(lever.name)
        return value is None or not lever.min <= value <= lever.max


def untuned_row(level: Level) -> Row:
    knobs = {level.lever.name: level.lever.default} if level.lever else None
    return Row(level=level.level, verb=level.verb, intensity=1, salt=0, knobs=knobs, untuned=True)


def catalogue(project: Project, game: Description, table: Table | None) -> list[Listing]:
    """Every level of the game, in order."""
    _check_names(project, game)
    rows = table.by_level() if table else {}
    ledger, corrections = project.config.ledger, read_corrections(project)
    verbs = {level.verb for level in game.levels}
    settings = {verb: project.config.tune.for_verb(verb) for verb in verbs}

    def listing(level: Level) -> Listing:
        number, authored = level.level, _band(project, level)
        aim = corrections.aim(number, level.verb, level.tags, authored)
        return Listing(
            level=level,
            row=rows.get(number) or untuned_row(level),
            target=Target(
                fingerprint=level.fingerprint,
                band=aim.band,
                authored=None if aim.band == authored else authored,
                profile=settings[level.verb].profile,
                width=game.design_width,
            ),
            settings=settings[level.verb],
            locked=number in ledger.locked,
            may_self_clear=ledger.lets_self_clear(number),
            banned_salts=ledger.banned_salts(number) | corrections.banned_salts(number),
            never_harder=aim.never_harder,
            residual=aim.residual,
            has_idle_bot=IDLE_PROFILE in game.profiles,
        )

    return [listing(level) for level in game.levels]


def select(listings: Sequence[Listing], levels: LevelSet | str | None) -> list[Listing]:
    """The chosen levels, or all. A number or range that matches none is a slip, not a choice."""
    if (chosen := chosen_levels(levels)) is None:
        return list(listings)
    numbers = [listing.number for listing in listings]
    unmatched = [span for span in chosen.spans if not any(number in span for number in numbers)]
    if unmatched or not chosen.spans:
        missing = LevelSet(tuple(unmatched)) if unmatched else '""'
        raise InputError(f"The game has no level {missing}. It has {name_levels(numbers)}.")
    return [listing for listing in listings if listing.number in chosen]


def by_verb(listings: Iterable[Listing]) -> dict[str, list[Listing]]:
    groups: dict[str, list[Listing]] = {}
    for listing in listings:
        groups.setdefault(listing.level.verb, []).append(listing)
    return groups


def stale_levels(listings: Sequence[Listing], doubted: Container[int] = ()) -> dict[str, list[int]]:
    """The levels whose rows are out of date, by cause. A `doubted` level's fingerprint has lied."""
    stale: dict[str, list[int]] = {}
    for listing in listings:
        lies = ["the game changed and its fingerprints did not"] * (listing.number in doubted)
        for change in (*listing.staleness(), *lies):
            stale.setdefault(change, []).append(listing.number)
    return stale


def check_profile(game: Description, profile: str, source: str) -> None:
    if profile not in game.profiles:
        raise InputError(
            f"{source}: the game has no profile `{profile}`. {suggest(profile, game.profiles)}"
        )


def _band(project: Project, level: Level) -> Band:
    band = project.bands.at(level.level)
    if band.low >= band.high:
        raise InputError(
            f"{project.bands_path}: shift: moves the band of level {level.level} wholly outside "
            "0 to 1. Use a smaller shift, or give that level `low` and `high`."
        )
    return band


def _check_names(project: Project, game: Description) -> None:
    """A setting for a verb or level that does not exist would silently do nothing."""
    config, path = project.config, project.config_path
    verbs = sorted({level.verb for level in game.levels})
    for verb in config.tune.verbs.keys() - {*verbs, *game.verbs}:
        raise InputError(
            f"{path}: tune.verbs.{verb}: the game has no such verb. {suggest(verb, verbs)}"
        )
    for verb in verbs:
        own = verb in config.tune.verbs and "profile" in config.tune.verbs[verb].model_fields_set
        key = f"tune.verbs.{verb}.profile" if own else "tune.profile"
        check_profile(game, config.tune.for_verb(verb).profile, f"{path}: {key}")
    numbers = {level.level for level in game.levels}
    for name in ("may_self_clear", "may_miss_band", "banned"):
        if unknown := {entry.level for entry in getattr(config.ledger, name)} - numbers:
            raise InputError(
                f"{path}: ledger.{name}: the game has no {name_levels(unknown)}. "
                "Correct the entry or remove it."
            )
    fixed = {level.level for level in game.levels if level.fixed}
    if undealt := {ban.level for ban in config.ledger.banned} & fixed:
        raise InputError(
            f"{path}: ledger.banned: a hand-made level has no other deal ({name_levels(undealt)}). "
            "Remove the entry, and mend the level in the game."
        )
