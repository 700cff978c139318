"""The optional numbers of a row: its deal, its width and its metrics."""

import re
from collections.abc import Mapping

import numpy as np

from calibrate.project.table import INTENSITY_DECIMALS, LARGEST_INTENSITY, LARGEST_SALT
from calibrate.tabular import Column, Flags, Floats, key
from calibrate.telemetry.columns import FileColumns
from calibrate.telemetry.game_columns import KNOBS, lever_columns
from calibrate.telemetry.rows import Reason, Rows

LONGEST_SECONDS = 86_400
# A median duration past the first is questioned, and past the second it is not believed.
ODD_SECONDS, ABSURD_SECONDS = 1000, 3600
ROWS_SAMPLED = 100_000
_SECONDS_IN = {"ms": 0.001, "s": 1, "min": 60}
_ENDINGS = {"ms": "(ms|msecs?|millis|milliseconds)$", "s": "sec(ond)?s?$", "min": "min(ute)?s?$"}


def read_measures(
    columns: FileColumns, rows: Rows, game_columns: Mapping[str, Column]
) -> dict[str, Floats]:
    """A row with an unreadable deal is skipped. Any other bad number costs only itself."""
    measures = {}

    def keep(name: str, column: Column, values: Floats, is_valid: Flags, what: str) -> None:
        if (bad := column.filled() & ~is_valid & rows.used()).any():
            row = int(bad.argmax())
            columns.warnings.append(
                f"`{column.name}` is not {what} in {bad.sum():,} of its rows, such as "
                f"`{column.text(row):.40}` on line {columns.table.lines[row]}. "
                "Those attempts still count."
            )
        values[~is_valid] = np.nan
        measures[name] = values

    def optional(ours: str) -> Column | None:
        """A board's `width` is a lever, and not the width that the level was built at."""
        taken = [game_columns[name].name for name in lever_columns(game_columns)]
        return next((one for one in columns.filled(ours) if one.name not in taken), None)

    if column := columns.optional("intensity"):
        # An engine's 32-bit float writes 1.04 as 1.0399999.
        values = columns.numbers.read(column, "small").round(INTENSITY_DECIMALS)
        is_valid = (values > 0) & (values <= LARGEST_INTENSITY)
        rows.skip(column.filled() & ~is_valid, Reason.UNREADABLE_DEAL)
        measures["intensity"] = values
    if column := columns.optional("salt"):
        values = columns.numbers.read(column, "whole")
        is_valid = (values >= 0) & (values <= LARGEST_SALT) & (values == values.round())
        rows.skip(column.filled() & ~is_valid, Reason.UNREADABLE_DEAL)
        measures["salt"] = values
    for name, column in game_columns.items():
        values = columns.numbers.read(column)
        if name.startswith(KNOBS):
            # Infinite where unreadable, which matters only on the levels that have this lever.
            values[column.filled() & np.isnan(values)] = np.inf
            measures[name] = values
        else:
            keep(name, column, values, ~np.isnan(values), "a number")
    if column := optional("width"):
        values = columns.numbers.read(column)
        keep("width", column, values, values > 0, "a width")
    if (column := optional("seconds")) and (seconds := _durations(columns, column)) is not None:
        is_valid = (seconds >= 0) & (seconds <= LONGEST_SECONDS)
        keep("seconds", column, seconds, is_valid, "a duration of up to a day")
    if column := optional("progress"):
        values = as_shares(column, columns.numbers.read(column, "small"))
        is_valid = (values >= 0) & (values <= 1)
        keep("progress", column, values, is_valid, "a share from 0 to 1")
    return measures


def _durations(columns: FileColumns, column: Column) -> Floats | None:
    """In seconds, or None if they are too long to be believed. The column's name has first say."""
    chosen = columns.settings.unit
    named = next((unit for unit, end in _ENDINGS.items() if re.search(end, key(column.name))), None)
    values = columns.numbers.read_seconds(column, in_milliseconds=(named or chosen) == "ms")
    sample = values[:: len(values) // ROWS_SAMPLED + 1]
    typical = float(np.median(sample[sample > 0])) if (sample > 0).any() else 0
    if named and typical * _SECONDS_IN[named] <= ODD_SECONDS:
        return values * _SECONDS_IN[named]
    if chosen or typical <= ODD_SECONDS or named == "min":
        return values * _SECONDS_IN[chosen or named or "s"]
    scale = _SECONDS_IN[named or "s"]
    is_absurd = typical * scale > ABSURD_SECONDS
    columns.warnings.append(
        f"by `{column.name}`, a typical attempt takes {typical * scale / 60:,.0f} minutes"
        f"{', so durations are left out' * is_absurd}. If it holds milliseconds, pass --unit ms. "
        "If it holds seconds, pass --unit s."
    )
    return None if is_absurd else values * scale


def as_shares(column: Column, values: Floats) -> Floats:
    is_named_so = re.search("%|percent|pct", column.name, re.IGNORECASE)
    looks_so = (values > 1).sum() > (values > 0).sum() / 2 and not (values > 100).any()
    percents = column.matches(".*%")
    if not percents.any() and (looks_so or (is_named_so and (values > 1).any())):
        return values / 100
    return np.where(percents, values / 100, values)
