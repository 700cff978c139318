"""Figures in words, the same in the terminal and the report. It imports nothing, so it is quick."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def span(rates: tuple[float, float]) -> str:
    return f"{rates[0] * 100:.0f}–{rates[1]:.0%}"
