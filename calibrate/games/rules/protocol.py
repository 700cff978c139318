"""The `rules` capability of the game protocol: the tool's end of it, and a Python game's."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, Protocol, TypeVar

from pydantic import AfterValidator, Field

from calibrate.bots import Position
from calibrate.errors import GameError
from calibrate.games.interface import Deal, Message
from calibrate.games.rules.faults import CheckableSimulator

Json = dict[str, Any]
Reply = TypeVar("Reply", bound=Message)
OPS = ("open", "start", "moves", "step", "imagine", "show")
# Keeps a request well inside the limits on a line's length and a reply's time.
MOST_ITEMS = 2000
# The bot lists a state's moves, so a count that is a stray number would use up the memory.
MOST_MOVES = 1_000_000
# Shares that should sum to 1 often miss it by this much.
ROUNDING_ERROR = 1e-9


class Connection(Protocol):
    def ask_for(self, model: type[Reply], request: Json) -> Reply:
        """Send a request, and read its reply."""

    def report(self, request: Json, problem: str) -> str:
        """What the game did wrong, with the level that it was on and how to repeat it."""


def _share(value: float) -> float:
    if not -ROUNDING_ERROR <= value <= 1 + ROUNDING_ERROR:
        raise ValueError(f"should be from 0 to 1, not {value!r}")
    return min(max(value, 0.0), 1.0)


class _Opened(Message):
    move_limit: Annotated[int, Field(ge=0, le=2**64)] | None = None
    hides: bool | None = None


class _Reached(Message):
    state: int
    outcome: Literal["cleared", "died"] | None = None
    progress: Annotated[float, AfterValidator(_share)] | None = None
    score: float | None = None
    chance: bool | None = None


class _Positions(Message):
    positions: list[_Reached]


class _Counts(Message):
    counts: list[Annotated[int, Field(ge=0, le=MOST_MOVES)]]


class _Shown(Message):
    key: str
    picture: str | None = None
    moves: list[str] | None = None


class _Views(Message):
    views: list[_Shown]


class RemoteSimulator:
    """One deal, open in the game's process until another is opened there."""

    def __init__(self, game: Connection, open_request: Json) -> None:
        self._game, self._open_request = game, open_request
        self.forget()

    def forget(self) -> None:
        opened = self._game.ask_for(_Opened, self._open_request)
        self.move_limit, self.hides = opened.move_limit, bool(opened.hides)

    def start(self, seeds: Sequence[int]) -> list[Position]:
        return self._positions("start", "seeds", seeds)

    def count_moves(self, states: Sequence[int]) -> list[int]:
        return self._each({"op": "moves"}, "states", states, _Counts)

    def step(self, steps: Sequence[tuple[int, int, int]]) -> list[Position]:
        return self._positions("step", "steps", steps)

    def imagine(self, states: Sequence[tuple[int, int]]) -> list[Position]:
        return self._positions("imagine", "states", states)

    def show(self, states: Sequence[int]) -> list[str | None]:
        return [view.picture for view in self._views(states)]

    def keys(self, states: Sequence[int]) -> list[str]:
        return [view.key for view in self._views(states)]

    def name_moves(self, moves: Sequence[tuple[int, int]]) -> list[str]:
        states = list(dict.fromkeys(state for state, _ in moves))
        # One at a time, since a state may have thousands of moves.
        names = {state: self._views([state], moves=True)[0].moves or () for state in states}
        if any(move >= len(names[state]) for state, move in moves):
            problem = "named fewer `moves` than the state has. Name each one, in order."
            raise GameError(self._game.report({"op": "show"}, problem))
        return [names[state][move] for state, move in moves]

    def _views(self, states: Sequence[int], **options: bool) -> list[_Shown]:
        return self._each({"op": "show", **options}, "states", states, _Views)

    def _positions(self, op: str, key: str, items: Sequence[object]) -> list[Position]:
        return [
            Position(one.state, one.outcome, one.progress, one.score, bool(one.chance))
            for one in self._each({"op": op}, key, items, _Positions)
        ]

    def _each(
        self, request: Json, key: str, items: Sequence[object], model: type[Message]
    ) -> list[Any]:
        """The reply's one list, which has an entry for each item."""
        answers: list[Any] = []
        for first in range(0, len(items), MOST_ITEMS):
            some = list(items[first : first + MOST_ITEMS])
            [(name, answered)] = self._game.ask_for(model, request | {key: some})
            if len(answered) != len(some):
                problem = f"gave {len(answered)} `{name}` for {len(some)} `{key}`."
                raise GameError(self._game.report(request, f"{problem} Give one for each."))
            answers += answered
        return answers


class RulesServer:
    """Answers the same requests for rules in Python, so that the tool can step through any game."""

    def __init__(self, open_simulator: Callable[[Deal], CheckableSimulator]) -> None:
        self._open_simulator = open_simulator
        self._simulator: CheckableSimulator | None = None

    def answer(self, request: Json) -> Json:
        if request["op"] == "open":
            opened = self._simulator = self._open_simulator(Deal.model_validate(request))
            return {"move_limit": opened.move_limit, "hides": opened.hides}
        if (simulator := self._simulator) is None:
            raise GameError(f"`{request['op']}` needs a level. Send `open` first.")
        match request["op"]:
            case "moves":
                return {"counts": simulator.count_moves(request["states"])}
            case "show":
                named = request.get("moves", False)
                return {"views": [_view(simulator, state, named) for state in request["states"]]}
            case "start":
                positions = simulator.start(request["seeds"])
            case "step":
                positions = simulator.step(request["steps"])
            case _:
                positions = simulator.imagine(request["states"])
        return {"positions": [position._asdict() for position in positions]}


def _view(simulator: CheckableSimulator, state: int, named: bool) -> Json:
    moves = [(state, move) for move in range(simulator.count_moves([state])[0] if named else 0)]
    return {
        "key": simulator.keys([state])[0],
        "picture": simulator.show([state])[0],
        "moves": simulator.name_moves(moves),
    }
