"""Rules that are written in Python."""

from collections.abc import Sequence
from typing import Any

from calibrate.bots import PythonSimulator
from calibrate.bots.keys import key_of
from calibrate.errors import GameError
from calibrate.games.interface import Deal, Inspection, as_description
from calibrate.games.rules.faults import CheckableSimulator
from calibrate.games.rules.game import RulesGame


class PythonRules(RulesGame):
    """An object with `start`, `moves`, `step` and `outcome`, as a `Game`."""

    def __init__(self, rules: Any) -> None:
        super().__init__(as_description(rules.describe()), self._open)
        self._rules = rules

    def inspect(self, deal: Deal) -> Inspection:
        inspection: Inspection = self._rules.inspect(deal)
        return inspection

    def prepare(self, verb: str) -> None:
        self._rules.prepare(verb)

    def _open(self, deal: Deal) -> CheckableSimulator:
        if all(level.level != deal.level for level in self.describe().levels):
            raise GameError(f"There is no level {deal.level}.")
        return _KeyedSimulator(self._rules, deal)


class _KeyedSimulator(PythonSimulator):
    def keys(self, states: Sequence[int]) -> list[str]:
        key = self._key or (lambda state: state)
        return [str(_hash_now(key(self.state(state)))) for state in states]


def _hash_now(value: object) -> int:
    """A tuple is opened, since it would hash a changeable object in it by its address."""
    return hash(tuple(map(_hash_now, value)) if isinstance(value, tuple) else key_of(value))
