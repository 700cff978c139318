"""Rules that are written in Python."""

import difflib
import inspect
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from calibrate.bots import Position
from calibrate.bots.checkable_simulator import CheckablePythonSimulator
from calibrate.bots.keys import name_of
from calibrate.bots.simulator import CheckableSimulator, Hold, Leg
from calibrate.errors import GameError
from calibrate.games.interface import Deal, Inspection, as_description
from calibrate.games.rules.faults import changed_input
from calibrate.games.rules.game import RulesGame, deal_of

log = logging.getLogger(__name__)
ARGUMENTS: dict[str, Sequence[str]] = {
    "start": ("deal", "dice"),
    "step": ("state", "move", "dice"),
    "imagine": ("state", "dice"),
    "move_limit": ("deal",),
    **dict.fromkeys(("moves", "outcome", "progress", "score", "show", "copy", "key"), ("state",)),
}
REAL_TIME_ARGUMENTS = {**ARGUMENTS, "blur": ("state", "error", "dice"), "events": ("state",)}


class PythonRules(RulesGame):
    """An object with `start`, `moves`, `step` and `outcome`, as a `Game`."""

    def __init__(self, rules: Any) -> None:
        described = rules.describe()
        # The game gives a move, and the bot knows it by name.
        if isinstance(described, dict) and "no_input" in described:
            described = described | {"no_input": name_of(described["no_input"])}
        game = as_description(described)
        _check_methods(rules, REAL_TIME_ARGUMENTS if game.tick_seconds else ARGUMENTS)
        super().__init__(game, self._open)
        self._rules, self._real_time = rules, bool(game.tick_seconds)

    def inspect(self, deal: Deal) -> Inspection:
        inspection: Inspection = self._rules.inspect(deal)
        return inspection

    def prepare(self, verb: str) -> None:
        self._rules.prepare(verb)

    def _simulator_for_the_bot(self, deal: Deal) -> CheckableSimulator:
        return WatchedSimulator(self._rules, deal_of(deal), real_time=self._real_time)

    def _open(self, deal: Deal) -> CheckableSimulator:
        if all(level.level != deal.level for level in self.describe().levels):
            raise GameError(f"There is no level {deal.level}.")
        return CheckablePythonSimulator(self._rules, deal, real_time=self._real_time)


class WatchedSimulator(CheckablePythonSimulator):
    """Catches rules that change a state only on a rare move, which no short walk would meet."""

    def step(self, steps: Sequence[tuple[int, int, int]]) -> list[Position]:
        ends = super().step(steps)
        for state in {state for state, _, _ in steps}:
            filed = self._positions.get(self._identify(self.state(state)))
            if filed is None or filed.state != state:
                raise GameError(str(changed_input("step")))
        return ends

    def hold(self, holds: Sequence[Hold]) -> list[list[Leg]]:
        # Moves that are really made come as one leg. To watch every plan would cost too much.
        states = [hold.state for hold in holds if len(hold.moves) == hold.leg_ticks]
        before, legs = self.keys(states), super().hold(holds)
        if self.keys(states) != before:
            raise GameError(str(changed_input("step")))
        return legs


def _check_methods(rules: object, methods: Mapping[str, Sequence[str]]) -> None:
    """A method that is misspelt would be ignored, and the bot would play another game."""
    own = [name for name in dir(rules) if name not in methods and not name.startswith("_")]
    for name, arguments in methods.items():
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
