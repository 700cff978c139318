"""The `[telemetry]` section of calibrate.toml: how to read this studio's exports."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, Literal

from pydantic import field_validator

from calibrate.project.files import Settings

Meaning = Literal["cleared", "failed", "abandoned", "started", "ended", "ignored"]
Abandoned = Literal["skip", "fail"]
DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]
Unit = Literal["ms", "s", "min"]
# The signs of corrupt telemetry that a user may know to be harmless.
Sign = Literal["builds", "platforms", "periods", "starts", "repeats"]


class TelemetrySettings(Settings):
    """`columns` maps our names to the studio's; `outcomes` gives its words and events a meaning.

    `abandoned` is None until the user has chosen, and then acts as `skip`.
    """

    columns: dict[str, str] = {}
    outcomes: dict[str, Meaning] = {}
    where: tuple[str, ...] = ()
    since: str | datetime | date | None = None
    until: str | datetime | date | None = None
    abandoned: Abandoned | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    sheet: str | None = None
    encoding: str | None = None
    unit: Unit | None = None
    accept: tuple[Sign, ...] = ()

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError as error:
            raise ValueError(f"`{name}` is no encoding. Try cp1252, utf-16 or shift-jis") from error
        return name

    @field_validator("unit", mode="before")
    @classmethod
    def _in_short(cls, written: object) -> object:
        return {"milliseconds": "ms", "seconds": "s", "minutes": "min"}.get(str(written), written)

    @field_validator("columns", mode="before")
    @classmethod
    def _dotted(cls, written: object) -> object:
        return by_our_names(written) if isinstance(written, dict) else written


def by_our_names(columns: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads the key `knobs.moves` as a table, and `metrics.seconds` is just `seconds`."""
    flat: dict[str, Any] = {}
    for ours, theirs in columns.items():
        is_table = ours in ("knobs", "metrics") and isinstance(theirs, dict)
        flat |= {f"{ours}.{name}": theirs[name] for name in theirs} if is_table else {ours: theirs}
    usual = {"metrics.seconds": "seconds", "metrics.progress": "progress"}
    return {usual.get(ours, ours): theirs for ours, theirs in flat.items()}
