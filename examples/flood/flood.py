"""Flood: recolour the patch in the top left corner until it covers the board."""

from random import Random
from textwrap import wrap

from calibrate.games import Deal

SIZE = 6
COLOURS = "RGBY"
MOVES = {"name": "moves", "min": 4, "max": 30, "step": 1, "default": 8}

Board = list[str]


def patch(board: Board) -> list[int]:
    cells = [0]
    for cell in cells:
        left = cell - 1 if cell % SIZE > 0 else cell
        right = cell + 1 if cell % SIZE < SIZE - 1 else cell
        for near in (left, right, cell - SIZE, cell + SIZE):
            if 0 <= near < len(board) and board[near] == board[0] and near not in cells:
                cells.append(near)
    return cells


class Flood:
    def describe(self) -> dict[str, object]:
        return {"name": "flood", "levels": [{"level": n, "lever": MOVES} for n in range(1, 11)]}

    # The layout comes from the deal, not from the dice, so that every attempt gets the same one.
    def start(self, deal: Deal, dice: Random) -> Board:
        bits = (deal.level * 7919 + deal.salt) % 2147483646 + 1
        board = []
        for _ in range(SIZE * SIZE):
            bits = bits * 48271 % 2147483647
            board.append(COLOURS[bits % len(COLOURS)])
        return board

    def moves(self, board: Board) -> list[str]:
        return [colour for colour in COLOURS if colour != board[0]]

    # With a `copy`, `step` may change the board that it is given.
    def copy(self, board: Board) -> Board:
        return list(board)

    def step(self, board: Board, colour: str, dice: Random) -> Board:
        for cell in patch(board):
            board[cell] = colour
        return board

    def outcome(self, board: Board) -> str | None:
        return "cleared" if len(set(board)) == 1 else None

    def progress(self, board: Board) -> float:
        return len(patch(board)) / len(board)

    def move_limit(self, deal: Deal) -> int:
        return int(deal.knobs["moves"])

    def show(self, board: Board) -> str:
        return "\n".join(wrap("".join(board), SIZE))
