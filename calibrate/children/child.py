"""A child process that trades lines with the tool, and can neither block it nor outlive it."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from io import BufferedReader, RawIOBase
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING, cast

from calibrate.children.process_group import ProcessGroup
from calibrate.children.program import runnable

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

LONGEST_LINE_BYTES = 16 * 2**20
LOG_TAIL_BYTES = 2000
CHUNK_BYTES = 2**16
GRACE_SECONDS = 2
WATCH_SECONDS = 0.05


class _Incoming(RawIOBase):
    """Ends when its writer is lost, even if a daemon that the writer started holds it open.

    A thread does the reading, since on Windows not even Ctrl-C interrupts a read.
    """

    def __init__(self, source: RawIOBase, is_lost: Callable[[], bool]) -> None:
        self._is_lost = is_lost
        self._wanted: SimpleQueue[int] = SimpleQueue()
        self._chunks: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._read_from, args=(source,), daemon=True).start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view, was_lost = memoryview(buffer), False
        self._wanted.put(len(view))
        while True:
            with suppress(Empty):
                chunk = self._chunks.get(timeout=WATCH_SECONDS)
                view[: len(chunk)] = chunk
                return len(chunk)
            if was_lost:
                return 0
            # One more wait, for the last words that it may have written since this one ended.
            was_lost = self._is_lost()

    def close(self) -> None:
        self._wanted.put(0)
        super().close()

    def _read_from(self, source: RawIOBase) -> None:
        with source:
            for size in iter(self._wanted.get, 0):
                try:
                    self._chunks.put(source.read(size) or b"")
                except OSError:
                    self._chunks.put(b"")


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
        self._group = ProcessGroup(
            runnable(command, folder),
            cwd=folder,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if log_stdout else subprocess.PIPE,
        )
        process = self._process = self._group.leader
        self._requests = cast(IO[bytes], process.stdin)
        self._replies: BufferedReader | None = None
        if not log_stdout:
            self._listen_to(cast(BufferedReader, process.stdout).detach())
        self.timed_out = False
        self._log = b""
        self._deadline: float | None = None
        self._stopped = threading.Event()
        log = process.stdout if log_stdout else process.stderr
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
            self._requests.write(line + b"\n")
            self._requests.flush()

    def receive(self) -> bytes:
        """The next line, cut one byte past the limit; empty once the child has gone."""
        if self.timed_out or self._replies is None:
            return b""
        return self._replies.readline(LONGEST_LINE_BYTES + 1)

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Kill the child if the block takes longer, which ends any blocked read or write."""
        self._deadline = time.monotonic() + seconds
        try:
            yield
        finally:
            self._deadline = None

    def kill(self) -> None:
        self._group.kill()

    def stop(self, grace_seconds: float = GRACE_SECONDS) -> None:
        """Close the child's input, let it leave, then kill whatever is left of it."""
        if self._stopped.is_set():
            return
        self._stopped.set()
        try:
            if not grace_seconds:
                self._group.kill()
            with suppress(OSError):
                self._requests.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace_seconds)
        finally:
            self._group.close()
        self._drainer.join(GRACE_SECONDS)
        if self._replies:
            self._replies.close()

    def _listen_to(self, source: RawIOBase) -> None:
        self._replies = BufferedReader(_Incoming(source, self._is_lost), CHUNK_BYTES)

    def _is_lost(self) -> bool:
        """A launcher may exit with status 0 and leave the engine to answer."""
        return self.timed_out or bool(self.exit_status)

    def _shows_life(self) -> bool:
        """Whether anything that it started is left in its group, or still holds its log open."""
        return self._drainer.is_alive() or self._group.has_members()

    def _drain(self, log: BufferedReader) -> None:
        with log:
            while chunk := log.read1():
                self._log = (self._log + chunk)[-LOG_TAIL_BYTES:]

    def _watch(self) -> None:
        while not self._stopped.wait(WATCH_SECONDS):
            deadline = self._deadline
            if deadline is not None and time.monotonic() > deadline:
                self.timed_out = True
                self._group.kill()
                return
