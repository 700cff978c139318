"""A game's text, made safe for a terminal. Of all escape codes, only colours are kept."""

import os
import re
import sys

_COLOUR = re.compile(r"(\x1b\[[0-9;]{0,40}m)")
_UNSAFE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]"  # moves the cursor, or clears the screen
    r"|\x1b[\]PX^_][^\x07\x1b\n]*(\x07|\x1b\\)"  # sets a title, a link or the clipboard
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
    r"|[\u2028-\u202e\u2066-\u2069]"  # breaks or reverses a line
)
_PLAIN_COLOURS = "\x1b[0m"


def safe_picture(picture: str) -> str:
    parts = _COLOUR.split(picture)
    parts[::2] = [_UNSAFE.sub("", part) for part in parts[::2]]
    return "".join(parts).strip("\n")


def safe_name(name: str) -> str:
    """On one line, with no colours."""
    return " ".join(_UNSAFE.sub("", name).split())


def for_terminal(picture: str) -> str:
    """A `safe_picture`, indented. Its colours reach only a terminal, and end with it."""
    plain = _COLOUR.sub("", picture)
    is_coloured = plain != picture and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    shown = picture + _PLAIN_COLOURS if is_coloured else plain
    return "\n".join(f"  {line.expandtabs()}".rstrip() for line in shown.split("\n"))
