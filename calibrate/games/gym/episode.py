"""One environment on one layout, and the random generators that it holds."""

import pickle
import random
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from types import ModuleType
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.wrappers import RecordEpisodeStatistics

Curve = Mapping[str, float]
Environment = gymnasium.Env[Any, Any]
Generator = np.random.Generator | np.random.RandomState | random.Random
# A seed for an environment's generators, or their saved state.
Chance = int | bytes


class Step(NamedTuple):
    """The true state of a run after a step, for the rule that says what counts as cleared."""

    observation: Any
    info: Mapping[str, Any]
    total_reward: float
    seconds: float


class Transition(NamedTuple):
    """What `Env.step` returns."""

    observation: Any
    reward: Any
    terminated: bool
    truncated: bool
    info: Mapping[str, Any]


class Episode:
    """`layers` are the wrappers and the environment inside them."""

    def __init__(self, environment: Environment, layout_seed: int) -> None:
        self.environment, self._layout_seed = environment, layout_seed
        # That wrapper reads the clock, and has no say in play.
        self.layers = [
            layer for layer in _layers(environment) if type(layer) is not RecordEpisodeStatistics
        ]
        self.reset()

    def reset(self) -> None:
        self.observation, _ = self.environment.reset(seed=self._layout_seed)
        self.generators = generators_in(self.environment)

    def step(self, action: Any) -> Transition:
        transition = Transition(*self.environment.step(action))
        self.observation = transition.observation
        return transition

    def chance(self) -> bytes:
        """The state of the generators, which is all the luck that is still to come."""
        return pickle.dumps([_state_of(generator) for generator in self.generators])

    def set_chance(self, chance: Chance) -> None:
        if isinstance(chance, int):
            reseed(self.generators, chance)
            return
        for generator, state in zip(self.generators, pickle.loads(chance), strict=False):
            if isinstance(generator, np.random.Generator):
                generator.bit_generator.state = state
            elif isinstance(generator, np.random.RandomState):
                generator.set_state(state)
            else:
                generator.setstate(state)


def generators_in(environment: Environment) -> list[Generator]:
    """`np_random`, and any other that can be reached through attributes and containers."""
    found: list[Generator] = []
    waiting: list[Any] = [environment]
    seen = {id(environment)}
    for value in waiting:
        if isinstance(value, Generator):
            found.append(value)
            continue
        for part in _parts(value):
            if not isinstance(part, int | float | str | None) and id(part) not in seen:
                seen.add(id(part))
                waiting.append(part)
    return found


def reseed(generators: list[Generator], seed: int) -> None:
    """In place, since the environment may hold a generator under several names."""
    for index, generator in enumerate(generators):
        if isinstance(generator, np.random.Generator):
            bits = generator.bit_generator
            bits.state = type(bits)([seed, index]).state
        elif isinstance(generator, np.random.RandomState):
            generator.seed([seed, index])
        else:
            generator.seed(f"{seed}/{index}")


def picture_of(episode: Episode, show: Callable[[Any], str] | None, *, hides: bool) -> str:
    inner = episode.environment.unwrapped
    if show:
        return show(inner)
    # The whole board would give away what `imagine` says is hidden.
    whole = None if hides else _own_picture(inner)
    with np.printoptions(precision=3, threshold=200):
        return whole or str(episode.observation)


def _own_picture(environment: Any) -> str | None:
    if "ansi" in environment.metadata.get("render_modes", ()):
        mode, environment.render_mode = environment.render_mode, "ansi"
        try:
            return str(environment.render())
        finally:
            environment.render_mode = mode
    # MiniGrid's name for its picture in text.
    return environment.pprint_grid() if hasattr(environment, "pprint_grid") else None


def _state_of(generator: Generator) -> object:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    if isinstance(generator, np.random.RandomState):
        return generator.get_state()
    return generator.getstate()


def _parts(value: object) -> Iterator[object]:
    if isinstance(value, dict):
        yield from value.values()
    elif isinstance(value, list | tuple | deque):
        yield from value
    elif not isinstance(value, type | ModuleType):
        yield from getattr(value, "__dict__", {}).values()


def _layers(environment: Environment) -> Iterator[Environment]:
    yield environment
    if isinstance(environment, gymnasium.Wrapper):
        yield from _layers(environment.env)
