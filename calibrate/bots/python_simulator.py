"""Rules that are written in Python, behind the `Simulator` interface."""

import math
import reprlib
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from itertools import islice
from numbers import Real
from typing import Any

from calibrate.bots.dice import WatchedDice
from calibrate.bots.keys import contents, key_of, name_of
from calibrate.bots.simulator import MOST_LEGAL_MOVES, Position
from calibrate.errors import GameError

REQUIRED_METHODS = ("start", "moves", "step", "outcome")


class PythonSimulator:
    """One deal of an object with `start`, `moves`, `step` and `outcome`.

    It may also have `progress`, `move_limit`, `imagine`, `score` and `show`, and these two:

    - `copy(state)`: `step` and `imagine` are then given a copy, which they may change and return.
    - `key(state)`: a value that is equal only for states that play, score and look the same.
      Without it, states are the same if they are equal or hold the same contents.

    `deal` is only handed to the rules. A bad return raises `GameError`, and an exception in the
    rules is left as it is.
    """

    def __init__(self, rules: Any, deal: object) -> None:
        if missing := [name for name in REQUIRED_METHODS if not optional_method(rules, name)]:
            raise GameError(
                f"The game's rules have no `{'`, `'.join(missing)}`. The built-in bot needs "
                "`start`, `moves`, `step` and `outcome`."
            )
        self._rules, self._deal, self._dice = rules, deal, WatchedDice()
        self._copy, self._key = optional_method(rules, "copy"), optional_method(rules, "key")
        self._progress, self._score = (
            optional_method(rules, "progress"),
            optional_method(rules, "score"),
        )
        self.hides = optional_method(rules, "imagine") is not None
        # A state that changes in place may hold objects that are hashed by their address.
        self._goes_by_contents = bool(self._copy and not self._key)
        # Rules may work out their limit as they start.
        one, other = (rules.start(deal, self._roll(1)) for _ in range(2))
        self._goes_by_contents |= self._identify(one) != self._identify(other)
        # Most states are their own keys, and need not be hashed once more to find that out.
        is_own_key = not (self._key or self._goes_by_contents) and self._identify(one) is one
        self._own_key_type = type(one) if is_own_key else None
        limit = optional_method(rules, "move_limit")
        self.move_limit = _checked_limit(limit(deal)) if limit else None
        self.forget()

    def forget(self) -> None:
        self._states: list[Any] = []
        self._positions: dict[Hashable, Position] = {}
        self._moves: dict[int, Sequence[Any]] = {}

    def state(self, handle: int) -> Any:
        """The game's own state. Do not change it."""
        return self._states[handle]

    def moves(self, handle: int) -> Sequence[Any]:
        """The game's own moves, in the order of their indexes."""
        if handle not in self._moves:
            self._moves[handle] = listed_moves(self._rules.moves(self._states[handle]))
        return self._moves[handle]

    def start(self, seeds: Sequence[int]) -> list[Position]:
        return [self._arrive("start", self._rules.start(self._deal, self._roll(n))) for n in seeds]

    def count_moves(self, states: Sequence[int]) -> list[int]:
        return [len(self.moves(state)) for state in states]

    def step(self, steps: Sequence[tuple[int, int, int]]) -> list[Position]:
        step, arrive, dice, ends = self._rules.step, self._arrive, self._dice, []
        last = None
        for handle, move, seed in steps:
            if handle != last:
                last, state, moves = handle, self._states[handle], self.moves(handle)
            given = self._given(handle) if self._copy else state
            dice.reset(seed)
            ends.append(arrive("step", step(given, moves[move], dice)))
        return ends

    def imagine(self, states: Sequence[tuple[int, int]]) -> list[Position]:
        return [self._imagine(state, seed) for state, seed in states]

    def show(self, states: Sequence[int]) -> list[str | None]:
        show = optional_method(self._rules, "show")
        return [str(show(self._states[state])) if show else None for state in states]

    def name_moves(self, moves: Sequence[tuple[int, int]]) -> list[str]:
        return [name_of(self.moves(state)[move]) for state, move in moves]

    def _imagine(self, state: int, seed: int) -> Position:
        drawn = self._rules.imagine(self._given(state), self._roll(seed))
        world = self._arrive("imagine", drawn)
        if self._key and world.state == state and contents(drawn) != contents(self._states[state]):
            raise GameError(
                "`key` is the same before and after `imagine` has changed the state, so the bot "
                "would plan on the real secrets. Put all that is hidden into `key`."
            )
        real, imagined = self.moves(state), self.moves(world.state)
        # Moves go by index, so an order that followed what is hidden would give it away.
        if not _same(real, imagined):
            raise GameError(
                f"`imagine` changed the legal moves from {reprlib.repr(real)} to "
                f"{reprlib.repr(imagined)}. A player sees them, so they must stay the same, in "
                "the same order."
            )
        self._moves[world.state] = real
        return world

    def _roll(self, seed: int) -> WatchedDice:
        self._dice.reset(seed)
        return self._dice

    def _given(self, handle: int) -> Any:
        state = self._states[handle]
        if not self._copy:
            return state
        copied = self._copy(state)
        if copied is None:
            raise GameError("`copy` returned None. Return the copy of the state.")
        return copied

    def _arrive(self, method: str, state: Any) -> Position:
        if state is None:
            raise _returned_none(method)
        key = state if type(state) is self._own_key_type else self._identify(state)
        try:
            position = self._positions.get(key)
        except (TypeError, RecursionError):
            # Unlike the first state, this one holds something that cannot be hashed.
            position = self._positions.get(key := self._identify(state))
        if position is None:
            position = self._positions[key] = self._keep(method, state)
        return Position(*position[:-1], True) if self._dice.touched else position

    def _keep(self, method: str, state: Any, chance: bool = False) -> Position:
        """Give the state a new handle."""
        if state is None:
            raise _returned_none(method)
        self._states.append(state)
        return Position(
            len(self._states) - 1,
            _checked_outcome(self._rules.outcome(state)),
            _checked_progress(self._progress(state)) if self._progress else None,
            _checked_score(self._score(state)) if self._score else None,
            chance,
        )

    def _identify(self, state: Any) -> Hashable:
        named = self._key(state) if self._key else state
        try:
            return contents(named) if self._goes_by_contents else key_of(named)
        except (TypeError, RecursionError) as error:
            raise GameError(
                f"The bot cannot tell whether two states are the same ({error}). Give the game a "
                "`key(state)` method that returns a tuple of all that matters in a state."
            ) from error


