"""A game in any language, as a child process that speaks the game protocol."""

import json
import logging
import re
import signal
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from calibrate.children.child import GRACE_SECONDS, LONGEST_LINE_BYTES, Child
from calibrate.children.threads import thread_limits
from calibrate.errors import GameError, InputError
from calibrate.games.interface import (
    PROTOCOL_VERSION,
    RULES,
    Deal,
    Description,
    Inspection,
    Play,
    Trials,
)
from calibrate.games.loopback import LoopbackChild
from calibrate.games.rules import RulesGame
from calibrate.games.rules.protocol import OPS, RemoteSimulator, Reply
from calibrate.games.typed_request import request_words
from calibrate.project.files import explain
from calibrate.shell import command_line

log = logging.getLogger(__name__)
Json = dict[str, Any]
# Compiling is slow but happens once, so it is not held to the limit for one reply.
PREPARE_SECONDS = 600
_NOT_TEXT = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class GameCrashed(GameError):
    """The process ended without a reply. A fresh one may do better."""


class GameHung(GameCrashed):
    """The process did not reply in time, and was killed."""


class ProcessGame:
    """Starts its process at the first request, and again after a failure.

    If the game gives only its rules, the built-in bot runs here, unless the process `runs_bot`.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        timeout_seconds: float,
        transport: Literal["pipe", "tcp"] = "pipe",
        *,
        runs_bot: bool = False,
    ) -> None:
        self.command = tuple(command)
        self.folder = folder
        self.timeout_seconds = timeout_seconds
        self._child_type = LoopbackChild if transport == "tcp" else Child
        self._child: Child | None = None
        self._last_id = 0
        self._sent_ahead: Json | None = None
        self._runs_bot = runs_bot
        self._rules: RulesGame | None = None
        # A request of the `rules` capability cannot be repeated alone. This is the `play` that it
        # serves, or just the level if a caller is stepping through that.
        self._purpose: Json = {}

    @property
    def running(self) -> bool:
        return self._child is not None

    @property
    def log_tail(self) -> str:
        return _as_text(self._child.log_tail) if self._child else ""

    def begin_in(self, server: Child, arguments: Sequence[str]) -> None:
        """Take over a process that waits for its arguments, and send `describe` ahead."""
        self._child, self._sent_ahead = server, {"op": "describe"}
        server.send(json.dumps(arguments).encode())
        self._send(server, self._sent_ahead)

    def describe(self) -> Description:
        request = {"op": "describe"}
        reply = self.ask(request)
        if reply.get("protocol") != PROTOCOL_VERSION:
            found = f"`protocol` {reply['protocol']!r:.40}" if "protocol" in reply else "none"
            problem = f"must answer with `protocol` {PROTOCOL_VERSION}, and gave {found}."
            raise GameError(self.report(request, problem))
        description = self._read(request, reply, Description)
        if RULES not in description.capabilities:
            return description
        self._rules = RulesGame(description, self._open, remote=True)
        return self._rules.describe()

    def rules(self, request: Play) -> RulesGame:
        """The game's rules, to be stepped through from this process on behalf of `request`."""
        if self._rules is None:
            raise GameError(f"The game does not list `{RULES}` in its `capabilities`.")
        self._purpose = {"level": request.level, "salt": request.salt}
        return self._rules

    def play(self, request: Play) -> Trials:
        message = _request("play", request)
        if self._rules and not self._runs_bot:
            self._purpose = message
            return self._rules.play(request)
        trials = self.ask_for(Trials, message)
        for name, column in trials.columns().items():
            if len(column) != len(request.seeds):
                problem = f"gave {len(column)} `{name}` for {len(request.seeds)} seeds."
                raise GameError(self.report(message, problem))
        if request.record and trials.digests is None:
            problem = "lists the `record` capability, but gave no `digests` for a recorded request."
            raise GameError(self.report(message, problem))
        return trials

    def inspect(self, deal: Deal) -> Inspection:
        return self.ask_for(Inspection, _request("inspect", deal))

    def prepare(self, verb: str) -> None:
        self.ask({"op": "prepare", "verb": verb}, max(PREPARE_SECONDS, self.timeout_seconds))

    def close(self) -> None:
        """End the process. The next request starts a fresh one."""
        child, self._child = self._child, None
        unread, self._sent_ahead = self._sent_ahead, None
        if child:
            child.stop(0 if unread else GRACE_SECONDS)

    def kill(self) -> None:
        """Safe to call while another thread waits for a reply, to which it looks like a crash."""
        if child := self._child:
            child.kill()

    def ask(self, request: Json, timeout_seconds: float | None = None) -> Json:
        """Send one request and return its reply, unless that is an error."""
        child = self._child = self._child or self._start()
        try:
            reply = self._exchange(child, request, timeout_seconds or self.timeout_seconds)
        except BaseException:
            self._child = None
            child.stop(grace_seconds=0)
            raise
        # Some serialisers write every field, so a good reply may carry an empty `error`.
        if not (error := reply.get("error")):
            return reply
        if reply.get("bad_input"):
            raise InputError(_as_text(str(error)))
        raise GameError(self.report(request, f"answered with an error: {error!s:.4000}"))

    def ask_for(self, model: type[Reply], request: Json) -> Reply:
        return self._read(request, self.ask(request), model)

    def _open(self, deal: Deal) -> RemoteSimulator:
        return RemoteSimulator(self, _request("open", deal))

    def _start(self) -> Child:
        try:
            return self._child_type(self.command, self.folder, environment=thread_limits())
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.folder / 'calibrate.toml'}: game.command: `{self.command[0]}` cannot be "
                f"started: {getattr(error, 'strerror', error)}. Install it, or give its full path."
            ) from error

    def _send(self, child: Child, request: Json) -> None:
        self._last_id += 1
        child.send(json.dumps({"id": self._last_id, **request}).encode())

    def _exchange(self, child: Child, request: Json, timeout_seconds: float) -> Json:
        skipped = b""
        sent, self._sent_ahead = self._sent_ahead, None
        with child.within(timeout_seconds):
            if request != sent:
                self._send(child, request)
            while line := child.receive():
                if len(line) > LONGEST_LINE_BYTES:
                    problem = f"wrote a line over the limit of {LONGEST_LINE_BYTES >> 20} MiB."
                    raise GameError(self.report(request, problem))
                if child.timed_out and not line.endswith(b"\n"):
                    skipped = line
                    break
                message = _json_object(line)
                # In Python, True equals 1.
                if message.get("id") == self._last_id and message["id"] is not True:
                    return message
                if "notice" in message:
                    log.info("%.200s", _as_text(str(message["notice"])))
                elif line.strip():
                    skipped = line
                    log.debug("Skipped a line from the game: %.200r", line)
        child.stop()
        if child.timed_out:
            problem = f"gave no reply within {timeout_seconds:g} s (game.timeout_seconds)."
            if request.get("op") == "describe":
                problem += " Does it flush its output after each line?"
            raise GameHung(self.report(request, problem, skipped))
        problem = f"{_ending(child.exit_status)} before it replied."
        raise GameCrashed(self.report(request, problem, skipped))

    def _read(self, request: Json, reply: Json, model: type[Reply]) -> Reply:
        try:
            return model.model_validate(reply)
        except ValidationError as error:
            problem = f"gave a malformed reply: {explain(error, model)}"
            raise GameError(self.report(request, problem)) from error

    def report(self, request: Json, problem: str, skipped: bytes = b"") -> str:
        """What the game did wrong, with the level that it was on and how to repeat it."""
        if request.get("op") in OPS and self._purpose:
            request, problem = self._purpose, f"was sent `{request['op']}`, and {problem}"
        lines = [f"{_request_in_words(request)}: the game {problem}"]
        if skipped:
            text = skipped[:200].decode(errors="replace").strip()
            lines.append(f"Its last line {_why_no_reply(skipped)}: {text}")
        if self.log_tail:
            lines += ["Its standard error ended:", textwrap.indent(self.log_tail, "  | ")]
        if "op" in request:
            command = command_line("calibrate", "send", *request_words(request))
            lines.append(f"Repeat the request with: {command}")
        else:
            lines.append("Repeat it by running this again.")
        return "\n  ".join(_as_text("\n".join(lines)).splitlines())


