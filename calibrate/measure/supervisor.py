"""Keep one copy of a game playing: size its batches, and restart it when it falls over."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TypeVar

from calibrate.errors import InputError
from calibrate.fingerprints import text_digest
from calibrate.games import Deal, Description, Inspection, Play, Trials
from calibrate.games.launch import Launcher
from calibrate.games.process import GameCrashed, GameHung, ProcessGame
from calibrate.games.rules import RulesGame
from calibrate.measure.series import NO_TRIALS, joined

log = logging.getLogger(__name__)
Reply = TypeVar("Reply")

# The command that repeats a batch lists its seeds, and cmd.exe takes 8,191 characters.
LARGEST_BATCH = 600
BATCH_GROWTH = 4
# The next level may cost several times the last, so a batch aims well inside the timeout.
SHARE_OF_TIMEOUT = 0.25
ATTEMPTS = 2


class Abandoned(Exception):
    """Ends a job whose result is no longer wanted."""


class Supervisor:
    """A `Game` that survives crashes and hangs. Every process that it starts is the same game."""

    def __init__(
        self, launcher: Launcher, identity: str | None = None, game: ProcessGame | None = None
    ) -> None:
        self.launcher = launcher
        self.identity = identity
        self._game = game or launcher.start()
        self._description: Description | None = None
        self._is_abandoned = False
        self._batch_sizes: dict[str, int] = defaultdict(lambda: 1)

    def describe(self) -> Description:
        return self._retrying(self._started)

    def play(self, request: Play) -> Trials:
        trials = NO_TRIALS
        for batch in self.batches(request):
            trials = joined(trials, batch)
        return trials

    def inspect(self, deal: Deal) -> Inspection:
        return self._retrying(lambda: self._game.inspect(deal))

    def prepare(self, verb: str) -> None:
        self._retrying(lambda: self._game.prepare(verb))

    def rules(self, request: Play) -> RulesGame:
        """The game's rules, to step through. After a failure its handles are lost: ask again."""
        self.describe()
        return self._game.rules(request)

    def close(self) -> None:
        """End the game's process. The next request starts a fresh one."""
        self._description = None
        self._game.close()

    def abandon(self) -> None:
        """From another thread, make the present request and every later one fail at once."""
        self._is_abandoned = True
        self._game.kill()

    def batches(self, request: Play, deadline: float | None = None) -> Iterator[Trials]:
        """The request's trials in order, so that a caller can keep each batch as it arrives."""
        start = 0
        while start < len(request.seeds):
            seeds = request.seeds[start : start + self._batch_sizes[request.profile]]
            try:
                yield self._timed(request.model_copy(update={"seeds": seeds}), deadline)
            except GameCrashed:
                if len(seeds) == 1:
                    raise
                # One seed at a time either gets past the trouble or names the seed behind it.
                self._batch_sizes[request.profile] = 1
                for seed in seeds:
                    yield self._timed(request.model_copy(update={"seeds": (seed,)}), deadline)
            start += len(seeds)

    def _timed(self, request: Play, deadline: float | None) -> Trials:
        def play() -> Trials:
            started = time.monotonic()
            trials = self._game.play(request)
            self._resize(request, time.monotonic() - started, deadline)
            return trials

        return self._retrying(play, after_a_hang=len(request.seeds) == 1)

    def _resize(self, request: Play, took_seconds: float, deadline: float | None) -> None:
        allowed_seconds = self._game.timeout_seconds * SHARE_OF_TIMEOUT
        if deadline is not None:
            allowed_seconds = min(allowed_seconds, deadline - time.time())
        played = len(request.seeds)
        affordable = played * allowed_seconds / max(took_seconds, 1e-6)
        grown = max(self._batch_sizes[request.profile], played * BATCH_GROWTH)
        self._batch_sizes[request.profile] = max(1, int(min(affordable, grown, LARGEST_BATCH)))

    def _retrying(self, ask: Callable[[], Reply], *, after_a_hang: bool = True) -> Reply:
        for _ in range(ATTEMPTS - 1):
            try:
                return self._once(ask)
            except GameCrashed as error:
                if isinstance(error, GameHung) and not after_a_hang:
                    raise
                log.debug("Restarting the game. %s", error)
        return self._once(ask)

    def _once(self, ask: Callable[[], Reply]) -> Reply:
        if self._is_abandoned:
            raise Abandoned
        self._started()
        return ask()

    def _started(self) -> Description:
        if self._description is None or not self._game.running:
            self._description = self._same_game(self.launcher.describe(self._game))
        return self._description

    def _same_game(self, description: Description) -> Description:
        fingerprints = [(level.level, level.fingerprint) for level in description.levels]
        identity = text_digest(repr((description.design_width, fingerprints)).encode())
        if self.identity not in (None, identity):
            self.close()
            raise InputError(
                f"A copy of the game in {self.launcher.root} has other levels or fingerprints "
                f"({identity}) than the one that this run began with ({self.identity}). "
                "If it was edited in mid-run, run again. If it is on another machine, update it."
            )
        self.identity = identity
        return description
