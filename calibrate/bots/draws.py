"""A trial's random numbers. They all come from `random()`, which Python promises not to change."""

import math
import random
from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")
LARGEST_SEED = 2**31 - 1


class Draws:
    def __init__(self, seed: int) -> None:
        self.uniform = random.Random(seed).random

    def seed(self) -> int:
        return 1 + int(self.uniform() * LARGEST_SEED)

    def gumbel(self) -> float:
        """Noise which, added to each choice, makes taking the best a softmax."""
        return -math.log(-math.log(self.uniform() or 0.5))

    def normal(self, spread: float = 1) -> float:
        radius = math.sqrt(-2 * math.log(1 - self.uniform()))
        return spread * radius * math.cos(math.tau * self.uniform())

    def log_normal(self, spread: float) -> float:
        """A factor with a median of 1."""
        return math.exp(self.normal(spread))

    def log_uniform(self, low: float, high: float) -> float:
        return low * math.pow(high / low, self.uniform())

    def choice(self, items: Sequence[Item]) -> Item:
        return items[int(self.uniform() * len(items))]

    def whole(self, mean: float) -> int:
        """Rounded up or down at random, so that a fraction has a smooth effect."""
        return int(mean + self.uniform())

    def sample(self, population: int, size: int) -> list[int]:
        """Up to `size` different indexes, in random order."""
        swapped: dict[int, int] = {}
        chosen = []
        for place in range(min(size, population)):
            other = place + int(self.uniform() * (population - place))
            chosen.append(swapped.get(other, other))
            swapped[other] = swapped.get(place, place)
        return chosen
