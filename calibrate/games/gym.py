"""A Gymnasium environment as a `Game`, with its policy played through the human model."""

import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from calibrate.errors import GameError
from calibrate.games.interface import Description, Knob, Level, Outcome, Play, Trials
from calibrate.kit.motor import timing_spread
from calibrate.kit.profiles import AT_RANDOM, NOTHING, PARAMETERS, Human, Profile, Profiles
from calibrate.kit.streams import level_seed
from calibrate.sources import digest_of
from calibrate.sources.modules import module_digest, project_modules

# Stands for this adapter in fingerprints, as the one in calibrate/kit/engine.py does for the kit.
BEHAVIOUR_VERSION = "a6438153c3998855"
Observation = NDArray[np.float64]
Curve = Mapping[str, float]
Environment = gymnasium.Env[Any, Any]
# The rest of the human model needs to know what the things on screen are.
USED_PARAMETERS = (
    "position_error",
    "error_seconds",
    "reaction_seconds",
    "timing_seconds",
    "timing_share",
    "drop_rate",
    "repeat_seconds",
    "inputs_a_second",
)


class Step(NamedTuple):
    """The true state of a run after a step, for the rule that says what counts as cleared."""

    observation: Any
    info: Mapping[str, Any]
    total_reward: float
    seconds: float


@dataclass(frozen=True, kw_only=True)
class GymGame:
    """Level N is `environment(**arguments(curve(N), intensity))`, reset with the level's seed.

    The trial's seed drives only the player. `policy` gets an observation that is `reaction_seconds`
    old, unless `foresee(old, now, lag_seconds)` says what a person would bring up to date. `noise`
    is the size of each of its numbers, which are misjudged by `position_error` times that.
    `rest` is the action of no input. With `taps`, any other lasts a step; without, it is held.
    """

    name: str
    environment: str | Callable[..., Environment]
    levels: int
    curve: Callable[[int], Curve]
    arguments: Callable[[Curve, float], Mapping[str, Any]]
    policy: Callable[[Observation], Any]
    cleared: Callable[[Curve, Step], bool]
    steps_a_second: float
    rest: Any = 0
    taps: bool = False
    noise: float | Sequence[float] = 1.0
    foresee: Callable[[Observation, Observation, float], Observation] | None = None
    limit_seconds: float = 120
    profiles_path: Path = Path("curves/profiles.toml")

    @cached_property
    def profiles(self) -> Profiles:
        """Input at random means nothing in general, so there is no `clumsy` player here."""
        profiles = Profiles.read(self.profiles_path)
        return Profiles({name: one for name, one in profiles.items() if one.source != AT_RANDOM})

    def describe(self) -> Description:
        code = self._code_digest()
        return Description(
            name=self.name,
            profiles=tuple(self.profiles),
            capabilities=("parameters",),
            parameters=tuple(
                Knob(name=name, **PARAMETERS[name][1]._asdict()) for name in USED_PARAMETERS
            ),
            profile_parameters=self.profiles.bot_parameters(USED_PARAMETERS),
            levels=tuple(
                Level(level=level, fingerprint=digest_of(code, sorted(self.curve(level).items())))
                for level in range(1, self.levels + 1)
            ),
        )

    def play(self, request: Play) -> Trials:
        if not 1 <= request.level <= self.levels:
            raise GameError(f"There is no level {request.level}. Choose from 1 to {self.levels}.")
        profile = self.profiles.named(request.profile, request.parameters)
        curve, deal_seed = self.curve(request.level), level_seed(request.level, request.salt)
        with closing(self._make(curve, request.intensity)) as environment:
            runs = [
                self._run(environment, curve, deal_seed, profile, seed) for seed in request.seeds
            ]
        return Trials(outcomes=[run[0] for run in runs], seconds=[run[1] for run in runs])

    def _make(self, curve: Curve, intensity: float) -> Environment:
        make = self.environment
        if isinstance(make, str):
            make = partial(gymnasium.make, make, disable_env_checker=True)
        return make(**self.arguments(curve, intensity))

    def _run(
        self, environment: Environment, curve: Curve, deal_seed: int, profile: Profile, seed: int
    ) -> tuple[Outcome, float]:
        observation, _ = environment.reset(seed=deal_seed)
        player = None if profile.source == NOTHING else _Player(self, profile.human, seed)
        total_reward = seconds = 0.0
        for step in range(round(self.limit_seconds * self.steps_a_second)):
            action = player.act(step, observation) if player else self.rest
            observation, reward, terminated, truncated, info = environment.step(action)
            total_reward += float(reward)
            seconds = round((step + 1) / self.steps_a_second, 3)
            if self.cleared(curve, Step(observation, info, total_reward, seconds)):
                return "cleared", seconds
            if terminated or truncated:
                return "died" if terminated else "stalled", seconds
        return "stalled", seconds

    def _code_digest(self) -> str:
        """The environment's own module counts, so that upgrading it makes the table stale."""
        with closing(self._make(self.curve(1), 1.0)) as environment:
            module = sys.modules[type(environment.unwrapped).__module__]
        code = (module_digest(module), BEHAVIOUR_VERSION, *map(module_digest, project_modules()))
        return digest_of(*code, list(self.profiles.as_numbers()))


class _Player:
    """Stands on both sides of the policy for one trial: perception before it, motor noise after."""

    def __init__(self, game: GymGame, human: Human, seed: int) -> None:
        self._game, self._human = game, human
        # Unlike a Generator, a RandomState is promised to give the same draws in every NumPy.
        self._dice = np.random.RandomState(seed)
        self._views: deque[Observation] = deque(maxlen=1 + self._steps(human.reaction_seconds))
        self._error_size = human.position_error * np.asarray(game.noise, dtype=float)
        self._error: Observation | None = None
        self._held = self._wanted = game.rest
        self._due_step: int | None = None
        self._rested_step = 0

    def act(self, step: int, observation: Any) -> Any:
        game = self._game
        self._views.append(np.array(observation, dtype=float))
        if game.taps:
            self._held = game.rest
        if self._due_step is None:
            self._wanted = game.policy(self._percept())
            if not np.array_equal(self._wanted, self._held):
                late_seconds = abs(self._dice.normal(0, timing_spread(self._human)))
                self._due_step = max(step + self._steps(late_seconds), self._rested_step)
        if step == self._due_step:
            self._attempt(step)
        return self._held

    def _attempt(self, step: int) -> None:
        """A dropped input is felt, and made again sooner than a reaction would allow."""
        human = self._human
        self._rested_step = step + max(1, self._steps(1 / human.inputs_a_second))
        if self._dice.random() < human.drop_rate:
            self._due_step = max(step + self._steps(human.repeat_seconds), self._rested_step)
        else:
            self._held, self._due_step = self._wanted, None

    def _percept(self) -> Observation:
        game, view = self._game, self._views[0]
        if game.foresee:
            lag_seconds = (len(self._views) - 1) / game.steps_a_second
            view = game.foresee(view, self._views[-1], lag_seconds)
        # The error drifts and does not flicker, so that the bot does not twitch.
        draw = self._dice.standard_normal(view.shape)
        if self._error is None:
            self._error = draw
        lasts_steps = self._human.error_seconds * game.steps_a_second
        kept = lasts_steps / (lasts_steps + 1)
        self._error = kept * self._error + (1 - kept * kept) ** 0.5 * draw
        return np.asarray(view + self._error_size * self._error)

    def _steps(self, seconds: float) -> int:
        return round(seconds * self._game.steps_a_second)
