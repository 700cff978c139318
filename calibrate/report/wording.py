"""Figures as the report writes them. One that is missing is a dash."""

from calibrate.project.table import Row

MISSING = "–"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def share(rate: float | None) -> str:
    return MISSING if rate is None else f"{rate:.0%}"


def decimal(figure: float | None, form: str = ".2f") -> str:
    return MISSING if figure is None else format(figure, form).replace("-", "−")


def setting(row: Row) -> str:
    knobs = ", ".join(f"{name} {value:g}" for name, value in (row.knobs or {}).items())
    return f"{knobs or f'{row.intensity:.3f}'}, salt {row.salt}"
