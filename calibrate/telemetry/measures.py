"""The optional numbers of a row: its deal, its width, how long it took and how far it got."""

import re
from collections.abc import Iterable

import numpy as np

from calibrate.project.table import INTENSITY_DECIMALS, LARGEST_INTENSITY, LARGEST_SALT
from calibrate.telemetry.layout import Layout
from calibrate.telemetry.numbers import Numbers, Size
from calibrate.telemetry.reasons import Reason, skip
from calibrate.telemetry.sheet import Column, Flags, Floats, key
from calibrate.telemetry.times import DAY_SECONDS

SIZES: dict[str, Size] = {
    "attempts": "whole",
    "clears": "whole",
    "fails": "whole",
    "starts": "whole",
    "salt": "whole",
    "intensity": "small",
    "progress": "small",
    "seconds": "any",
    "width": "any",
}
# The column that holds each level's lever, whatever its name.
ANY_LEVER = "lever"
_SECONDS_IN = {r"(ms|msecs?|millis|milliseconds)$": 0.001, r"(mins?|minutes)$": 60}


def lever_column(name: str) -> str:
    return f"lever {name}"


def read_measures(layout: Layout, numbers: Numbers, levers: Iterable[str]) -> dict[str, Floats]:
    """A row with an unreadable deal is skipped. Any other bad number costs only itself."""
    measures = {}
    if column := layout.optional("intensity"):
        # An engine's 32-bit float writes 1.04 as 1.0399999.
        values = numbers.read(column, "small").round(INTENSITY_DECIMALS)
        is_valid = (values > 0) & (values <= LARGEST_INTENSITY)
        skip(layout.sheet.reasons, column.filled() & ~is_valid, Reason.UNREADABLE_DEAL)
        measures["intensity"] = values
    if column := layout.optional("salt"):
        values = numbers.read(column, "whole")
        is_valid = (values >= 0) & (values <= LARGEST_SALT) & (values == values.round())
        skip(layout.sheet.reasons, column.filled() & ~is_valid, Reason.UNREADABLE_DEAL)
        measures["salt"] = values
    for lever in (ANY_LEVER, *levers):
        if column := layout.optional(lever):
            # Infinite where unreadable, which matters only on the levels that have this lever.
            values = numbers.read(column)
            values[column.filled() & np.isnan(values)] = np.inf
            measures[lever_column(lever)] = values
    if column := layout.optional("width"):
        values = numbers.read(column)
        measures["width"] = _keep(layout, column, values, values > 0, "a width")
    if column := layout.optional("seconds"):
        units = (
            unit for ending, unit in _SECONDS_IN.items() if re.search(ending, key(column.name))
        )
        values = numbers.read_seconds(column) * next(units, 1)
        is_valid = (values >= 0) & (values <= DAY_SECONDS)
        measures["seconds"] = _keep(layout, column, values, is_valid, "a duration of up to a day")
    if column := layout.optional("progress"):
        values = _shares(column, numbers.read(column, "small"))
        is_valid = (values >= 0) & (values <= 1)
        measures["progress"] = _keep(layout, column, values, is_valid, "a share from 0 to 1")
    return measures


def _shares(column: Column, values: Floats) -> Floats:
    is_named_so = re.search("%|percent|pct", column.name, re.IGNORECASE)
    looks_so = (values > 1).sum() > (values > 0).sum() / 2 and not (values > 100).any()
    percents = column.matches(".*%")
    if not percents.any() and (looks_so or (is_named_so and (values > 1).any())):
        return values / 100
    return np.where(percents, values / 100, values)


def _keep(layout: Layout, column: Column, values: Floats, is_valid: Flags, what: str) -> Floats:
    sheet = layout.sheet
    if (bad := column.filled() & ~is_valid & (sheet.reasons == Reason.USED)).any():
        row = int(bad.argmax())
        sheet.warnings.append(
            f"`{column.name}` is not {what} in {bad.sum():,} of its rows, such as "
            f"`{column.text(row):.40}` on line {sheet.lines[row]}. Those attempts still count."
        )
    values[~is_valid] = np.nan
    return values
