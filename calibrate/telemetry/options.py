"""How to read: calibrate.toml's settings, with the command's flags laid over them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from calibrate.errors import InputError
from calibrate.project.files import validate
from calibrate.project.folder import Project
from calibrate.project.telemetry_settings import TelemetrySettings


@dataclass(frozen=True)
class ReadOptions:
    settings: TelemetrySettings = field(default_factory=TelemetrySettings)
    is_bot: bool = False

    @classmethod
    def of(
        cls,
        project: Project | None = None,
        *,
        column: Sequence[str] | None = None,
        outcome: Sequence[str] | None = None,
        where: Sequence[str] | None = None,
        since: str | None = None,
        until: str | None = None,
        abandoned: str | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        sheet: str | None = None,
    ) -> Self:
        """Columns, outcomes and conditions add to the project's. Other flags replace them."""
        base = project.config.telemetry if project else TelemetrySettings()
        flags = {
            "columns": base.columns | _pairs(column, "--column", "level=stage_id"),
            "outcomes": base.outcomes | _pairs(outcome, "--outcome", "boss_down=cleared"),
            "where": (*base.where, *(where or ())),
            "since": since,
            "until": until,
            "abandoned": abandoned,
            "date_order": date_order,
            "decimal": decimal,
            "sheet": sheet,
        }
        given = {key: value for key, value in flags.items() if value is not None}
        return cls(validate(base.model_dump() | given, TelemetrySettings, "The command's options"))

    def for_bot(self) -> Self:
        """For a `--bot` file: no filters, and the players' columns only where it has them."""
        return replace(self, is_bot=True)


def _pairs(written: Sequence[str] | None, flag: str, example: str) -> dict[str, str]:
    pairs = {}
    for text in written or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise InputError(f"{flag} {text}: should be two names joined by =, as in {example}.")
        pairs[name] = value
    return pairs
