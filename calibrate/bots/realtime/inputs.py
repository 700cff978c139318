"""Moves by name: which one is no input, and what holding one does."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from calibrate.bots.graph import Call, Routine, run_together
from calibrate.bots.simulator import CheckableSimulator, Hold, Leg

# Names for touching nothing, the surest first. A zero may also be a lane or a column.
RESTING_WORDS = (
    "none null nil noop nop nothing noinput donothing noaction idle wait rest neutral stay",
    "0 false off no",
    "still stand stop release released coast drift glide fall float straight center centre",
    "run walk forward ahead",
)


class Controls(NamedTuple):
    """How a game is played. With `taps`, only `no_input` lasts longer than a tick."""

    tick_seconds: float
    no_input: str
    taps: bool

    def ticks(self, seconds: float) -> int:
        return round(seconds / self.tick_seconds)


def told_apart(names: Sequence[str]) -> tuple[str, ...]:
    """A name that comes again gets a number."""
    seen = Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(distinct)


def guess_no_input(names: Sequence[str]) -> str | None:
    """The move that is called something like `wait`, or holds nothing, like `(0, False)`."""
    for words in map(str.split, RESTING_WORDS):
        for name in names:
            # Without the names of types and fields, as in `Keys(left=False)` and `Move.WAIT`.
            values = re.sub(r"""[a-z_]\w*['"]?[(=:.]|\.0*\b|[_ ]""", "", name.lower())
            if all(value in words for value in re.findall(r"[^][(){}<>'\",]+", values)):
                return name
    return None


def index_of(move: str, legal: Sequence[str], no_input: str) -> int:
    """Which of the legal moves is made when `move` is held."""
    if move in legal:
        return legal.index(move)
    return legal.index(no_input) if no_input in legal else 0


def hold_by_steps(simulator: CheckableSimulator, holds: Sequence[Hold]) -> list[list[Leg]]:
    """`hold` for a game that can only step. All the holds share each request."""
    step: Call = lambda steps: list(simulator.step(steps))  # noqa: E731
    names: Call = lambda states: list(simulator.move_names(states))  # noqa: E731

    def play(hold: Hold) -> Routine[list[Leg]]:
        legs, state, ticks, chance = [], hold.state, 0, False
        (legal,) = yield names, [state]
        for tick, move in enumerate(hold.moves):
            (end,) = yield step, [(state, index_of(move, legal, hold.no_input), hold.seed + tick)]
            (legal,) = [()] if end.outcome else (yield names, [end.state])
            state, ticks, chance = end.state, ticks + 1, chance or end.chance
            if not legal or ticks == hold.leg_ticks or tick + 1 == len(hold.moves):
                legs.append(Leg(end._replace(chance=chance), ticks, legal))
                ticks, chance = 0, False
            if not legal:
                break
        return legs

    return run_together([play(hold) for hold in holds])
