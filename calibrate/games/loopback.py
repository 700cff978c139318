"""A child that connects back over TCP, for engines that cannot read a pipe."""

import hmac
import secrets
import selectors
import socket
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from calibrate.children.child import GRACE_SECONDS, WATCH_SECONDS, Child

LOOPBACK = "127.0.0.1"
MOST_CALLERS = 32
# An engine that has left its launcher's group and log cannot be told from none at all.
UNSEEN_ENGINE_SECONDS = 3


class LoopbackChild(Child):
    """Gets a port and a token in its environment, and sends the token as its first line."""

    def __init__(
        self, command: Sequence[str], folder: Path, *, environment: Mapping[str, str]
    ) -> None:
        self._token = secrets.token_hex(16)
        self._listener = socket.create_server((LOOPBACK, 0))
        self._connection: socket.socket | None = None
        address = {
            "CALIBRATE_PORT": str(self._listener.getsockname()[1]),
            "CALIBRATE_TOKEN": self._token,
        }
        try:
            super().__init__(
                command, folder, environment={**environment, **address}, log_stdout=True
            )
        except (OSError, ValueError):
            self._listener.close()
            raise
        self._requests.close()

    def send(self, line: bytes) -> None:
        if self._connection is None:
            with self._listener:
                self._connection = self._accept()
            if self._connection is None:
                return
            self._connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._requests = self._connection.makefile("wb")
            self._listen_to(self._connection.makefile("rb", buffering=0))
        super().send(line)

    def stop(self, grace_seconds: float = GRACE_SECONDS) -> None:
        self._listener.close()
        if self._connection:
            with self._connection, suppress(OSError):
                self._connection.shutdown(socket.SHUT_WR)
        super().stop(grace_seconds)

    def _accept(self) -> socket.socket | None:
        """Hear all callers at once, so that a silent stranger cannot keep the child waiting."""
        greetings: dict[socket.socket, bytes] = {}
        with selectors.DefaultSelector() as selector:

            def forget(caller: socket.socket) -> socket.socket:
                selector.unregister(caller)
                del greetings[caller]
                return caller

            selector.register(self._listener, selectors.EVENT_READ)
            try:
                seen = time.monotonic()
                while not self._is_lost() and time.monotonic() - seen < UNSEEN_ENGINE_SECONDS:
                    seen = time.monotonic() if self._shows_life() else seen
                    for key, _ in selector.select(WATCH_SECONDS)[:1]:
                        caller = cast(socket.socket, key.fileobj)
                        if caller is self._listener:
                            caller = caller.accept()[0]
                            greetings[caller] = b""
                            selector.register(caller, selectors.EVENT_READ)
                            if len(greetings) > MOST_CALLERS:
                                forget(next(iter(greetings))).close()
                            continue
                        heard = _hear(caller)
                        greeting = greetings[caller] = greetings[caller] + heard
                        ended = greeting.endswith(b"\n")
                        if ended and hmac.compare_digest(greeting.strip(), self._token.encode()):
                            return forget(caller)
                        if ended or not heard or len(greeting) > 2 * len(self._token):
                            forget(caller).close()
                return None
            finally:
                for stranger in greetings:
                    stranger.close()


def _hear(caller: socket.socket) -> bytes:
    """One byte at a time, so that nothing after the token's line is swallowed."""
    try:
        return caller.recv(1)
    except OSError:
        return b""
