"""`--where`, `--since` and `--until`."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.errors import InputError
from calibrate.tabular import Column, Flags, Floats, NumberReader, holds_dates, key, plain_label
from calibrate.telemetry.columns import FileColumns
from calibrate.telemetry.names import build_name
from calibrate.telemetry.rows import Reason, Rows, per_row
from calibrate.telemetry.vocabulary import COLUMNS

_ORDERINGS: dict[str, Callable[[Floats, float], Flags]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


class FilterResult(IntEnum):
    """Ordered so that a row's verdict on several conditions is the least of them."""

    NO = 0
    BLANK = 1
    YES = 2


@dataclass(frozen=True)
class Condition:
    column: str
    comparison: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"([^=!<>]*[^=!<>\s])\s*(!=|<=|>=|==?|<|>)([^=<>].*|)", text.strip())
        if not found:
            raise InputError(
                f"--where {text}: should be a column, one of = != < <= > >=, and a value, "
                'as in boosters=0 or "build>=1.4".'
            )
        return cls(found[1], found[2].replace("==", "="), found[3].strip().strip("\"'"))

    def __str__(self) -> str:
        return f"{self.column}{self.comparison}{self.value}"

    def test(self, columns: FileColumns) -> NDArray[np.int8]:
        column, numbers = self._find(columns), columns.numbers
        if self.comparison in _ORDERINGS:
            values, bound = self._ordered(column, numbers)
            passes, is_blank = _ORDERINGS[self.comparison](values, bound), np.isnan(values)
        else:
            passes = self._equals(column, numbers) == (self.comparison == "=")
            is_blank = ~column.filled()
        verdicts = (np.int8(FilterResult.YES), np.int8(FilterResult.BLANK))
        return np.select([passes, is_blank], verdicts, np.int8(FilterResult.NO))

    def _find(self, columns: FileColumns) -> Column:
        ours, theirs = key(self.column), columns.key_of(self.column)
        if theirs and not columns.is_chosen(ours):
            return columns.table.column(theirs)
        if column := columns.level() if ours == "level" else columns.optional(ours):
            return column
        names = ", ".join(columns.table.names.values())
        raise InputError(
            f"{columns.table.file.path}: has no column `{self.column}` for the condition {self}. "
            f"Use one of: {names:.600}."
        )

    def _is_version(self, column: Column) -> bool:
        return bool(re.search("build|version", key(self.column) + key(column.name)))

    def _numbers(self, column: Column, numbers: NumberReader) -> Floats:
        if key(self.column) in COLUMNS["level"]:
            return _by_name(column.names(plain_label), _number)
        return numbers.read(column)

    def _equals(self, column: Column, numbers: NumberReader) -> Flags:
        """Commas separate alternatives, of which an empty one matches a blank."""
        values = [_word(value) for value in self.value.split(",")]
        is_version = self._is_version(column)
        words = column.names(lambda text: _word(build_name(text) if is_version else text))
        equal = per_row(words, words.categories.isin(values), blank="" in values)
        wanted = [number for number in map(_number, values) if not np.isnan(number)]
        # Version 1.10 is not version 1.1.
        if wanted and not is_version:
            equal |= np.isin(self._numbers(column, numbers), wanted)
        return equal

    def _ordered(self, column: Column, numbers: NumberReader) -> tuple[Floats, float]:
        if self._is_version(column) and (bound := _version(self.value)):

            def side(text: str) -> float:
                version = _version(text)
                return (version > bound) - (version < bound) if version else np.nan

            return _by_name(column.names(build_name), side), 0
        if np.isnan(number := _number(self.value)):
            fix = "Use --since and --until for dates" if holds_dates(column) else "Use = or !="
            raise InputError(f"--where {self}: `{self.value}` is not a number. {fix}.")
        return self._numbers(column, numbers), number


def check_conditions(columns: FileColumns, conditions: list[Condition]) -> NDArray[np.int8]:
    passing = np.full(len(columns.table), FilterResult.YES, np.int8)
    for condition in conditions:
        np.minimum(passing, condition.test(columns), out=passing)
    return passing


def apply_filters(rows: Rows, period: tuple[float, float] | None) -> None:
    passing, times = rows.values.pop("passing"), rows.numbers("time")
    rows.skip(passing == FilterResult.NO, Reason.FILTERED_OUT)
    if period:
        rows.skip((times < period[0]) | (times > period[1]), Reason.FILTERED_OUT)
        rows.skip(np.isnan(times), Reason.NO_VALUE_TO_FILTER_ON)
    rows.skip(passing == FilterResult.BLANK, Reason.NO_VALUE_TO_FILTER_ON)


def _by_name(names: pd.Categorical, read: Callable[[str], float]) -> Floats:
    return per_row(names, np.fromiter(map(read, names.categories), np.float64), np.nan)


def _word(text: str) -> str:
    word = text.strip().casefold()
    return _TRUTHS.get(word, word)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _version(text: str) -> tuple[int, ...]:
    """Padded, so that 1.4 equals 1.4.0."""
    found = re.search(r"[0-9]{1,18}(\.[0-9]{1,18}){0,4}", text)
    return (*map(int, found[0].split(".")), 0, 0, 0, 0)[:5] if found else ()
