"""Hands the rules to calibrate, with the move limit as each level's lever. There is no bot."""

from dataclasses import replace
from random import Random

from board import CELLS, SIDE, SWAPS, Board, quota_of

from calibrate.games import Deal, Description, Level, Lever

LEVELS = 30
GEMS = "@+ox#"
COLUMNS = "abcdef"
# Moves may be any values. These, such as "b3-c3", are easy to type in `calibrate play`.
NAMES = {swap: "-".join(f"{COLUMNS[c % SIDE]}{c // SIDE + 1}" for c in swap) for swap in SWAPS}
SWAP_NAMED = {name: swap for swap, name in NAMES.items()}


def move_limit(level: int) -> Lever:
    default = round(0.75 * quota_of(level))
    return Lever(name="moves", min=3, max=30, step=1, default=default, caps="moves")


class Match3:
    def describe(self) -> Description:
        levels = (Level(level=level, lever=move_limit(level)) for level in range(1, LEVELS + 1))
        return Description(name="match3", levels=tuple(levels))

    def start(self, deal: Deal, dice: Random) -> Board:
        return Board.opening(deal.level, deal.salt)

    def moves(self, board: Board) -> list[str]:
        return [NAMES[swap] for swap in board.swaps()]

    def copy(self, board: Board) -> Board:
        """With this, `step` is handed a copy, which it may change."""
        return replace(board, gems=board.gems[:])

    def step(self, board: Board, move: str, dice: Random) -> Board:
        """New gems fall from `dice`, so no player can know them in advance."""
        board.swap(SWAP_NAMED[move], dice)
        return board

    def outcome(self, board: Board) -> str | None:
        return "cleared" if board.collected >= board.quota else None

    def progress(self, board: Board) -> float:
        return min(board.collected / board.quota, 1)

    def move_limit(self, deal: Deal) -> int:
        return int(deal.knobs["moves"])

    def key(self, board: Board) -> object:
        """Optional, and quicker than having the whole board compared."""
        return bytes(board.gems), board.collected

    def show(self, board: Board) -> str:
        rows = (board.gems[first : first + SIDE] for first in CELLS[::SIDE])
        lines = (f"{n} {' '.join(GEMS[gem] for gem in row)}" for n, row in enumerate(rows, 1))
        score = f"{board.collected} of {board.quota} {GEMS[0]}"
        return "\n".join((f"  {' '.join(COLUMNS)}", *lines, score))
