"""Which states are the same, for a game that does not say."""

import enum
import random
import re
from collections import deque
from collections.abc import Hashable, Mapping, Set
from typing import Any

PLAIN = frozenset({int, float, bool, str, bytes, type(None)})


def key_of(state: object) -> Hashable:
    """The state itself if it is hashed by its value, and otherwise its contents."""
    if type(state).__hash__ is not object.__hash__:
        try:
            hash(state)
        except TypeError:
            pass
        else:
            return state
    return contents(state)


def contents(value: Any) -> Hashable:
    """A hashable snapshot, equal for two values that hold the same."""
    if type(value) in (list, tuple) and PLAIN.issuperset(map(type, value)):
        return tuple(value)
    if type(value) in PLAIN or isinstance(value, enum.Enum) or callable(value):
        return value  # type: ignore[no-any-return]
    if isinstance(value, list | tuple | deque):
        return tuple([item if type(item) in PLAIN else contents(item) for item in value])
    if isinstance(value, Mapping):
        # In order, since the order of a game's moves may follow it.
        return contents(list(value.items()))
    if isinstance(value, Set):
        return frozenset(map(contents, value))
    if isinstance(value, random.Random):
        return value.getstate()
    if hasattr(value, "tobytes"):
        if getattr(value, "dtype", None) == "O":
            return contents(value.tolist())
        return getattr(value, "shape", None), value.tobytes()
    # What `copy` would use, which covers attributes, slots and types that are written in C.
    _, *parts = value.__reduce_ex__(2)
    return contents([type(value), *parts[:2]])


def name_of(move: object) -> str:
    """A move in words, which are the same for equal moves in any process."""
    if isinstance(move, Set):
        return f"{{{', '.join(sorted(map(name_of, move)))}}}"
    name, addresses = re.subn(r" at 0x[0-9a-fA-F]+", "", str(move))
    return f"{name} {fields}" if addresses and (fields := getattr(move, "__dict__", 0)) else name
