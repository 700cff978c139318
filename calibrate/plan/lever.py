"""The numbers that make a level harder or easier. Intensity is one like any other."""

from dataclasses import dataclass
from typing import Self

from calibrate.games import Deal, Knob, Lever
from calibrate.games.interface import Number
from calibrate.project.config import VerbSettings
from calibrate.project.table import LARGEST_INTENSITY, SMALLEST_INTENSITY


@dataclass(frozen=True)
class LeverPlan:
    """`span` is the range that may ship, and `limits` the range that the game can build.

    With no `step` it is continuous. A request carries it in `knobs`, or else in a key of its own.
    """

    name: str
    span: tuple[Number, Number]
    limits: tuple[Number, Number]
    default: Number
    step: Number | None = None
    in_knobs: bool = True
    # Only a range that the designer wrote can rule out what a live game already ships.
    span_binds_imports: bool = True

    @classmethod
    def of_knob(cls, knob: Knob) -> Self:
        span = knob.min, knob.max
        default = knob.default if isinstance(knob, Lever) else knob.min
        return cls(knob.name, span, span, default, knob.step)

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

    def value_in(self, deal: Deal) -> Number:
        return deal.knobs.get(self.name, self.default) if self.in_knobs else deal.intensity

    def set_in(self, deal: Deal, value: Number) -> Deal:
        if self.in_knobs:
            return deal.model_copy(update={"knobs": deal.knobs | {self.name: value}})
        return deal.model_copy(update={"intensity": float(value)})

    def allows(self, value: Number, *, imported: bool) -> bool:
        low, high = self.span
        return low <= value <= high or (imported and not self.span_binds_imports)
