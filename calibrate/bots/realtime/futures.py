"""What the player expects its moves to lead to. Nothing here touches the real future."""

from collections.abc import Sequence
from typing import NamedTuple

from calibrate.bots.graph import Call, Routine
from calibrate.bots.simulator import CheckableSimulator, Hold, Leg


class GameCalls:
    """A simulator's calls as requests of a routine, so that many trials can share each one."""

    def __init__(self, simulator: CheckableSimulator) -> None:
        self.hides, self.blurs = simulator.hides, simulator.blurs
        self.hold: Call = lambda holds: list(simulator.hold(holds))
        self.imagine: Call = lambda states: list(simulator.imagine(states))
        self.blur: Call = lambda states: list(simulator.blur(states))
        self.keys: Call = lambda states: list(simulator.keys(states))


class Branch(NamedTuple):
    """An imagined moment, and those that have been imagined from it, by their moves."""

    leg: Leg
    onward: dict[tuple[str, ...], "Branch"]


class Belief(NamedTuple):
    """A guess at the present, and the seed of the dice that are imagined for its next tick."""

    present: Branch
    seed: int


class Imagination:
    """Plays moves in the head. Plans that begin alike share that part.

    `effort` counts the ticks played, and `plan_ticks` more for each plan, however much is shared.
    """

    def __init__(self, game: GameCalls, no_input: str, leg_ticks: int, plan_ticks: int) -> None:
        self._game, self._no_input, self._plan_ticks = game, no_input, plan_ticks
        self.leg_ticks, self.effort, self.met_chance = leg_ticks, 0, False

    def hold(
        self, state: int, moves: Sequence[str], seed: int, leg_ticks: int
    ) -> Routine[list[Leg]]:
        hold = Hold(state, moves, seed, leg_ticks, self._no_input)
        legs: list[Leg] = (yield self._game.hold, [hold])[0]
        self.effort += (len(legs) - 1) * leg_ticks + legs[-1].ticks
        self.met_chance = self.met_chance or any(leg.end.chance for leg in legs)
        return legs

    def follow(self, belief: Belief, moves: Sequence[str]) -> Routine[list[Leg]]:
        """The legs from the present on, until the moves or the run end."""
        (branch, seed), size = belief, self.leg_ticks
        # As a tuple, so that each slice is a key as it stands.
        moves = tuple(moves)
        legs: list[Leg] = []
        self.effort += self._plan_ticks
        for first in range(0, len(moves), size):
            if not branch.leg.moves:
                break
            if known := branch.onward.get(moves[first : first + size]):
                branch = known
                legs.append(known.leg)
                continue
            new = yield from self.hold(branch.leg.end.state, moves[first:], seed + first, size)
            start, onward = first, branch.onward
            for leg in new:
                later = onward[moves[start : start + size]] = Branch(leg, {})
                start, onward = start + size, later.onward
            return legs + new
        return legs

    def moved_on(self, belief: Belief, moves: Sequence[str]) -> Belief | None:
        """The belief after these moves, if they have already been imagined."""
        branch: Branch | None = belief.present
        for first in range(0, len(moves), self.leg_ticks):
            branch = branch and branch.onward.get(tuple(moves[first : first + self.leg_ticks]))
        return Belief(branch, belief.seed + len(moves)) if branch else None
