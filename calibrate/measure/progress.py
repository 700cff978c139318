"""Show how far a stage has come and how long is left, on standard error."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from functools import partial

log = logging.getLogger(__name__)
LOG_EVERY_SECONDS = 10
# A slow engine finishes a level every few minutes, which rich's 30 s window would never see twice.
SPEED_WINDOW_SECONDS = 3600


def progress(label: str, total: int, *, shown: bool) -> AbstractContextManager[Callable[[], None]]:
    """Gives a function to call as each job ends. A log gets a line now and then, not a bar."""
    if not (shown and total):
        return nullcontext(lambda: None)
    return _bar(label, total) if sys.stderr and sys.stderr.isatty() else _lines(label, total)


@contextmanager
def _bar(label: str, total: int) -> Iterator[Callable[[], None]]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn(label, markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=Console(stderr=True),
        transient=True,
        speed_estimate_period=SPEED_WINDOW_SECONDS,
    ) as bar:
        yield partial(bar.advance, bar.add_task(label, total=total))


@contextmanager
def _lines(label: str, total: int) -> Iterator[Callable[[], None]]:
    started = logged = time.monotonic()
    done = 0

    def advance() -> None:
        nonlocal done, logged
        now, done = time.monotonic(), done + 1
        if now - logged > LOG_EVERY_SECONDS:
            left = timedelta(seconds=round((now - started) * (total - done) / done))
            log.info("%s: %d of %d, about %s left", label, done, total, left)
            logged = now

    yield advance
