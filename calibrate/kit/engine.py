"""A verb's compiled loop, cached so that it cannot go stale.

Numba watches only the file of the function that it caches, and misses an edit to any helper. So
each version of a verb's code has a folder of its own, named by a hash of all of that code.
"""

import platform
import shutil
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from calibrate.kit.digests import KIT_FOLDER, code_digest, digest_of
from calibrate.kit.loop import Batch, Loop, Tape, make_loop
from calibrate.kit.records import Record
from calibrate.kit.verb import AnyVerb

# Enough to undo an edit, or change branch and back, without compiling again.
VERSIONS_KEPT = 3


class Engine:
    """Runs one verb of the project at `root`."""

    def __init__(self, verb: AnyVerb, root: Path) -> None:
        self.verb = verb
        self.digest = code_digest(verb, root)
        self._versions = root / ".calibrate" / "compiled" / verb.name
        self._loop: Loop | None = None

    @cached_property
    def _folder(self) -> Path:
        from importlib.metadata import version

        tools = (version("numba"), sys.version, platform.machine(), str(KIT_FOLDER))
        return self._versions / digest_of(self.digest, *tools)

    @property
    def is_cached(self) -> bool:
        return any(self._folder.glob("*/*.nbc"))

    def loop(self, level: Record, state: Record) -> Loop:
        """The loop for levels like this one, compiled or loaded on first use."""
        if self._loop is None:
            from calibrate.kit.native import compile_loop

            records = (type(level), type(state), type(state), self.verb.memory, Batch, Tape)
            self._loop = compile_loop(make_loop(self.verb), self.verb.name, records, self._folder)
            self._prune()
        return self._loop

    def _prune(self) -> None:
        # Another process may be pruning too, and a cache that cannot be tidied still works.
        with suppress(OSError):
            if self._folder.is_dir():
                self._folder.touch()
            by_age = sorted(self._versions.iterdir(), key=lambda folder: folder.stat().st_mtime)
            for folder in by_age[:-VERSIONS_KEPT]:
                shutil.rmtree(folder)
