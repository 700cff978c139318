"""generated_tables/levels.json: each level's setting, and what that setting was tuned for."""

import json
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

from calibrate.project.files import read_generated, write_atomically
from calibrate.project.star_settings import Better

TABLE_FORMAT = 1
INTENSITY_DECIMALS = 3
SMALLEST_INTENSITY, LARGEST_INTENSITY = 0.001, 1000
# Salts, like seeds, must survive every engine's JSON reader and its 32-bit integers.
LARGEST_SALT = 2**31 - 1

Status = Literal["in_band", "unconfirmed", "out_of_reach", "fixed", "unmeasured"]


def check_intensity(intensity: float) -> float:
    """Whole thousandths print exactly in every language, so what ships is what was measured."""
    if not 0 < intensity <= LARGEST_INTENSITY:
        raise ValueError(f"should be above 0 and at most {LARGEST_INTENSITY}, not {intensity:g}")
    rounded = round(intensity, INTENSITY_DECIMALS)
    if abs(rounded - intensity) > 1e-9:
        raise ValueError(
            f"{intensity} is not a multiple of 0.001. Write {max(rounded, SMALLEST_INTENSITY)}"
        )
    return rounded


class _TablePart(BaseModel):
    """Keys that this version does not know are carried along, not dropped."""

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, str_min_length=0)


class TunedFor(_TablePart):
    """While this is unchanged, measuring the row again could only repeat the last result.

    `band` is the bot's target. Where corrections moved it, `authored` is the band for players.
    `targets` has the range of each median, by a name such as `seconds of clears`.
    Where corrections moved any, `authored_targets` has them all as they are for players.
    """

    fingerprint: str | None = None
    band: tuple[float, float]
    authored: tuple[float, float] | None = None
    targets: dict[str, tuple[float, float]] | None = None
    authored_targets: dict[str, tuple[float, float]] | None = None
    profile: str
    width: int | float | None = None


class SearchedRange(_TablePart):
    """Where a failed search looked, so that a wider one is given its chance.

    `span` is the first lever's. Where there are more, or rules between levels, `levers` has all.
    """

    span: tuple[int | float, int | float]
    max_salts: int
    may_self_clear: bool = False
    levers: tuple[str, ...] | None = None


class StarRule(_TablePart):
    """`[stars]` as it applies to one level."""

    metric: str
    better: Better
    shares: tuple[float, ...]
    par: float
    round_to: float | None = None

    def share_meeting(self, threshold: float, results: Sequence[float]) -> float:
        return fmean(x <= threshold if self.better == "less" else x >= threshold for x in results)


class StarsFor(StarRule):
    """What a row's stars were set for: the rule, and checksums of the setting and of the game.

    `clears` counts the runs that they come from. `reason` says why there are none, or poor ones.
    """

    seal: str | None = None
    game: str | None = None
    clears: int | None = None
    imported: Literal[True] | None = None
    reason: str | None = None


class PlaySignature(_TablePart):
    """Checksums of how `profile` played the row's setting on fixed seeds.

    A locked or imported level has the rest too: its trajectories (`digests`) and `layout`, and
    the `fingerprint` and the setting (`seal`) that it was played on.
    """

    profile: str
    outcomes: str | None = None
    seconds: str | None = None
    progress: str | None = None
    digests: str | None = None
    layout: str | None = None
    fingerprint: str | None = None
    seal: str | None = None


def checksum(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value).encode()):08x}"


