"""Compile a verb's loop with numba. This is the only module that imports it."""

import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, event
from numba.extending import lower_builtin, register_jitable, type_callable
from rich.text import Text

from calibrate.errors import GameError
from calibrate.kit.loop import Loop
from calibrate.kit.records import COMPILABLE, Record, overwrite, wipe

# An overrun of a list would silently overwrite the next field, so bounds are checked. Without
# numba's runtime nothing can allocate, and no time goes on counting references.
OPTIONS: dict[str, Any] = {"boundscheck": True, "_nrt": False, "no_cfunc_wrapper": True}
FIND_THE_LINE = "To see the line, run it again with NUMBA_DISABLE_JIT=1 in the environment."

_types: Any = numba.types
_type_callable: Any = type_callable
_lower_builtin: Any = lower_builtin
_register: Any = register_jitable
_utilities: Any = cgutils
_config: Any = numba.config


def _type_overwrite(context: Any) -> Callable[[Any, Any], Any]:
    return lambda record, source: _types.none if record == source else None


def _lower_overwrite(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    size = context.get_constant(_types.intp, signature.args[0].size)
    _utilities.raw_memcpy(builder, values[0], values[1], size, 1)
    return context.get_dummy_value()


def _type_wipe(context: Any) -> Callable[[Any], Any]:
    return lambda record: _types.none


def _lower_wipe(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    size = context.get_constant(_types.intp, signature.args[0].size)
    _utilities.memset(builder, builder.bitcast(values[0], _utilities.voidptr_t), size, 0)
    return context.get_dummy_value()


_type_callable(overwrite)(_type_overwrite)
_type_callable(wipe)(_type_wipe)
_lower_builtin(overwrite, _types.Record, _types.Record)(_lower_overwrite)
_lower_builtin(wipe, _types.Record)(_lower_wipe)


class _Announcer(event.Listener):
    """Says that a verb is being compiled, which numba does only when its cache is of no use."""

    def __init__(self, verb: str) -> None:
        self._unannounced = [verb]

    def on_start(self, event: object) -> None:
        if self._unannounced:
            logging.getLogger("calibrate").info("Compiling %s…", self._unannounced.pop())

    def on_end(self, event: object) -> None:
        """Numba requires this method."""


def compile_loop(loop: Loop, verb: str, arguments: Sequence[type[Record]], folder: Path) -> Loop:
    """Load the loop from `folder`, or compile it into there. With the JIT off, leave it be."""
    if _config.DISABLE_JIT:
        return loop
    for function in COMPILABLE:
        _register(forceinline=True, **OPTIONS)(function)
    COMPILABLE.clear()

    # Cached code is linked by name, so no two loops may share one.
    loop.__qualname__ = loop.__name__ = f"play_{folder.name}"
    dispatcher: Any = numba.njit(nogil=True, **OPTIONS)(loop)
    usual_folder, _config.CACHE_DIR = _config.CACHE_DIR, str(folder)
    try:
        dispatcher.enable_caching()
    finally:
        _config.CACHE_DIR = usual_folder
    dtypes = [np.dtype(record) for record in arguments]
    try:
        with event.install_listener("numba:compile", _Announcer(verb)):
            entry_point = dispatcher.compile(tuple(map(numba.from_dtype, dtypes)))
    except numba.core.errors.NumbaError as error:
        raise GameError(
            f"The verb `{verb}` does not compile. Check that every function which its rules, "
            f"bodies and bot call is marked @compiled, and makes no list.\n{_cause(error)}"
        ) from error
    except KeyError as error:
        # This is how numba reports a misspelt field.
        problem = f"The verb `{verb}` uses a field `{error.args[0]}` that its record lacks."
        raise GameError(f"{problem} {FIND_THE_LINE}") from error

    def call(*records: Any) -> None:
        views = zip(records, dtypes, strict=True)
        try:
            entry_point(*(np.frombuffer(record, dtype)[0] for record, dtype in views))
        except (IndexError, ZeroDivisionError) as error:
            error.add_note(f"This was in the compiled code of `{verb}`. {FIND_THE_LINE}")
            raise

    return call


def _cause(error: Exception) -> str:
    """Numba wraps the cause once for each call on the way to it, and spells out every record."""
    innermost = Text.from_ansi(str(error)).plain.rpartition("(step: nopython frontend)")[2]
    to_the_line_at_fault = re.split(r"(?m)^ *\^$", innermost)[0]
    lines = re.sub(r"Record\(.*\)", "…)", to_the_line_at_fault).splitlines()
    return "\n".join(line.strip() for line in lines if line.strip())