def optional_method(rules: object, name: str) -> Callable[..., Any] | None:
    found = getattr(rules, name, None)
    return found if callable(found) else None


def listed_moves(moves: Any) -> Sequence[Any]:
    if isinstance(moves, (list, tuple, range, str)):
        return moves
    if moves is None:
        return ()
    if isinstance(moves, Set):
        # The order of a set of strings differs from one process to the next.
        return sorted(moves, key=repr)
    if not isinstance(moves, Iterable):
        raise GameError(f"`moves` returned {reprlib.repr(moves)}. Return a list of moves.")
    # One more than is allowed is enough for a generator that never ends to be refused.
    return list(islice(moves, MOST_LEGAL_MOVES + 1))


def _returned_none(method: str) -> GameError:
    return GameError(
        f"`{method}` returned None. Return the state. To change a board in place, also "
        "give the game a `copy(state)` method."
    )


def _same(real: Sequence[Any], imagined: Sequence[Any]) -> bool:
    try:
        if real is imagined or real == imagined:
            return True
    except ValueError:
        # Arrays refuse to be compared as a whole.
        pass
    return contents(real) == contents(imagined)


def _checked_outcome(outcome: Any) -> Any:
    if outcome is None or (isinstance(outcome, str) and outcome in ("cleared", "died")):
        return outcome
    raise GameError(
        f'`outcome` returned {reprlib.repr(outcome)}. Return "cleared", "died", or None while '
        "the game goes on."
    )


def _checked_progress(progress: Any) -> float:
    if type(progress) is float and 0 <= progress <= 1:
        return progress
    # Shares that should sum to 1 often miss it by a rounding error.
    if _is_number(progress) and -1e-9 <= progress <= 1 + 1e-9:
        return min(max(float(progress), 0.0), 1.0)
    raise GameError(f"`progress` returned {reprlib.repr(progress)}. Return a number from 0 to 1.")


def _checked_score(score: Any) -> float:
    if _is_number(score):
        return float(score)
    raise GameError(f"`score` returned {reprlib.repr(score)}. Return a finite number.")


def _checked_limit(limit: Any) -> int | None:
    if limit is None:
        return None
    if _is_number(limit) and limit >= 0 and limit == int(limit):
        return int(limit)
    raise GameError(
        f"`move_limit` returned {reprlib.repr(limit)}. Return a whole number of moves, or None."
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, (float, int, Real)) and math.isfinite(value)
