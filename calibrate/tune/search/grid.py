"""The values of one lever that may be shipped."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# A setting is on a plateau when it stays in band with its value multiplied by either.
NUDGES = (0.98, 1.02)
# The search starts from about this many values, a nudge apart on the usual range of intensity.
GRID_VALUES = 61
# Decimals that survive arithmetic on a step, so that 3 × 0.1 is shipped as 0.3.
DECIMALS = 12


@dataclass(frozen=True)
class LeverGrid:
    """The values `low`, `low + step` and so on up to `high`, of which `default` is one."""

    low: float
    high: float
    step: float
    default: float
    needs_plateau: bool

    @classmethod
    def continuous(cls, low: float, high: float, default: float, resolution: float = 0.001) -> Self:
        """The multiples of `resolution` in a range, for a knob that must survive a nudge."""
        first = math.ceil(round(low / resolution, 6)) * resolution
        return cls._spanning(round(first, DECIMALS), high, resolution, default, needs_plateau=True)

    @classmethod
    def stepped(cls, low: float, high: float, step: float, default: float) -> Self:
        """Whole steps from `low`, for a lever such as a move limit."""
        return cls._spanning(low, high, step, default, needs_plateau=False)

    @classmethod
    def _spanning(
        cls, low: float, high: float, step: float, default: float, *, needs_plateau: bool
    ) -> Self:
        steps = math.floor(round((high - low) / step, 6))
        if steps < 0:
            raise ValueError(f"no multiple of {step} lies in the range that ends at {high}")
        last = round(low + steps * step, DECIMALS)
        unsnapped = cls(low, last, step, default, needs_plateau)
        return cls(low, last, step, unsnapped.nearest(default), needs_plateau)

    def nearest(self, value: float) -> float:
        """The closest value that may be shipped. It is an int if `low` and `step` are."""
        steps = round((min(max(value, self.low), self.high) - self.low) / self.step)
        return round(self.low + steps * self.step, DECIMALS)

    def within(self, low: float, high: float) -> Self:
        """The part of it in this range, or else the values that are nearest."""
        first, last = self.nearest(low), self.nearest(high)
        first = self.nearest(first + self.step * (first < low - 1e-9))
        last = self.nearest(last - self.step * (last > high + 1e-9))
        first, last = min(first, last), max(first, last)
        return replace(self, low=first, high=last, default=min(max(self.default, first), last))

    def starting_values(self) -> list[float]:
        """Spread evenly over the range. They depend on nothing else, so trials are reused."""
        if (self.high - self.low) / self.step < GRID_VALUES:
            spread = np.linspace(self.low, self.high, GRID_VALUES + 1)
        elif self.low > 0:
            spread = np.geomspace(self.low, self.high, GRID_VALUES)
        else:
            spread = np.linspace(self.low, self.high, GRID_VALUES)
        return sorted({self.default, *map(self.nearest, spread.round(DECIMALS).tolist())})

    def nudges(self) -> tuple[float, ...]:
        """The factors by which a value must be able to move, and stay in band."""
        return NUDGES if self.needs_plateau else ()

    def positions(self, values: Floats) -> Floats:
        """Distances from the default, as shares of the range: by ratio, if that is positive."""
        if self.low == self.high:
            return np.zeros(values.shape)
        if self.low > 0:
            return np.log(values / self.default) / math.log(self.high / self.low)
        return (values - self.default) / (self.high - self.low)
