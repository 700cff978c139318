"""What a user says about an environment, and the level that a deal makes of it."""

import inspect
import math
import random
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import gymnasium

from calibrate.bots.checkable_simulator import CheckablePythonSimulator
from calibrate.bots.simulator import CheckableSimulator
from calibrate.errors import GameError
from calibrate.fingerprints import digest_of
from calibrate.fingerprints.modules import module_digest, project_modules
from calibrate.games.gym.actions import named_actions, real_time_actions
from calibrate.games.gym.episode import Curve, Environment, Step, Transition, generators_in, reseed
from calibrate.games.gym.perception import Noise
from calibrate.games.gym.policy import play_policy
from calibrate.games.gym.profiles import PROFILES_PATH, USED_PARAMETERS, read_profiles
from calibrate.games.gym.real_time import RealTimeGymRules
from calibrate.games.gym.rules import GymRules, GymSimulator
from calibrate.games.interface import Deal, Description, Knob, Level, Lever, Play, Trials
from calibrate.games.rules import RulesGame
from calibrate.kit.profiles import PARAMETERS, Profiles
from calibrate.kit.streams import level_seed

# Stand for this adapter in fingerprints, as the one in calibrate/kit/engine.py does for the kit:
# the first where a policy plays, and the second where the built-in bot does.
BEHAVIOUR_VERSION = "a6438153c3998855"
RULES_VERSION = 1
MOVES = "moves"
# For an environment that does not give its `render_fps`.
STEPS_A_SECOND = 30


@dataclass(frozen=True, kw_only=True)
class GymGame:
    """Level N is `environment(**arguments(curve(N), intensity))`, reset with the level's seed.

    The built-in bot plays it, unless there is a `policy`. docs/gymnasium.md explains each field.
    """

    environment: str | Callable[..., Environment]
    levels: int
    name: str = "game"
    curve: Callable[[int], Curve] | None = None
    arguments: Callable[..., Mapping[str, Any]] | None = None
    cleared: Callable[[Curve, Step], bool] | None = None
    move_limit: int | tuple[int, int] | None = None
    chance_varies: bool = False
    steps_a_second: float | None = None

    # For the built-in bot. Each function is given the environment without its wrappers.
    actions: Collection[Any] | Mapping[str, Any] | None = None
    progress: Callable[[Any], float] | None = None
    show: Callable[[Any], str] | None = None
    key: Callable[[Any], object] | None = None
    imagine: Callable[[Any, random.Random], object] | None = None
    history_matters: bool = False
    search_states: int = 5000
    real_time: bool = False
    blur: Callable[[Any, float, random.Random], object] | None = None

    # In real time, and for a policy.
    rest: Any = 0
    taps: bool = False

    # For a policy.
    policy: Callable[[Any], Any] | None = None
    noise: Noise = 1.0
    foresee: Callable[[Any, Any, float], Any] | None = None
    limit_seconds: float = 120
    profiles_path: Path = PROFILES_PATH

    def __post_init__(self) -> None:
        match self.move_limit:
            case None:
                pass
            case int(limit) if limit > 0:
                pass
            case (int(least), int(most)) if 0 < least <= most:
                pass
            case other:
                raise GameError(
                    f"GymGame's `move_limit` is {other!r}. Give a whole number above 0, or the "
                    "least and the most that tuning may choose, such as (10, 60)."
                )
        for_the_bot = ("actions", "progress", "show", "key", "imagine", "blur")
        if self.policy and (
            unused := [one for one in for_the_bot if getattr(self, one) is not None]
        ):
            raise GameError(
                f"GymGame's `{unused[0]}` is for the built-in bot, which does not play a game that "
                "has a `policy`. Remove one of the two."
            )
        if self.blur and not self.real_time:
            raise GameError("GymGame's `blur` is for a game of timing. Set `real_time=True`.")

    @cached_property
    def profiles(self) -> Profiles:
        """Those of a policy. The built-in bot has its own."""
        return read_profiles(self.profiles_path)

    def describe(self) -> Description:
        if not self.policy:
            return self._rules.describe()
        return Description(
            name=self.name,
            profiles=tuple(self.profiles),
            capabilities=("parameters",),
            parameters=tuple(
                Knob(name=name, **PARAMETERS[name][1]._asdict()) for name in USED_PARAMETERS
            ),
            profile_parameters=self.profiles.bot_parameters(USED_PARAMETERS),
            levels=self._levels(),
        )

    def play(self, request: Play) -> Trials:
        if not self.policy:
            return self._rules.play(request)
        with closing(GymLevel(self, request)) as level:
            profile = self.profiles.named(request.profile, request.parameters)
            runs = [play_policy(level, self.policy, profile, seed) for seed in request.seeds]
        return Trials(outcomes=[run[0] for run in runs], seconds=[run[1] for run in runs])

    def start_level(
        self, level: int, intensity: float = 1.0, salt: int = 0
    ) -> tuple[Environment, Any]:
        """The level as it was measured, for the game that you ship, and its first observation."""
        built = GymLevel(self, Deal(level=level, intensity=intensity, salt=salt))
        return built.environment, built.reset(random.getrandbits(32))

    def simulator(self, deal: Deal) -> CheckableSimulator:
        """The level's rules, for the built-in bot, `replay` and `play` to step through."""
        level = GymLevel(self, deal)
        if self.real_time:
            return CheckablePythonSimulator(RealTimeGymRules(level), deal)
        return GymSimulator(GymRules(level), deal)

    @cached_property
    def _rules(self) -> RulesGame:
        game = Description(name=self.name, search_states=self.search_states, levels=self._levels())
        if self.real_time:
            with closing(GymLevel(self, Deal(level=1))) as level:
                space = getattr(level.environment, "action_space", None)
            rest, *_ = real_time_actions(space, self.actions, self.rest)
            timing = {"tick_seconds": 1 / level.steps_a_second, "no_input": rest, "taps": self.taps}
            game = game.model_copy(update=timing)
        return RulesGame(game, self.simulator)

    def _levels(self) -> tuple[Level, ...]:
        code, lever = self._code_digest(), _lever_of(self)
        return tuple(
            Level(
                level=level,
                fingerprint=digest_of(code, sorted(_curve_of(self, level).items())),
                lever=lever,
            )
            for level in range(1, self.levels + 1)
        )

    def _code_digest(self) -> str:
        """The environment's own module counts, so that upgrading it makes the table stale."""
        with closing(GymLevel(self, Deal(level=1))) as level:
            kind = type(level.environment.unwrapped)
            if not (self.policy or self.real_time):
                named_actions(getattr(level.environment, "action_space", None), self.actions)
        own = [module_digest(module) for module in project_modules()]
        if self.policy:
            module = module_digest(sys.modules[kind.__module__])
            return digest_of(module, BEHAVIOUR_VERSION, *own, list(self.profiles.as_numbers()))
        bases = (base for base in kind.__mro__ if gymnasium.Env in base.__mro__[1:])
        modules = [module_digest(sys.modules[base.__module__]) for base in bases]
        return digest_of(*modules, RULES_VERSION, *own)