class Row(_TablePart):
    """One level as it ships. `rate` is the bot's clear rate on the confirmation seeds.

    `medians` has each target's on the same seeds, and `layout` is a hash of the game's own.
    `stars` has the threshold of the second star, then of the third, and so on.
    """

    level: int = Field(ge=0)
    verb: str = "main"
    intensity: Annotated[float, AfterValidator(check_intensity)]
    salt: int = Field(ge=0, le=LARGEST_SALT)
    knobs: dict[str, int | float] | None = None
    stars: tuple[int | float, ...] | None = None
    par: int | float | None = None
    status: Status = "unmeasured"
    rate: float | None = None
    medians: dict[str, int | float] | None = None
    layout: str | None = None
    reason: str | None = None
    untuned: Literal[True] | None = None
    imported: Literal[True] | None = None
    self_clears: Literal[True] | None = None
    unguarded: Literal[True] | None = None
    searched: SearchedRange | None = None
    tuned_for: TunedFor | None = None
    stars_for: StarsFor | None = None
    plays: PlaySignature | None = None
    seal: str | None = None
    result_seal: str | None = None

    def sealed(self) -> Self:
        """With checksums of setting and result, so that an edit cannot pass for a measurement."""
        knobs = sorted((name, float(value)) for name, value in (self.knobs or {}).items())
        seal = checksum([self.level, f"{self.intensity:.3f}", self.salt, knobs])
        result = checksum([seal, self.status, self.rate])
        return self.model_copy(update={"seal": seal, "result_seal": result})

    def unmeasured(self, reason: str | None = None) -> Self:
        """With no claim about its setting. An edit still shows until the row is measured."""
        unknown = {"status": "unmeasured", "rate": None, "searched": None, "reason": reason}
        row = self.model_copy(update=unknown)
        return row.sealed() if self.seal and not self.was_edited else row

    def with_stars_of(self, other: "Row | None") -> Self:
        keys = "stars", "par", "stars_for"
        stars = {key: other and getattr(other, key) for key in keys}
        return self if other is self else self.model_copy(update=stars)

    @property
    def is_unfit(self) -> bool:
        """Its search found nothing that may ship, and says so."""
        return self.status == "out_of_reach" and self.rate is None

    @property
    def was_edited(self) -> bool:
        if self.untuned:
            return (self.intensity, self.salt, self.status) != (1, 0, "unmeasured")
        if self.seal is None:
            return self.status != "unmeasured" and bool(self.tuned_for or self.result_seal)
        now = self.sealed()
        if self.result_seal is None:
            return self.seal != now.seal or self._contradicts_itself()
        return (self.seal, self.result_seal) != (now.seal, now.result_seal)

    def _contradicts_itself(self) -> bool:
        """All that shows an edited status in a row from before `result_seal`."""
        if self.status == "in_band":
            low, high = self.tuned_for.band if self.tuned_for else (0, 1)
            is_inside = self.rate is not None and low <= self.rate <= high
            return bool(self.reason or self.searched) or not is_inside
        return self.status != "fixed" and not self.reason

    @property
    def setting(self) -> tuple[float, int, dict[str, int | float]]:
        """The part of a row that reaches the game."""
        return self.intensity, self.salt, self.knobs or {}

    @property
    def value_in_words(self) -> str:
        """`moves 28` for a level with a lever, or else its intensity."""
        knobs = ", ".join(f"{name} {value:.12g}" for name, value in (self.knobs or {}).items())
        return knobs or f"{self.intensity:.3f}"


class Provenance(_TablePart):
    """The run that last changed the table. Each row's `tuned_for` has the detail."""

    game: str
    width: int | float | None = None
    profile: str
    bands: str
    corrections: str | None = None
    tool: str


class Table(_TablePart):
    format: Literal[1]
    measured_on: Provenance | None = None
    levels: tuple[Row, ...]

    @field_validator("levels")
    @classmethod
    def _in_order(cls, rows: tuple[Row, ...]) -> tuple[Row, ...]:
        for level, count in Counter(row.level for row in rows).items():
            if count > 1:
                raise ValueError(f"level {level} has {count} rows. Keep one")
        return tuple(sorted(rows, key=lambda row: row.level))

    def by_level(self) -> dict[int, Row]:
        return {row.level: row for row in self.levels}

    def text(self) -> str:
        """JSON with one row a line, so that a diff shows just the levels that changed."""
        document = self.model_dump(mode="json", exclude_none=True)
        rows = ",\n".join(f"    {_one_line(row)}" for row in document.pop("levels"))
        head = "".join(f"  {_one_line(key)}: {_one_line(document[key])},\n" for key in document)
        return f'{{\n{head}  "levels": [\n{rows}\n  ]\n}}\n'


def _one_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def read_table(path: Path) -> Table:
    return read_generated(path, Table, TABLE_FORMAT)


def write_table(path: Path, table: Table) -> None:
    write_atomically(path, table.text())


def with_rows(table: Table | None, rows: Mapping[int, Row]) -> Table:
    """The table with these rows added or replaced, and all else as it was."""
    head, kept = (dict(table), table.by_level()) if table else ({"format": TABLE_FORMAT}, {})
    return Table.model_validate(head | {"levels": [*{**kept, **rows}.values()]})
