"""Rules that are written in Python."""

import difflib
import inspect
import logging
from collections.abc import Sequence
from typing import Any

from calibrate.bots import Position, PythonSimulator
from calibrate.bots.keys import key_of
from calibrate.errors import GameError
from calibrate.games.interface import Deal, Inspection, as_description
from calibrate.games.rules.faults import CheckableSimulator, changed_input
from calibrate.games.rules.game import RulesGame, deal_of

log = logging.getLogger(__name__)
ARGUMENTS = {
    "start": ("deal", "dice"),
    "step": ("state", "move", "dice"),
    "imagine": ("state", "dice"),
    "move_limit": ("deal",),
    **dict.fromkeys(("moves", "outcome", "progress", "score", "show", "copy", "key"), ("state",)),
}


class PythonRules(RulesGame):
    """An object with `start`, `moves`, `step` and `outcome`, as a `Game`."""

    def __init__(self, rules: Any) -> None:
        _check_methods(rules)
        super().__init__(as_description(rules.describe()), self._open)
        self._rules = rules

    def inspect(self, deal: Deal) -> Inspection:
        inspection: Inspection = self._rules.inspect(deal)
        return inspection

    def prepare(self, verb: str) -> None:
        self._rules.prepare(verb)

    def _simulator_for_the_bot(self, deal: Deal) -> CheckableSimulator:
        return _WatchedSimulator(self._rules, deal_of(deal))

    def _open(self, deal: Deal) -> CheckableSimulator:
        if all(level.level != deal.level for level in self.describe().levels):
            raise GameError(f"There is no level {deal.level}.")
        return _KeyedSimulator(self._rules, deal)


class _KeyedSimulator(PythonSimulator):
    def keys(self, states: Sequence[int]) -> list[str]:
        key = self._key or (lambda state: state)
        return [str(_hash_now(key(self.state(state)))) for state in states]


class _WatchedSimulator(_KeyedSimulator):
    """Catches rules that change a state only on a rare move, which no short walk would meet."""

    def step(self, steps: Sequence[tuple[int, int, int]]) -> list[Position]:
        ends = super().step(steps)
        for state in {state for state, _, _ in steps}:
            filed = self._positions.get(self._identify(self.state(state)))
            if filed is None or filed.state != state:
                raise GameError(str(changed_input("step")))
        return ends


def _check_methods(rules: object) -> None:
    """A method that is misspelt would be ignored, and the bot would play another game."""
    own = [name for name in dir(rules) if name not in ARGUMENTS and not name.startswith("_")]
    for name, arguments in ARGUMENTS.items():
        method = getattr(rules, name, None)
        if method is None:
            for near in difflib.get_close_matches(name, own, n=1, cutoff=0.8):
                log.warning("The rules have `%s`, which is ignored. Did you mean `%s`?", near, name)
        elif not _takes(method, arguments):
            wanted = f"def {name}(self, {', '.join(arguments)})"
            raise GameError(f"`{name}` cannot be called as the bot calls it. Write `{wanted}`.")


def _takes(method: Any, arguments: Sequence[str]) -> bool:
    try:
        inspect.signature(method).bind(*arguments)
    except TypeError:
        return False
    except ValueError:
        pass  # A built-in, such as `list`, may have no signature.
    return True


def _hash_now(value: object) -> int:
    """A tuple is opened, since it would hash a changeable object in it by its address."""
    return hash(tuple(map(_hash_now, value)) if isinstance(value, tuple) else key_of(value))
