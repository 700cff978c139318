"""The `rules` capability of the game protocol: the tool's end of it, and a Python game's."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, Protocol, TypeVar

from pydantic import AfterValidator, Field

from calibrate.bots import Position
from calibrate.bots.realtime.inputs import hold_by_steps, told_apart
from calibrate.bots.simulator import CheckableSimulator, Hold, Leg
from calibrate.errors import GameError
from calibrate.games.interface import Deal, Message

Json = dict[str, Any]
Reply = TypeVar("Reply", bound=Message)
OPS = ("open", "start", "moves", "step", "imagine", "show", "hold", "blur")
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
    blurs: bool | None = None
    holds: bool | None = None


class _Reached(Message):
    state: int
    outcome: Literal["cleared", "died"] | None = None
    progress: Annotated[float, AfterValidator(_share)] | None = None
    score: float | None = None
    chance: bool | None = None

    def position(self) -> Position:
        return Position(self.state, self.outcome, self.progress, self.score, bool(self.chance))


class _Held(_Reached):
    ticks: Annotated[int, Field(ge=1)]
    moves: list[str] | None = None


class _Legs(Message):
    legs: list[Annotated[list[_Held], Field(min_length=1)]]


class _Positions(Message):
    positions: list[_Reached]


class _Counts(Message):
    counts: list[Annotated[int, Field(ge=0, le=MOST_MOVES)]]


class _Shown(Message):
    key: str
    picture: str | None = None
    moves: list[str] | None = None
    events: list[str] | None = None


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
        self.blurs, self._holds = bool(opened.blurs), opened.holds
        self._names: dict[int, Sequence[str]] = {}

    def start(self, seeds: Sequence[int]) -> list[Position]:
        return self._positions("start", "seeds", seeds)

    def count_moves(self, states: Sequence[int]) -> list[int]:
        return self._each({"op": "moves"}, "states", states, _Counts)

    def step(self, steps: Sequence[tuple[int, int, int]]) -> list[Position]:
        return self._positions("step", "steps", steps)

    def imagine(self, states: Sequence[tuple[int, int]]) -> list[Position]:
        return self._positions("imagine", "states", states)

    def blur(self, states: Sequence[tuple[int, float, int]]) -> list[Position]:
        return self._positions("blur", "states", states)

    def hold(self, holds: Sequence[Hold]) -> list[list[Leg]]:
        if not self._holds:
            return hold_by_steps(self, holds)
        answers = self._each({"op": "hold"}, "holds", [one._asdict() for one in holds], _Legs)
        return [
            [Leg(one.position(), one.ticks, told_apart(one.moves or ())) for one in legs]
            for legs in answers
        ]

    def move_names(self, states: Sequence[int]) -> list[Sequence[str]]:
        if new := [state for state in dict.fromkeys(states) if state not in self._names]:
            counts, views = self.count_moves(new), self._views(new, moves=True)
            for state, count, view in zip(new, counts, views, strict=True):
                self._names[state] = told_apart(self._named(view, count))
        return [self._names[state] for state in states]

    def events(self, states: Sequence[int]) -> list[Sequence[str] | None]:
        return [view.events for view in self._views(states, events=True)]

    def show(self, states: Sequence[int]) -> list[str | None]:
        return [view.picture for view in self._views(states)]

    def keys(self, states: Sequence[int]) -> list[str]:
        return [view.key for view in self._views(states)]

    def name_moves(self, moves: Sequence[tuple[int, int]]) -> list[str]:
        states = list(dict.fromkeys(state for state, _ in moves))
        # One at a time, since a state may have thousands of moves.
        views = {state: self._views([state], moves=True)[0] for state in states}
        return [self._named(views[state], move + 1)[move] for state, move in moves]

    def _named(self, view: _Shown, count: int) -> Sequence[str]:
        if len(names := view.moves or ()) < count:
            problem = "named fewer `moves` than the state has. Name each one, in order."
            raise GameError(self._game.report({"op": "show"}, problem))
        return names

    def _views(self, states: Sequence[int], **options: bool) -> list[_Shown]:
        return self._each({"op": "show", **options}, "states", states, _Views)

    def _positions(self, op: str, key: str, items: Sequence[object]) -> list[Position]:
        return [one.position() for one in self._each({"op": op}, key, items, _Positions)]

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
            return {
                "move_limit": opened.move_limit,
                "hides": opened.hides,
                "blurs": opened.blurs,
                "holds": True,
            }
        if (simulator := self._simulator) is None:
            raise GameError(f"`{request['op']}` needs a level. Send `open` first.")
        match request["op"]:
            case "moves":
                return {"counts": simulator.count_moves(request["states"])}
            case "show":
                return {"views": [_view(simulator, state, request) for state in request["states"]]}
            case "hold":
                held = simulator.hold([Hold(**hold) for hold in request["holds"]])
                return {"legs": [[_as_json(leg) for leg in legs] for legs in held]}
            case "blur":
                positions = simulator.blur(request["states"])
            case "start":
                positions = simulator.start(request["seeds"])
            case "step":
                positions = simulator.step(request["steps"])
            case _:
                positions = simulator.imagine(request["states"])
        return {"positions": [position._asdict() for position in positions]}


def _as_json(leg: Leg) -> Json:
    return leg.end._asdict() | {"ticks": leg.ticks, "moves": leg.moves}


def _view(simulator: CheckableSimulator, state: int, request: Json) -> Json:
    count = simulator.count_moves([state])[0] if request.get("moves") else 0
    return {
        "key": simulator.keys([state])[0],
        "picture": simulator.show([state])[0],
        "moves": simulator.name_moves([(state, move) for move in range(count)]),
        "events": simulator.events([state])[0] if request.get("events") else None,
    }
