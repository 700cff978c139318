"""How players' median of a metric differs from the bot's, and so which range the bot must hit."""

import math
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from calibrate.project.bands import rounded_range

# `odds` is a ratio too, of p / (1 - p): it keeps a share such as progress between 0 and 1.
Scale = Literal["ratio", "odds", "difference"]


class TargetCorrection(BaseModel):
    """`gap` is players' median over the bot's, or less it. A `whole` metric has no fractions."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    scale: Scale
    gap: float
    whole: Literal[True] | None = None

    @model_validator(mode="after")
    def _a_ratio_is_positive(self) -> Self:
        if self.scale != "difference" and self.gap <= 0:
            raise ValueError(f"`gap` should be above 0, not {self.gap:g}")
        return self

    def aim(self, authored: tuple[float, float]) -> tuple[float, float]:
        """The range in which the bot's median must lie for players' to lie in `authored`."""
        back = -self.gap if self.scale == "difference" else 1 / self.gap
        low, high = (moved(edge, back, self.scale) for edge in authored)
        if self.whole and math.ceil(low) > high:
            low = high = round((low + high) / 2)
        return rounded_range((low, high))


def moved(value: float, gap: float, scale: Scale) -> float:
    if scale == "difference":
        return value + gap
    if scale == "ratio":
        return value * gap
    return value * gap / (value * gap + 1 - value) if 0 < value < 1 else value
