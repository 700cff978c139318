"""Show how far a stage has come and how long is left, on standard error."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

log = logging.getLogger(__name__)
LOG_EVERY_SECONDS = 10
# A slow engine finishes a level every few minutes, which rich's 30 s window would never see twice.
SPEED_WINDOW_SECONDS = 3600


@contextmanager
def progress(label: str, total: int, *, shown: bool) -> Iterator[Callable[[], None]]:
    """Yield a function to call as each job ends. A log gets a line now and then, not a bar."""
    console = Console(stderr=True)
    bar = Progress(
        TextColumn(label, markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        transient=True,
        speed_estimate_period=SPEED_WINDOW_SECONDS,
        disable=not (shown and console.is_terminal),
    )
    task = bar.add_task(label, total=total)
    started = logged = time.monotonic()

    def advance() -> None:
        nonlocal logged
        bar.advance(task)
        now, done = time.monotonic(), int(bar.tasks[0].completed)
        if shown and bar.disable and now - logged > LOG_EVERY_SECONDS:
            left = timedelta(seconds=round((now - started) * (total - done) / done))
            log.info("%s: %d of %d, about %s left", label, done, total, left)
            logged = now

    with bar:
        yield advance
