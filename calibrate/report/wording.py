"""Figures as the report writes them. One that is missing is a dash."""

from collections.abc import Iterable
from pathlib import PurePath

from calibrate.project.level_set import LevelSet
from calibrate.project.table import Row

MISSING = "–"


def share(rate: float | None) -> str:
    return MISSING if rate is None else f"{rate:.0%}"


def decimal(figure: float | None, form: str = ".2f") -> str:
    return MISSING if figure is None else format(figure, form).replace("-", "−")


def spans(levels: Iterable[int]) -> str:
    return str(LevelSet.of(levels))


def file_name(path: str) -> str:
    """A page gets passed around, and the folders on its author's disk need not go with it."""
    return PurePath(path).name


def setting(row: Row) -> str:
    return f"{row.value_in_words}, salt {row.salt}"
