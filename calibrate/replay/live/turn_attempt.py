"""A person's attempt at a game that gives its rules, which counts as a bot's trial does."""

import random
import time

from calibrate.bots import Position, Simulator, results
from calibrate.games.interface import LARGEST_SEED
from calibrate.replay.recording import Ended, Ending
from calibrate.replay.text import safe_name, safe_picture


class TurnAttempt:
    """Going back stays within the attempt, and `moves` counts those that were taken back too."""

    def __init__(self, simulator: Simulator, *, can_go_back: bool) -> None:
        self._simulator, self.can_go_back = simulator, can_go_back
        self._path = list(simulator.start([_roll()]))
        self._started = time.monotonic()
        self.moves = 0

    @property
    def position(self) -> Position:
        return self._path[-1]

    @property
    def is_at_start(self) -> bool:
        return len(self._path) == 1

    @property
    def moves_left(self) -> int | None:
        limit = self._simulator.move_limit
        return None if limit is None else limit - self.moves

    def picture(self) -> str | None:
        (picture,) = self._simulator.show([self.position.state])
        return picture and safe_picture(picture)

    def legal_moves(self) -> list[str]:
        moves = [(self.position.state, move) for move in range(self._count_moves())]
        return [safe_name(name) for name in self._simulator.name_moves(moves)] if moves else []

    def move(self, index: int) -> None:
        (reached,) = self._simulator.step([(self.position.state, index, _roll())])
        self._path.append(reached)
        self.moves += 1
        self.can_go_back &= not reached.chance

    def undo(self) -> None:
        self._path.pop()

    def restart(self) -> None:
        del self._path[1:]

    def ending(self) -> Ending | None:
        """None while the rules let it go on."""
        if ending := self._evident_ending():
            return ending
        if self._count_moves() or (self.moves and self.can_go_back):
            return None
        return self._ended("died" if self.moves else "stuck", results.DEAD_END)

    def given_up(self) -> Ending:
        return self._ended("died", results.GAVE_UP)

    def left(self) -> Ending:
        """How it stands as the player leaves. The game is not asked, since it may have failed."""
        return self._evident_ending() or self._ended("abandoned")

    def _evident_ending(self) -> Ending | None:
        if outcome := self.position.outcome:
            return self._ended(outcome, results.KILLED if outcome == "died" else None)
        return self._ended("died", results.OUT_OF_MOVES) if self.moves_left == 0 else None

    def _count_moves(self) -> int:
        return self._simulator.count_moves([self.position.state])[0]

    def _ended(self, outcome: Ended, cause: str | None = None) -> Ending:
        progress = self.position.progress
        return Ending(
            outcome=outcome,
            seconds=time.monotonic() - self._started,
            progress=1.0 if outcome == "cleared" and progress is not None else progress,
            cause=cause,
        )


def _roll() -> int:
    return random.randint(1, LARGEST_SEED)
