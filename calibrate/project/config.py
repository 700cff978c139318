"""calibrate.toml."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, model_validator

from calibrate.project.audit_settings import AuditSettings
from calibrate.project.check_settings import CheckSettings
from calibrate.project.exports import ExportSettings
from calibrate.project.files import Settings, Span
from calibrate.project.ledger import Ledger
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
        return self


class VerbSettings(Settings):
    """How one verb is tuned. `max_salts` counts the salts tried after the shipped one."""

    intensity: Intensities = (0.5, 1.6)
    # Only the hardest levels reach the later salts, so a long list costs little.
    max_salts: Salts = 31
    profile: str = "median"


class TuneSettings(VerbSettings):
    verbs: dict[str, VerbSettings] = {}

    def for_verb(self, verb: str) -> VerbSettings:
        own = self.verbs.get(verb, VerbSettings())
        inherited = self.model_fields_set - own.model_fields_set - {"verbs"}
        return own.model_copy(update={key: getattr(self, key) for key in inherited})


class Config(Settings):
    game: GameSettings
    tune: TuneSettings = TuneSettings()
    ledger: Ledger = Ledger()
    check: CheckSettings = CheckSettings()
    audit: AuditSettings = AuditSettings()
    export: ExportSettings = ExportSettings()
    telemetry: TelemetrySettings = TelemetrySettings()
