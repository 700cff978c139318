"""The garbage collector's settings, for the processes that are the tool's own."""

import atexit
import gc

COLLECT_AFTER_OBJECTS = 50_000


def collect_seldom() -> None:
    """Imports and compilers make many objects that last, and searching those is wasted time."""
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    atexit.register(gc.freeze)
