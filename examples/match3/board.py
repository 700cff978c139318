"""The rules of a small match-3: collect a quota of one colour before the moves run out."""

import random

SIDE = 6
COLOURS = 5
WANTED = 0
CELLS = range(SIDE * SIDE)
Swap = tuple[int, int]

# Cells are numbered along each row, from the top.
LINES = [(cell, cell + 1, cell + 2) for cell in CELLS if cell % SIDE < SIDE - 2]
LINES += [(cell, cell + SIDE, cell + 2 * SIDE) for cell in CELLS[: -2 * SIDE]]
LINES_THROUGH = [[line for line in LINES if cell in line] for cell in CELLS]
SWAPS = [(cell, cell + 1) for cell in CELLS if cell % SIDE < SIDE - 1]
SWAPS += [(cell, cell + SIDE) for cell in CELLS[:-SIDE]]


def quota_of(level: int) -> int:
    return 9 + level // 3


class Board:
    """The opening board and every gem that falls come from the level and its salt."""

    def __init__(self, level: int, salt: int, moves: int) -> None:
        self._dice = random.Random(level * 1_000_003 + salt)
        self.quota, self.moves_left, self.collected = quota_of(level), moves, 0
        self.deal()

    def deal(self) -> None:
        """Lay out new gems, none of them matched. It costs no move."""
        self.gems = [self._gem() for _ in CELLS]
        while matched := self._matched(LINES):
            self._drop(matched)

    def would_match(self, swap: Swap) -> list[int]:
        """The colour of each gem that a swap matches at once. A swap must match some."""
        self._exchange(swap)
        matched = self._matched(LINES_THROUGH[swap[0]] + LINES_THROUGH[swap[1]])
        colours = [self.gems[cell] for cell in matched]
        self._exchange(swap)
        return colours

    def play(self, swap: Swap) -> None:
        self._exchange(swap)
        self.moves_left -= 1
        while matched := self._matched(LINES):
            self.collected += sum(self.gems[cell] == WANTED for cell in matched)
            self._drop(matched)

    def _exchange(self, swap: Swap) -> None:
        one, other = swap
        self.gems[one], self.gems[other] = self.gems[other], self.gems[one]

    def _matched(self, lines: list[tuple[int, int, int]]) -> set[int]:
        gems = self.gems
        return {cell for a, b, c in lines if gems[a] == gems[b] == gems[c] for cell in (a, b, c)}

    def _drop(self, matched: set[int]) -> None:
        for column in sorted({cell % SIDE for cell in matched}):
            left = [self.gems[cell] for cell in CELLS[column::SIDE] if cell not in matched]
            self.gems[column::SIDE] = [self._gem() for _ in range(SIDE - len(left))] + left

    def _gem(self) -> int:
        # Of Python's generator, only `random()` is promised to stay the same in every version.
        return int(self._dice.random() * COLOURS)
