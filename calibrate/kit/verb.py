"""The contract that a verb fulfils."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Generic, TypeVar

from calibrate.kit.bodies import Scene
from calibrate.kit.geometry import Point
from calibrate.kit.motor import Intent
from calibrate.kit.records import Record
from calibrate.kit.run import Run, Touch
from calibrate.kit.streams import Stream
from calibrate.kit.vision import Percept

LevelT = TypeVar("LevelT", bound=Record)
StateT = TypeVar("StateT", bound=Record)
MemoryT = TypeVar("MemoryT", bound=Record)

Line = Sequence[Point]


@dataclass(frozen=True)
class VerbKnob:
    """A number that ramps with the level. Intensity scales it by 1 + gain × (intensity − 1)."""

    name: str
    min: float
    max: float
    gain: float = 0.0
    whole: bool = False


@dataclass(frozen=True)
class Tags:
    """Variations that unlock by level. A level has from `least` to `most` of the group."""

    names: tuple[str, ...]
    least: int
    most: int


@dataclass(frozen=True)
class Setup:
    """All that a recipe builds from. `knobs` are final: intensity is already in them."""

    width: float
    height: float
    knobs: Mapping[str, float]
    tags: tuple[str, ...]
    seed: int

    def stream(self, name: str) -> Stream:
        """A stream for one part of the recipe, so that its draws re-deal no other part."""
        return Stream(self.seed).fork(name)


@dataclass(frozen=True, kw_only=True, eq=False)
class Verb(Generic[LevelT, StateT, MemoryT]):
    """One way to play. `respond`, `advance`, `bodies` and `bot` are marked `@compiled`.

    A level never changes in play. Its field `known` is a record of what any player can see or
    feel at all times, such as the track or the pull of gravity, and is all of it that the bot gets.
    """

    name: str
    gesture: int
    kinds: type[IntEnum]  # names for bodies and for causes of death
    knobs: tuple[VerbKnob, ...]
    tags: tuple[Tags, ...] = ()
    events: tuple[str, ...] = ("score",)
    memory: type[MemoryT]

    build: Callable[[Setup], tuple[LevelT, StateT]]
    respond: Callable[[LevelT, StateT, Touch, Run], None]
    advance: Callable[[LevelT, StateT, Run], None]
    bodies: Callable[[LevelT, StateT, float, Scene], None]
    bot: Callable[[Any, Percept, MemoryT, Intent], None]
    # Lines that are only drawn, such as a track.
    lines: Callable[[LevelT, StateT, float], Iterable[Line]] | None = None
    # Assertions on a deal, beyond the kit's own that nothing starts inside a hazard.
    problems: Callable[[LevelT, StateT], Iterable[str]] | None = None

    def __post_init__(self) -> None:
        if self.events[:1] != ("score",):
            raise ValueError(f"The first of {self.name}'s events must be `score`.")

    @cached_property
    def kind_names(self) -> dict[int, str]:
        return {kind.value: kind.name.lower() for kind in self.kinds}

    @property
    def tag_names(self) -> tuple[str, ...]:
        return tuple(name for group in self.tags for name in group.names)


AnyVerb = Verb[Any, Any, Any]
