"""Commands as the user's shell reads them: a POSIX shell, or on Windows cmd.exe and PowerShell."""

import re
import shlex
import sys
from pathlib import Path

ON_WINDOWS = sys.platform == "win32"
_PLAIN_WORD = re.compile(r"[\w+=:./\\-]+")


def command_line(*words: object) -> str:
    """A command, or some of its words, for the user to paste."""
    return " ".join(map(_for_windows if ON_WINDOWS else shlex.quote, map(str, words)))


def quoted(word: str) -> str:
    """Always in quotes, which show where it ends in a sentence."""
    return _in_quotes(word) if ON_WINDOWS else "'" + word.replace("'", r"'\''") + "'"


def change_folder(folder: Path) -> str:
    # cmd.exe's `cd` stays on its drive, and PowerShell's has no `/d`. Both have `pushd`.
    leaves_drive = folder.drive not in ("", Path.cwd().drive)
    return command_line("pushd" if leaves_drive else "cd", folder)


def batch_command_line(*words: str) -> str:
    """A batch file and its arguments, which it splits at `=` as well as at spaces."""
    return " ".join(_in_quotes(word) if "=" in word else _for_windows(word) for word in words)


def _for_windows(word: str) -> str:
    return word if _PLAIN_WORD.fullmatch(word) else _in_quotes(word)


def _in_quotes(word: str) -> str:
    # cmd.exe expands %NAME% even between quotes, but knows no variable called "NAME".
    parts = word.split("%") if word.count("%") > 1 else [word]
    # A backslash is an escape only before a quote. A doubled quote leaves cmd.exe in the string.
    escaped = (re.sub(r'(\\+)(?="|\Z)', r"\1\1", part).replace('"', '""') for part in parts)
    return "%".join(f'"{part}"' for part in escaped)
