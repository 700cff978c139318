"""What identifies a verb's code, and its compiled loop in a cache that all projects share.

Numba watches only the file of the function that it caches, and misses an edit to any helper. So
each version of a verb's code has a folder of its own, named by a hash of all of that code.
"""

import dis
import logging
import os
import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache, cached_property
from glob import glob
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

from filelock import FileLock
from platformdirs import user_cache_path

from calibrate.fingerprints import digest_of, text_digest
from calibrate.fingerprints.code import definitions_digest, module_digests
from calibrate.kit.loop import Batch, Loop, RolloutBuffer, make_loop
from calibrate.kit.records import Record
from calibrate.kit.verb import AnyVerb

# Stands for the kit in fingerprints. Change it, to any new text, when a trial could play otherwise.
# The first is the hash of the source of release 0.1.0, so that what was measured then still holds.
BEHAVIOUR_VERSION = "254db05dcf9a87f6"
LOOPS_KEPT, KITS_KEPT = 200, 10
# Taken on import, so that it is of the kit that runs.
_KIT_SOURCE = [text_digest(p.read_bytes()) for p in sorted(Path(__file__).parent.glob("*.py"))]


def rules_digest(verb: AnyVerb) -> str:
    """Of only what playback depends on, since recordings outlive edits to a bot or a comment."""
    return definitions_digest((verb.build, verb.respond, verb.advance, verb.bodies, verb.kinds))


class Engine:
    """Runs one verb of the project at `root`. `digest` is its part of a level's fingerprint."""

    def __init__(self, verb: AnyVerb, root: Path) -> None:
        parts = (verb.build, verb.respond, verb.advance, verb.bodies, verb.bot)
        self.verb, self._root = verb, root
        self.digest = digest_of(BEHAVIOUR_VERSION, verb.name, module_digests(parts, root))
        self._loop: Loop | None = None

    @cached_property
    def _cache(self) -> Path:
        try:
            named = os.environ.get("CALIBRATE_CACHE_DIR")
            home = Path(named or user_cache_path("calibrate", appauthor=False)).expanduser()
        except RuntimeError:
            # A container's user may have no home folder.
            home = self._root / ".calibrate"
        return home.resolve() / "compiled"

    @cached_property
    def _folder(self) -> Path:
        name = digest_of(self.digest, _tools(), *_compiled_in(make_loop(self.verb), set()))
        return self._cache / f"loop_{name}"

    def _helper_file(self, function: FunctionType, variant: str) -> Path | None:
        """The kit's own functions are the same in every loop, so they are compiled once."""
        if not function.__module__.startswith("calibrate."):
            return None
        name = digest_of(function.__qualname__, variant, *_compiled_in(function, set()))
        return self._cache / f"kit_{_tools()}" / name

    @property
    def is_cached(self) -> bool:
        return bool(glob("*.nbc", root_dir=self._folder))  # noqa: PTH207 (this one cannot fail)

    def loop(self, level: Record, state: Record) -> Loop:
        """The loop for levels like this one, compiled or loaded on first use."""
        from calibrate.kit.native import IS_JIT_OFF, compile_loop

        verb, loop = self.verb, self._loop or make_loop(self.verb)
        if self._loop or IS_JIT_OFF:
            return loop
        with ExitStack() as held:
            # A cache that cannot be locked or tidied may still be read.
            with suppress(OSError):
                # Numba renames whole files into place, so only compiling needs the lock.
                if not self.is_cached:
                    held.enter_context(FileLock(self._folder / "lock"))
                os.utime(self._folder)
                for pattern, kept in (("loop_*", LOOPS_KEPT), ("kit_*", KITS_KEPT)):
                    for folder in sorted(self._cache.glob(pattern), key=os.path.getmtime)[:-kept]:
                        shutil.rmtree(folder)
            if not self.is_cached:
                logging.getLogger("calibrate").info("Compiling %s…", verb.name)
            records = (type(level), type(state), type(state), verb.memory, Batch, RolloutBuffer)
            self._loop = compile_loop(loop, verb.name, records, self._folder, self._helper_file)
        return self._loop


@cache
def _tools() -> str:
    from importlib.metadata import version

    return digest_of(version("numba"), sys.version, platform.machine(), _KIT_SOURCE)


@cache
def _names_read(code: CodeType) -> list[list[str]]:
    """Each global or enclosed name, with the attributes that follow it. Verbs share many."""
    paths: list[list[str]] = []
    path: list[str] = []
    for op in dis.get_instructions(code):
        if op.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            paths.append(path := [op.argval])
        elif op.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            path.append(op.argval)
        elif op.opname != "EXTENDED_ARG":
            path = []
    return paths


def _compiled_in(value: object, seen: set[object]) -> Iterator[object]:
    """The code and constants that a function reaches, which numba freezes into the loop.

    Two projects with the same source may differ in these, as by a number read from a data file.
    """
    if isinstance(value, FunctionType) and value not in seen:
        seen.add(value)
        yield value.__code__.co_code, value.__code__.co_names
        cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
        scope = value.__globals__ | {name: cell.cell_contents for name, cell in cells}
        for name, *attributes in _names_read(value.__code__):
            named = scope.get(name)
            for attribute in attributes:
                if not isinstance(named, ModuleType | type):
                    break
                named = getattr(named, attribute, None)
            yield from _compiled_in(named, seen)
        yield from _compiled_in((value.__code__.co_consts, value.__defaults__), seen)
    elif isinstance(value, tuple):
        yield [list(_compiled_in(item, seen)) for item in value]
    elif isinstance(value, int | float | str):
        yield value
    elif hasattr(type(value), "tolist"):
        yield value.tolist()  # type: ignore[attr-defined]
