"""Fingerprints from source files, for a game that does not work out its own."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from calibrate.games.interface import Description, Level
from calibrate.project.sources import (
    is_library_file,
    is_project_file,
    module_digest,
    project_modules,
    text_digest,
)


def with_fingerprints(
    description: Description, fingerprint: Callable[[Level], str | None]
) -> Description:
    levels = tuple(
        level.model_copy(update={"fingerprint": fingerprint(level)}) for level in description.levels
    )
    return description.model_copy(update={"levels": levels})


def digest_files(root: Path, digests: Mapping[Path, str]) -> str:
    """One hash of many files, the same wherever the project lies."""
    names = {Path(os.path.relpath(path, root)).as_posix(): digests[path] for path in digests}
    return text_digest(repr(sorted(names.items())).encode())


def file_digests(paths: Iterable[Path], ignored: Iterable[Path]) -> dict[Path, str]:
    ignored = list(ignored)
    counted = (path for path in paths if not any(map(path.is_relative_to, ignored)))
    return {path: text_digest(path.read_bytes()) for path in counted if path.is_file()}


class SourceWatcher:
    """Notes the source that a Python game reads until it has described itself."""

    def __init__(self, root: Path, ignored: list[Path]) -> None:
        self._root = root
        self._ignored = ignored
        self._opened: set[str] = set()
        self._tools_modules = set(sys.modules)
        self._watching = True
        sys.addaudithook(self._note)

    def fingerprinted(self, description: Description, target: str) -> Description:
        self._watching = False
        if all(level.fingerprint for level in description.levels):
            return description
        digests = self._digests(target)
        verbs = {level.verb for level in description.levels}
        by_verb = {verb: self._digest(_without_other_verbs(digests, verb, verbs)) for verb in verbs}
        return with_fingerprints(
            description, lambda level: level.fingerprint or by_verb[level.verb]
        )

    def _digest(self, digests: dict[Path, str]) -> str | None:
        """A module outside the project lies elsewhere on each machine, so its path is left out."""
        own = {path: digests[path] for path in digests if path.is_relative_to(self._root)}
        if outside := sorted(digests[path] for path in digests.keys() - own.keys()):
            return text_digest(repr([digest_files(self._root, own), *outside]).encode())
        return digest_files(self._root, own) if own else None

    def _note(self, event: str, arguments: tuple[object, ...]) -> None:
        if self._watching and event == "open":
            path, _, flags = arguments
            writes = isinstance(flags, int) and flags & (os.O_WRONLY | os.O_RDWR)
            if isinstance(path, str | os.PathLike) and not writes:
                self._opened.add(os.fsdecode(path))

    def _digests(self, target: str) -> dict[Path, str]:
        opened = (Path(path).resolve() for path in self._opened)
        paths = {path for path in opened if is_project_file(path, self._root)}
        # A module of the game's package may be imported only once play has begun.
        paths.update((self._root / re.split("[.:]", target)[0]).rglob("*.py"))
        for name in sys.modules.keys() - self._tools_modules:
            origin = getattr(getattr(sys.modules[name], "__spec__", None), "origin", None) or ""
            if origin.endswith(".py") and not is_library_file(path := Path(origin).resolve()):
                paths.add(path)
        digests = file_digests((path for path in paths if path.suffix != ".pyc"), self._ignored)
        for module in project_modules():
            if (path := Path(str(module.__file__)).resolve()) in digests:
                digests[path] = module_digest(module)
        return digests


def _without_other_verbs(digests: dict[Path, str], verb: str, verbs: set[str]) -> dict[Path, str]:
    """A module named after another verb does not count, unless a verb's module mentions it."""
    modules = [path for path in digests if path.suffix == ".py" and path.stem in verbs]
    if not any(path.stem == verb for path in modules):
        return digests

    def is_shared(module: Path) -> bool:
        name = re.compile(rb"\b" + re.escape(module.stem.encode()) + rb"\b")
        return any(name.search(other.read_bytes()) for other in modules if other != module)

    others = {path for path in modules if path.stem != verb and not is_shared(path)}
    return {path: digest for path, digest in digests.items() if path not in others}
