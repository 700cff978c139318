"""Records and functions that are plain Python until a verb is compiled.

Nothing here imports numba. A record is a C struct, so Python and compiled code share one copy.
"""

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

Function = TypeVar("Function", bound=Callable[..., object])
SomeRecord = TypeVar("SomeRecord", bound="Record")

COMPILABLE: list[Callable[..., object]] = []
_SCALARS = {float: ctypes.c_double, int: ctypes.c_int64, bool: ctypes.c_bool}


def compiled(function: Function) -> Function:
    """Let compiled code call this function. Python calls it just as it is written."""
    COMPILABLE.append(function)
    return function


def _c_type(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        inner, note = get_args(hint)
        return _c_type(get_args(inner)[0]) * note if get_origin(inner) is list else _c_type(inner)
    if hint in _SCALARS:
        return _SCALARS[hint]
    if isinstance(hint, _RecordType):
        return hint
    raise TypeError(
        f"A record cannot hold {hint}. "
        "Use float, int, bool, a Record, or Annotated[list[one of those], length]."
    )


class _RecordType(type(ctypes.Structure)):  # type: ignore[misc]
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, object]) -> Any:
        # Without slots, a misspelt field would be set on the Python object and never be played.
        return super().__new__(cls, name, bases, {**body, "__slots__": ()})

    def __init__(self, name: str, bases: tuple[type, ...], body: dict[str, object]) -> None:
        super().__init__(name, bases, body)
        if hints := get_type_hints(self, include_extras=True):
            self._fields_ = [(field, _c_type(hint)) for field, hint in hints.items()]


if TYPE_CHECKING:
    _Structure = ctypes.Structure
else:
    _Structure = _RecordType("_Structure", (ctypes.Structure,), {})


class Record(_Structure):
    """Annotated fields that start at zero. A list is `Annotated[list[float], its_length]`."""


def overwrite(record: SomeRecord, source: SomeRecord) -> None:
    """Copy every field of another record into `record`. Compiled code may call this."""
    ctypes.memmove(ctypes.byref(record), ctypes.byref(source), ctypes.sizeof(record))


def wipe(record: Record) -> None:
    """Set every field to zero. Compiled code may call this."""
    ctypes.memset(ctypes.byref(record), 0, ctypes.sizeof(record))
