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
