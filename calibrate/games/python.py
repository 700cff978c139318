"""Serve a Python object over the game protocol.

A Python game runs in a process of its own, like any other. So a hang or a crash costs one batch,
a `print` cannot spoil the tool's output, and every command sees the source as it is now.
"""

import importlib
import io
import json
import logging
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel
from pydantic_core import to_json

from calibrate.bots import REQUIRED_METHODS
from calibrate.bots.simulator import CheckableSimulator
from calibrate.children import python_server
from calibrate.errors import GameError, InputError
from calibrate.fingerprints.files import SourceWatcher
from calibrate.fingerprints.modules import import_from
from calibrate.games.interface import (
    Deal,
    Description,
    Game,
    Play,
    as_description,
    with_fingerprints,
)
from calibrate.games.rules import PythonRules
from calibrate.games.rules.protocol import OPS, RulesServer
from calibrate.garbage import collect_seldom
from calibrate.project.files import suggest

Json = dict[str, Any]


def serve_command(target: str, ignored: list[Path]) -> list[str]:
    """The command that serves `module:object`. No `ignored` path counts towards a fingerprint."""
    return [*python_server.COMMAND, target, *map(str, ignored)]


class PythonGame:
    """Answers the protocol's requests for the object that `[game] python` names."""

    def __init__(self, target: str, root: Path, ignored: list[Path]) -> None:
        self._target = target
        self._root = root
        self._game: Game | None = None
        self._rules = RulesServer(self._simulator)
        import_from(root)
        self._sources = SourceWatcher(root, ignored)

    def answer(self, request: Json) -> Json:
        try:
            return self._dispatch(request)
        except InputError as error:
            return {"error": str(error), "bad_input": True}
        except GameError as error:
            return {"error": str(error)}
        except Exception as error:
            # The cause comes first, since a warning shows only one line.
            return {"error": f"{error!r:.200}\n{traceback.format_exc(limit=-4).strip()}"}

    def warm_up(self) -> None:
        """Let a game of the kit get ready to play. A request will meet any fault again."""
        with suppress(Exception):
            if load := getattr(self._game, "load_compiled_loops", None):
                load()

    def _dispatch(self, request: Json) -> Json:
        game = self._game = self._game or load_game(self._target, self._root)
        match request.get("op"):
            case "describe":
                return dict(self._fingerprinted(as_description(game.describe())))
            case "play":
                return _as_reply(game.play(Play.model_validate(request)))
            case "inspect":
                return _as_reply(game.inspect(Deal.model_validate(request)))
            case "prepare":
                game.prepare(request["verb"])
                return {}
            case op if op in OPS:
                return self._rules.answer(request)
        raise GameError(f"unknown op {request.get('op')!r}")

    def _simulator(self, deal: Deal) -> CheckableSimulator:
        if not (open_simulator := getattr(self._game, "simulator", None)):
            raise GameError("it has a `play` of its own, so its rules cannot be stepped through.")
        return cast(CheckableSimulator, open_simulator(deal))

    def _fingerprinted(self, game: Description) -> Description:
        self._sources.watching = False
        if all(level.fingerprint for level in game.levels):
            return game
        digests = self._sources.digests_by_verb(self._target, {one.verb for one in game.levels})
        return with_fingerprints(game, lambda level: level.fingerprint or digests[level.verb])


def load_game(target: str, root: Path) -> Game:
    """The game that `[game] python` names. Call `import_from(root)` first."""
    game = load_as_written(target, root)
    if hasattr(game, "describe") and hasattr(game, "play"):
        return cast(Game, game)
    if missing := [name for name in ("describe", *REQUIRED_METHODS) if not hasattr(game, name)]:
        raise InputError(
            f"{_key(root)}: `{target.partition(':')[2]}` is not a game: it has no "
            f"`{'`, `'.join(missing)}`. Give it `describe`, and either its rules (`start`, "
            "`moves`, `step` and `outcome`) or a `play` that runs your own bot."
        )
    return PythonRules(game)


def load_as_written(target: str, root: Path) -> object:
    """The user's own object, unchecked, so that nothing about it is warned of yet."""
    found = load_object(target, _key(root))
    return found() if isinstance(found, type) else found


def _key(root: Path) -> str:
    return f"{root / 'calibrate.toml'}: game.python"


def load_object(target: str, key: str) -> object:
    """Import `module:object`. `key` says where the user wrote it."""
    module_name, _, name = target.partition(":")
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if error.name == "gymnasium":
            raise InputError(f"{key}: needs Gymnasium. Install calibrate's `gym` extra.") from error
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        raise InputError(
            f"{key}: there is no module `{module_name}`. Name one in the project's folder."
        ) from error
    if not hasattr(module, name):
        public = (name for name in vars(module) if not name.startswith("_"))
        raise InputError(f"{key}: `{module_name}` has no `{name}`. {suggest(name, public)}")
    return getattr(module, name)


def _as_reply(reply: object) -> Json:
    """A game may answer with the interface's models or with plain dictionaries."""
    if not isinstance(reply, Mapping | BaseModel):
        raise GameError(
            f"it should return a dictionary, such as {{'outcomes': [...]}}, not {reply!r:.60}."
        )
    return {key: value for key, value in dict(reply).items() if value is not None}


def _as_plain(value: object) -> object:
    """NumPy's arrays and numbers as Python's. Anything else as text, for the tool to refuse."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


class _Notices(logging.Handler):
    """Passes on what the game logs to `calibrate`, such as that it is compiling."""

    def __init__(self, send: Callable[[Json], None]) -> None:
        super().__init__()
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send({"notice": record.getMessage()})


def main(arguments: list[str]) -> None:
    """One that is started with no arguments has a head start, and is sent them as a line."""
    has_head_start = not arguments
    target, *ignored = arguments or json.loads(sys.stdin.buffer.readline())
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr
    cast(io.TextIOWrapper, sys.stderr).reconfigure(encoding="utf-8", errors="backslashreplace")

    def send(message: Json) -> None:
        replies.write(to_json(message, fallback=_as_plain) + b"\n")
        replies.flush()

    logger = logging.getLogger("calibrate")
    logger.addHandler(_Notices(send))
    logger.setLevel(logging.INFO)
    game = PythonGame(target, Path.cwd().resolve(), [Path(path) for path in ignored])
    collect_seldom()
    for line in sys.stdin.buffer:
        request = json.loads(line)
        send({"id": request["id"], **game.answer(request)})
        if has_head_start:
            game.warm_up()
            has_head_start = False


if __name__ == "__main__":
    main(sys.argv[1:])
