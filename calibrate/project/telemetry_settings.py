"""The `[telemetry]` section of calibrate.toml: how to read this studio's exports."""

from datetime import date, datetime
from typing import Literal

from calibrate.project.files import Settings

Meaning = Literal["cleared", "failed", "abandoned", "started", "ended", "ignored"]
Abandoned = Literal["skip", "fail"]
DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]


class TelemetrySettings(Settings):
    """`columns` maps our names to the studio's; `outcomes` gives its words and events a meaning."""

    columns: dict[str, str] = {}
    outcomes: dict[str, Meaning] = {}
    where: tuple[str, ...] = ()
    since: str | datetime | date | None = None
    until: str | datetime | date | None = None
    abandoned: Abandoned = "skip"
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    sheet: str | None = None
