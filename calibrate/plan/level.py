"""One level: what may be moved, what it aims at, how it ships, and the exceptions made for it."""

from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import chain, count, islice
from typing import Self

from calibrate.errors import InputError
from calibrate.games import Deal, Level
from calibrate.games.interface import Number
from calibrate.plan.lever import LeverPlan
from calibrate.plan.targets import Target
from calibrate.project.level_set import LevelSet, chosen_levels, name_levels
from calibrate.project.table import Row, StarRule, TunedFor
from calibrate.stats.band import Band


class Staleness(StrEnum):
    """Why a row is out of date. The values are keys of the JSON results, so they never change."""

    NEVER_MEASURED = "never measured"
    NO_PROVENANCE = "no provenance"
    GAME = "the game changed"
    GAME_BEHIND_FINGERPRINT = "the game changed and its fingerprints did not"
    EDITED = "the row was edited"
    REFUTED = "`verify` measured it differently"
    PLAYS_DIFFERENTLY = "it is locked, and no longer plays as it did"
    WIDTH = "the width changed"
    PROFILE = "the profile changed"
    BAND = "the band changed"
    TARGETS = "a target changed"
    CORRECTIONS = "the corrections changed"
    BANNED = "the deal is banned"
    IDLE_BOT = "the game gained an idle bot"
    INTENSITY = "the intensity is out of range"
    LEVER = "the lever changed"
    FIXED = "the level became hand-made"
    SELF_CLEARS = "it may no longer play itself"
    RULE = "a setting breaks its `only` or `max_step` rule"
    STARS = "the stars are out of date"
    NOT_IN_TABLE = "not in the table"
    NOT_IN_GAME = "no longer in the game"


@dataclass(frozen=True)
class LevelPlan:
    """`spec` is the level as the game describes it. With no row in the table, `row` is untuned.

    `levers` has the designer's favourite first. `duration` is only flagged, and tunes nothing.
    `tuned_for` is what a row tuned now would record, to be compared with the row's own.
    `never_harder` and `residual` come from the corrections: see `Aim`.
    `refuted` says that `verify` has shown the row to be wrong.
    """

    spec: Level
    row: Row
    levers: tuple[LeverPlan, ...]
    targets: tuple[Target, ...]
    tuned_for: TunedFor
    duration: Target | None
    max_salts: int
    banned_salts: frozenset[int]
    locked: bool
    may_self_clear: bool
    reason_to_miss: str | None
    never_harder: bool
    residual: float
    has_idle_bot: bool
    star_rule: StarRule | None = None
    refuted: bool = False

    @property
    def number(self) -> int:
        return self.spec.level

    @property
    def verb(self) -> str:
        return self.spec.verb

    @property
    def profile(self) -> str:
        return self.tuned_for.profile

    @property
    def band(self) -> Band:
        return Band(*self.tuned_for.band)

    @cached_property
    def values(self) -> tuple[Number, ...]:
        """Each lever's value in the row."""
        deal = Deal(level=self.number, intensity=self.row.intensity, knobs=self.row.knobs or {})
        return tuple(lever.value_in(deal) for lever in self.levers)

    @property
    def lever(self) -> LeverPlan:
        """The first lever, for a view that shows only one."""
        return self.levers[0]

    @property
    def value(self) -> Number:
        return self.values[0]

    @cached_property
    def deal(self) -> Deal:
        """The level as it ships. The game is sent no knob but the levers that it lists."""
        return self.deal_at(self.values, self.row.salt, self.row.intensity)

    def deal_at(self, values: Sequence[Number], salt: int, intensity: float = 1.0) -> Deal:
        deal = Deal(level=self.number, intensity=intensity, salt=salt)
        for lever, value in zip(self.levers, values, strict=True):
            deal = lever.set_in(deal, value)
        return deal

    def salts(self) -> list[int]:
        """Those that may be tried. The shipped one comes first, since players know its layout."""
        in_order = chain([self.row.salt], (salt for salt in count() if salt != self.row.salt))
        unbanned = (salt for salt in in_order if salt not in self.banned_salts)
        return list(islice(unbanned, self.max_salts + 1))

    def with_row(self, row: Row) -> Self:
        return self if row is self.row else replace(self, row=row)

    def untuned(self) -> Self:
        return self.with_row(untuned_row(self.spec))

    @property
    def is_within_span(self) -> bool:
        shipped = zip(self.levers, self.values, strict=True)
        return all(
            lever.allows(value, imported=bool(self.row.imported)) for lever, value in shipped
        )

    @property
    def was_moved_by_corrections(self) -> bool:
        was, now = self.row.tuned_for, self.tuned_for
        if was is None or was.band == now.band:
            return False
        return (was.authored or was.band) == (now.authored or now.band)

    def staleness(self) -> list[Staleness]:
        """What has changed since the row was tuned."""
        return [*self._staleness]

    @cached_property
    def _staleness(self) -> list[Staleness]:
        row, was, now = self.row, self.row.tuned_for, self.tuned_for
        if was is None:
            is_new = row.status == "unmeasured"
            return [Staleness.NEVER_MEASURED if is_new else Staleness.NO_PROVENANCE]
        is_tuned = row.status != "fixed"
        shipped, listed = {*(row.knobs or ())}, {*self.deal.knobs}
        has_other_levers = shipped - listed or (is_tuned and listed - shipped)
        is_out_of_span = is_tuned and not self.is_within_span
        was_asked, now_asked = (one.authored_targets or one.targets for one in (was, now))
        targets_were_moved = was_asked == now_asked and was.targets != now.targets
        changes = {
            Staleness.GAME: (was.fingerprint, row.verb) != (now.fingerprint, self.verb),
            Staleness.EDITED: row.was_edited,
            Staleness.REFUTED: self.refuted,
            Staleness.WIDTH: was.width != now.width,
            Staleness.PROFILE: was.profile != now.profile,
            Staleness.BAND: was.band != now.band and not self.was_moved_by_corrections,
            Staleness.TARGETS: was.targets != now.targets and not targets_were_moved,
            Staleness.CORRECTIONS: self.was_moved_by_corrections or targets_were_moved,
            Staleness.BANNED: is_tuned and row.salt in self.banned_salts,
            Staleness.IDLE_BOT: row.unguarded and self.has_idle_bot,
            Staleness.INTENSITY: is_out_of_span and not listed,
            Staleness.LEVER: has_other_levers or (is_out_of_span and listed),
            Staleness.FIXED: self.spec.fixed and row.status not in ("fixed", "unmeasured"),
            Staleness.SELF_CLEARS: row.self_clears and not self.may_self_clear,
        }
        return [change for change, happened in changes.items() if happened]


