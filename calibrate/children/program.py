"""Find the program that a game's command names, so that one calibrate.toml suits every system."""

import errno
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from calibrate import shell

BATCH_SUFFIXES = (".bat", ".cmd")
PYTHONS = ("python", "python3")


def runnable(command: Sequence[str], folder: Path) -> list[str] | str:
    """The command as `subprocess` needs it, to be run in `folder`."""
    name, *arguments = command
    if name in PYTHONS:
        return [_python(name) or sys.executable, *arguments]
    if not shell.ON_WINDOWS:
        return list(command)
    # Windows itself would look for an .exe alone, and from the tool's folder, not the game's.
    is_bare = Path(name).name == name
    program = _find(name, [folder, *map(Path, os.get_exec_path())] if is_bare else [folder])
    if program is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    if not program.lower().endswith(BATCH_SUFFIXES):
        return [program, *arguments]
    line = shell.batch_command_line(program, *arguments)
    return f'"{os.environ["COMSPEC"]}" /d /v:off /s /c "{line}"'


def _python(name: str) -> str | None:
    if not shell.ON_WINDOWS:
        return name if shutil.which(name) else None
    # A Windows environment has no `python3`, and the one in WindowsApps may only open the Store.
    folders = map(Path, os.get_exec_path())
    return _find("python.exe", [folder for folder in folders if folder.name != "WindowsApps"])


def _find(name: str, folders: Sequence[Path]) -> str | None:
    """A file with no suffix is passed over: Flutter keeps a POSIX script beside its dart.bat."""
    suffixes = (".exe", ".com", *BATCH_SUFFIXES, *[""] * bool(Path(name).suffix))
    paths = (folder / f"{name}{suffix}" for folder in folders for suffix in suffixes)
    # Unlike Path's, this test does not fail on a folder that may not be read.
    return next((str(path.absolute()) for path in paths if os.path.isfile(path)), None)  # noqa: PTH113
