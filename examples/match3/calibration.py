"""Hands the game to calibrate, with the move limit as each level's lever."""

from board import Board, quota_of
from bot import SWAPS_NOTICED, play_out

from calibrate.games import Description, Level, Lever, Play, Trials

LEVELS = 30


def move_limit(level: int) -> Lever:
    return Lever(name="moves", min=3, max=30, step=1, default=round(0.75 * quota_of(level)) + 2)


class Match3:
    def describe(self) -> Description:
        levels = (Level(level=level, lever=move_limit(level)) for level in range(1, LEVELS + 1))
        return Description(name="match3", profiles=(*SWAPS_NOTICED, "idle"), levels=tuple(levels))

    def play(self, request: Play) -> Trials:
        moves = int(request.knobs["moves"])
        boards = [Board(request.level, request.salt, moves) for _ in request.seeds]
        runs = zip(boards, request.seeds, strict=True)
        return Trials(
            outcomes=[play_out(board, request.profile, seed) for board, seed in runs],
            progress=[min(board.collected / board.quota, 1) for board in boards],
        )