def _request(op: str, deal: Deal) -> Json:
    """Only what the request uses is sent, so a game never gets a key that it did not list."""
    required = {"op": op, "level": deal.level, "intensity": deal.intensity, "salt": deal.salt}
    return required | deal.model_dump(exclude_defaults=True)


def _request_in_words(request: Json) -> str:
    if "level" not in request:
        return f"On `{request.get('op')}`"
    subject = f"Level {request['level']}, layout seed {request.get('salt')}"
    match request.get("seeds"):
        case [seed]:
            return f"{subject}, seed {seed}"
        case [seed, *others]:
            return f"{subject}, seed {seed} and {len(others)} more"
    return subject


def _ending(exit_status: int | None) -> str:
    if exit_status is not None and exit_status < 0:
        return f"was ended by signal {-exit_status} ({signal.strsignal(-exit_status)})"
    # Windows names a crash by a number that is looked up in hexadecimal, such as 0xC0000005.
    is_crash = exit_status is not None and exit_status >= 2**31
    return f"ended with exit status {f'0x{exit_status:X}' if is_crash else exit_status}"


def _as_text(output: str) -> str:
    """A game's output, without half characters, or the codes that a terminal would obey."""
    return _NOT_TEXT.sub("", output)


def _why_no_reply(line: bytes) -> str:
    if not line.endswith(b"\n"):
        return "was never ended with a newline"
    try:
        json.loads(line)
    except (ValueError, RecursionError) as error:
        return f"was not JSON ({error})"
    return "was not a JSON object with the request's id"


def _json_object(line: bytes) -> Json:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}
