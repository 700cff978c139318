"""calibrate.toml: one class a section."""

import re
from typing import Annotated, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StrictInt,
    StringConstraints,
    model_validator,
)

from calibrate.project.audit_settings import AuditSettings
from calibrate.project.check_settings import CheckSettings
from calibrate.project.files import Settings, Span, suggest
from calibrate.project.level_set import Levels, LevelSet
from calibrate.project.star_settings import StarSettings
from calibrate.project.table import check_intensity
from calibrate.project.telemetry_settings import TelemetrySettings

MOST_SALTS = 1000


def _names_an_object(target: str) -> str:
    if not re.fullmatch(r"\w+(\.\w+)*:\w+", target):
        raise ValueError(f'should be "module:object", such as "recipes:game", not "{target}"')
    return target


def _is_a_path(path: str) -> str:
    if not (path and path.isprintable()):
        raise ValueError(
            f'should name a file, a folder or a pattern, such as "src", not {path!r:.60}'
        )
    return path


def _is_split(command: object) -> object:
    if isinstance(command, str):
        words = ", ".join(f'"{word}"' for word in command.split())
        raise ValueError(f"should be a list with one entry a word. Write [{words}]")
    return command


def _are_intensities(span: tuple[float, float]) -> tuple[float, float]:
    return check_intensity(span[0]), check_intensity(span[1])


Command = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_is_split)]
Intensities = Annotated[Span, AfterValidator(_are_intensities)]
Salts = Annotated[StrictInt, Field(ge=0, le=MOST_SALTS)]


class GameSettings(Settings):
    python: Annotated[str, AfterValidator(_names_an_object)] | None = None
    command: Command | None = None
    build: Command | None = None
    transport: Literal["pipe", "tcp"] = "pipe"
    sources: tuple[Annotated[str, AfterValidator(_is_a_path)], ...] = ()
    ship_width: Annotated[float, Field(gt=0)] | None = None
    timeout_seconds: float = Field(default=60, gt=0)

    @model_validator(mode="after")
    def _is_one_game(self) -> Self:
        if (self.python is None) == (self.command is None):
            raise ValueError(
                'needs exactly one of `python = "module:object"` and `command = ["program", ...]`'
            )
        if self.python and self.transport != "pipe":
            raise ValueError("`transport` goes with `command`, not with `python`. Remove it")
        if self.build and not self.sources:
            raise ValueError("`build` runs when a file in `sources` changes, so add `sources`")
        return self


class LeverSettings(Settings):
    """`range` narrows the game's own. The others hold from one level of a verb to the next."""

    range: Span | None = None
    only: Literal["rises", "falls"] | None = None
    max_step: Annotated[float, Field(ge=0)] | None = None


class VerbSettings(Settings):
    """How one verb is tuned. `max_salts` counts the salts tried after the shipped one."""

    intensity: Intensities = (0.5, 1.6)
    # Only the hardest levels reach the later salts, so a long list costs little.
    max_salts: Salts = 31
    profile: str = "median"
    levers: dict[str, LeverSettings] = {}


class TuneSettings(VerbSettings):
    verbs: dict[str, VerbSettings] = {}

    def for_verb(self, verb: str) -> VerbSettings:
        own = self.verbs.get(verb, VerbSettings())
        inherited = self.model_fields_set - own.model_fields_set - {"verbs"}
        levers = self.levers | {
            name: self.levers.get(name, lever).model_copy(
                update=lever.model_dump(exclude_unset=True)
            )
            for name, lever in own.levers.items()
        }
        return own.model_copy(
            update={key: getattr(self, key) for key in inherited} | {"levers": levers}
        )


class LevelException(Settings):
    level: StrictInt
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class BannedSalt(LevelException):
    salt: StrictInt = Field(ge=0)


class Ledger(Settings):
    """Every exception to the rules, by level and with its reason."""

    locked: Levels = LevelSet()
    may_self_clear: tuple[LevelException, ...] = ()
    may_miss_band: tuple[LevelException, ...] = ()
    banned: tuple[BannedSalt, ...] = ()

    @property
    def entries(self) -> dict[str, tuple[LevelException, ...]]:
        return {name: entries for name, entries in self if name != "locked"}

    def lets_self_clear(self, level: int) -> bool:
        return any(entry.level == level for entry in self.may_self_clear)

    def reason_to_miss(self, level: int) -> str | None:
        return next((entry.reason for entry in self.may_miss_band if entry.level == level), None)

    def banned_salts(self, level: int) -> frozenset[int]:
        return frozenset(ban.salt for ban in self.banned if ban.level == level)


Language = Literal["dart", "gdscript", "csharp", "typescript", "javascript", "lua", "python", "csv"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


def language_named(name: object) -> Language:
    for language in LANGUAGES:
        if name == language:
            return language
    advice = suggest(str(name), LANGUAGES).removesuffix(".")
    raise ValueError(f"there is no export to {name!r:.40}. {advice}")


def _names_a_file(path: str) -> str:
    # One calibrate.toml serves a whole team, on Windows or not.
    path = path.replace("\\", "/")
    if path.rpartition("/")[2] in ("", ".", "..") or not path.isprintable():
        raise ValueError(f'should name a file, such as "lib/levels.dart", not {path!r:.60}')
    return path


def _is_a_namespace(name: str) -> str:
    if not all(re.fullmatch(r"[^\W\d]\w*", part) for part in name.split(".")):
        raise ValueError(f'should be a name such as "Studio.Game", not {name!r:.60}')
    return name


KnownLanguage = Annotated[Language, BeforeValidator(language_named)]


class ExportSettings(Settings):
    """The exports that `tune` keeps current. A language with a path need not be in `to` too."""

    to: tuple[KnownLanguage, ...] = ()
    paths: dict[KnownLanguage, Annotated[str, AfterValidator(_names_a_file)]] = {}
    csharp_namespace: Annotated[str, AfterValidator(_is_a_namespace)] = "Calibrate"

    @property
    def languages(self) -> list[Language]:
        return [language for language in LANGUAGES if language in (*self.to, *self.paths)]


class Config(Settings):
    game: GameSettings
    tune: TuneSettings = TuneSettings()
    stars: StarSettings = StarSettings(shares=())
    ledger: Ledger = Ledger()
    check: CheckSettings = CheckSettings()
    audit: AuditSettings = AuditSettings()
    export: ExportSettings = ExportSettings()
    telemetry: TelemetrySettings = TelemetrySettings()
