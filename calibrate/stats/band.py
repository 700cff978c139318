"""A range of rates to aim at."""

from typing import NamedTuple

from calibrate.phrases import span

# Rows record their band, so it must not depend on the last bits of an interpolation.
BAND_DECIMALS = 4


class Band(NamedTuple):
    """A range of clear rates, edges included."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def inner_half(self) -> "Band":
        return Band((self.low + self.middle) / 2, (self.middle + self.high) / 2)

    def miss(self, rate: float) -> float:
        """How far `rate` lies above the band (positive) or below it (negative)."""
        return rate - min(max(rate, self.low), self.high)

    def rounded(self) -> "Band":
        return Band(round(self.low, BAND_DECIMALS), round(self.high, BAND_DECIMALS))

    def __str__(self) -> str:
        return "any" if self == ANY_RATE else span(self)


# The band of a level that has none.
ANY_RATE = Band(0.0, 1.0)
