"""Rules that are written in Python, with all that checks and real time need."""

import reprlib
from collections.abc import Iterable, Sequence
from typing import Any

from calibrate.bots.keys import PLAIN, key_of, name_of
from calibrate.bots.python_simulator import PythonSimulator, listed_moves, optional_method
from calibrate.bots.realtime.inputs import index_of, told_apart
from calibrate.bots.simulator import Hold, Leg, Position
from calibrate.errors import GameError


class CheckablePythonSimulator(PythonSimulator):
    """A `CheckableSimulator`. The rules may also have `blur` and `events`."""

    def __init__(self, rules: Any, deal: object, *, real_time: bool = True) -> None:
        super().__init__(rules, deal)
        # Rules of turns are free to mean something else by that name.
        self.blurs = real_time and optional_method(rules, "blur") is not None
        self._named: tuple[Sequence[Any], tuple[str, ...]] = ((), ())

    def hold(self, holds: Sequence[Hold]) -> list[list[Leg]]:
        return [self._hold(hold) for hold in holds]

    def blur(self, states: Sequence[tuple[int, float, int]]) -> list[Position]:
        return [
            self._arrive("blur", self._rules.blur(self._given(state), error, self._roll(seed)))
            for state, error, seed in states
        ]

    def move_names(self, states: Sequence[int]) -> list[Sequence[str]]:
        return [self._names(self.moves(state)) for state in states]

    def events(self, states: Sequence[int]) -> list[Sequence[str] | None]:
        events = optional_method(self._rules, "events")
        return [_checked_events(events(self.state(one))) if events else None for one in states]

    def keys(self, states: Sequence[int]) -> list[str]:
        key = self._key or (lambda state: state)
        return [str(_hash_now(key(self.state(state)))) for state in states]

    def _hold(self, hold: Hold) -> list[Leg]:
        """Nearly all of a trial's time is spent here, so the states between legs are not filed."""
        rules, dice, legs = self._rules, self._dice, []
        step, outcome, moves_of, reset = rules.step, rules.outcome, rules.moves, dice.reset
        handle, seed, moves = hold.state, hold.seed, self.moves(hold.state)
        names, held, index = self._names(moves), None, 0
        for first in range(0, len(hold.moves), hold.leg_ticks):
            state, chance = self._given(handle), False
            for move in hold.moves[first : first + hold.leg_ticks]:
                if move is not held:
                    held, index = move, index_of(move, names, hold.no_input)
                reset(seed)
                state = step(state, moves[index], dice)
                seed, chance = seed + 1, chance or dice.touched
                legal = () if state is None or outcome(state) else moves_of(state)
                if legal is not moves or type(legal) is not tuple:
                    moves = listed_moves(legal)
                    if (named := self._names(moves) if moves else ()) is not names:
                        names, held = named, None
                    if not names:
                        break
            end = self._keep("step", state, chance)
            legs.append(Leg(end, seed - hold.seed - first, names))
            if not names:
                break
            handle = end.state
        return legs

    def _names(self, moves: Sequence[Any]) -> tuple[str, ...]:
        known, names = self._named
        try:
            if moves == known:
                return names
        except ValueError:
            pass  # Arrays refuse to be compared as a whole.
        self._named = moves[:], told_apart([name_of(move) for move in moves])
        return self._named[1]


def _checked_events(events: Any) -> list[str]:
    if isinstance(events, str):
        return [events] if events else []
    if events is None or isinstance(events, Iterable):
        return sorted(map(str, events or ()))
    raise GameError(f"`events` returned {reprlib.repr(events)}. Return a list of names.")


def _hash_now(value: object) -> int:
    """A tuple is opened, since it would hash a changeable object in it by its address."""
    if not isinstance(value, tuple):
        return hash(key_of(value))
    if PLAIN.issuperset(map(type, value)):
        return hash(tuple(value))
    return hash(tuple([one if type(one) in PLAIN else _hash_now(one) for one in value]))
