"""One deal of a game as the bot sees it: states are integer handles, and moves are indexes."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

MOST_LEGAL_MOVES = 100_000


class Position(NamedTuple):
    """A state, and what the game says of it. `progress` and `score` are None if it has none.

    `chance` tells whether the call that led here touched the dice.
    """

    state: int
    outcome: Literal["cleared", "died"] | None = None
    progress: float | None = None
    score: float | None = None
    chance: bool = False


class Simulator(Protocol):
    """The rules of one deal. Every call takes many items, and answers each in order.

    Equal states have the same handle, and a handle's value means nothing else. A move is an index
    into its state's legal moves, which always come in the same order. A seed runs from 1 to
    2³¹ − 1, and starts fresh dice for its item alone. No call has an empty list.
    """

    @property
    def move_limit(self) -> int | None:
        """The moves that an attempt is allowed."""

    @property
    def hides(self) -> bool:
        """Whether states hold anything that a player cannot see. If not, `imagine` is unused."""

    def start(self, seeds: Sequence[int]) -> Sequence[Position]:
        """The first state of an attempt."""

    def count_moves(self, states: Sequence[int]) -> Sequence[int]:
        """How many legal moves each state has. It is never asked of a state with an outcome."""

    def step(self, steps: Sequence[tuple[int, int, int]]) -> Sequence[Position]:
        """Where each (state, move, seed) leads. The state has been through `count_moves`."""

    def imagine(self, states: Sequence[tuple[int, int]]) -> Sequence[Position]:
        """For each (state, seed), one that looks the same, with all that is hidden drawn afresh."""

    def show(self, states: Sequence[int]) -> Sequence[str | None]:
        """A picture of each state in text, if the game has one. Only for recorded lines."""

    def name_moves(self, moves: Sequence[tuple[int, int]]) -> Sequence[str]:
        """Each (state, move) in words. Only for recorded lines."""

    def forget(self) -> None:
        """Drop every state to free its memory. No handle from before is used again."""


class Hold(NamedTuple):
    """Ticks to play from a state, each with the name of the move that is held.

    A move that is not legal when its tick comes gives way to `no_input`, and that to the first
    legal move. `seed` is the first tick's, and each later tick has the next. The answer has a `Leg`
    for each `leg_ticks`, and stops at an outcome or a dead end.
    """

    state: int
    moves: Sequence[str]
    seed: int
    leg_ticks: int
    no_input: str


class Leg(NamedTuple):
    """Where some ticks led. `moves` names those that are legal there: none, once it is over."""

    end: Position
    ticks: int
    moves: Sequence[str]


class CheckableSimulator(Simulator, Protocol):
    """With all that checks and real time need. A move that is held goes by its name."""

    @property
    def blurs(self) -> bool:
        """Whether the game can show a state as it is misjudged. If not, `blur` is unused."""

    def hold(self, holds: Sequence[Hold]) -> Sequence[Sequence[Leg]]:
        """Play many ticks at once. Here, equal states need not have the same handle."""

    def blur(self, states: Sequence[tuple[int, float, int]]) -> Sequence[Position]:
        """Each (state, error, seed) as a player with that `position_error` takes it to be."""

    def move_names(self, states: Sequence[int]) -> Sequence[Sequence[str]]:
        """The legal moves of each state, by name."""

    def events(self, states: Sequence[int]) -> Sequence[Sequence[str] | None]:
        """What happened in the tick that led to each state, if the game says."""

    def keys(self, states: Sequence[int]) -> Sequence[str]:
        """What each state holds at this moment, which differs from before if it was changed."""
