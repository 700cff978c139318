"""A fallible player, who sees only some of the swaps and never the cascades."""

import random
from typing import Literal

from board import SWAPS, WANTED, Board, Swap

# How many possible swaps each kind of player finds before choosing among them.
SWAPS_NOTICED = {"expert": 6, "median": 3, "novice": 1}


def choose(board: Board, profile: str, dice: random.Random) -> Swap | None:
    """Look about the board at random, and take the best of the first few swaps found."""
    noticed: dict[Swap, tuple[int, int]] = {}
    for swap in sorted(SWAPS, key=lambda _: dice.random()):
        if colours := board.would_match(swap):
            noticed[swap] = colours.count(WANTED), len(colours)
            if len(noticed) == SWAPS_NOTICED[profile]:
                break
    return max(noticed, key=noticed.__getitem__, default=None)


def play_out(board: Board, profile: str, seed: int) -> Literal["cleared", "died", "stalled"]:
    """Play to the end, and return the outcome."""
    dice = random.Random(seed)
    while profile != "idle" and board.moves_left and board.collected < board.quota:
        if swap := choose(board, profile, dice):
            board.play(swap)
        else:
            board.deal()
    if board.collected >= board.quota:
        return "cleared"
    return "stalled" if board.moves_left else "died"
