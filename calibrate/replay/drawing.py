"""Draw one moment of any verb, for GIFs, contact sheets and the live window alike.

Roles differ in form and lightness as well as in hue: the player is white, a target is a blue
outline, and what kills is solid orange.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from calibrate.kit.bodies import (
    ARC,
    BOX,
    DISC,
    HAZARD,
    PLAYER,
    SCENERY,
    SEGMENT,
    TARGET,
    WALL,
    Body,
    is_on_screen,
)
from calibrate.kit.geometry import Point
from calibrate.kit.stage import Attempt
from calibrate.kit.verb import Line, Setup

Colour = tuple[int, int, int]
BACKGROUND: Colour = (9, 12, 22)
FIELD: Colour = (20, 26, 44)
DARK_GREY: Colour = (78, 92, 132)
GREY: Colour = (146, 154, 176)
SILVER: Colour = (190, 198, 218)
WHITE: Colour = (255, 255, 255)
BLUE: Colour = (86, 180, 233)
NAVY: Colour = (28, 72, 110)
ORANGE: Colour = (240, 150, 30)
RUST: Colour = (196, 108, 16)
BROWN: Colour = (84, 62, 44)
COLOURS = (BACKGROUND, FIELD, DARK_GREY, GREY, SILVER, WHITE, BLUE, NAVY, ORANGE, RUST, BROWN)
FILLS = {SCENERY: GREY, WALL: ORANGE, TARGET: NAVY, HAZARD: ORANGE, PLAYER: WHITE}
TRAILS = {TARGET: NAVY, HAZARD: BROWN, PLAYER: DARK_GREY}

# Sizes are in hundredths of the field's width, so that a picture looks the same at any size.
HEADER = 10
STROKE = 0.6
ARC_POINTS_A_TURN = 96
# Pillow draws hard edges, so a picture is drawn this much larger and then shrunk.
SMOOTHING = 2
PRESS_TICKS = 8
TRAIL_SECONDS = 0.12
BLEND_STEPS = 4


@dataclass(frozen=True)
class Moment:
    """`outlined` are drawn as outlines. `pressed` marks the player just after an input."""

    seconds: float
    progress: float
    bodies: Sequence[Body]
    lines: Sequence[Line]
    pressed: bool = False
    outlined: Sequence[Body] = ()

    @classmethod
    def of(cls, attempt: Attempt) -> Self:
        # A verb draws from a copy, so that not even a faulty one can change the run.
        clone = copy.copy(attempt)
        clone.state = type(attempt.state).from_buffer_copy(attempt.state)
        clone.stage = copy.copy(attempt.stage)
        clone.stage.level = type(attempt.stage.level).from_buffer_copy(attempt.stage.level)
        pressed = any(given.press for given in attempt.inputs[-PRESS_TICKS:])
        run = attempt.run
        return cls(run.seconds, run.progress, clone.bodies(), clone.lines(), pressed)


@dataclass(frozen=True)
class Painter:
    """Draws a level's field `width_pixels` wide, under a header with a caption and the progress."""

    setup: Setup
    width_pixels: int
    smoothing: int = SMOOTHING

    @classmethod
    def fitting(cls, setup: Setup, width_pixels: int, height_pixels: int) -> Self:
        widest = height_pixels / (setup.height / setup.width + HEADER / 100)
        return cls(setup, max(int(min(width_pixels, widest)), 1))

    @property
    def header_pixels(self) -> int:
        return self.width_pixels * HEADER // 100

    @property
    def size(self) -> tuple[int, int]:
        field_pixels = math.ceil(self.width_pixels * self.setup.height / self.setup.width)
        return self.width_pixels, self.header_pixels + field_pixels

    def to_world(self, x_pixels: float, y_pixels: float) -> Point:
        scale = self.setup.width / self.width_pixels
        return x_pixels * scale, (y_pixels - self.header_pixels) * scale

    def paint(self, moment: Moment, caption: str, notice: Sequence[str] = ()) -> Image.Image:
        """`notice` is a heading and paragraphs, shown over the field."""
        width, height = self.size
        large = Image.new("RGB", (width * self.smoothing, height * self.smoothing), FIELD)
        scale = large.width / self.setup.width
        _FieldPainter(large, scale, self.header_pixels * self.smoothing).draw(moment, self.setup)
        picture = large.reduce(self.smoothing)
        self._header(ImageDraw.Draw(picture), moment, caption)
        if notice:
            self._notice(ImageDraw.Draw(picture, "RGBA"), moment.bodies[0], notice)
        return picture

    def _header(self, draw: ImageDraw.ImageDraw, moment: Moment, caption: str) -> None:
        unit, width, bottom = self.width_pixels / 100, self.width_pixels, self.header_pixels
        draw.rectangle((0, 0, width, bottom), BACKGROUND)
        draw.rectangle((0, bottom - unit, width, bottom), NAVY)
        if moment.progress > 0:
            draw.rectangle((0, bottom - unit, width * moment.progress, bottom), BLUE)
        font, middle = font_of(5 * unit), (bottom - unit) / 2
        draw.text((3 * unit, middle), caption, WHITE, font, "lm")
        draw.text((width - 3 * unit, middle), f"{moment.seconds:.1f} s", SILVER, font, "rm")

    def _notice(self, draw: ImageDraw.ImageDraw, player: Body, notice: Sequence[str]) -> None:
        unit, (width, height) = self.width_pixels / 100, self.size
        heading, *paragraphs = notice
        font = font_of(3.7 * unit)
        rows = [row for text in paragraphs for row in _wrap(text, font, 90 * unit)]
        depth = (13 + 5.2 * len(rows)) * unit
        # It keeps to the end of the field that is farther from the player.
        top = self.header_pixels + 1 if player.y > 0.55 * self.setup.height else height - depth
        draw.rectangle((0, top, width, top + depth), (*BACKGROUND, 215))
        draw.text((width / 2, top + 6 * unit), heading, BLUE, font_of(6 * unit), "mm")
        for index, row in enumerate(rows):
            draw.text((width / 2, top + (13 + 5.2 * index) * unit), row, WHITE, font, "mm")


