"""The turns of a trial or a solution as a GIF or a contact sheet."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from calibrate.replay.drawing import BACKGROUND, FIELD, SILVER, WHITE
from calibrate.replay.pictures import save_gif, save_sheet, sheet_moments
from calibrate.replay.text_drawing import cells_of, draw_cells, extent
from calibrate.replay.turns import ShownTurn, standing

log = logging.getLogger(__name__)

MOST_FRAMES = 200
MOST_ROWS, MOST_COLUMNS = 60, 120
# A turn lasts as long as lets the whole run fit in a minute, up to this.
LONGEST_TURN_MILLISECONDS, WHOLE_RUN_MILLISECONDS = 600, 60_000
SHORTEST_FRAME_SECONDS, CLOSING_STEP_SECONDS = 0.06, 0.1
GIF_BOARD_PIXELS, SHEET_BOARD_PIXELS = 640, 300
NARROWEST_COLUMN_PIXELS, WIDEST_COLUMN_PIXELS = 5, 24
CAPTION_COLUMN_PIXELS, CAPTION_COLUMNS, CAPTION_ROWS = 8, 36, 3
MARGIN_PIXELS = 12
SHEET_COLUMNS = 4


@dataclass(frozen=True)
class TurnPictures:
    """`ending` is a few words for the last frame."""

    turns: Sequence[ShownTurn]
    title: str
    ending: str

    def save_gif(self, path: Path) -> None:
        chosen = list(range(len(self.turns)))
        if self._tick_seconds:
            # At the game's own speed, with fewer frames a second if the run is long.
            stride = max(self._ticks(SHORTEST_FRAME_SECONDS), math.ceil(len(chosen) / MOST_FRAMES))
            chosen = chosen[::-stride][::-1]
        elif len(chosen) > MOST_FRAMES:
            del chosen[MOST_FRAMES // 2 : -MOST_FRAMES // 2]
            log.warning(
                "The run is too long for a GIF, so it shows only the first and last %d of its %s "
                "turns. The text has them all.",
                *(MOST_FRAMES // 2, f"{len(self.turns):,}"),
            )
        milliseconds = min(LONGEST_TURN_MILLISECONDS, WHOLE_RUN_MILLISECONDS // len(chosen))
        if self._tick_seconds:
            milliseconds = 10 * round(100 * stride * self._tick_seconds)
        frames = (
            one.quantize(method=Image.Quantize.FASTOCTREE)
            for one in self._frames(chosen, GIF_BOARD_PIXELS)
        )
        save_gif(path, frames, len(chosen), milliseconds)

    def save_sheet(self, path: Path) -> None:
        step = self._ticks(CLOSING_STEP_SECONDS) if self._tick_seconds else 1
        chosen = sorted(sheet_moments(len(self.turns) - 1, closing_step=step))
        frames = list(self._frames(chosen, SHEET_BOARD_PIXELS))
        columns = min(len(frames), SHEET_COLUMNS)
        save_sheet(path, frames, columns, f"{self.title}: {self.ending}")

    @property
    def _tick_seconds(self) -> float:
        """Zero in a game of turns."""
        last = self.turns[-1]
        return 0 if last.events is None else last.seconds / max(last.moves, 1)

    def _ticks(self, seconds: float) -> int:
        return max(round(seconds / self._tick_seconds), 1)

    def _frames(self, chosen: Sequence[int], board_pixels: int) -> Iterator[Image.Image]:
        """All have the size of the largest board, and each board starts at the same corner."""
        pictures = [self.turns[index].picture or "" for index in chosen]
        columns, rows = _grid_for(pictures)
        fitting = board_pixels // max(columns, 2 * rows)
        pixels = min(max(fitting, NARROWEST_COLUMN_PIXELS), WIDEST_COLUMN_PIXELS)
        width = max(columns * pixels, CAPTION_COLUMNS * CAPTION_COLUMN_PIXELS) + 2 * MARGIN_PIXELS
        board_height = 2 * rows * pixels + 2 * MARGIN_PIXELS
        height = board_height + 2 * CAPTION_ROWS * CAPTION_COLUMN_PIXELS + MARGIN_PIXELS
        corner = (width - columns * pixels) // 2, MARGIN_PIXELS
        room = (width - 2 * MARGIN_PIXELS) // CAPTION_COLUMN_PIXELS
        for index, picture in zip(chosen, pictures, strict=True):
            frame = Image.new("RGB", (width, height), BACKGROUND)
            frame.paste(FIELD, (0, 0, width, board_height))
            draw_cells(frame, list(cells_of(picture, rows, columns)), corner, pixels)
            caption = [
                cell._replace(ink=SILVER if cell.row == 1 else WHITE)
                for cell in cells_of(self._caption(index, room), CAPTION_ROWS, room)
            ]
            below = MARGIN_PIXELS, board_height + MARGIN_PIXELS // 2
            draw_cells(frame, caption, below, CAPTION_COLUMN_PIXELS)
            yield frame

    def _caption(self, index: int, room: int) -> str:
        turn = self.turns[index]
        lines = [turn.headline, ", ".join(standing(turn.progress, turn.score))]
        if index == len(self.turns) - 1:
            lines = [*filter(None, lines), self.ending.capitalize()]
        return "\n".join(line if len(line) <= room else f"{line[: room - 1]}…" for line in lines)


def _grid_for(pictures: Sequence[str]) -> tuple[int, int]:
    # Two columns past the limit, since a character may take two.
    sizes = [extent(list(cells_of(one, MOST_ROWS + 1, MOST_COLUMNS + 2))) for one in {*pictures}]
    columns, rows = map(max, zip(*sizes, strict=True))
    if columns > MOST_COLUMNS or rows > MOST_ROWS:
        log.warning(
            "The board is too large to draw whole, so the picture has only its first %d rows and "
            "%d columns.",
            *(MOST_ROWS, MOST_COLUMNS),
        )
    return min(columns, MOST_COLUMNS), min(rows, MOST_ROWS)
