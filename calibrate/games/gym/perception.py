"""An observation as a person takes it in: its numbers are misjudged, and the rest is kept."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calibrate.errors import GameError

Observation = NDArray[np.float64]
Noise = float | Sequence[Any] | Mapping[str, Any]


def as_view(observation: Any) -> Any:
    """One array of floats where it is all numbers of one shape, and otherwise a copy."""
    if not isinstance(observation, str | Mapping):
        try:
            if np.asarray(observation).dtype.kind in "biuf":
                return np.array(observation, dtype=float)
        except ValueError:
            # A tuple whose parts have different shapes.
            pass
    return deepcopy(observation)


class Misjudgement:
    """An error on each number that drifts and does not flicker, so that the bot does not twitch."""

    def __init__(self, size: float, lasts_steps: float, dice: np.random.RandomState) -> None:
        self._size, self._dice = size, dice
        self._kept = lasts_steps / (lasts_steps + 1)
        self._errors: dict[tuple[object, ...], Observation] = {}

    def applied(self, view: Any, noise: Any, place: tuple[object, ...] = ()) -> Any:
        if isinstance(view, Mapping):
            if isinstance(noise, Mapping) and (unknown := noise.keys() - view.keys()):
                raise GameError(
                    f"GymGame's `noise` names {sorted(unknown)}, but the observation has only "
                    f"{list(view)}."
                )
            sizes = noise if isinstance(noise, Mapping) else dict.fromkeys(view, noise)
            return {
                key: self.applied(part, sizes.get(key, 0), (*place, key))
                for key, part in view.items()
            }
        if isinstance(view, tuple | list):
            each = noise if isinstance(noise, Sequence) else [noise] * len(view)
            return tuple(
                self.applied(part, size, (*place, index))
                for index, (part, size) in enumerate(zip(view, each, strict=True))
            )
        numbers = np.asarray(view)
        if numbers.dtype.kind not in "iuf":
            return view
        seen = numbers + self._size * np.asarray(noise, dtype=float) * self._drift(numbers, place)
        if place and numbers.dtype.kind != "f":
            # Whole numbers are often codes or indexes, which a policy compares and looks up.
            limits = np.iinfo(numbers.dtype)
            seen = np.clip(np.rint(seen), limits.min, limits.max).astype(numbers.dtype)
        return np.asarray(seen) if isinstance(view, np.ndarray) or not place else seen.item()

    def _drift(self, numbers: NDArray[Any], place: tuple[object, ...]) -> Observation:
        draw = self._dice.standard_normal(numbers.shape)
        place, kept = (*place, numbers.shape), self._kept
        error = kept * self._errors.get(place, draw) + (1 - kept * kept) ** 0.5 * draw
        self._errors[place] = error
        return np.asarray(error)
