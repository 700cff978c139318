"""Two ways to bring an episode back to an earlier state, which Gymnasium has no call for."""

import hashlib
import io
import pickle
import zlib
from collections.abc import Callable, Hashable
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, Protocol

import gymnasium
from gymnasium.envs.registration import EnvSpec

from calibrate.games.gym.episode import Episode
from calibrate.games.gym.tables import Attributes, SharedTables

NEVER_COPIED = (type, FunctionType, ModuleType, gymnasium.Space, EnvSpec)


class EpisodeEdit(NamedTuple):
    """Something done to an episode, and a name that is equal only for the same thing."""

    name: Hashable
    redo: Callable[[], object]


class Copies(Protocol):
    """Changes are those made since `load`. A copy leaves out the state of the generators."""

    def load(self, copy: Any) -> None: ...

    def save(self, *changes: EpisodeEdit) -> Any: ...

    def identify(self, *changes: EpisodeEdit) -> Hashable:
        """Equal only for states that are the same."""


class Snapshots:
    """Pickles each layer's attributes, and puts them back in the same layer.

    That is faster than `deepcopy`, and goes round `EzPickle`, whose copies start over.
    """

    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self._shared: dict[int, object] = {
            id(one): one for one in (episode.environment, *episode.layers, *episode.generators)
        }
        for layer in episode.layers:
            if isinstance(layer, gymnasium.Wrapper):
                self._shared[id(layer.env)] = layer.env
        self._tables = SharedTables(self._attributes())

    def load(self, copy: bytes) -> None:
        episode = self._episode
        attributes, episode.observation = _Reader(zlib.decompress(copy), self._shared).load()
        self._tables.put_back(attributes)
        for layer, saved in zip(episode.layers, attributes, strict=True):
            layer.__dict__ = saved

    def save(self, *changes: EpisodeEdit) -> bytes:
        whole = self._attributes()
        brief = self._tables.left_out(whole)
        pickled, writer = self._pickle(brief)
        if brief is not whole and self._tables.overlap(whole, writer.memo.copy()):
            pickled, _ = self._pickle(whole)
        return zlib.compress(pickled, 1)

    def identify(self, *changes: EpisodeEdit) -> Hashable:
        attributes = [
            {name: _in_order(value) for name, value in layer.items()}
            for layer in self._tables.left_out(self._attributes())
        ]
        try:
            pickled, _ = self._pickle(attributes, by_value=True)
        except (ValueError, RecursionError):
            # Objects that refer to each other in a circle cannot be written out by value.
            pickled, _ = self._pickle(attributes)
        return hashlib.sha256(pickled).digest()

    def _attributes(self) -> Attributes:
        return [vars(layer) for layer in self._episode.layers]

    def _pickle(self, attributes: Attributes, *, by_value: bool = False) -> tuple[bytes, "_Writer"]:
        file = io.BytesIO()
        writer = _Writer(file, pickle.HIGHEST_PROTOCOL)
        # With no memo, the bytes do not depend on which equal values are the same object.
        writer.shared, writer.fast = self._shared, by_value
        writer.dump((attributes, self._episode.observation))
        return file.getvalue(), writer


class Replays:
    """Resets the episode and does everything again. Two histories are never the same state."""

    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self._loaded: tuple[EpisodeEdit, ...] = ()
        self._live: tuple[EpisodeEdit, ...] | None = None

    def load(self, copy: tuple[EpisodeEdit, ...]) -> None:
        if copy is not self._live:
            self._episode.reset()
            for change in copy:
                change.redo()
        self._loaded, self._live = copy, None

    def save(self, *changes: EpisodeEdit) -> tuple[EpisodeEdit, ...]:
        self._live = (*self._loaded, *changes)
        return self._live

    def identify(self, *changes: EpisodeEdit) -> Hashable:
        return tuple(change.name for change in (*self._loaded, *changes))


def _in_order(value: Any) -> object:
    return sorted(value, key=repr) if type(value) in (set, frozenset) else value


def _shared(address: int) -> object:
    """Stands in a pickle for an object that all copies share. `_Reader` supplies the object."""
    raise pickle.UnpicklingError(address)


class _Writer(pickle.Pickler):
    shared: dict[int, object]

    def reducer_override(self, value: object) -> Any:
        if id(value) not in self.shared:
            if value is _shared or not isinstance(value, NEVER_COPIED):
                return NotImplemented
            self.shared[id(value)] = value
        return _shared, (id(value),)


class _Reader(pickle.Unpickler):
    def __init__(self, pickled: bytes, shared: dict[int, object]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        return self._shared.__getitem__ if module == __name__ else super().find_class(module, name)