class GymLevel:
    """The environment of one deal, and how a run of it is judged."""

    def __init__(self, game: GymGame, deal: Deal) -> None:
        if not 1 <= deal.level <= game.levels:
            raise GameError(f"There is no level {deal.level}. Choose from 1 to {game.levels}.")
        self.game, self._curve = game, _curve_of(game, deal.level)
        self.layout_seed = level_seed(deal.level, deal.salt)
        make = game.environment
        if isinstance(make, str):
            make = partial(_make_by_id, make)
        self.environment = make(**self._arguments(deal.intensity))
        self.steps_a_second: float = (
            game.steps_a_second or self.environment.metadata.get("render_fps") or STEPS_A_SECOND
        )
        self.move_limit = game.move_limit if isinstance(game.move_limit, int) else None
        if lever := _lever_of(game):
            self.move_limit = int(deal.knobs.get(MOVES, lever.default))

    def reset(self, attempt_seed: int) -> Any:
        """The first observation of an attempt."""
        observation, _ = self.environment.reset(seed=self.layout_seed)
        if self.game.chance_varies:
            reseed(generators_in(self.environment), attempt_seed)
        return observation

    def close(self) -> None:
        self.environment.close()

    def seconds(self, steps: int) -> float:
        return round(steps / self.steps_a_second, 3)

    def is_cleared(self, transition: Transition, total_reward: Any, seconds: Any) -> bool:
        observation, reward, terminated, _, info = transition
        if self.game.cleared:
            step = Step(observation, info, total_reward, seconds)
            return bool(self.game.cleared(self._curve, step))
        return bool(info.get("is_success", terminated and reward > 0))

    def _arguments(self, intensity: float) -> Mapping[str, Any]:
        arguments = self.game.arguments
        if arguments is None:
            return self._curve if self.game.curve else {}
        seed = inspect.signature(arguments).parameters.get("seed")
        if seed and seed.default is seed.empty:
            return arguments(self._curve, intensity, seed=self.layout_seed)
        return arguments(self._curve, intensity)


def _make_by_id(name: str, /, **arguments: Any) -> Environment:
    options: dict[str, Any] = {"disable_env_checker": True, **arguments}
    try:
        return gymnasium.make(name, **options)
    except gymnasium.error.UnregisteredEnv as error:
        raise GameError(
            f"{error} If it comes from another package, name that first, as in "
            '`environment="minigrid:MiniGrid-Empty-5x5-v0"`.'
        ) from error


def _lever_of(game: GymGame) -> Lever | None:
    if game.move_limit is None or isinstance(game.move_limit, int):
        return None
    least, most = game.move_limit
    return Lever(name=MOVES, min=least, max=most, step=1, default=math.isqrt(least * most))


def _curve_of(game: GymGame, level: int) -> Curve:
    return game.curve(level) if game.curve else {"level": level}
