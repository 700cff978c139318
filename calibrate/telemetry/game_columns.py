"""The columns that the game names: its levers, as `knobs.NAME`, and metrics, as `metrics.NAME`."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from calibrate.errors import InputError
from calibrate.project.files import suggest
from calibrate.shell import quoted
from calibrate.tabular import Column, Flags, key
from calibrate.telemetry.columns import NO_COLUMN, FileColumns
from calibrate.telemetry.rows import DEAL, Reason, Rows

KNOBS, METRICS = "knobs.", "metrics."
# The column for a level's only lever, whatever its name.
ANY_LEVER = "lever"
# Every file may have these, under their usual names.
USUAL_METRICS = ("seconds", "progress")
_RESULTS = (*USUAL_METRICS, "time", "attempts", "clears", "fails", "starts", "outcome")
_PREFIXED = re.compile(r"(knobs|metrics)[\W_]*(\w.*)", re.IGNORECASE)

Levers = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class GameNames:
    """The names that a column may have without its prefix."""

    levers: Sequence[str] = ()
    metrics: Sequence[str] = ()

    @property
    def prefixed(self) -> list[str]:
        return [KNOBS + name for name in self.levers] + [METRICS + name for name in self.metrics]


@dataclass(frozen=True)
class WantedKeys:
    """The keys of the columns to read: those `listed`, and any with a prefix."""

    listed: Collection[str]

    def __contains__(self, name: object) -> bool:
        return name in self.listed or bool(_PREFIXED.fullmatch(str(name)))


def lever_columns(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(KNOBS)]


def metric_columns(names: Iterable[str]) -> dict[str, str]:
    """The column of each metric, by the metric's name."""
    own = (name for name in names if name in USUAL_METRICS or name.startswith(METRICS))
    return {name.removeprefix(METRICS): name for name in own}


def find_game_columns(columns: FileColumns, game: GameNames) -> dict[str, Column]:
    """Each lever's and metric's column by our name for it, leaving out `USUAL_METRICS`."""
    names = {key(name): name for name in game.prefixed}
    for written in (*columns.settings.columns, *columns.table.names.values()):
        if parts := _PREFIXED.fullmatch(written):
            name = re.sub(r"\W+", "_", parts[2].casefold())
            names.setdefault(key(written), f"{parts[1].lower()}.{name}")
    found = {ours: column for ours in names.values() if (column := columns.optional(ours))}
    for name in dict.fromkeys((ANY_LEVER, *game.levers, *game.metrics)):
        meanings = [one for one in (KNOBS + name, METRICS + name) if one in game.prefixed]
        left = [one for one in meanings or [KNOBS + name] if not _is_settled(columns, one)]
        bare = [one for one in columns.candidates(name, [key(name)]) if one.filled().any()]
        if name in _RESULTS and columns.is_chosen(name):
            continue
        if bare and len(left) > 1:
            metric = name if name in USUAL_METRICS else METRICS + name
            raise _ambiguous(columns, name, metric, bare[0])
        if bare and left:
            found[left[0]] = bare[0]
            if left[0].startswith(KNOBS) and (other := _other_meaning(columns, bare[0])):
                raise _ambiguous(columns, name, other, bare[0])
    _check_choices(columns)
    return {ours: one for ours, one in found.items() if not _is_usual_metric(ours)}


def choose_levers(rows: Rows, levers: Levers, *, has_game: bool) -> list[str]:
    """Keep each lever's values only on the levels that have it, and return any warnings."""
    read = {name: rows.values.pop(name) for name in lever_columns(rows.values)}
    if not (has_game or levers):
        rows.values |= read
        read = {}
    levels, any_lever = rows.names["level"], read.pop(KNOBS + ANY_LEVER, None)
    for lever in lever_names(levers):
        has_it = levels.isin([level for level in levers if lever in levers[level]])
        if (values := read.pop(KNOBS + lever, None)) is None and any_lever is not None:
            values = any_lever
            if lever != ANY_LEVER:
                _check_sole_lever(rows, has_it & ~np.isnan(values), levers)
        if values is not None:
            rows.values[KNOBS + lever] = np.where(has_it, values, np.nan)
            # A level that is tuned by levers is always played at intensity 1.
            intensity = rows.numbers("intensity")
            rows.values["intensity"] = np.where(has_it & np.isnan(intensity), 1.0, intensity)
    for name in lever_columns(rows.values):
        rows.skip(np.isinf(rows.values[name]), Reason.UNREADABLE_DEAL)
    known = [KNOBS + lever for lever in lever_names(levers)]
    return [
        f"`{name}` is not used, since no level is tuned by that setting. {suggest(name, known)}"
        for name in read
    ]


def lever_names(levers: Levers) -> list[str]:
    return list(dict.fromkeys(name for own in levers.values() for name in own))


def _check_sole_lever(rows: Rows, filled: Flags, levers: Levers) -> None:
    for level in rows.names["level"][filled & rows.used()].unique():
        if len(own := levers[level]) > 1:
            raise InputError(
                f"The column `{ANY_LEVER}` could be any of level {level}'s settings: "
                f"{', '.join(own)}. Say which, as in --column {KNOBS}{own[0]}={ANY_LEVER}."
            )


def _is_usual_metric(ours: str) -> bool:
    return ours.removeprefix(METRICS) in USUAL_METRICS


def _is_settled(columns: FileColumns, ours: str) -> bool:
    """Whether `ours` has a column of its own, or is turned off."""
    return bool(columns.candidates(ours)) or columns.settings.columns.get(ours) == NO_COLUMN


def _other_meaning(columns: FileColumns, column: Column) -> str | None:
    """What else a column that is named for a lever is usually taken for.

    One that keeps its value through all the attempts on each level and build can only be the lever.
    """
    usual = (ours for ours in _RESULTS if key(column.name) in columns.keys_only_for(ours))
    if not (other := next(usual, None)) or columns.clears() or columns.rate():
        return other
    parts = filter(None, (columns.level(), columns.optional("build"), column))
    rows = pd.DataFrame(dict(enumerate(one.distinct_codes()[column.filled()] for one in parts)))
    return other if rows.drop_duplicates().iloc[:, :-1].duplicated().any() else None


def _check_choices(columns: FileColumns) -> None:
    chosen = {ours: key(theirs) for ours, theirs in columns.settings.columns.items()}
    settings = [ours for ours in chosen if ours.startswith(KNOBS) or ours in (*DEAL, ANY_LEVER)]
    results = [ours for ours in chosen if ours.startswith(METRICS) or ours in _RESULTS]
    for setting, result in product(settings, results):
        if chosen[setting] == chosen[result] != NO_COLUMN:
            raise InputError(
                f"`{columns.settings.columns[result]}` is named as both `{setting}`, which is set "
                f"before an attempt, and `{result}`, which comes of it. Keep one of the two in "
                "--column or [telemetry.columns]."
            )


def _ambiguous(columns: FileColumns, name: str, metric: str, column: Column) -> InputError:
    return InputError(
        f"{columns.table.file.path}: `{column.name}` could be the level's setting `{name}`, or "
        f"the `{name}` that each attempt ended with. Pass "
        f"--column {quoted(f'{KNOBS}{name}={column.name}')} for the setting, or "
        f"--column {quoted(f'{metric}={column.name}')} for the result. Or name the "
        f"column `{KNOBS}{name}` or `{METRICS}{name}`."
    )
