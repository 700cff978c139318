"""Choosing a move where no map helps: try moves in the head, on the player's own dice."""

import heapq
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from calibrate.bots.draws import Draws
from calibrate.bots.exploration import promise
from calibrate.bots.graph import Routine, StateGraph
from calibrate.bots.simulator import Position
from calibrate.bots.state_map import END_APPEAL, LOSS_APPEAL
from calibrate.errors import GameError

# People pick the few plausible moves out of thousands at a glance. The bot has to try them.
MOVES_SCANNED_PER_ATTENTION = 30
# Working out what the dice might do is harder than following a move whose result is certain.
COST_OF_CHANCE = 3
MOST_WORLDS = 16
FADE_PER_MOVE = 0.9
FAMILIAR_APPEAL = -1.0


@dataclass
class Candidate:
    """A first move, and the sums of what it led to in each world in which it was tried."""

    move: int
    worlds: int = 0
    gain: float = 0.0
    ending: float = 0.0


@dataclass
class Lookahead:
    """One decision. It reads the real state only if nothing in it is hidden."""

    graph: StateGraph
    draws: Draws
    attention: float
    visits: Mapping[int, float]
    spent: float = 0.0
    worlds: list[int] = field(default_factory=list)
    _uncertain: bool = False

    def appeals(self, here: Position, count: int) -> Routine[dict[int, float]]:
        """How good each of the moves that stayed in mind looks."""
        scanned = self.draws.whole(MOVES_SCANNED_PER_ATTENTION * self.attention)
        candidates = [Candidate(move) for move in self.draws.sample(count, scanned)]
        spread = 0.0
        for _ in range(MOST_WORLDS):
            yield from self._try(here, count, candidates)
            gains = [one.gain / one.worlds for one in candidates]
            spread = max(spread, max(gains) - min(gains))
            scale = 1 / spread if spread > 1e-9 else 0.0
            appeals = {one.move: (one.gain * scale + one.ending) / one.worlds for one in candidates}
            # Second thoughts go to the better half.
            candidates.sort(key=lambda one: -appeals[one.move])
            del candidates[max(3, min(len(candidates) // 2 + 1, int(self.attention) // 4)) :]
            if not self._uncertain or self.spent >= self.attention * (0.5 + self.draws.uniform()):
                break
        return {one.move: appeals[one.move] for one in candidates}

    def _try(self, here: Position, count: int, candidates: list[Candidate]) -> Routine[None]:
        """Follow each candidate in one world: one guess at all that is hidden or left to chance."""
        world = (yield from self._imagine(here, count)) if self.graph.simulator.hides else here
        seed = self.draws.seed()
        results = yield self.graph.step, [(world.state, one.move, seed) for one in candidates]
        self._charge(results, most=self.attention / 2)
        best = [self._judge(world, result, 0) for result in results]
        if not self._uncertain:
            yield from self._deepen(world, results, best)
        for candidate, (ending, gain) in zip(candidates, best, strict=True):
            candidate.worlds += 1
            candidate.ending += ending
            candidate.gain += gain

    def _deepen(
        self, world: Position, firsts: list[Position], best: list[tuple[float, float]]
    ) -> Routine[None]:
        """Search on, best first, and credit each first move with the best that it leads to."""
        seen = {world.state, *(first.state for first in firsts)}
        heap = [
            (-promise(first), index, index, 1, first.state)
            for index, first in enumerate(firsts)
            if not first.outcome
        ]
        heapq.heapify(heap)
        while heap and self.spent < self.attention:
            _, _, index, depth, state = heapq.heappop(heap)
            (count,) = yield self.graph.count_moves, [state]
            if not count and depth == 1:
                best[index] = LOSS_APPEAL, 0.0
            seed = self.draws.seed()
            moves = self.draws.sample(count, math.ceil(self.attention))
            results = yield self.graph.step, [(state, move, seed) for move in moves]
            self.spent += 1 + len(moves)
            for result in results:
                if result.state in seen or result.chance:
                    continue
                seen.add(result.state)
                best[index] = max(best[index], self._judge(world, result, depth))
                if result.outcome == "cleared":
                    return
                if not result.outcome:
                    order = len(seen) + len(firsts)
                    heapq.heappush(heap, (-promise(result), order, index, depth + 1, result.state))

    def _judge(self, world: Position, result: Position, depth: int) -> tuple[float, float]:
        fade = FADE_PER_MOVE**depth
        familiar = FAMILIAR_APPEAL * math.log1p(self.visits.get(result.state, 0))
        gain = promise(result) - promise(world)
        return fade * END_APPEAL[result.outcome] + familiar, fade * gain

    def _charge(self, results: list[Position], most: float) -> None:
        rolled = sum(result.chance for result in results)
        self._uncertain |= rolled > 0
        self.spent += min(len(results) + (COST_OF_CHANCE - 1) * rolled, most)

    def _imagine(self, here: Position, count: int) -> Routine[Position]:
        world: Position = (yield self.graph.imagine, [(here.state, self.draws.seed())])[0]
        if world.outcome or (yield self.graph.count_moves, [world.state]) != [count]:
            raise GameError(
                "`imagine` changed the outcome or the number of legal moves. It must keep all that "
                "a player sees, and draw only what is hidden."
            )
        self._uncertain |= world.chance
        self.worlds.append(world.state)
        return world
