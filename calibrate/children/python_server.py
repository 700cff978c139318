"""The process in which a Python game runs, which takes as long to start as the tool does."""

import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from calibrate.children.child import Child
from calibrate.children.threads import thread_limits

# -P keeps the project's folder off the import path until the hashing loader is in place.
COMMAND = (sys.executable, "-P", "-m", "calibrate.games.python")


@contextmanager
def waiting_server(config_path: Path) -> Iterator[Child | None]:
    """One that waits to be told its game, if the file seems to name a Python one."""
    server = None
    if _names_python(config_path):
        server = Child(COMMAND, config_path.parent, environment=thread_limits())
    try:
        yield server
    finally:
        if server:
            server.stop(grace_seconds=0)


def _names_python(config_path: Path) -> bool:
    """Only a glance: the file is validated later, and any fault reported then."""
    try:
        game = tomllib.loads(config_path.read_text("utf-8-sig")).get("game")
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(game, dict) and "python" in game and "sources" not in game
