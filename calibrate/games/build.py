"""Run `game.build` when the sources have changed, once for all the copies of the game."""

import logging
import textwrap
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from calibrate.children.child import WATCH_SECONDS, Child
from calibrate.errors import GameError, InputError
from calibrate.fingerprints import digest_of
from calibrate.project.files import write_atomically
from calibrate.project.folder import SCRATCH_FOLDER
from calibrate.project.location import CONFIG_FILE
from calibrate.shell import command_line

log = logging.getLogger(__name__)
BUILD_SECONDS = 3600


@contextmanager
def built(command: Sequence[str] | None, root: Path, sources_digest: str) -> Iterator[None]:
    """If the block fails to start the game, its build may be gone, so the next start builds."""
    if command is None:
        yield
        return
    scratch = root / SCRATCH_FOLDER
    record, wanted = scratch / "last-build", digest_of(list(command), sources_digest)
    try:
        held = FileLock(scratch / "build.lock").acquire()
    except OSError as error:
        raise InputError(f"{scratch}: cannot be written: {error.strerror}.") from error
    with held:
        write_atomically(scratch / ".gitignore", "*\n")
        if not record.exists() or record.read_bytes() != wanted.encode():
            # A build that stops half way has spoilt the one before it.
            record.unlink(missing_ok=True)
            _run(command, root)
            write_atomically(record, wanted)
    try:
        yield
    except (GameError, InputError):
        record.unlink(missing_ok=True)
        raise


def _run(command: Sequence[str], root: Path) -> None:
    key = f"{root / CONFIG_FILE}: game.build"
    log.info("Building the game: %s", command_line(*command))
    try:
        child = Child(command, root, log_stdout=True)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{key}: `{command[0]}` cannot be started: {getattr(error, 'strerror', error)}. "
            "Install it, or give its full path."
        ) from error
    try:
        with child.within(BUILD_SECONDS):
            while child.exit_status is None:
                time.sleep(WATCH_SECONDS)
    finally:
        child.stop()
    if child.exit_status:
        from rich.text import Text

        problem = f"took over {BUILD_SECONDS // 60} minutes" if child.timed_out else "failed"
        output = textwrap.indent(Text.from_ansi(child.log_tail).plain, "  | ")
        raise GameError(
            f"{key}: {problem}, so nothing was played. Its output ended:\n{output}\n"
            f"  Repeat it in that folder with: {command_line(*command)}"
        )
