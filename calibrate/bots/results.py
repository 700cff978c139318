"""What the bot reports."""

from dataclasses import dataclass
from typing import Literal

# Why a trial was lost.
KILLED = "lost by the rules"
OUT_OF_MOVES = "out of moves"
OUT_OF_TIME = "out of time"
DEAD_END = "no legal move"
GAVE_UP = "gave up"
NEVER_ENDED = "the game did not end"
NO_WAY_ON = "no input leads anywhere"
NEVER_MOVED = "made no move"
UNSOLVABLE = "no solution exists"
OUT_OF_BUDGET = "the solver ran out of budget"


@dataclass(frozen=True)
class Turn:
    """One thing that the player did, and the state after it.

    A line begins with its `start`. A `restart` goes back to it. Only a `move` has an
    index in `move` and a `name`. `seed` started the dice, where they were touched.
    `seconds` is the time so far.
    """

    action: Literal["start", "move", "restart"]
    move: int | None
    name: str | None
    seed: int | None
    picture: str | None
    progress: float | None
    score: float | None
    seconds: float


@dataclass(frozen=True)
class Tick(Turn):
    """A turn of a game that runs in real time, and the names of what happened in it."""

    events: tuple[str, ...]


@dataclass(frozen=True)
class Playthrough:
    """One trial. `line` is None unless it was recorded.

    Giving up and running out of moves are `died`. `stalled` is a run that the game never ended,
    and `stuck` a level that begins with no legal move. `moves` counts every move made, even
    before a restart. `progress` is that of the last state, or 1 for a clear, and None in a game
    without it. `seconds` is only an estimate, unless the game runs in real time.
    """

    outcome: Literal["cleared", "died", "stalled", "stuck"]
    cause: str | None
    moves: int
    progress: float | None
    score: float | None
    seconds: float
    line: tuple[Turn, ...] | None = None


@dataclass(frozen=True)
class Solution:
    """What the solver knows of a deal.

    - `solved`: `line` wins within the move limit.
    - `unsolvable`: it is proved that no line does.
    - `out_of_budget`: the search stopped with neither.
    - `uncertain`: chance or hidden state has a say, so nothing can be proved without peeking.

    `shortest` is the fewest moves that win, where that is proved. It may be above the move limit.
    `states` counts those that were searched. If `start_varies`, the dice chose the first state,
    and all this holds only for the seed that was asked about.
    """

    verdict: Literal["solved", "unsolvable", "out_of_budget", "uncertain"]
    line: tuple[Turn, ...] | None
    shortest: int | None
    states: int
    start_varies: bool
