"""The actions that the built-in bot chooses between."""

import enum
import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from calibrate.errors import GameError

# For spaces of several parts, whose combinations multiply.
MOST_COMBINATIONS = 256
_ADVICE = "Give GymGame `actions`, a list of those that a player would use, or a `policy`."


def named_actions(
    space: Space[Any] | None, chosen: Iterable[Any] | Mapping[str, Any] | None
) -> dict[str, Any]:
    """The game's own choice, or else every action of the space."""
    if chosen is None:
        chosen = _every_action(space)
    if not isinstance(chosen, Mapping):
        chosen = {one.name if isinstance(one, enum.Enum) else str(one): one for one in chosen}
    if not chosen:
        raise GameError("GymGame's `actions` is empty. List at least one, or leave it out.")
    for action in chosen.values():
        if isinstance(space, spaces.Discrete) and action not in space:
            raise GameError(
                f"GymGame's `actions` has {action!r}, which is not in the environment's {space}."
            )
    return dict(chosen)


def _every_action(space: Space[Any] | None) -> list[Any]:
    if isinstance(space, spaces.Discrete):
        return list(range(space.start, space.start + space.n))
    if isinstance(space, spaces.MultiBinary):
        ranges = [range(2)] * math.prod(space.shape)
    elif isinstance(space, spaces.MultiDiscrete):
        sizes = zip(space.start.flat, space.nvec.flat, strict=True)
        ranges = [range(start, start + size) for start, size in sizes]
    else:
        kind = "continuous" if isinstance(space, spaces.Box) else "of a kind that it cannot list"
        raise GameError(
            f"The built-in bot chooses from a list of actions, and the environment's are {kind} "
            f"(its `action_space` is {space}). {_ADVICE}"
        )
    if (count := math.prod(map(len, ranges))) > MOST_COMBINATIONS:
        raise GameError(
            f"The environment's {space} has {count:,} combinations, and the built-in bot lists at "
            f"most {MOST_COMBINATIONS}. {_ADVICE}"
        )
    return [np.array(one, space.dtype).reshape(space.shape) for one in itertools.product(*ranges)]
