"""The board of a small match-3: collect a quota of one colour before the moves run out."""

from dataclasses import dataclass
from random import Random
from typing import Self

SIDE = 6
COLOURS = 5
WANTED = 0
CELLS = range(SIDE * SIDE)
Swap = tuple[int, int]

# Cells are numbered along each row, from the top.
LINES = [(cell, cell + 1, cell + 2) for cell in CELLS if cell % SIDE < SIDE - 2]
LINES += [(cell, cell + SIDE, cell + 2 * SIDE) for cell in CELLS[: -2 * SIDE]]
SWAPS = [(cell, cell + 1) for cell in CELLS if cell % SIDE < SIDE - 1]
SWAPS += [(cell, cell + SIDE) for cell in CELLS[:-SIDE]]
# Each swap, with the gem that it moves and the two that this would come into line with.
LINED_UP = [
    (swap, origin, first, second)
    for swap in SWAPS
    for origin, target in (swap, swap[::-1])
    for line in LINES
    if target in line and origin not in line
    for first, second in [[cell for cell in line if cell != target]]
]


def quota_of(level: int) -> int:
    return 9 + level // 3


@dataclass
class Board:
    gems: list[int]
    quota: int
    collected: int = 0

    @classmethod
    def opening(cls, level: int, salt: int) -> Self:
        board = cls([], quota_of(level))
        board.shuffle(Random(level * 1_000_003 + salt))
        return board

    def shuffle(self, dice: Random) -> None:
        """Lay out new gems, none of them matched, until a swap is possible. It costs no move."""
        self.gems = []
        while not (self.gems and self.can_swap()):
            self.gems = [_gem(dice) for _ in CELLS]
            while matched := self._matched():
                self._drop(matched, dice)

    def swaps(self) -> list[Swap]:
        """Those that make a match."""
        gems = self.gems
        return sorted({swap for swap, a, b, c in LINED_UP if gems[a] == gems[b] == gems[c]})

    def can_swap(self) -> bool:
        gems = self.gems
        return any(gems[a] == gems[b] == gems[c] for _, a, b, c in LINED_UP)

    def swap(self, swap: Swap, dice: Random) -> None:
        one, other = swap
        self.gems[one], self.gems[other] = self.gems[other], self.gems[one]
        while matched := self._matched():
            self.collected += sum(self.gems[cell] == WANTED for cell in matched)
            self._drop(matched, dice)
        if not self.can_swap():
            self.shuffle(dice)

    def _matched(self) -> set[int]:
        gems = self.gems
        return {cell for a, b, c in LINES if gems[a] == gems[b] == gems[c] for cell in (a, b, c)}

    def _drop(self, matched: set[int], dice: Random) -> None:
        for column in sorted({cell % SIDE for cell in matched}):
            left = [self.gems[cell] for cell in CELLS[column::SIDE] if cell not in matched]
            self.gems[column::SIDE] = [_gem(dice) for _ in range(SIDE - len(left))] + left


def _gem(dice: Random) -> int:
    # Of Python's generator, only `random()` is promised to stay the same in every version.
    return int(dice.random() * COLOURS)
