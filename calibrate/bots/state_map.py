"""How far each explored state is from a win, and how each of its moves looks."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from calibrate.bots import appeal
from calibrate.bots.appeal import promise, trend
from calibrate.bots.exploration import Exploration
from calibrate.bots.simulator import Position

# Every Python game's process imports this module, and few get as far as needing NumPy.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Goals = NDArray[np.bool_]
    Values = NDArray[np.float64]

# A win that is d moves away is worth DISCOUNT ** d. With chance, that weighs risk against time.
DISCOUNT = 0.98
FARTHEST = 2000
# Values that differ by less than this share are the same.
PRECISION = 1e-4


class Option(NamedTuple):
    """A move. Its `result` is None if that depends on the dice."""

    move: int
    result: Position | None
    appeal: float


class View(NamedTuple):
    """A state's moves. With no known win, none is `best` and `distance` is infinite.

    `trends` holds 1 if a best move gains progress, and −1 if one loses some. `choices` counts the
    moves that change the distance.
    """

    options: list[Option]
    best: list[Option]
    trends: frozenset[int]
    choices: int
    distance: float
    lost: bool


class StateMap:
    """An exploration, with the value of best play from each of its states."""

    def __init__(self, exploration: Exploration) -> None:
        import numpy as np

        self.exploration = exploration
        positions, successors = exploration.positions, exploration.successors
        self.has_deaths = any(position.outcome == "died" for position in positions.values())
        best_play = _value_iteration(exploration)
        wins = np.array([position.outcome == "cleared" for position in positions.values()])
        values, settled = best_play(wins, False)
        self._values: dict[int, float] = dict(zip(positions, values.tolist(), strict=True))
        self._lucky_values = self._values
        if exploration.met_chance:
            lucky, _ = best_play(wins, True)
            self._lucky_values = dict(zip(positions, lucky.tolist(), strict=True))
        # A state is lost only if it cannot even reach one that is unexplored.
        unexplored = [not (one.outcome or one.state in successors) for one in positions.values()]
        if any(unexplored):
            values, settled = best_play(wins | np.array(unexplored), True)
        hopeless = np.array([*positions], dtype=object)[values == 0]
        self._lost = set(hopeless) if settled else set()
        self._views: dict[int, View] = {}
        self._best_promises: dict[int, float] = {}

    def distance(self, state: int) -> float:
        """The moves of the shortest known win. With chance, that is if the dice are kind."""
        value = self._lucky_values[state]
        return round(math.log(value, DISCOUNT), 6) if value else math.inf

    def is_lost(self, state: int) -> bool:
        """Whether every line from here has been seen to fail."""
        return state in self._lost

    def view(self, state: int) -> View | None:
        """None for a state that was not expanded."""
        view = self._views.get(state)
        if view is None and state in self.exploration.successors:
            view = self._views[state] = self._view(self.exploration.positions[state])
        return view

    def _view(self, here: Position) -> View:
        options, best, trends, value = [], [], set(), self._values[here.state]
        moves = self.exploration.successors[here.state]
        worths = _means(lambda end: self._values[end.state], moves)
        top, choices = max(worths, default=0.0), len(moves)
        appeals = _means(partial(self._looks, here), moves)
        for move, (ends, worth, looks) in enumerate(zip(moves, worths, appeals, strict=True)):
            is_best = worth > top * (1 - PRECISION)
            if top and not is_best:
                looks += appeal.SPOILS_THE_WIN * (1 - worth / top)
                if math.isclose(worth, value, rel_tol=PRECISION):
                    looks += appeal.CHANGES_NOTHING
                    choices -= 1
            options.append(Option(move, None if ends[0].chance else ends[0], looks))
            if is_best:
                best.append(options[-1])
                trends.add(trend(sum(map(promise, ends)) / len(ends) - promise(here)))
        distance, lost = self.distance(here.state), self.is_lost(here.state)
        return View(options, best, frozenset(trends - {0}), choices, distance, lost)

    def _looks(self, here: Position, end: Position) -> float:
        """What two moves of looking ahead show."""
        if end.outcome:
            return appeal.ENDING[end.outcome]
        if end.state not in self._best_promises:
            # Beyond the map's edge, the second move is taken to keep what the first has gained.
            moves = self.exploration.successors.get(end.state, [(end,)])
            self._best_promises[end.state] = max(_means(promise, moves), default=-math.inf)
        gain = self._best_promises[end.state] - promise(here)
        return appeal.LOSS if gain == -math.inf else appeal.LEADS_TO_GAIN * (trend(gain) > 0)


def _means(value: Callable[[Position], float], moves: list[tuple[Position, ...]]) -> list[float]:
    """For each move, over the places that it leads to. Most lead to only one."""
    return [
        value(ends[0]) if len(ends) == 1 else sum(map(value, ends)) / len(ends) for ends in moves
    ]


def _value_iteration(search: Exploration) -> "Callable[[Goals, bool], tuple[Values, bool]]":
    """A function that gives every state's value, and whether the values settled."""
    import numpy as np

    index = {state: number for number, state in enumerate(search.positions)}
    movers = {index[state]: moves for state, moves in search.successors.items() if moves}
    moves = [ends for options in movers.values() for ends in options]
    ends = np.array([index[end.state] for ends in moves for end in ends], dtype=int)
    ends_per_move = np.fromiter(map(len, moves), dtype=int)
    moves_per_state = np.fromiter(map(len, movers.values()), dtype=int)
    first_ends = np.cumsum(ends_per_move) - ends_per_move
    first_moves = np.cumsum(moves_per_state) - moves_per_state
    states = np.fromiter(movers, dtype=int)

    def best_play(goals: "Goals", is_lucky: bool) -> "tuple[Values, bool]":
        values = goals.astype(float)
        for _ in range(FARTHEST):
            worths = values[ends]
            if search.met_chance and is_lucky:
                worths = np.maximum.reduceat(worths, first_ends)
            elif search.met_chance:
                worths = np.add.reduceat(worths, first_ends) / ends_per_move
            better = DISCOUNT * np.maximum.reduceat(worths, first_moves)
            if (better <= values[states] * (1 + PRECISION / 10)).all():
                return values, True
            values[states] = better
        return values, False

    return best_play
