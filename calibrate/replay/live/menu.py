"""The legal moves and the commands as a person reads them, and what a typed line means."""

import difflib
import re
import shutil
from collections.abc import Sequence

from rich.cells import cell_len

from calibrate.phrases import count

COMMANDS = ("undo", "restart", "give up", "skip", "quit", "moves", "help")
MOST_OFFERED, MOST_LISTED = 40, 400


class Menu:
    """A move's name always means that move, be it `7` or `quit`.

    `#7` is always the seventh move and `/quit` the command, and they are shown so where it matters.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._keys = [_key(name) for name in names]
        self._number_mark = "#" * any(key.isdecimal() for key in self._keys)
        self._command_mark = "/" * any(key in COMMANDS for key in self._keys)

    def moves_meant(self, typed: str) -> list[int]:
        """One move, or none, or several that share the name."""
        number = re.fullmatch(r"(#?)([0-9]{1,9})", typed)
        if number and (number[1] or not self._number_mark):
            return [int(number[2]) - 1] if 1 <= int(number[2]) <= len(self.names) else []
        key = _key(typed)
        exact = [move for move, name in enumerate(self.names) if name == typed]
        return exact or [move for move, known in enumerate(self._keys) if key and known == key]

    def command_meant(self, typed: str) -> tuple[str | None, str]:
        """The command, and any text after `moves`."""
        words = _key(typed.removeprefix("/"))
        first, _, rest = words.partition(" ")
        if first == "moves":
            return first, rest
        words = {"?": "help", "giveup": "give up", "exit": "quit"}.get(words, words)
        return words if words in COMMANDS else None, ""

    def spell(self, command: str) -> str:
        return self._command_mark + command

    def offer(self) -> str:
        if len(self.names) <= MOST_OFFERED:
            return self.listing(range(len(self.names)))
        return (
            f"{self.listing(range(MOST_OFFERED // 4))}\nThere are {len(self.names):,} moves. Type "
            f"one, or `{self.spell('moves')} TEXT` to list those that contain TEXT."
        )

    def search(self, text: str) -> str:
        found = self._containing(text)
        if not found:
            return f"No legal move contains `{text}`." if text else "There is no legal move."
        if len(found) <= MOST_LISTED:
            return self.listing(found)
        return (
            f"{self.listing(found[:MOST_LISTED])}\nThose are the first {MOST_LISTED} of "
            f"{count(len(found), 'move')}. Add more text to narrow them down."
        )

    def refusal(self, typed: str) -> str:
        """It suggests and never guesses, since a wrong move may lose the level."""
        key = _key(typed)[:80]
        near = self._containing(key) if key else []
        near = near or [*map(self._keys.index, difflib.get_close_matches(key, {*self._keys}))]
        problem = f"`{typed:.60}` is not a legal move."
        if near:
            return f"{problem} Did you mean:\n{self.listing(near[: MOST_OFFERED // 4])}"
        return f"{problem} Type a move's number or name, or `{self.spell('help')}`."

    def listing(self, moves: Sequence[int]) -> str:
        """In as many columns as fit."""
        digits = len(str(max(moves) + 1)) + len(self._number_mark)
        items = [
            f"{f'{self._number_mark}{move + 1}':>{digits}}. {self.names[move]}" for move in moves
        ]
        width = max(map(cell_len, items)) + 3
        across = max((shutil.get_terminal_size().columns - 2) // width, 1)
        padded = [item + " " * (width - cell_len(item)) for item in items]
        rows = ("".join(padded[first : first + across]) for first in range(0, len(items), across))
        return "\n".join(f"  {row.rstrip()}" for row in rows)

    def _containing(self, text: str) -> list[int]:
        return [move for move, key in enumerate(self._keys) if text in key]


def _key(name: str) -> str:
    """`(3, 'Left')` may be typed as `3 left`."""
    return " ".join(re.sub(r"""[,()\[\]'"]""", " ", name.casefold()).split())
