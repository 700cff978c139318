"""The values of one knob that may be shipped."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    default: float
    step: float

    @classmethod
    def continuous(cls, low: float, high: float, default: float, resolution: float = 0.001) -> Self:
        return cls(low, high, default, resolution)

    @classmethod
    def stepped(cls, low: float, high: float, step: float, default: float) -> Self:
        return cls(low, high, default, step)

    def grid(self) -> list[float]:
        steps = int((self.high - self.low) / self.step + 1e-9)
        return sorted({round(self.low + self.step * (steps * i // 23), 9) for i in range(24)})
