"""Leave out of a state how it was reached: its step counters and its total reward.

Otherwise the same position after 10 moves and after 12 would be two states. Each is replaced by an
`Unknown`, so a step that ends without complaint has proved that it did not depend on them.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from calibrate.errors import GameError

TOTAL_REWARD, SECONDS = "step.total_reward", "step.seconds"


class HistoryMatters(GameError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"Play depends on `{name}` in a place that the bot's first test moves did not reach, "
            "so the same position is not always the same state. Give GymGame "
            "`history_matters=True`."
        )
        self.name = name


class Unknown:
    """A number from `low` to `high`. It answers only what is true of all of them."""

    def __init__(self, name: str, low: float = -math.inf, high: float = math.inf) -> None:
        self.name, self.low, self.high = name, low, high

    def __add__(self, other: object) -> "Unknown":
        if not isinstance(other, int):
            self.refuse()
        return Unknown(self.name, self.low + other, self.high + other)

    def __sub__(self, other: int) -> "Unknown":
        return self + -other

    def __lt__(self, other: Any) -> bool:
        return self._compare(operator.lt, other)

    def __le__(self, other: Any) -> bool:
        return self._compare(operator.le, other)

    def __gt__(self, other: Any) -> bool:
        return self._compare(operator.gt, other)

    def __ge__(self, other: Any) -> bool:
        return self._compare(operator.ge, other)

    def __eq__(self, other: Any) -> bool:
        return self._compare(operator.ge, other) and self._compare(operator.le, other)

    def refuse(self, *arguments: object, **options: object) -> NoReturn:
        raise HistoryMatters(self.name)

    def _compare(self, holds: Callable[[Any, Any], bool], other: Any) -> bool:
        if holds(self.low, other) != holds(self.high, other):
            self.refuse()
        return bool(holds(self.low, other))


_OPERATORS = ("mul", "truediv", "floordiv", "mod", "divmod", "pow", "and", "or", "xor", "rshift")
_CONVERSIONS = ("bool", "int", "float", "index", "round", "hash", "repr", "array", "reduce_ex")
for _use in (*_OPERATORS, *(f"r{one}" for one in (*_OPERATORS, "add", "sub")), *_CONVERSIONS):
    setattr(Unknown, f"__{_use}__", Unknown.refuse)
for _use in ("neg", "abs", "format"):
    setattr(Unknown, f"__{_use}__", Unknown.refuse)


class StepCounter(NamedTuple):
    """An attribute of a layer that moves by `stride` at every step."""

    layer: object
    name: str
    start: int
    stride: int

    def set(self, steps: int) -> None:
        setattr(self.layer, self.name, self.start + steps * self.stride)

    def blur(self, most_steps: int) -> None:
        """Stand for every count up to `most_steps` at once."""
        setattr(self.layer, self.name, Unknown(self.name, *self._span(0, most_steps)))

    def require_one_step(self, most_steps: int) -> None:
        """After `blur` and a step. One that is refilled or skips, such as fuel, is no counter."""
        now = getattr(self.layer, self.name)
        if not isinstance(now, Unknown) or [now.low, now.high] != self._span(1, most_steps + 1):
            raise HistoryMatters(self.name)

    def _span(self, first: int, last: int) -> list[int]:
        return sorted(self.start + steps * self.stride for steps in (first, last))
