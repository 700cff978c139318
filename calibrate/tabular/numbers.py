"""Numbers with a decimal point or a decimal comma, and the evidence for which a file uses."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

import numpy as np

from calibrate.errors import InputError
from calibrate.tabular.column import Column, Floats, Texts, matches, only_digits
from calibrate.tabular.table import TextTable

DecimalMark = Literal["point", "comma"]
# What a column holds, which can settle whether 1.234 is over a thousand.
Size = Literal["whole", "small", "any"]

# Above any time in nanoseconds, and far from overflowing a sum.
LARGEST_NUMBER = 1e19

_SHAPE = r"[+-]?((\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)({mark}\d*)?|{mark}\d+)(e[+-]?\d{{1,3}})?"
WITH_POINT = _SHAPE.format(group=",", mark=r"\.")
WITH_COMMA = _SHAPE.format(group=r"\.", mark=",")
AMBIGUOUS = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_PADDING = "[ '\u2019]|(%|s|secs?|seconds|px)$"
_CLOCK = r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)"
_NUMBERED = re.compile(
    r"(?:(?:level|lvl|lv|l|stage|mission)[\s_#.:-]*|#)?"
    r"(?:([1-9]\d{0,2}(?:[,\s]\d{3}){1,2})|(\d{1,15})(?:[.,](?:00?|0{4,}))?)",
    re.IGNORECASE | re.ASCII,
)


class NumberReader:
    """Reads the numbers of one table. Unless a mark is `chosen`, the `columns` may show it."""

    def __init__(
        self, table: TextTable, columns: Iterable[tuple[Column, Size]], chosen: DecimalMark | None
    ) -> None:
        self.table, self.mark, self.is_chosen = table, chosen, chosen is not None
        if not chosen:
            marks = {mark for column, size in columns for mark in _evidence(column, size)}
            if not marks and table.file.has_points:
                marks = {"point"}
            self.mark = marks.pop() if len(marks) == 1 else None

    def read(self, column: Column, size: Size = "any") -> Floats:
        """NaN for a cell that is blank or no number."""
        mark = self.mark
        if not self.is_chosen and (own := _evidence(column, size)):
            mark = own.pop() if len(own) == 1 else None
        if mark is None:
            unsure = column.map(lambda texts: matches(_bare(texts), AMBIGUOUS))
            if unsure.any():
                raise InputError(
                    f"{self.table.place(column, unsure)} could be a fraction or thousands. "
                    "Say which mark is the decimal one, with --decimal point or --decimal comma."
                )
        return column.map(lambda texts: parse_numbers(texts, mark or "point"))

    def read_seconds(self, column: Column, *, in_milliseconds: bool = False) -> Floats:
        """As `read`, and also 1:05 or 0:01:05."""
        # Attempts that all took over a thousand seconds are no real case, nor is one of 12.5 ms.
        size: Size = "small" if column.matches(f"{AMBIGUOUS}|").all() else "any"
        seconds = self.read(column, "whole" if in_milliseconds else size)
        if any(matches(texts, _CLOCK).any() for texts in column.blocks()):
            return np.fmax(seconds, column.map(parse_clock))
        return seconds


def plain_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def plain_label(text: str) -> str:
    """`9` for 9, 09, 9.0 and level_9. Any other label keeps its text."""
    name = plain_text(text)
    if number := _NUMBERED.fullmatch(unicodedata.normalize("NFKC", name)):
        return str(int(re.sub(r"\D", "", number[1] or number[2])))
    return name


def parse_numbers(texts: Texts, mark: DecimalMark) -> Floats:
    """`mark` decides only where both readings are possible."""
    is_whole = only_digits(texts)
    # Unix times are millions of distinct whole numbers, which need none of the work on marks.
    plain = texts.where(is_whole) if (is_whole | (texts == "")).all() else _with_point(texts, mark)
    numbers = plain.astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)
    return np.where(np.abs(numbers) < LARGEST_NUMBER, numbers, np.nan)


def _with_point(texts: Texts, mark: DecimalMark) -> Texts:
    texts = _bare(texts)
    point, comma = matches(texts, WITH_POINT), matches(texts, WITH_COMMA)
    is_comma = comma & ~point if mark == "point" else comma
    as_comma = texts.str.replace(".", "").str.replace(",", ".")
    return texts.str.replace(",", "").mask(is_comma, as_comma).where(point | comma)


def parse_clock(texts: Texts) -> Floats:
    parts = texts.str.replace(",", ".").str.extract(f"^{_CLOCK}$").astype(float)
    return (parts[0].fillna(0) * 3600 + parts[1] * 60 + parts[2]).to_numpy(np.float64)


def _bare(texts: Texts) -> Texts:
    if matches(texts, r"[0-9.,e+-]*").all():
        return texts
    # Also turns full-width digits, and every kind of space, into the plain ones.
    texts = texts.str.normalize("NFKC")
    return texts.str.replace(_PADDING, "", regex=True).str.replace("−", "-")


def _evidence(column: Column, size: Size) -> set[DecimalMark]:
    marks: set[DecimalMark] = set()
    for block in column.blocks():
        if not (has_mark := block.str.contains("[.,]")).any():
            continue
        texts = _bare(block[has_mark])
        point, comma = matches(texts, WITH_POINT), matches(texts, WITH_COMMA)
        is_point, is_comma = point & ~comma, comma & ~point
        unsure, dotted = point & comma, matches(texts, r".*\..*")
        if size == "small":
            is_point, is_comma = is_point | unsure & dotted, is_comma | unsure & ~dotted
        elif size == "whole":
            grouped = unsure & ~matches(texts, ".*000")
            is_point, is_comma = is_point | grouped & ~dotted, is_comma | grouped & dotted
        if is_point.any():
            marks.add("point")
        if is_comma.any():
            marks.add("comma")
    return marks