def blend(one: Colour, other: Colour, steps: int) -> Colour:
    """The colour that many of BLEND_STEPS from one to the other."""
    red, green, blue = (
        round(ours + (theirs - ours) * steps / BLEND_STEPS)
        for ours, theirs in zip(one, other, strict=True)
    )
    return red, green, blue


@cache
def font_of(pixels: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf", max(round(pixels), 6))


def _wrap(text: str, font: ImageFont.FreeTypeFont, most: float) -> list[str]:
    rows: list[str] = []
    for word in text.split():
        if rows and font.getlength(f"{rows[-1]} {word}") <= most:
            rows[-1] += f" {word}"
        else:
            rows.append(word)
    return rows


class _FieldPainter:
    """Draws in world units. A body is drawn at exactly the size at which it collides."""

    def __init__(self, picture: Image.Image, scale: float, top_pixels: int) -> None:
        self._draw, self._scale, self._top_pixels = ImageDraw.Draw(picture), scale, top_pixels
        self._stroke = max(round(picture.width * STROKE / 100), 1)

    def draw(self, moment: Moment, setup: Setup) -> None:
        shown = [body for body in moment.bodies if is_on_screen(body, setup.width, setup.height)]
        for body in shown:
            if body.shape == DISC and body.role in TRAILS:
                self._trail(body)
        for line in moment.lines:
            self._draw.line(self._pixels(line), DARK_GREY, self._stroke)
        for role, fill in FILLS.items():
            for body in (body for body in shown if body.role == role):
                # A rim keeps hazards that overlap apart.
                self._body(body, fill, RUST if (role, body.shape) == (HAZARD, DISC) else None)
                if role == PLAYER and moment.pressed:
                    self._disc(body.x, body.y, body.radius * 1.6, None, SILVER)
        # A bot sees a target that lies under a hazard, so its outline goes on top.
        for body in (body for body in shown if body.role == TARGET):
            self._body(body, None, BLUE)
        for body in moment.outlined:
            self._body(body, None, SILVER)

    def _trail(self, body: Body) -> None:
        """A bot is given speeds, so a person too must be able to read them from a still frame."""
        # It fades and has no point, which would read as an arrow that faces the wrong way.
        for step in range(BLEND_STEPS, 0, -1):
            seconds = TRAIL_SECONDS * step / BLEND_STEPS
            colour = blend(TRAILS[body.role], FIELD, step - 1)
            self._disc(
                body.x - body.vx * seconds, body.y - body.vy * seconds, body.radius, colour, None
            )

    def _body(self, body: Body, fill: Colour | None, outline: Colour | None) -> None:
        x, y, radius = body.x, body.y, body.radius
        if body.shape == BOX:
            dx, dy = abs(body.dx) + radius, abs(body.dy) + radius
            corners = self._pixels([(x - dx, y - dy), (x + dx, y + dy)])
            self._draw.rectangle(corners, fill, outline, self._stroke)
        elif body.shape == SEGMENT:
            across = math.atan2(body.dy, body.dx) + math.pi / 2
            self._bar([(x, y, across), (x + body.dx, y + body.dy, across)], radius, fill, outline)
        elif body.shape == ARC:
            steps = max(math.ceil(min(body.span, 1) * ARC_POINTS_A_TURN), 1)
            turns = (body.angle + body.span * (step / steps - 0.5) for step in range(steps + 1))
            angles = (math.tau * turn for turn in turns)
            spine = [(x + body.ring * math.cos(a), y + body.ring * math.sin(a), a) for a in angles]
            self._bar(spine, radius, fill, outline)
        else:
            self._disc(x, y, radius, fill, outline)

    def _bar(
        self,
        spine: Sequence[tuple[float, float, float]],
        radius: float,
        fill: Colour | None,
        outline: Colour | None,
    ) -> None:
        """Each point of the spine comes with the angle that lies across it."""
        sides = [
            [(x + reach * math.cos(angle), y + reach * math.sin(angle)) for x, y, angle in spine]
            for reach in (radius, -radius)
        ]
        for x, y, _ in (spine[0], spine[-1]):
            self._disc(x, y, radius, fill, outline)
        if fill:
            self._draw.polygon(self._pixels([*sides[0], *reversed(sides[1])]), fill)
        for side in sides if outline else ():
            self._draw.line(self._pixels(side), outline, self._stroke)

    def _disc(
        self, x: float, y: float, radius: float, fill: Colour | None, outline: Colour | None
    ) -> None:
        if radius > 0:
            corners = self._pixels([(x - radius, y - radius), (x + radius, y + radius)])
            self._draw.ellipse(corners, fill, outline, self._stroke)

    def _pixels(self, points: Line) -> list[Point]:
        return [(x * self._scale, y * self._scale + self._top_pixels) for x, y in points]
