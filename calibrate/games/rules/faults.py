"""Walk through a deal at random, and name each promise that its rules break.

The bot remembers where every move leads, and plans on imagined states. Both are sound only if
`step` leaves its input alone, all chance comes from `dice`, and `imagine` changes nothing visible.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from calibrate.bots import Playthrough, Position
from calibrate.bots.simulator import CheckableSimulator
from calibrate.games.interface import LARGEST_SEED

REPEATS = 8
LONGEST_LINE = 300
BLUR_ERROR = 0.05


class RuleFault(NamedTuple):
    problem: str
    likely_cause: str

    def __str__(self) -> str:
        return f"{self.problem}. Likely cause: {self.likely_cause}."


def find_faults(simulator: CheckableSimulator, walks: int, moves: int) -> list[RuleFault]:
    """Up to the first fault, since after one no handle can be trusted."""
    return [*islice(_walk(simulator, walks, moves), 1)]


def find_faults_along(simulator: CheckableSimulator, played: Playthrough) -> list[RuleFault]:
    """On a recorded line. A win passes the rare moves, such as a pick-up, that walks miss."""
    return [*islice(_follow(simulator, played), 1)]


def _follow(simulator: CheckableSimulator, played: Playthrough) -> Iterator[RuleFault]:
    line = played.line or ()
    [start] = [here] = simulator.start([line[0].seed or 1])
    for turn in line[1:LONGEST_LINE]:
        if turn.move is None:
            here = start
            continue
        if here.outcome or turn.move >= simulator.count_moves([here.state])[0]:
            yield _unrepeatable("step")
        before = simulator.keys([here.state])
        [end] = simulator.step([step := (here.state, turn.move, turn.seed or 1)])
        yield from _changed_input("step", before, simulator.keys([here.state]))
        yield from _hidden_chance("step", [end] * REPEATS, simulator.step([step] * REPEATS))
        here = end
    # The win was found among states that some other move had changed.
    if played.outcome == "cleared" != here.outcome and len(line) <= LONGEST_LINE:
        yield changed_input("step")


def _walk(simulator: CheckableSimulator, walks: int, moves: int) -> Iterator[RuleFault]:
    draw = random.Random(0)
    seeds = [draw.randint(1, LARGEST_SEED) for _ in range(walks)]
    starts = positions = simulator.start(seeds)
    yield from _hidden_chance("start", starts, simulator.start(seeds))
    for _ in range(moves):
        # A walk that has ended begins again, so that a short game gets as many moves as a long one.
        walking = (
            start if now.outcome else now for now, start in zip(positions, starts, strict=True)
        )
        playing = [position for position in walking if not position.outcome]
        counts = simulator.count_moves([position.state for position in playing]) if playing else []
        steps = [
            (position.state, draw.randrange(count), draw.randint(1, LARGEST_SEED))
            for position, count in zip(playing, counts, strict=True)
            if count
        ]
        if not steps:
            return
        if simulator.hides:
            yield from _imagining(
                simulator, playing, [draw.randint(1, LARGEST_SEED)] * len(playing)
            )
        states = [state for state, _, _ in steps]
        before = simulator.keys(states)
        if simulator.blurs:
            asked = [(state, BLUR_ERROR, seed) for state, _, seed in steps]
            blurred = simulator.blur(asked)
            yield from _changed_input("blur", before, simulator.keys(states))
            yield from _hidden_chance("blur", blurred, simulator.blur(asked))
        ends = simulator.step(steps)
        yield from _changed_input("step", before, simulator.keys(states))
        yield from _hidden_chance("step", ends, simulator.step(steps))
        positions = [*ends, *starts[len(ends) :]]


def _imagining(
    simulator: CheckableSimulator, real: Sequence[Position], seeds: Sequence[int]
) -> Iterator[RuleFault]:
    states = [position.state for position in real]
    asked = list(zip(states, seeds, strict=True))
    before = simulator.keys(states)
    imagined = simulator.imagine(asked)
    yield from _changed_input("imagine", before, simulator.keys(states))
    yield from _hidden_chance("imagine", imagined, simulator.imagine(asked))
    pictures = simulator.show(states), simulator.show([one.state for one in imagined])
    for true, false, *shown in zip(real, imagined, *pictures, strict=True):
        visible = {
            "outcome": (true.outcome, false.outcome),
            "progress": (true.progress, false.progress),
            "score": (true.score, false.score),
            "show": shown,
        }
        for method, (was, became) in visible.items():
            if was != became:
                yield RuleFault(
                    f"`imagine` changes what the player can see: `{method}` went from "
                    f"{was!r:.80} to {became!r:.80}",
                    f"`imagine` draws again something that is in plain sight, or `{method}` gives "
                    "away something that is hidden",
                )


def changed_input(method: str) -> RuleFault:
    return RuleFault(
        f"`{method}` changes the state that it is given",
        "it, or another method, edits the board in place. Return a new state, or give the game a "
        f"`copy` that copies everything `{method}` edits, nested lists too. A move must name a "
        "piece, and not be the piece itself",
    )


def _unrepeatable(method: str) -> RuleFault:
    return RuleFault(
        f"`{method}` gives different states for the same input and the same `dice`",
        "it uses chance that does not come from `dice`, such as a global random generator or "
        "the clock, or it keeps something between calls",
    )


def _changed_input(method: str, before: Sequence[str], after: Sequence[str]) -> Iterator[RuleFault]:
    if before != after:
        yield changed_input(method)


def _hidden_chance(
    method: str, first: Sequence[Position], second: Sequence[Position]
) -> Iterator[RuleFault]:
    if [one.state for one in first] != [one.state for one in second]:
        yield _unrepeatable(method)
