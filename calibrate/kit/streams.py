"""Forked xorshift32 streams, made of 32-bit shifts, xors and adds so that any engine can match."""

from collections.abc import Sequence
from functools import cache
from typing import TypeVar

from calibrate.kit.records import Record, compiled

Item = TypeVar("Item")

MASK = 0xFFFFFFFF
GOLDEN = 0x9E3779B9
# The standard deviation of the sum of four random bytes.
FOUR_BYTES_SPREAD = 147.80054127099805


@compiled
def xorshift(state: int) -> int:
    state ^= (state << 13) & MASK
    state ^= state >> 17
    return state ^ ((state << 5) & MASK)


@compiled
def scramble(value: int) -> int:
    """Xorshift alone is linear, so neighbouring seeds would give related streams."""
    for _ in range(2):
        value = (value + GOLDEN) & MASK
        value = (value + (value << 10)) & MASK
        value ^= value >> 6
        value = (value + (value << 3)) & MASK
        value ^= value >> 11
        value = (value + (value << 15)) & MASK
    return value


@compiled
def fork(seed: int, label: int) -> int:
    """The seed of a child stream. It is never zero, where xorshift would stay for ever."""
    child = scramble(seed ^ scramble(label))
    return child if child != 0 else GOLDEN


def level_seed(level: int, salt: int) -> int:
    return fork(level, salt)


@cache
def label_of(name: str) -> int:
    label = 5381
    for byte in name.encode():
        label = ((label << 5) + label + byte) & MASK
    return label


class Dice(Record):
    """A stream that compiled code can roll. Start `state` from `fork`."""

    state: int


@compiled
def roll(dice: Dice) -> float:
    """Uniform between 0 and 1."""
    dice.state = xorshift(dice.state)
    return dice.state / 4294967296.0


@compiled
def roll_normal(dice: Dice) -> float:
    """Mean 0 and variance 1, nearly normal, and never past 3.5."""
    bits = dice.state = xorshift(dice.state)
    total = (bits & 255) + ((bits >> 8) & 255) + ((bits >> 16) & 255) + (bits >> 24)
    return (total - 510) * (1 / FOUR_BYTES_SPREAD)


class Stream:
    """A stream for recipes. Forking depends on its seed alone, not on what has been drawn."""

    def __init__(self, seed: int) -> None:
        self.seed = self._state = seed

    def fork(self, name: str) -> "Stream":
        return Stream(fork(self.seed, label_of(name)))

    def bits(self) -> int:
        self._state = xorshift(self._state)
        return self._state

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * (self.bits() / 4294967296.0)

    def below(self, count: int) -> int:
        return int(self.uniform() * count)

    def chance(self, probability: float) -> bool:
        return self.uniform() < probability

    def sign(self) -> float:
        return 1.0 if self.chance(0.5) else -1.0

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]
