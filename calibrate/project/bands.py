"""The share of attempts that should clear each level."""

from typing import NamedTuple


class Band(NamedTuple):
    """A range of clear rates, edges included."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2
