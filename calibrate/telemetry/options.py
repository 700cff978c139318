"""How to read: calibrate.toml's settings, with the command's flags laid over them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Self

from calibrate.errors import InputError
from calibrate.project.files import validate
from calibrate.project.folder import Project
from calibrate.project.telemetry_settings import TelemetrySettings, by_our_names
from calibrate.tabular import parse_moment
from calibrate.telemetry.filters import Condition


@dataclass(frozen=True)
class ReadOptions:
    """`typed_columns` were named by a flag, so it is a mistake if no file has them.

    `level_names`, if any, are the levels to keep: names, patterns with `*`, numbers or ranges.
    """

    settings: TelemetrySettings = field(default_factory=TelemetrySettings)
    typed_columns: frozenset[str] = frozenset()
    is_bot: bool = False
    level_names: tuple[str, ...] = ()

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
        encoding: str | None = None,
        unit: str | None = None,
        accept: Sequence[str] | None = None,
        level_names: Sequence[str] | None = None,
    ) -> Self:
        """The flags that repeat add to the project's settings. Others replace them."""
        base = project.config.telemetry if project else TelemetrySettings()
        typed = by_our_names(_pairs(column, "--column", "level=stage_id"))
        flags = {
            "columns": base.columns | typed,
            "outcomes": base.outcomes | _pairs(outcome, "--outcome", "boss_down=cleared"),
            "where": (*base.where, *(where or ())),
            "since": since,
            "until": until,
            "abandoned": abandoned,
            "date_order": date_order,
            "decimal": decimal,
            "sheet": sheet,
            "encoding": encoding,
            "unit": unit,
            "accept": (*base.accept, *(accept or ())),
        }
        given = {name: value for name, value in flags.items() if value is not None}
        settings = validate(base.model_dump() | given, TelemetrySettings, "The command's options")
        options = cls(settings, frozenset(typed), level_names=tuple(level_names or ()))
        options.conditions()
        options.period()
        return options

    def for_bot(self) -> Self:
        """For a `--bot` file: no filters, and the players' columns only where it has them."""
        unfiltered = {"where": (), **dict.fromkeys(("since", "until", "sheet", "encoding", "unit"))}
        return type(self)(self.settings.model_copy(update=unfiltered), is_bot=True)

    def conditions(self) -> list[Condition]:
        return [Condition.parse(text) for text in self.settings.where]

    def period(self) -> tuple[float, float] | None:
        """The first and last moments to count, in seconds since 1970."""
        since, until = self.settings.since, self.settings.until
        if since is None and until is None:
            return None
        first = -inf if since is None else parse_moment(str(since), "--since", is_end=False)
        last = inf if until is None else parse_moment(str(until), "--until", is_end=True)
        if first > last:
            raise InputError(f"--since {since} is after --until {until}. Swap them.")
        return first, last


def _pairs(written: Sequence[str] | None, flag: str, example: str) -> dict[str, str]:
    pairs = {}
    for text in written or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise InputError(f"{flag} {text}: should be two names joined by =, as in {example}.")
        pairs[name] = value
    return pairs
