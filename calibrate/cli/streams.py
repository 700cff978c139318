"""Standard output and error that are UTF-8, and whose failure never interrupts a command."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from calibrate.cli.output import exit_with
from calibrate.errors import InputError

# The reader has what it wanted, as `head` does. Windows reports that as an invalid argument.
_READER_LEFT = (errno.EPIPE, errno.EINVAL)


class _Stream:
    """Keeps its first failure, and discards all that is written after it."""

    def __init__(self, stream: TextIO | None) -> None:
        self.failure: OSError | None = None
        self._stream = stream or open(os.devnull, "w")  # noqa: PTH123, SIM115 (open to the end)
        # Whatever the locale, which may lack a dash or the letters of a name.
        if isinstance(self._stream, io.TextIOWrapper):
            self._stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._keeping_failure():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._keeping_failure():
            self._stream.flush()

    @contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error
            # Python flushes once more as it exits, and would print that failure.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


@contextmanager
def standard_streams() -> Iterator[None]:
    """The command finishes its work, and fails afterwards if its result could not be printed."""
    sys.stdout = results = _Stream(sys.stdout)
    sys.stderr = _Stream(sys.stderr)
    try:
        yield
    finally:
        results.flush()
        if results.failure and results.failure.errno not in _READER_LEFT:
            problem = f"Standard output cannot be written: {results.failure.strerror}."
            exit_with(InputError(f"{problem} The command ran, but what it printed is incomplete."))
