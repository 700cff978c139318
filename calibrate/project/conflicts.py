"""The markers that git leaves in a file that it could not merge."""

import re
from typing import NamedTuple

_CONFLICT = re.compile(
    r"^<{7,}(?: [^\n]*)?\n(?P<ours>.*?)"
    r"(?:^\|{7,}(?: [^\n]*)?\n(?P<base>.*?))?"
    r"^={7,}\n(?P<theirs>.*?)^>{7,}(?: [^\n]*)?$\n?",
    re.MULTILINE | re.DOTALL,
)
_MARKER = re.compile(r"^(?:<{7,}|>{7,})(?: |$)", re.MULTILINE)


class ConflictSides(NamedTuple):
    """The whole file as each side would have it. `base` has only the lines that both began from.

    Git writes those only in its `diff3` and `zdiff3` styles.
    """

    ours: str
    theirs: str
    base: str


def conflict_line(text: str) -> int | None:
    """The line of the first marker."""
    marker = _MARKER.search(text)
    return text.count("\n", 0, marker.start()) + 1 if marker else None


def conflict_sides(text: str) -> ConflictSides:
    base = "".join(found["base"] or "" for found in _CONFLICT.finditer(text))
    return ConflictSides(_CONFLICT.sub(r"\g<ours>", text), _CONFLICT.sub(r"\g<theirs>", text), base)
