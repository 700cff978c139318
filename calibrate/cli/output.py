"""Plain text for people and JSON for programs. Results go to standard output, all else to error."""

import logging
import sys
import textwrap
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NoReturn

from calibrate.errors import CalibrateError, GameError
from calibrate.phrases import why_out_of_date

if TYPE_CHECKING:
    from calibrate.measure.runner import Failure

MOST_FAILURES_SHOWN = 5
LINE_WIDTH = 100


class _Stderr(logging.Handler):
    """Looks `sys.stderr` up each time, since a progress bar replaces it to stay below the log."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def log_to_stderr(*, verbose: bool) -> None:
    logger = logging.getLogger("calibrate")
    logger.handlers = [_Stderr()]
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)


def printable(text: object) -> str:
    """A name from a game, without the control characters that a terminal would obey."""
    return "".join(char if char.isprintable() else " " for char in str(text))


def prose(text: str) -> str:
    return textwrap.fill(
        printable(text), LINE_WIDTH, break_long_words=False, break_on_hyphens=False
    )


def columns(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """An indented table that is never wrapped or cut, so that it can be searched and pasted."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return "\n".join(f"  {line}" for line in lines)


def staleness(stale: Mapping[str, Sequence[int]]) -> list[str]:
    from calibrate.project.level_set import name_levels

    return [f"  {name_levels(levels)}: {why_out_of_date(cause)}" for cause, levels in stale.items()]


def out_of_date(stale: Mapping[str, Sequence[int]], locked: Container[int]) -> Iterator[str]:
    """Paragraphs that advise `tune` only for the rows that it would change."""
    from calibrate.plan import Staleness

    to_tune: dict[str, list[int]] = {}
    to_stay: dict[str, list[int]] = {}
    for cause, levels in stale.items():
        for level in levels:
            # `tune` gives stars even to a locked level, but never measures one.
            if level not in locked or cause == Staleness.STARS:
                to_tune.setdefault(cause, []).append(level)
            elif cause != Staleness.NEVER_MEASURED:
                to_stay.setdefault(cause, []).append(level)
    for heading, own in (
        ("The table is out of date. Run `calibrate tune`.", to_tune),
        ("These levels are out of date, but locked, so `tune` leaves them.", to_stay),
    ):
        if own:
            yield "\n".join((heading, *staleness(own)))


def exit_with(error: CalibrateError) -> NoReturn:
    """End the command, and add nothing to the result that it has printed."""
    print(f"error: {error}", file=sys.stderr)
    sys.exit(error.exit_status)


def raise_failures(failures: Sequence["Failure"]) -> None:
    """End a command whose game failed on some levels, after the rest have been reported."""
    from calibrate.project.level_set import name_levels

    if failures:
        levels = name_levels((failure.level for failure in failures), most_spans=100)
        messages = (failure.message for failure in failures[:MOST_FAILURES_SHOWN])
        exit_with(GameError("\n".join((f"The game kept failing on {levels}.", *messages))))
