"""Compile a verb's loop with numba. Only this module and `linking` import it."""

import logging
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numba.extending
import numpy as np
from numba.core import caching, cgutils
from numba.core.runtime.nrt import rtsys

from calibrate.errors import GameError
from calibrate.kit.geometry import floor
from calibrate.kit.linking import (
    CACHE_ERRORS,
    HelperCompiler,
    HelperFile,
    LoopCompiler,
    helper_file,
)
from calibrate.kit.loop import Loop
from calibrate.kit.records import COMPILABLE, Record, overwrite, wipe

# An overrun of a list would silently overwrite the next field, so bounds are checked. Without
# numba's runtime nothing can allocate, and no time goes on counting references.
OPTIONS: dict[str, Any] = {"boundscheck": True, "_nrt": False, "no_cfunc_wrapper": True}
FIND_THE_LINE = "To see the line, run it again with NUMBA_DISABLE_JIT=1 in the environment."

_types: Any = numba.types
_extending: Any = numba.extending
_utilities: Any = cgutils
_config: Any = numba.config
IS_JIT_OFF = bool(_config.DISABLE_JIT)


@_extending.type_callable(overwrite)
def _type_overwrite(context: Any) -> Callable[[Any, Any], Any]:
    return lambda record, source: _types.none if record == source else None


@_extending.lower_builtin(overwrite, _types.Record, _types.Record)
def _lower_overwrite(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    size = context.get_constant(_types.intp, signature.args[0].size)
    _utilities.raw_memcpy(builder, values[0], values[1], size, 1)
    return context.get_dummy_value()


@_extending.type_callable(wipe)
def _type_wipe(context: Any) -> Callable[[Any], Any]:
    return lambda record: _types.none


@_extending.lower_builtin(wipe, _types.Record)
def _lower_wipe(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    size = context.get_constant(_types.intp, signature.args[0].size)
    _utilities.memset(builder, builder.bitcast(values[0], _utilities.voidptr_t), size, 0)
    return context.get_dummy_value()


@_extending.type_callable(floor)
def _type_floor(context: Any) -> Callable[[Any], Any]:
    return lambda value: _types.float64(_types.float64)


@_extending.lower_builtin(floor, _types.float64)
def _lower_floor(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    double = values[0].type
    whole = builder.call(builder.module.declare_intrinsic("llvm.floor", [double]), values)
    # This turns -0.0 into 0.0, as the trip through an integer does.
    return builder.fadd(whole, double(0.0))


class CacheLocator(caching.UserProvidedCacheLocator):
    """The folder is named by the code, so the path and the date of the source do not count."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return ""

    def get_source_stamp(self) -> None:
        return None

    def ensure_cache_path(self) -> None:
        """A folder that cannot be written can still be read."""


class _Cache(caching.FunctionCache):
    def load_overload(self, signature: object, context: object) -> Any:
        """Numba would first import all that it can compile, which finished code has no use for."""
        cache: Any = self
        # A user's own `njit` function may allocate, and without this it would crash.
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)


def compile_loop(
    loop: Loop, verb: str, arguments: Sequence[type[Record]], folder: Path, file_for: HelperFile
) -> Loop:
    """Load the loop from `folder`, or compile it into there. `file_for` places its helpers."""
    options = OPTIONS | {"forceinline": True, "pipeline_class": HelperCompiler}
    for function in COMPILABLE:
        _extending.register_jitable(**options)(function)
    COMPILABLE.clear()
    helper_file.set(file_for)

    # Cached code is linked by name, so no two loops may share one.
    loop.__qualname__ = loop.__name__ = f"play_{folder.name}"
    dtypes = [np.dtype(record) for record in arguments]
    try:
        entry_point = _load_or_compile(loop, tuple(map(numba.from_dtype, dtypes)), folder)
    except numba.core.errors.NumbaError as error:
        raise GameError(
            f"The level type `{verb}` does not compile. Check that every function which its "
            f"rules, bodies and bot call is marked @compiled, and makes no list.\n{_cause(error)}"
        ) from error
    except KeyError as error:
        # This is how numba reports a misspelt field.
        problem = f"The level type `{verb}` uses a field `{error.args[0]}` that its record lacks."
        raise GameError(f"{problem} {FIND_THE_LINE}") from error

    # The loop takes only their addresses, and NumPy would spell out every field on each call.
    opaque = [np.dtype([("bytes", np.uint8, dtype.itemsize)]) for dtype in dtypes]

    def call(*records: Any) -> None:
        views = zip(records, opaque, strict=True)
        try:
            entry_point(*(np.frombuffer(record, dtype)[0] for record, dtype in views))
        except (IndexError, ZeroDivisionError) as error:
            error.add_note(f"This was in the compiled code of `{verb}`. {FIND_THE_LINE}")
            raise

    return call


def _load_or_compile(loop: Loop, signature: object, folder: Path) -> Any:
    jit: Any = numba.njit(nogil=True, pipeline_class=LoopCompiler, **OPTIONS)
    dispatcher, usual = jit(loop), (_config.CACHE_DIR, _config.CACHE_LOCATOR_CLASSES)
    _config.CACHE_DIR, _config.CACHE_LOCATOR_CLASSES = str(folder), f"{__name__}.CacheLocator"
    dispatcher._cache = _Cache(loop)  # type: ignore[no-untyped-call]
    _config.CACHE_DIR, _config.CACHE_LOCATOR_CLASSES = usual
    try:
        return dispatcher.compile(signature)
    except CACHE_ERRORS:
        logging.getLogger("calibrate").warning(
            f"The cache of compiled code in {folder.parent} cannot be used, so this run is slower. "
            "If that goes on, set CALIBRATE_CACHE_DIR to a folder that you can write to."
        )
        shutil.rmtree(folder, ignore_errors=True)
        return (dispatcher if dispatcher.signatures else jit(loop)).compile(signature)


# CPython takes its stack in 16 kB pieces, and frees one whenever a call returns across its edge.
# Numba's deep calls do so all the time. One outsize frame brings a piece with room for them all.
_load_or_compile.__code__ = _load_or_compile.__code__.replace(co_stacksize=2**15)


def _cause(error: Exception) -> str:
    """Numba wraps the cause once for each call on the way to it, and spells out every record."""
    from rich.text import Text

    innermost = Text.from_ansi(str(error)).plain.rpartition("(step: nopython frontend)")[2]
    to_the_line_at_fault = re.split(r"(?m)^ *\^$", innermost)[0]
    lines = re.sub(r"Record\(.*\)", "…)", to_the_line_at_fault).splitlines()
    return "\n".join(line.strip() for line in lines if line.strip())
