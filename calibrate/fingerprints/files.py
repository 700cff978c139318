"""Hash whole files: those that calibrate.toml names, or those that a Python game reads."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Mapping, Set
from pathlib import Path, PurePath

from calibrate.fingerprints import text_digest
from calibrate.fingerprints.modules import is_library_file, is_project_file, loaded_digests


def matching(pattern: str, root: Path) -> Iterable[Path]:
    """What a file's name, a folder's name or a glob pattern stands for."""
    named = root / pattern
    within = (glob.escape(pattern) if named.exists() else pattern) + "/**" * named.is_dir()
    # Unlike Path.glob this skips hidden files, such as an editor's swap files.
    names = glob.glob(within, root_dir=root, recursive=True)  # noqa: PTH207
    return ((root / name).resolve() for name in names if "__pycache__" not in name)


def file_digests(paths: Iterable[Path], ignored: list[Path]) -> dict[Path, str]:
    counted = (path for path in paths if not any(map(path.is_relative_to, ignored)))
    return {path: text_digest(path.read_bytes()) for path in counted if path.is_file()}


def is_editor_file(path: Path) -> bool:
    """Whether Godot or Unity wrote it beside a source file, on opening the project."""
    if path.suffix == ".meta":
        return b"guid" in path.read_bytes()
    return path.suffix in (".uid", ".import", ".translation") and len(path.suffixes) > 1


def combined_digest(root: Path, digests: Mapping[Path, str]) -> str:
    """One hash of many files, the same wherever the project lies."""
    named = sorted((_name_from(root, path), digest) for path, digest in digests.items())
    return text_digest(repr(named).encode())


def _name_from(root: PurePath, path: PurePath) -> str:
    try:
        return type(path)(os.path.relpath(path, root)).as_posix()
    except ValueError:
        # No relative path leads to another drive, and its letter differs between machines.
        return "/".join(("", *path.parts[1:]))


class SourceWatcher:
    """Notes the source that a Python game reads until it has described itself."""

    def __init__(self, root: Path, ignored: list[Path]) -> None:
        self.watching = True
        self._root, self._ignored = root, ignored
        self._opened: set[str] = set()
        self._tools_modules = set(sys.modules)
        sys.addaudithook(self._note)

    def digests_by_verb(self, target: str, verbs: Set[str]) -> dict[str, str | None]:
        opened = (Path(path).resolve() for path in self._opened)
        paths = {path for path in opened if is_project_file(path, self._root)}
        # A module of the game's package may be imported only once play has begun.
        paths.update((self._root / re.split("[.:]", target)[0]).rglob("*.py"))
        for name in sys.modules.keys() - self._tools_modules:
            origin = getattr(getattr(sys.modules[name], "__spec__", None), "origin", None) or ""
            if origin.endswith(".py") and not is_library_file(path := Path(origin).resolve()):
                paths.add(path)
        digests = file_digests((path for path in paths if path.suffix != ".pyc"), self._ignored)
        digests |= {path: ran for path, ran in loaded_digests().items() if path in digests}
        return {verb: self._digest(_without_other_verbs(digests, verb, verbs)) for verb in verbs}

    def _digest(self, digests: dict[Path, str]) -> str | None:
        """A module outside the project lies elsewhere on each machine, so its path is left out."""
        own = {path: digests[path] for path in digests if path.is_relative_to(self._root)}
        if outside := sorted(digests[path] for path in digests.keys() - own.keys()):
            return text_digest(repr([combined_digest(self._root, own), *outside]).encode())
        return combined_digest(self._root, own) if own else None

    def _note(self, event: str, arguments: tuple[object, ...]) -> None:
        if self.watching and event == "open":
            path, _, flags = arguments
            writes = isinstance(flags, int) and flags & (os.O_WRONLY | os.O_RDWR)
            if isinstance(path, str | os.PathLike) and not writes:
                self._opened.add(os.fsdecode(path))


def _without_other_verbs(digests: dict[Path, str], verb: str, verbs: Set[str]) -> dict[Path, str]:
    """A module named after another verb does not count, unless a verb's module mentions it."""
    modules = [path for path in digests if path.suffix == ".py" and path.stem in verbs]
    if not any(path.stem == verb for path in modules):
        return digests

    def is_shared(module: Path) -> bool:
        name = re.compile(rb"\b" + re.escape(module.stem.encode()) + rb"\b")
        return any(name.search(other.read_bytes()) for other in modules if other != module)

    others = {path for path in modules if path.stem != verb and not is_shared(path)}
    return {path: digest for path, digest in digests.items() if path not in others}
