"""The numbers that make a level harder or easier. Intensity is one like any other."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeVar

from calibrate.games import Deal, Knob, Lever
from calibrate.games.interface import Number
from calibrate.project.config import LeverSettings, VerbSettings
from calibrate.project.table import LARGEST_INTENSITY, SMALLEST_INTENSITY

AnyDeal = TypeVar("AnyDeal", bound=Deal)
# The tuner moves a lever with no `step` by multiples of this.
RESOLUTION = 0.001


@dataclass(frozen=True)
class LeverPlan:
    """`span` is the range that may ship, and `limits` the range that the game can build.

    With no `step` it is continuous. A request carries it in `knobs`, or else in a key of its own.
    `caps` is as in `Lever`, and `only` and `max_step` as in `LeverSettings`.
    """

    name: str
    span: tuple[Number, Number]
    limits: tuple[Number, Number]
    default: Number
    step: Number | None = None
    in_knobs: bool = True
    # Only a range that the designer wrote can rule out what a live game already ships.
    span_binds_imports: bool = True
    caps: str | None = None
    only: Literal["rises", "falls"] | None = None
    max_step: float | None = None

    @classmethod
    def of_knob(cls, knob: Knob) -> Self:
        span = knob.min, knob.max
        default, caps = (knob.default, knob.caps) if isinstance(knob, Lever) else (knob.min, None)
        return cls(knob.name, span, span, default, knob.step, caps=caps)

    @classmethod
    def of_intensity(cls, settings: VerbSettings) -> Self:
        return cls(
            name="intensity",
            span=settings.intensity,
            limits=(SMALLEST_INTENSITY, LARGEST_INTENSITY),
            default=1.0,
            in_knobs=False,
            span_binds_imports="intensity" in settings.model_fields_set,
        )

    def restricted(self, rules: LeverSettings) -> Self:
        """With the designer's own rules. Raises ValueError if they leave it no value."""
        lever = replace(self, only=rules.only, max_step=rules.max_step)
        if rules.range is None:
            return lever
        low, high = max(rules.range[0], self.limits[0]), min(rules.range[1], self.limits[1])
        if self.step:
            low, high = self._on_a_step(low, math.ceil), self._on_a_step(high, math.floor)
        if low > high:
            allowed = f"{self.limits[0]:g} to {self.limits[1]:g}"
            raise ValueError(f"has no value that the game allows, which is {allowed}")
        return replace(lever, span=(low, high), span_binds_imports=True)

    def nearest(self, value: Number) -> Number:
        """The closest value that the game can build."""
        value = min(max(value, self.limits[0]), self.limits[1])
        if not self.step:
            return value
        return min(self._on_a_step(value, round), self._on_a_step(self.limits[1], math.floor))

    def _on_a_step(self, value: Number, to_whole: Callable[[float], int]) -> Number:
        step, first = self.step or 1, self.limits[0]
        return round(first + to_whole(round((value - first) / step, 6)) * step, 12)

    def value_in(self, deal: Deal) -> Number:
        return deal.knobs.get(self.name, self.default) if self.in_knobs else deal.intensity

    def set_in(self, deal: AnyDeal, value: Number) -> AnyDeal:
        if self.in_knobs:
            return deal.model_copy(update={"knobs": deal.knobs | {self.name: value}})
        return deal.model_copy(update={"intensity": float(value)})

    def allows(self, value: Number, *, imported: bool) -> bool:
        low, high = self.span
        return low <= value <= high or (imported and not self.span_binds_imports)
