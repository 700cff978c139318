"""Dates and times, as seconds since 1970 in UTC."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from calibrate.errors import InputError
from calibrate.tabular.column import BLOCK_ROWS, Column, Floats, Texts, matches, only_digits
from calibrate.tabular.hashes import Hashes, hash_numbers, hash_texts
from calibrate.tabular.numbers import parse_clock, parse_numbers
from calibrate.tabular.table import TextTable

DateOrder = Literal["day-first", "month-first"]

DAY_SECONDS = 86_400
# From 2000 to 2100. A number is a time only if some unit puts it here.
EARLIEST, LATEST = 946_684_800, 4_102_444_800
SPREADSHEET_DAYS_TO_1970 = 25_569

_ISO = r"\d{4}[-/.]\d\d?[-/.]\d\d?([ T].*)?|20\d\d[01]\d[0-3]\d(T.*)?"
_LOCAL = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b,?(.*)"
_MONTH_NAME = r".*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*"
_WITH_YEAR = r".*\b20\d\d\b.*|\d\d?-[a-z]{3}-\d\d\b.*"
_TIME_OF_DAY = r"\d\d?:\d\d:\d\d([.,]\d+)?"


@dataclass(frozen=True)
class Times:
    """`hashes` are equal for equal times in any two exports, even where `seconds` is unknown."""

    seconds: Floats
    hashes: Hashes
    has_clock: bool


def read_times(
    table: TextTable, candidates: list[Column], order: DateOrder | None, *, needed: bool
) -> Times:
    """Read the first column that holds dates. One that holds a time of day is added to it.

    Where day and month could be swapped, that is an error only if the dates are `needed`.
    """
    column = next((one for one in candidates if holds_dates(one)), None)
    if column is None:
        return Times(np.full(len(table), np.nan), candidates[0].map(hash_texts), has_clock=False)
    # The hash of 01/02/2024 is its text's, since another export may settle the order.
    seconds = column.map(_parse_unambiguous)
    hashes = hash_numbers(seconds)
    blocks = np.split(seconds, range(BLOCK_ROWS, len(seconds), BLOCK_ROWS))
    has_clock = any((block % DAY_SECONDS > 0).any() for block in blocks)
    if (rest := np.isnan(seconds) & column.filled()).any():
        hashes[rest] = column.map(hash_texts)[rest]
        has_clock |= bool(column.matches(rf"{_LOCAL}[1-9].*").any())
        if order := order or _date_order(table, column, needed=needed):
            seconds[rest] = column.map(lambda texts: _parse_local(texts, order))[rest]
    clock = next((one for one in candidates if _mostly(one, _TIME_OF_DAY)), None)
    if clock and not has_clock:
        of_day = np.nan_to_num(clock.map(parse_clock))
        return Times(seconds + of_day, hashes + hash_numbers(of_day), has_clock=True)
    return Times(seconds, hashes, has_clock)


def holds_dates(column: Column) -> bool:
    sample = _sample(column)
    dates = ~np.isnan(_parse_unambiguous(sample)) | matches(sample, _LOCAL)
    return bool(dates.sum() > len(sample) / 2)


def parse_moment(text: str, source: str, *, is_end: bool) -> float:
    """A bound of a filter. A day without a time includes the whole of that day."""
    texts = pd.Series([text.strip()], dtype="str")
    seconds = float(_to_seconds(texts.where(matches(texts, _ISO)))[0])
    if np.isnan(seconds):
        raise InputError(
            f"{source}: `{text}` is not a date. Write 2025-01-31, or 2025-01-31T18:00 in UTC."
        )
    return seconds + (DAY_SECONDS - 1e-6 if is_end and ":" not in text else 0)


def _sample(column: Column) -> Texts:
    step = max(1, len(column.texts) // 1000)
    # By blocks, since to step through the whole column Arrow would first copy it.
    blocks = enumerate(column.blocks())
    texts = pd.concat(block.iloc[-before * BLOCK_ROWS % step :: step] for before, block in blocks)
    return texts[texts != ""]


def _mostly(column: Column, pattern: str) -> bool:
    sample = _sample(column)
    return bool(matches(sample, pattern).sum() > len(sample) / 2)


def _parse_unambiguous(texts: Texts) -> Floats:
    # Unix times are millions of distinct numbers, which need no pattern. Eight digits are a date.
    if only_digits(texts).all() and (texts.str.len() != len("20250131")).all():
        return _from_numbers(parse_numbers(texts, "point"))
    seconds = np.full(len(texts), np.nan)
    is_iso = matches(texts, _ISO)
    seconds[is_iso] = _to_seconds(texts[is_iso].str.removesuffix(" UTC"))
    others = texts[~is_iso]
    numbers = parse_numbers(others, "point")
    found = _from_numbers(numbers)
    words = others.where(np.isnan(numbers))
    is_worded = matches(words, _MONTH_NAME) & matches(words, _WITH_YEAR)
    found[is_worded] = _to_seconds(others[is_worded])
    seconds[~is_iso] = found
    return seconds


def _from_numbers(numbers: Floats) -> Floats:
    """Unix times in any unit, or a spreadsheet's days."""
    readings = [numbers / unit for unit in (1, 1e3, 1e6, 1e9)]
    readings.append(np.round((numbers - SPREADSHEET_DAYS_TO_1970) * DAY_SECONDS))
    return np.select([(one >= EARLIEST) & (one < LATEST) for one in readings], readings, np.nan)


def _to_seconds(texts: Texts) -> Floats:
    """For dates that begin with the year or name the month, and so have one reading."""
    seconds = np.full(len(texts), np.nan)
    for form in ("ISO8601", "mixed"):
        if (rest := np.isnan(seconds)).any():
            moments = pd.to_datetime(texts[rest], format=form, utc=True, errors="coerce")
            naive = moments.dt.tz_localize(None).to_numpy("datetime64[us]")
            seconds[rest] = (naive - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return seconds


def _parse_local(texts: Texts, order: DateOrder) -> Floats:
    year_first = r"\3-\2-\1\4" if order == "day-first" else r"\3-\1-\2\4"
    dates = texts.where(matches(texts, _LOCAL)).str.replace(f"^{_LOCAL}", year_first, regex=True)
    dates = dates.str.replace(r"^(\d\d-)", r"20\1", regex=True)
    # Pandas would read a thirteenth month as a day.
    return _to_seconds(dates.where(matches(dates, r"\d+-(0?\d|1[0-2])-.*")))


def _date_order(table: TextTable, column: Column, *, needed: bool) -> DateOrder | None:
    past_twelve = r"(1[3-9]|[23]\d)"
    local = column.matches(_LOCAL)
    day_first = (local & column.matches(rf"{past_twelve}\D.*")).any()
    month_first = (local & column.matches(rf"\d+\D{past_twelve}\D.*")).any()
    if day_first != month_first:
        return "day-first" if day_first else "month-first"
    if needed and local.any():
        raise InputError(
            f"{table.place(column, local)} could begin with the day or the month. "
            "Say which, with --date-order day-first or --date-order month-first."
        )
    return None
