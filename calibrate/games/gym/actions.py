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


def real_time_actions(
    space: Space[Any] | None, chosen: Iterable[Any] | Mapping[str, Any] | None, rest: Any
) -> dict[str, Any]:
    """As `named_actions`, with `rest` first. A continuous space gives a few of its values."""
    if isinstance(space, spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete):
        try:
            rest = np.broadcast_to(rest, space.shape).astype(space.dtype)
        except (TypeError, ValueError):
            rest = np.asarray(rest)
    if space is not None and rest not in space:
        raise GameError(
            f"GymGame's `rest` is {rest!r}, which is not in the environment's {space}. Set it to "
            "the action of a player who touches nothing."
        )
    if chosen is None and isinstance(space, spaces.Box):
        chosen = _a_few_values(space, rest)
    actions = named_actions(space, chosen)
    resting = next((name for name in actions if np.array_equal(actions[name], rest)), "rest")
    if isinstance(space, spaces.Box):
        actions = {name: _as_value_of(space, action) for name, action in actions.items()}
    return {resting: rest} | actions


def _a_few_values(space: spaces.Box, rest: Any) -> list[Any]:
    """Each axis at either end, the others at rest. One axis has halves too, and two diagonals."""
    if not space.is_bounded():
        raise GameError(f"The environment's {space} has no ends to choose between. {_ADVICE}")
    axes = [*zip(space.low.flat, rest.flat, space.high.flat, strict=True)]
    values: list[Any]
    if len(axes) == 1:
        [(low, still, high)] = axes
        values = [(one,) for one in (low, (low + still) / 2, (still + high) / 2, high)]
    elif len(axes) == 2:
        values = [*itertools.product(*axes)]
    else:
        flat = [*rest.flat]
        values = [(*flat[:n], end, *flat[n + 1 :]) for n, axis in enumerate(axes) for end in axis]
    return [_as_value_of(space, one) for one in values]


def _as_value_of(space: spaces.Box, action: Any) -> Any:
    if np.size(action) != math.prod(space.shape):
        raise GameError(
            f"GymGame's `actions` has {action!r}, which is not in the environment's {space}."
        )
    return np.array(action, space.dtype).reshape(space.shape)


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
            f"(its `action_space` is {space}). {_ADVICE} If it is a game of timing, set "
            "`real_time=True`."
        )
    if (count := math.prod(map(len, ranges))) > MOST_COMBINATIONS:
        raise GameError(
            f"The environment's {space} has {count:,} combinations, and the built-in bot lists at "
            f"most {MOST_COMBINATIONS}. {_ADVICE}"
        )
    return [np.array(one, space.dtype).reshape(space.shape) for one in itertools.product(*ranges)]
