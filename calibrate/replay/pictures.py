"""GIFs and contact sheets, and a kit game's recorded run as either."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from pathlib import Path

from PIL import Image, ImageDraw

from calibrate.errors import InputError
from calibrate.kit.bodies import PLAYER, SCENERY
from calibrate.kit.run import TICKS_A_SECOND
from calibrate.kit.stage import Frames, Stage
from calibrate.replay.drawing import (
    BACKGROUND,
    BLEND_STEPS,
    COLOURS,
    WHITE,
    Moment,
    Painter,
    blend,
    font_of,
)
from calibrate.replay.playback import Playback
from calibrate.replay.recording import Recording

GIF_WIDTH_PIXELS = 280
# A GIF counts time in hundredths of a second, which three ticks fill exactly.
GIF_TICKS_A_FRAME = 3
GIF_REST_MILLISECONDS = 1500
SHEET_WIDTH_PIXELS = 220
SHEET_COLUMNS = 6
SHEET_CLOSING_TICKS = 12
GUTTER_PIXELS = 8
TITLE_PIXELS = 36
SEEN = "bot's view, truth outlined"


@dataclass(frozen=True)
class RunPictures:
    """With `seen`, each picture has a second panel: the bot's last look, over the truth then."""

    stage: Stage
    recording: Recording
    playback: Playback
    seen: Frames | None = None

    def save_gif(self, path: Path) -> None:
        last, palette = self.playback.ticks, _palette()
        ticks = {*range(0, last, GIF_TICKS_A_FRAME), last}
        pictures = self.pictures(ticks, GIF_WIDTH_PIXELS)
        frames = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in pictures)
        save_gif(path, frames, len(ticks), 1000 * GIF_TICKS_A_FRAME // TICKS_A_SECOND)

    def save_sheet(self, path: Path) -> None:
        ticks, recording = sheet_moments(self.playback.ticks, SHEET_CLOSING_TICKS), self.recording
        columns = SHEET_COLUMNS // 2 if self.seen else SHEET_COLUMNS
        title = (
            f"Level {recording.level} ({recording.verb}), intensity {recording.intensity:g}, "
            f"layout seed {recording.salt}, played by {recording.player}: "
            f"{self.playback.ending or 'differs from the recording'}"
        )
        save_sheet(path, list(self.pictures(ticks, SHEET_WIDTH_PIXELS)), columns, title)

    def pictures(self, ticks: Collection[int], width_pixels: int) -> Iterator[Image.Image]:
        """The run at each of `ticks`, in order."""
        painter, look = Painter(self.stage.setup, width_pixels), None
        for tick, attempt in islice(self.recording.steps(self.stage), max(ticks) + 1):
            if self.seen and tick < len(self.seen) and (percept := self.seen[tick]):
                truth = Moment.of(attempt)
                scenery = [body for body in truth.bodies if body.role == SCENERY]
                others = [body for body in truth.bodies if body.role not in (SCENERY, PLAYER)]
                look = replace(truth, bodies=[*percept, *scenery], outlined=others, pressed=False)
            if tick in ticks:
                picture = painter.paint(Moment.of(attempt), self._caption(tick))
                yield _beside(picture, painter.paint(look, SEEN)) if look else picture

    def _caption(self, tick: int) -> str:
        ending = self.playback.ending
        if tick < self.playback.ticks:
            return f"{self.recording.level}  {self.recording.verb}"
        return ending.headline if ending else "no longer matches"


def save_gif(path: Path, frames: Iterator[Image.Image], count: int, milliseconds: int) -> None:
    """Each of the `count` frames lasts `milliseconds`, but for a rest on the last."""
    _save(
        next(frames),
        path,
        "GIF",
        save_all=True,
        append_images=frames,
        duration=[milliseconds] * (count - 1) + [GIF_REST_MILLISECONDS],
        loop=0,
        optimize=False,
    )


def sheet_moments(last: int, closing_step: int) -> set[int]:
    """Six across a run, and its last six, `closing_step` apart."""
    closing = range(last, -1, -closing_step)[:SHEET_COLUMNS]
    return {*(closing[-1] * step // SHEET_COLUMNS for step in range(SHEET_COLUMNS)), *closing}


def save_sheet(path: Path, pictures: Sequence[Image.Image], columns: int, title: str) -> None:
    tiled, font = tile(pictures, columns, TITLE_PIXELS), font_of(17)
    width = max(tiled.width, round(font.getlength(title)) + 2 * GUTTER_PIXELS)
    sheet = Image.new("RGB", (width, tiled.height), BACKGROUND)
    sheet.paste(tiled)
    place = (GUTTER_PIXELS, (TITLE_PIXELS + GUTTER_PIXELS) / 2)
    ImageDraw.Draw(sheet).text(place, title, WHITE, font, "lm")
    _save(sheet, path, None)


def tile(pictures: Sequence[Image.Image], columns: int, top_pixels: int = 0) -> Image.Image:
    width, height = (side + GUTTER_PIXELS for side in pictures[0].size)
    rows = -(-len(pictures) // columns)
    size = (columns * width + GUTTER_PIXELS, rows * height + GUTTER_PIXELS + top_pixels)
    sheet = Image.new("RGB", size, BACKGROUND)
    for index, picture in enumerate(pictures):
        row, column = divmod(index, columns)
        corner = (GUTTER_PIXELS + column * width, GUTTER_PIXELS + top_pixels + row * height)
        sheet.paste(picture, corner)
    return sheet


def _beside(left: Image.Image, right: Image.Image) -> Image.Image:
    pair = Image.new("RGB", (left.width + right.width + 2, left.height), BACKGROUND)
    pair.paste(left, (0, 0))
    pair.paste(right, (left.width + 2, 0))
    return pair


def _palette() -> Image.Image:
    """The colours and the blends at their edges. With one palette, a frame holds only changes."""
    pairs = combinations(COLOURS, 2)
    blends = [blend(*pair, steps) for pair in pairs for steps in range(1, BLEND_STEPS)]
    palette = Image.new("P", (1, 1))
    palette.putpalette([channel for colour in (*COLOURS, *blends) for channel in colour])
    return palette


def _save(picture: Image.Image, path: Path, kind: str | None, **options: object) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        picture.save(path, kind, **options)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: the picture cannot be saved there: {error}.") from error
