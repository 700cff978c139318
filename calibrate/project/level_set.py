"""Sets of levels as people write them: `1-50, 72`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Self

from pydantic import PlainSerializer, PlainValidator

from calibrate.errors import InputError

_SPAN = re.compile(r"(\d{1,10})(?:\s*(?:-|–|\.\.)\s*(\d{1,10}))?")
_THOUSANDS = re.compile(r"\b[1-9]\d?,0\d\d\b")


@dataclass(frozen=True)
class LevelSet:
    """Kept as spans, so that `1-999999999` costs no more than `1-9`."""

    spans: tuple[range, ...] = ()

    @classmethod
    def parse(cls, written: object) -> Self:
        """Read a number, a text of numbers and ranges, or a list of either."""
        if isinstance(written, cls):
            return written
        text = ",".join(map(str, written)) if isinstance(written, list) else str(written)
        if grouped := _THOUSANDS.search(text):
            number = grouped[0].replace(",", "")
            raise ValueError(f'a comma separates levels, so write "{grouped[0]}" as "{number}"')
        return cls(tuple(_span(part) for part in map(str.strip, text.split(",")) if part))

    @classmethod
    def of(cls, levels: Iterable[int]) -> Self:
        neighbours = groupby(enumerate(sorted(set(levels))), key=lambda pair: pair[1] - pair[0])
        runs = ([level for _, level in run] for _, run in neighbours)
        return cls(tuple(range(run[0], run[-1] + 1) for run in runs))

    def __contains__(self, level: int) -> bool:
        return any(level in span for span in self.spans)

    def __str__(self) -> str:
        return ",".join(
            str(span[0]) if len(span) == 1 else f"{span[0]}-{span[-1]}" for span in self.spans
        )


def _span(text: str) -> range:
    if not (match := _SPAN.fullmatch(text)):
        raise ValueError(f'"{text:.40}" is not a level or a range. Write levels as "1-50,72"')
    first, last = int(match[1]), int(match[2] or match[1])
    if first > last:
        raise ValueError(f'"{text}" runs backwards. Write "{last}-{first}"')
    return range(first, last + 1)


def chosen_levels(written: LevelSet | str | None) -> LevelSet | None:
    """The value of `--levels`, where None means all."""
    try:
        return None if written is None else LevelSet.parse(written)
    except ValueError as error:
        raise InputError(f"--levels: {error}.") from error


def name_levels(levels: Iterable[int], most_spans: int = 12) -> str:
    """`level 7` or `levels 1-5,9`, cut short where that would fill the screen."""
    spans = LevelSet.of(levels).spans
    count = sum(map(len, spans))
    unnamed = sum(map(len, spans[most_spans:]))
    rest = f" and {unnamed} more" if unnamed else ""
    return f"level{'s' * (count != 1)} {LevelSet(spans[:most_spans])}{rest}"


# A LevelSet as the field of a model.
Levels = Annotated[LevelSet, PlainValidator(LevelSet.parse), PlainSerializer(str)]
