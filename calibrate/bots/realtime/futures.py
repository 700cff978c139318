"""What the player expects its moves to lead to. Nothing here touches the real future."""

from collections.abc import Sequence
from typing import NamedTuple

from calibrate.bots.graph import Call, Routine
from calibrate.bots.simulator import CheckableSimulator, Hold, Leg, Position


class Game(NamedTuple):
    """A simulator's calls as requests of a routine, so that many trials can share each one."""

    hold: Call
    imagine: Call | None
    blur: Call | None
    keys: Call

    @classmethod
    def of(cls, simulator: CheckableSimulator) -> "Game":
        return cls(
            lambda holds: list(simulator.hold(holds)),
            (lambda states: list(simulator.imagine(states))) if simulator.hides else None,
            (lambda states: list(simulator.blur(states))) if simulator.blurs else None,
            lambda states: list(simulator.keys(states)),
        )


class Branch(NamedTuple):
    """An imagined moment, and those that have been imagined from it, by their moves."""

    leg: Leg
    onward: dict[tuple[str, ...], "Branch"]


class Imagination:
    """Plays moves in the head, and counts the ticks. Plans that begin alike share that part.

    They start from `present`, as the player takes it to be, with `seed` for the first tick's dice.
    """

    def __init__(self, game: Game, no_input: str, leg_ticks: int) -> None:
        self.game, self.no_input, self.leg_ticks = game, no_input, leg_ticks
        self.ticks_played = 0
        self.present = Branch(Leg(Position(0), 0, ()), {})
        self.seed = 1

    def hold(
        self, state: int, moves: Sequence[str], seed: int, leg_ticks: int
    ) -> Routine[list[Leg]]:
        legs: list[Leg]
        (legs,) = yield self.game.hold, [Hold(state, moves, seed, leg_ticks, self.no_input)]
        for leg in legs:
            self.ticks_played += leg.ticks
        return legs

    def follow(self, moves: Sequence[str]) -> Routine[list[Leg]]:
        """The legs from the present on, until the moves or the run end."""
        legs, branch, size, seed = [], self.present, self.leg_ticks, self.seed
        for first in range(0, len(moves), size):
            if not branch.leg.moves:
                break
            if known := branch.onward.get(tuple(moves[first : first + size])):
                branch = known
                legs.append(known.leg)
                continue
            new = yield from self.hold(branch.leg.end.state, moves[first:], seed + first, size)
            for start, leg in zip(range(first, len(moves), size), new, strict=False):
                later = branch.onward[tuple(moves[start : start + size])] = Branch(leg, {})
                branch = later
            return legs + new
        return legs

    def move_on(self, moves: Sequence[str]) -> Branch | None:
        """What has already been imagined beyond these moves."""
        branch: Branch | None = self.present
        for first in range(0, len(moves), self.leg_ticks):
            branch = branch and branch.onward.get(tuple(moves[first : first + self.leg_ticks]))
        return branch
