"""The states that trials of one deal share, and the loop that plays many trials at once.

A trial is a generator. It yields a request whenever it needs the game, so that the requests of
many trials go out in one call.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from itertools import islice
from typing import Any, TypeVar

from calibrate.bots.simulator import MOST_LEGAL_MOVES, Position, Simulator
from calibrate.errors import GameError

Result = TypeVar("Result")
Call = Callable[[list[Any]], list[Any]]
Routine = Generator[tuple[Call, list[Any]], list[Any], Result]

# A list of this many moves takes about as much memory as a state.
MOVES_PER_STATE = 32


class StateGraph:
    """A simulator that is never asked twice for what does not depend on the dice.

    The answers are the same whatever is cached. `size` counts the memory held, in states.
    """

    def __init__(self, simulator: Simulator) -> None:
        self.simulator = simulator
        self.size = 0
        self.steps_made = 0
        self._counts: dict[int, int] = {}
        self._successors: dict[int, Position] = {}
        self._start: Position | None = None

    def forget(self) -> None:
        self.simulator.forget()
        self.size, self._counts, self._successors, self._start = 0, {}, {}, None

    def start(self, seeds: list[int]) -> list[Position]:
        if self._start:
            return [self._start] * len(seeds)
        (first,) = self.simulator.start(seeds[:1])
        if not first.chance:
            self._start = first
            return [first] * len(seeds)
        self.size += len(seeds)
        return [first, *(self.simulator.start(seeds[1:]) if seeds[1:] else ())]

    def count_moves(self, states: list[int]) -> list[int]:
        counts = self._counts
        if missing := list({state: None for state in states if state not in counts}):
            found = self.simulator.count_moves(missing)
            if max(found) > MOST_LEGAL_MOVES:
                raise GameError(
                    f"`moves` gave more than {MOST_LEGAL_MOVES:,} moves. Offer fewer, or split "
                    "each into several choices."
                )
            counts.update(zip(missing, found, strict=True))
            self.size += sum(found) // MOVES_PER_STATE
        return [counts[state] for state in states]

    def step(self, steps: list[tuple[int, int, int]]) -> list[Position]:
        """Where each (state, move, seed) leads."""
        # Steps in imagined states are many, and hardly ever come up again.
        if self.simulator.hides:
            return self._ask(steps)
        known = self._successors
        # One number is quicker to look up than a pair, and is smaller.
        keys = [state * MOST_LEGAL_MOVES + move for state, move, _ in steps]
        answers: list[Any] = list(map(known.get, keys))
        missing = [index for index, answer in enumerate(answers) if answer is None]
        for index, end in zip(missing, self._ask([steps[at] for at in missing]), strict=True):
            answers[index] = end
            if not end.chance:
                known[keys[index]] = end
        return answers

    def _ask(self, steps: list[tuple[int, int, int]]) -> list[Position]:
        self.steps_made += len(steps)
        self.size += len(steps)
        return list(self.simulator.step(steps)) if steps else []

    def imagine(self, states: list[tuple[int, int]]) -> list[Position]:
        self.size += len(states)
        return list(self.simulator.imagine(states))


def run_together(routines: Sequence[Routine[Result]]) -> list[Result]:
    """Run each to its end, with one call a round for each kind of request."""
    if len(routines) == 1:
        return [_run_alone(routines[0])]
    results: dict[int, Result] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(routines)))
    while answers:
        requests: defaultdict[Call, dict[int, list[Any]]] = defaultdict(dict)
        for index, answer in answers.items():
            try:
                call, items = routines[index].send(answer)
                requests[call][index] = items
            except StopIteration as end:
                results[index] = end.value
        answers = {}
        for call, asked in requests.items():
            replies = iter(call([item for items in asked.values() for item in items]))
            answers |= {index: list(islice(replies, len(items))) for index, items in asked.items()}
    return [results[index] for index in range(len(routines))]


def _run_alone(routine: Routine[Result]) -> Result:
    answer: Any = None
    while True:
        try:
            call, items = routine.send(answer)
        except StopIteration as end:
            result: Result = end.value
            return result
        answer = call(items)
