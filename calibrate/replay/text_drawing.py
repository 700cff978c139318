"""Draw text on a grid of equal cells, as a terminal does."""

import colorsys
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from matplotlib import get_data_path
from matplotlib.font_manager import get_font
from PIL import Image, ImageDraw, ImageFont
from rich.ansi import AnsiDecoder
from rich.cells import cell_len
from rich.style import Style
from rich.terminal_theme import TerminalTheme

from calibrate.replay.drawing import BACKGROUND, DARK_GREY, FIELD, WHITE, Colour, font_of

# A glyph is drawn in a cell of this size and then shrunk. The font's box-drawing and block
# characters reach every edge of it, so they join up.
FONT_PIXELS, FULL_CELL, BASELINE = 100, (60, 116), 93
# After a character, this asks for its wide form.
AS_EMOJI = "\ufe0f"
FONTS = ("DejaVuSansMono", "DejaVuSans")
# Emoji that are named for a colour are drawn in it. The first eight are the terminal's, in order.
NAMED_COLOURS: dict[str, Colour] = {
    "BLACK": DARK_GREY,
    "RED": (235, 80, 75),
    "GREEN": (95, 190, 95),
    "YELLOW": (240, 210, 70),
    "BLUE": (80, 145, 245),
    "PURPLE": (190, 110, 225),
    "CYAN": (80, 205, 215),
    "WHITE": (225, 228, 235),
    "ORANGE": (245, 145, 40),
    "BROWN": (160, 110, 75),
}
_THEME = TerminalTheme(FIELD, WHITE, list(NAMED_COLOURS.values())[:8])


class Cell(NamedTuple):
    """One character, which is `span` columns wide."""

    row: int
    column: int
    span: int
    character: str
    ink: Colour
    paper: Colour | None


def cells_of(text: str, most_rows: int, most_columns: int) -> Iterator[Cell]:
    """`text` may have colour codes. What lies past the limits is left out."""
    decoder = AnsiDecoder()
    for row, written in enumerate(text.split("\n")[:most_rows]):
        line = decoder.decode_line(unicodedata.normalize("NFC", written))
        line.expand_tabs(8)
        styles = {
            place: span.style
            for span in line.spans
            for place in range(span.start, span.end)
            if isinstance(span.style, Style)
        }
        column = 0
        for place, character in enumerate(line.plain):
            span = 2 if line.plain.startswith(AS_EMOJI, place + 1) else cell_len(character)
            if column + span > most_columns:
                break
            if span:
                yield Cell(row, column, span, character, *_colours(styles.get(place, Style.null())))
            column += span


def extent(cells: Sequence[Cell]) -> tuple[int, int]:
    """The columns and rows that they need."""
    columns = max((cell.column + cell.span for cell in cells), default=1)
    return columns, max((cell.row + 1 for cell in cells), default=1)


def draw_cells(
    picture: Image.Image, cells: Sequence[Cell], corner: tuple[int, int], column_pixels: int
) -> None:
    """A row is twice as high as a column is wide."""
    for cell in cells:
        size = cell.span * column_pixels, 2 * column_pixels
        left, top = corner[0] + cell.column * column_pixels, corner[1] + cell.row * size[1]
        if cell.paper:
            picture.paste(cell.paper, (left, top, left + size[0], top + size[1]))
        if not cell.character.isspace():
            glyph = _glyph(cell.character, cell.span, cell.ink, size)
            picture.paste(glyph, (left, top), glyph)


def _colours(style: Style) -> tuple[Colour, Colour | None]:
    ink = style.color.get_truecolor(_THEME) if style.color else WHITE
    paper = style.bgcolor.get_truecolor(_THEME, foreground=False) if style.bgcolor else None
    return (paper or FIELD, ink) if style.reverse else (ink, paper)


@lru_cache(maxsize=4096)
def _glyph(character: str, span: int, ink: Colour, size: tuple[int, int]) -> Image.Image:
    glyph = Image.new("RGBA", (span * FULL_CELL[0], FULL_CELL[1]), (*ink, 0))
    name = unicodedata.name(character, "").split()
    is_coloured_emoji = cell_len(character) == 2 and not NAMED_COLOURS.keys().isdisjoint(name)
    if is_coloured_emoji or not (font := _font_with(character)):
        _draw_token(glyph, character, name)
    else:
        # A glyph that is wider than its cell is squeezed into it.
        glyph = glyph.resize((max(glyph.width, int(font.getlength(character))), glyph.height))
        ImageDraw.Draw(glyph).text((glyph.width / 2, BASELINE), character, ink, font, "ms")
    return glyph.resize(size, Image.Resampling.BOX)


def _draw_token(glyph: Image.Image, character: str, name: Sequence[str]) -> None:
    """Stand in for a character that no font has, so that different ones still look different."""
    hue = zlib.crc32(character.encode()) % 360 / 360
    red, green, blue = (round(255 * share) for share in colorsys.hsv_to_rgb(hue, 0.5, 0.95))
    colour = next((NAMED_COLOURS[one] for one in name if one in NAMED_COLOURS), (red, green, blue))
    pen, (width, height) = ImageDraw.Draw(glyph), glyph.size
    radius = height / 2 if "CIRCLE" in name else height / 8
    pen.rounded_rectangle((5, 5, width - 6, height - 6), radius, colour)
    if not (NAMED_COLOURS.keys() & name and {"CIRCLE", "SQUARE"} & {*name}):
        # A name such as CJK UNIFIED IDEOGRAPH-5C06 differs from its neighbours' only at the end.
        word = name[-1] if name else f"-{ord(character):X}"
        label = word[-2:] if "-" in word else word[:2].capitalize()
        pen.text((width / 2, height / 2), label, BACKGROUND, font_of(width / 2), "mm")


@cache
def _font_with(character: str) -> ImageFont.FreeTypeFont | None:
    for name in FONTS:
        path = f"{get_data_path()}/fonts/ttf/{name}.ttf"
        if get_font(path).get_char_index(ord(character)):
            return ImageFont.truetype(path, FONT_PIXELS)
    return None
