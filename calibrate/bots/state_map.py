"""How far each explored state is from a win, and what each of its moves is worth."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibrate.bots.exploration import Exploration, promise
from calibrate.bots.simulator import Position

# A win that is d moves away is worth DISCOUNT ** d. With chance, that weighs risk against time.
DISCOUNT = 0.98
FARTHEST = 2000
# What a loss in plain sight costs, and a win earns, beside progress that spans 1.
LOSS_APPEAL, WIN_APPEAL = -2.0, 6.0
END_APPEAL = {None: 0.0, "died": LOSS_APPEAL, "cleared": WIN_APPEAL}


class Option(NamedTuple):
    """A move. `appeal` is how it looks, and `result` is None if that depends on the dice."""

    move: int
    result: Position | None
    appeal: float


class View(NamedTuple):
    """A state's moves, and the `best` of them. With no known win, `distance` is infinite."""

    options: list[Option]
    best: list[Option]
    distance: float
    lost: bool


class StateMap:
    """An exploration, with the value of best play from each state."""

    def __init__(self, exploration: Exploration) -> None:
        self.exploration = exploration
        positions, successors = exploration.positions, exploration.successors
        self.has_deaths = any(position.outcome == "died" for position in positions.values())
        index = {state: number for number, state in enumerate(positions)}
        moves = [ends for options in successors.values() for ends in options]
        self._ends = np.array([index[end.state] for ends in moves for end in ends], dtype=int)
        self._ends_per_move = np.array([len(ends) for ends in moves], dtype=int)
        self._moves_per_state = np.array([len(one) for one in successors.values() if one], int)
        self._movers = np.array([index[state] for state, one in successors.items() if one], int)

        wins = np.array([position.outcome == "cleared" for position in positions.values()])
        unexplored = np.array(
            [not (p.outcome or p.state in successors) for p in positions.values()]
        )
        values, settled = self._best_play(wins)
        hopes = values
        if unexplored.any():
            hopes, settled = self._best_play(wins | unexplored)
        self._values = dict(zip(positions, values.tolist(), strict=True))
        lost = (hopes == 0) & settled
        self._lost: dict[int, bool] = dict(zip(positions, lost.tolist(), strict=True))
        self._views: dict[int, View] = {}

    def distance(self, state: int) -> float:
        """The moves of the shortest known win. With chance, risk counts as more moves."""
        value = self._values[state]
        return round(math.log(value, DISCOUNT), 6) if value else math.inf

    def is_lost(self, state: int) -> bool:
        """Whether every line from here has been seen to fail."""
        return self._lost.get(state, False)

    def view(self, state: int) -> View | None:
        """None for a state that was not expanded."""
        view = self._views.get(state)
        if view is None and state in self.exploration.successors:
            view = self._views[state] = self._view(self.exploration.successors[state], state)
        return view

    def _view(self, moves: list[tuple[Position, ...]], state: int) -> View:
        looks = [sum(map(promise, ends)) / len(ends) for ends in moves]
        spread = max(looks, default=0) - min(looks, default=0)
        options = [
            Option(
                move,
                None if ends[0].chance else ends[0],
                (look / spread if spread > 1e-9 else 0.0) + sum(map(self._end, ends)) / len(ends),
            )
            for move, (ends, look) in enumerate(zip(moves, looks, strict=True))
        ]
        worth = [sum(self._values[end.state] for end in ends) / len(ends) for ends in moves]
        top = max(worth, default=0)
        best = [one for one in options if worth[one.move] > top * (1 - 1e-6)]
        return View(options, best, self.distance(state), self.is_lost(state))

    def _end(self, position: Position) -> float:
        is_dead_end = self.exploration.successors.get(position.state) == []
        return LOSS_APPEAL if is_dead_end else END_APPEAL[position.outcome]

    def _best_play(self, goals: NDArray[np.bool_]) -> tuple[NDArray[np.float64], bool]:
        """Value iteration, and whether it settled."""
        values = goals.astype(float)
        if not len(self._ends):
            return values, True
        first_ends = np.cumsum(self._ends_per_move) - self._ends_per_move
        first_moves = np.cumsum(self._moves_per_state) - self._moves_per_state
        for _ in range(FARTHEST):
            worth = values[self._ends]
            if self.exploration.met_chance:
                worth = np.add.reduceat(worth, first_ends) / self._ends_per_move
            better = DISCOUNT * np.maximum.reduceat(worth, first_moves)
            if (better <= values[self._movers] * 1.0001).all():
                return values, True
            values[self._movers] = better
        return values, False
