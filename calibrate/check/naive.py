"""Players who do not think: random, greedy and repeated moves, in a game that gives its rules."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

from calibrate.bots import Position, Simulator
from calibrate.bots.appeal import ENDING, promise
from calibrate.games.interface import LARGEST_SEED

STRATEGIES = ("random", "greedy", "repeated")
MOST_MOVES, MOST_SECONDS = 200, 60
# In real time a move is held about as long as a quick tap lasts.
HOLD_SECONDS = 0.2
MOST_MOVES_TO_REPEAT, MOST_MOVES_TO_PAIR = 8, 4


class NaivePlayer(NamedTuple):
    """`loop` names the moves that are repeated. With none, it is the first legal move."""

    strategy: str
    loop: tuple[str, ...] = ()

    @property
    def is_mindless(self) -> bool:
        return self.strategy == "random" or len(self.loop) == 1

    def __str__(self) -> str:
        if self.strategy == "random":
            return "moving at random"
        if self.strategy == "greedy":
            return "always taking the move that looks best"
        return f"repeating `{'`, `'.join(self.loop)}`" if self.loop else "taking the first move"


@dataclass
class _Attempt:
    player: NaivePlayer
    dice: random.Random
    here: Position
    wanted: int = -1
    visits: set[tuple[int, int]] = field(default_factory=set)

    def is_going_round(self) -> bool:
        """Whether a loop has come back to where it was, with no chance on the way."""
        if self.player.strategy != "repeated" or self.here.chance:
            self.visits.clear()
        visit = self.here.state, self.wanted % max(1, len(self.player.loop))
        was_here = visit in self.visits
        self.visits.add(visit)
        return was_here

    def seed(self) -> int:
        return self.dice.randint(1, LARGEST_SEED)


class NaivePlayers:
    """Plays one deal. All attempts move together, since over a pipe each request is slow."""

    def __init__(self, simulator: Simulator, tick_seconds: float | None) -> None:
        self._simulator, self._is_real_time = simulator, bool(tick_seconds)
        self._hold_ticks = max(1, round(HOLD_SECONDS / tick_seconds)) if tick_seconds else 1
        most = round(MOST_SECONDS / tick_seconds) if tick_seconds else MOST_MOVES
        self._most_moves = most if simulator.move_limit is None else simulator.move_limit
        self._counts: dict[int, int] = {}
        self._names: dict[int, Sequence[str]] = {}

    def of(self, strategy: str) -> list[NaivePlayer]:
        """Greed is left out in real time, where it would have no reaction time."""
        if strategy != "repeated":
            return [] if strategy == "greedy" and self._is_real_time else [NaivePlayer(strategy)]
        [start] = self._simulator.start([1])
        loops: list[tuple[str, ...]] = [()]
        if not start.outcome and 0 < self._count([start.state])[0] <= MOST_MOVES_TO_REPEAT:
            names = self._named([start.state])[0]
            loops += [*permutations(names, 1), tuple(names)]
            loops += permutations(names, 2) if len(names) <= MOST_MOVES_TO_PAIR else ()
        return [NaivePlayer(strategy, loop) for loop in dict.fromkeys(loops)]

    def clears(self, players: Sequence[NaivePlayer], trials: int) -> dict[NaivePlayer, int]:
        starts = self._simulator.start(range(1, trials + 1)) if players else ()
        attempts = [
            _Attempt(player, random.Random(f"naive/{trial}"), start)
            for player in players
            for trial, start in enumerate(starts)
        ]
        going = attempts
        for tick in range(self._most_moves):
            going = [one for one in going if not one.here.outcome]
            going = [one for one in going if tick % self._hold_ticks or not one.is_going_round()]
            counts = self._count([one.here.state for one in going])
            going = [one for one, count in zip(going, counts, strict=True) if count]
            self._named([one.here.state for one in going if one.player.loop])
            greedy = self._best_moves([one for one in going if one.player.strategy == "greedy"])
            moves = [
                (one, greedy.pop(0) if one.player.strategy == "greedy" else self._move(one, tick))
                for one in going
            ]
            steps = [(one.here.state, move, one.seed()) for one, move in moves if move is not None]
            if not (going := [one for one, move in moves if move is not None]):
                break
            for one, after in zip(going, self._simulator.step(steps), strict=True):
                one.here = after
        won = [one.player for one in attempts if one.here.outcome == "cleared"]
        return {player: won.count(player) for player in players}

    def _move(self, attempt: _Attempt, tick: int) -> int | None:
        """A move of a loop that is not legal is passed over. With none legal, the attempt ends."""
        state, loop, is_new = attempt.here.state, attempt.player.loop, not tick % self._hold_ticks
        if attempt.player.strategy == "random":
            attempt.wanted = attempt.seed() if is_new else attempt.wanted
            return attempt.wanted % self._counts[state]
        if not loop:
            return 0
        attempt.wanted += is_new
        for _ in loop:
            if (name := loop[attempt.wanted % len(loop)]) in self._names[state]:
                return self._names[state].index(name)
            attempt.wanted += 1
        return 0 if self._is_real_time else None

    def _best_moves(self, attempts: Sequence[_Attempt]) -> list[int]:
        """Each move is tried in the mind, on other dice, so greed sees no secret and no future."""
        if not attempts:
            return []
        seen: Sequence[Position] = [one.here for one in attempts]
        if self._simulator.hides:
            seen = self._simulator.imagine([(one.here.state, one.seed()) for one in attempts])
        counts = self._count([one.state for one in seen])
        tried = [*zip(attempts, seen, counts, strict=True)]
        steps = [(at.state, move, one.seed()) for one, at, count in tried for move in range(count)]
        ends = iter(self._simulator.step(steps))
        looks = (
            [(_looks(next(ends)), one.seed()) for _ in range(count)] for one, _, count in tried
        )
        return [own.index(max(own)) for own in looks]

    def _count(self, states: Sequence[int]) -> list[int]:
        if new := [*{*states} - self._counts.keys()]:
            self._counts |= zip(new, self._simulator.count_moves(new), strict=True)
        return [self._counts[state] for state in states]

    def _named(self, states: Sequence[int]) -> list[Sequence[str]]:
        if new := [*{*states} - self._names.keys()]:
            moves = [(state, move) for state in new for move in range(self._counts[state])]
            names = iter(self._simulator.name_moves(moves))
            self._names |= {one: [next(names) for _ in range(self._counts[one])] for one in new}
        return [self._names[state] for state in states]


def _looks(position: Position) -> tuple[float, float]:
    return ENDING[position.outcome], promise(position)