def untuned_row(spec: Level) -> Row:
    knobs = {lever.name: lever.default for lever in spec.all_levers} or None
    return Row(level=spec.level, verb=spec.verb, intensity=1, salt=0, knobs=knobs, untuned=True)


def select(levels: Iterable[LevelPlan], written: LevelSet | str | None) -> list[LevelPlan]:
    by_level = {level.number: level for level in levels}
    return [by_level[number] for number in chosen_among(by_level, written, "game")]


def chosen_among(numbers: Collection[int], written: LevelSet | str | None, owner: str) -> list[int]:
    """The chosen levels, or all. A number or range that matches none is a slip, not a choice."""
    if (chosen := chosen_levels(written)) is None:
        return list(numbers)
    unmatched = [span for span in chosen.spans if not any(number in span for number in numbers)]
    if unmatched or not chosen.spans:
        missing = LevelSet(tuple(unmatched)) if unmatched else '""'
        raise InputError(f"The {owner} has no level {missing}. It has {name_levels(numbers)}.")
    return [number for number in numbers if number in chosen]


def by_verb(levels: Iterable[LevelPlan]) -> dict[str, list[LevelPlan]]:
    groups: dict[str, list[LevelPlan]] = {}
    for level in levels:
        groups.setdefault(level.verb, []).append(level)
    return groups


def stale_levels(levels: Iterable[LevelPlan], doubted: Container[int] = ()) -> dict[str, list[int]]:
    """The levels whose rows are out of date, by cause. `doubted` ones failed cache validation."""
    stale: dict[str, list[int]] = {}
    for level in levels:
        unseen = [Staleness.GAME_BEHIND_FINGERPRINT] * (level.number in doubted)
        for change in (*level.staleness(), *unseen):
            stale.setdefault(change.value, []).append(level.number)
    return stale
