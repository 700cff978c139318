"""A bounded search of the states that can be reached from one start."""

import heapq
import itertools
from collections import deque
from collections.abc import Iterator

from calibrate.bots.appeal import promise
from calibrate.bots.graph import StateGraph
from calibrate.bots.simulator import Position

# A move that rolls the dice is tried this often, on seeds that have nothing to do with a trial's.
CHANCE_SAMPLES = 24
# Where there are thousands of such moves, each gets fewer.
MOST_SAMPLES_A_BATCH = 25_000
# A game that is searched to its end with budget to spare gets up to this many more.
MOST_EXTRA_SAMPLES, STATES_PER_EXTRA_SAMPLE = 500, 5
STEPS_PER_STATE = 12
# With chance a search learns less from each step, so the step counts as this many.
COST_OF_CHANCE = 5
LARGEST_BATCH = 256


class Exploration:
    """Breadth first, and then by progress if that found no win.

    `successors` has, for each expanded state and each of its moves, where that was seen to lead.
    No line of `searched_depth` moves or fewer has been missed.
    """

    def __init__(self, graph: StateGraph, start: Position, most_states: int) -> None:
        self.start, self._graph = start, graph
        self.positions = {start.state: start}
        self.successors: dict[int, list[tuple[Position, ...]]] = {}
        self.met_chance = False
        self.met_win = start.outcome == "cleared"
        self._new = self._repeated = 0
        self._seeds = itertools.count(1)
        frontier = self._search_by_depth(most_states)
        self.searched_depth = frontier[0][1] if frontier else float("inf")
        if frontier and not self.met_win and not self.met_chance:
            self._search_by_progress([position for position, _ in frontier], most_states)
        if self.met_chance and not frontier:
            self._sample_more(most_states // STATES_PER_EXTRA_SAMPLE)

    def _search_by_depth(self, most_states: int) -> deque[tuple[Position, int]]:
        frontier = deque([] if self.start.outcome else [(self.start, 0)])
        least_states = enough = most_states // 15
        while frontier and self._can_afford(most_states):
            # Where lines seldom meet again, the states are too many to be worth listing.
            if self._new > least_states + self._repeated:
                break
            # Past the nearest win, only the states that a player may stray into are of use.
            if not self.met_win:
                enough = least_states + 3 * len(self.positions)
            elif len(self.positions) > enough:
                break
            size = min(self._batch_size(), len(frontier))
            depths = {position.state: depth for position, depth in _take(frontier, size)}
            frontier += ((child, depths[parent] + 1) for parent, child in self._expand([*depths]))
        return frontier

    def _search_by_progress(self, frontier: list[Position], most_states: int) -> None:
        heap = [(-promise(found), order, found.state) for order, found in enumerate(frontier)]
        heapq.heapify(heap)
        last, order = len(self.positions) + most_states // 2, len(heap)
        while heap and not self.met_win and len(self.positions) < last:
            if not self._can_afford(2 * most_states):
                break
            size = min(self._batch_size() // 16 + 1, len(heap))
            for _, child in self._expand([heapq.heappop(heap)[2] for _ in range(size)]):
                order += 1
                heapq.heappush(heap, (-promise(child), order, child.state))

    def _sample_more(self, budget: int) -> None:
        """In a small game all hangs on a few rolls, and a few samples would misjudge their odds."""
        rolled = [
            (state, move)
            for state, moves in self.successors.items()
            for move, ends in enumerate(moves)
            if ends[0].chance
        ]
        more = min(budget // len(rolled), MOST_EXTRA_SAMPLES)
        for state, move in rolled if more >= CHANCE_SAMPLES else ():
            ends = self._graph.step([(state, move, next(self._seeds)) for _ in range(more)])
            self.successors[state][move] += tuple(ends)
            self.positions |= {end.state: end for end in ends if end.state not in self.positions}
            self.met_win |= any(end.outcome == "cleared" for end in ends)

    def _can_afford(self, states: int) -> bool:
        steps = self._new + self._repeated
        return len(self.positions) < states and steps < STEPS_PER_STATE * states

    def _batch_size(self) -> int:
        """Small at first, so that the last batch overshoots a budget by little."""
        return min(len(self.successors) // 4 + 1, LARGEST_BATCH)

    def _expand(self, states: list[int]) -> list[tuple[int, Position]]:
        """Try every move, and return each new state that is still in play, after its parent."""
        counts, seeds = self._graph.count_moves(states), self._seeds
        steps = [
            (state, move, next(seeds))
            for state, count in zip(states, counts, strict=True)
            for move in range(count)
        ]
        moves = iter(self._sample(steps))
        positions, found = self.positions, []
        for state, count in zip(states, counts, strict=True):
            self.successors[state] = options = list(itertools.islice(moves, count))
            for ends in options:
                cost = COST_OF_CHANCE if ends[0].chance else 1
                for end in ends:
                    if end.state in positions:
                        self._repeated += cost
                        continue
                    self._new += cost
                    positions[end.state] = end
                    if not end.outcome:
                        found.append((state, end))
                    elif end.outcome == "cleared":
                        self.met_win = True
        return found

    def _sample(self, steps: list[tuple[int, int, int]]) -> list[tuple[Position, ...]]:
        """Where each step leads: one place, or several if it rolls the dice."""
        firsts = self._graph.step(steps)
        moves: list[tuple[Position, ...]] = list(zip(firsts))
        if rolled := [index for index, first in enumerate(firsts) if first.chance]:
            self.met_chance = True
            more = min(CHANCE_SAMPLES - 1, MOST_SAMPLES_A_BATCH // len(rolled))
            again = [
                (*steps[index][:2], next(self._seeds)) for index in rolled for _ in range(more)
            ]
            others = iter(self._graph.step(again))
            for index in rolled:
                moves[index] += tuple(itertools.islice(others, more))
        return moves


def _take(queue: deque[tuple[Position, int]], count: int) -> Iterator[tuple[Position, int]]:
    return (queue.popleft() for _ in range(count))
