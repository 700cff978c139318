"""The `dice` that Python rules are given."""

import random
from typing import Any


class WatchedDice(random.Random):
    """A `random.Random` that knows whether it has been touched.

    Seeding costs more than most games' steps, so it waits for the first roll.
    """

    # They are set before every step, and slots are the quickest to set.
    __slots__ = ("_seed", "gauss_next", "touched")

    def __init__(self, seed: int = 1) -> None:
        self.reset(seed)

    def reset(self, seed: int) -> None:
        self._seed, self.touched, self.gauss_next = seed, False, None

    def seed(self, *arguments: Any, **options: Any) -> None:
        self.touched = True
        super().seed(*arguments, **options)

    # Every other method of `Random` draws through these two.
    def random(self) -> float:
        if not self.touched:
            self.seed(self._seed)
        return super().random()

    def getrandbits(self, count: int, /) -> int:
        if not self.touched:
            self.seed(self._seed)
        return super().getrandbits(count)

    # Copying and pickling go through these, and a copy rolls where nobody watches.
    def getstate(self) -> tuple[Any, ...]:
        if not self.touched:
            self.seed(self._seed)
        return super().getstate()

    def setstate(self, state: tuple[Any, ...]) -> None:
        self.touched = True
        super().setstate(state)
