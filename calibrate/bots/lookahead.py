"""Choosing a move where no map helps: try moves in the head, on the player's own dice."""

import heapq
import math
from collections.abc import Mapping
from dataclasses import dataclass

from calibrate.bots import appeal
from calibrate.bots.appeal import promise
from calibrate.bots.draws import Draws
from calibrate.bots.graph import Routine, StateGraph
from calibrate.bots.profiles import Skill
from calibrate.bots.simulator import Position
from calibrate.errors import GameError

# What each move of foresight buys: first moves tried, steps searched beyond them, and worlds.
MOVES_PER_FORESIGHT = 30
STEPS_PER_FORESIGHT = 6
WORLDS_PER_FORESIGHT = 0.35
# Where the dice keep changing the board, nothing noticed earlier helps, so more is overlooked.
OVERLOOKING_POWER_WITH_CHANCE = 3
# Nobody overlooks one of so few moves, and so many stay in mind from one world to the next.
ALWAYS_NOTICED, SHORTLIST = 2, 8
# A player who has worked out the secret finds the move that uses it among this many.
MOST_MOVES_SCANNED, SCAN_BATCH = 20_000, 500
FADE_PER_MOVE = 0.9


@dataclass
class Candidate:
    """A first move, and the sums of what it led to over the worlds in which it was tried."""

    move: int
    ending: float = 0.0
    gain: float = 0.0


class Lookahead:
    """One player's thinking. A world is one guess at all that is hidden or left to chance.

    Where anything is hidden, no move is ever tried on the real state.
    """

    def __init__(
        self, graph: StateGraph, draws: Draws, skill: Skill, visits: Mapping[int, int]
    ) -> None:
        self._graph, self._draws, self._skill, self._visits = graph, draws, skill, visits
        self.imagined: list[int] = []

    def choose(self, here: Position, count: int, *, has_chance: bool) -> Routine[int]:
        draws, skill = self._draws, self._skill
        most = MOVES_PER_FORESIGHT * skill.foresight
        power = OVERLOOKING_POWER_WITH_CHANCE if has_chance else 1
        noticed = min(count * (1 - skill.overlooking) ** power, most)
        moves = draws.sample(count, max(ALWAYS_NOTICED, draws.whole(noticed)))
        tries = max(1, draws.whole(WORLDS_PER_FORESIGHT * skill.foresight))
        worlds = [here] * tries
        if self._graph.simulator.hides:
            worlds = yield from self._imagine(here, count, tries * (2 if count > most else 1))
            # Guesses that agree mean that little is left unknown.
            if count > most and len(set(self.imagined)) < len(worlds):
                moves = list(dict.fromkeys(moves + (yield from self._scan(worlds[0], count))))
        appeals = yield from self._weigh([Candidate(move) for move in moves], worlds[:tries])
        return max(appeals, key=lambda move: appeals[move] + skill.misjudgement * draws.gumbel())

    def _weigh(
        self, candidates: list[Candidate], worlds: list[Position]
    ) -> Routine[dict[int, float]]:
        spread = appeal.TOLERANCE
        for tried, world in enumerate(worlds, 1):
            is_certain = yield from self._try(candidates, world, 1 / len(worlds))
            gains = [one.gain / tried for one in candidates]
            least = min(gains)
            spread = max(spread, max(gains) - least)
            appeals = {
                one.move: one.ending / tried + appeal.GREATEST_GAIN * (gain - least) / spread
                for one, gain in zip(candidates, gains, strict=True)
            }
            if is_certain:
                break
            # Second thoughts go to the moves that look best, so all worlds cost about as much
            # again as the first, or a few times that for a player who imagines many.
            candidates.sort(key=lambda one: -appeals[one.move])
            del candidates[max(SHORTLIST, round(len(candidates) * (1 - 1.5 / len(worlds)))) :]
        return appeals

    def _try(self, candidates: list[Candidate], world: Position, share: float) -> Routine[bool]:
        """Follow each candidate in one world, and say whether any other would be the same."""
        seed = self._draws.seed()
        firsts = yield self._graph.step, [(world.state, one.move, seed) for one in candidates]
        best = [self._judge(world, first, 0) for first in firsts]
        is_certain = not (self._graph.simulator.hides or any(first.chance for first in firsts))
        steps = STEPS_PER_FORESIGHT * self._skill.foresight * (1 if is_certain else share)
        yield from self._deepen(world, firsts, best, steps - len(firsts))
        for candidate, first, (ending, gain) in zip(candidates, firsts, best, strict=True):
            familiar = appeal.FAMILIAR * math.log1p(self._visits.get(first.state, 0))
            candidate.ending += ending + familiar
            candidate.gain += gain
        return is_certain

    def _deepen(
        self, world: Position, firsts: list[Position], best: list[tuple[float, float]], steps: float
    ) -> Routine[None]:
        """Search on, best first, and credit each first move with the best that it leads to.

        Nobody plans past a roll of the dice.
        """
        seen = {world.state, *(first.state for first in firsts)}
        heap = [
            (-promise(first), index, index, 1, first.state)
            for index, first in enumerate(firsts)
            if not (first.outcome or first.chance)
        ]
        heapq.heapify(heap)
        while heap and steps > 0:
            _, _, index, depth, state = heapq.heappop(heap)
            (count,) = yield self._graph.count_moves, [state]
            seed, moves = self._draws.seed(), self._draws.sample(count, math.ceil(steps))
            results = yield self._graph.step, [(state, move, seed) for move in moves]
            steps -= max(len(moves), 1)
            if depth == 1 and len(moves) == count and all(r.outcome == "died" for r in results):
                best[index] = appeal.LOSS, 0.0
            for result in results:
                if result.chance or result.state in seen or result.state in self._visits:
                    continue
                seen.add(result.state)
                best[index] = max(best[index], self._judge(world, result, depth))
                if result.outcome == "cleared":
                    return
                if not result.outcome:
                    order = len(firsts) + len(seen)
                    heapq.heappush(heap, (-promise(result), order, index, depth + 1, result.state))

    def _judge(self, world: Position, result: Position, depth: int) -> tuple[float, float]:
        # A win that a guess puts some moves away is no reason to skip one that may win now.
        fade = (0.3 if self._graph.simulator.hides else FADE_PER_MOVE) ** depth
        return fade * appeal.ENDING[result.outcome], fade * (promise(result) - promise(world))

    def _scan(self, world: Position, count: int) -> Routine[list[int]]:
        """A move that wins in this world, if there is one."""
        moves, seed = self._draws.sample(count, MOST_MOVES_SCANNED), self._draws.seed()
        for first in range(0, len(moves), SCAN_BATCH):
            batch = moves[first : first + SCAN_BATCH]
            results = yield self._graph.step, [(world.state, move, seed) for move in batch]
            for move, result in zip(batch, results, strict=True):
                if result.outcome == "cleared":
                    return [move]
        return []

    def _imagine(self, here: Position, count: int, how_many: int) -> Routine[list[Position]]:
        seeds = [self._draws.seed() for _ in range(how_many)]
        worlds: list[Position] = yield self._graph.imagine, [(here.state, seed) for seed in seeds]
        self.imagined = [world.state for world in worlds]
        has_ended = any(world.outcome for world in worlds)
        if has_ended or {*(yield self._graph.count_moves, self.imagined)} != {count}:
            raise GameError(
                "`imagine` changed the outcome or the number of legal moves. It must keep all that "
                "a player sees, and draw only what is hidden."
            )
        return worlds
