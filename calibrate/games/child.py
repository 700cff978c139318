"""A child process that trades lines with the tool, and can neither block it nor outlive it."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from io import BufferedReader, RawIOBase
from multiprocessing.connection import wait
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

import psutil

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

LONGEST_LINE_BYTES = 16 * 2**20
LOG_TAIL_BYTES = 2000
GRACE_SECONDS = 2
WATCH_SECONDS = 0.05


class _Pipe(RawIOBase):
    """Ends when its writer is lost, even if a daemon that the writer started holds it open."""

    def __init__(self, pipe: IO[bytes], is_lost: Callable[[], bool]) -> None:
        self._pipe = pipe
        self._is_lost = is_lost

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        descriptor = self._pipe.fileno()
        while not wait([descriptor], WATCH_SECONDS):
            # It may have written its last words since the wait ended.
            if self._is_lost() and not wait([descriptor], 0):
                return 0
        return os.readv(descriptor, [buffer])

    def close(self) -> None:
        self._pipe.close()
        super().close()


class Child:
    """Talks over standard input and output, and keeps the end of standard error."""

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        *,
        environment: Mapping[str, str] | None = None,
        log_stdout: bool = False,
    ) -> None:
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if log_stdout else subprocess.PIPE,
            # Ctrl-C must reach only the tool, or it would look like a crash and be retried.
            start_new_session=True,
        )
        self._watchdog = _start_watchdog(self._process.pid)
        self.requests = cast(IO[bytes], self._process.stdin)
        self.replies = cast(IO[bytes], self._process.stdout)
        if not log_stdout and sys.platform != "win32":
            self.replies = BufferedReader(_Pipe(self.replies, self._is_lost))
        self.timed_out = False
        self._log = b""
        self._deadline: float | None = None
        self._stopped = threading.Event()
        log = self._process.stdout if log_stdout else self._process.stderr
        self._drainer = threading.Thread(target=self._drain, args=(log,), daemon=True)
        self._drainer.start()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def log_tail(self) -> str:
        return self._log.decode(errors="replace").strip()

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    def send(self, line: bytes) -> None:
        # A child that has died is found out by `receive`, which may still have its last words.
        with suppress(OSError):
            self.requests.write(line + b"\n")
            self.requests.flush()

    def receive(self) -> bytes:
        """The next line, cut one byte past the limit; empty once the child has gone."""
        if self.timed_out:
            return b""
        try:
            return self.replies.readline(LONGEST_LINE_BYTES + 1)
        except OSError:
            return b""

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Kill the child if the block takes longer, which ends any blocked read or write."""
        self._deadline = time.monotonic() + seconds
        try:
            yield
        finally:
            self._deadline = None

    def stop(self, grace_seconds: float = GRACE_SECONDS) -> None:
        """Close the child's input, let it leave, then kill whatever is left of it."""
        if self._stopped.is_set():
            return
        self._stopped.set()
        try:
            if not grace_seconds:
                self._kill()
            with suppress(OSError):
                self.requests.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace_seconds)
        finally:
            self._kill()
            if self._watchdog:
                self._watchdog.communicate()
            self._process.wait()
        self._drainer.join(GRACE_SECONDS)
        self.replies.close()

    def _is_lost(self) -> bool:
        """A launcher may exit with status 0 and leave the engine to answer."""
        return self.timed_out or bool(self.exit_status)

    def _kill(self) -> None:
        """The engine is often a grandchild, behind a launcher that may itself have gone."""
        if self._process.poll() is None:
            with suppress(psutil.Error):
                for descendant in psutil.Process(self._process.pid).children(recursive=True):
                    descendant.kill()
            self._process.kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _drain(self, log: BufferedReader) -> None:
        with log:
            while chunk := log.read1():
                self._log = (self._log + chunk)[-LOG_TAIL_BYTES:]

    def _watch(self) -> None:
        while not self._stopped.wait(WATCH_SECONDS):
            deadline = self._deadline
            if deadline is not None and time.monotonic() > deadline:
                self.timed_out = True
                self._kill()
                return


def _start_watchdog(group: int) -> "subprocess.Popen[bytes] | None":
    """A shell that kills the group when its input closes, as it does if this process is killed."""
    if sys.platform == "win32":
        return None
    # It leaves this process's tree, since joblib ends a worker by killing all of that tree.
    script = f"exec 3<&0; (read _ <&3; kill -s KILL -- -{group} 2>/dev/null) &"
    return subprocess.Popen(
        ["/bin/sh", "-c", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,  # Its end says that the kill is done.
        start_new_session=True,
    )
