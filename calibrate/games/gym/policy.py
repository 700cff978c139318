"""A game's own policy, played through the human model."""

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from calibrate.games.gym.episode import Transition
from calibrate.games.gym.perception import Misjudgement, as_view
from calibrate.games.interface import Outcome
from calibrate.human import timing_spread
from calibrate.kit.profiles import NOTHING, Human, Profile

if TYPE_CHECKING:
    from calibrate.games.gym.game import GymLevel

Policy = Callable[[Any], Any]


def play_policy(
    level: "GymLevel", policy: Policy, profile: Profile, seed: int
) -> tuple[Outcome, float]:
    """One trial's outcome and seconds."""
    game, environment = level.game, level.environment
    observation = level.reset(seed)
    player = None if profile.source == NOTHING else _Player(level, policy, profile.human, seed)
    total_reward = seconds = 0.0
    for step in range(round(game.limit_seconds * level.steps_a_second)):
        action = player.act(step, observation) if player else game.rest
        transition = Transition(*environment.step(action))
        observation = transition.observation
        total_reward += float(transition.reward)
        seconds = level.seconds(step + 1)
        if level.is_cleared(transition, total_reward, seconds):
            return "cleared", seconds
        if transition.terminated or step + 1 == level.move_limit:
            return "died", seconds
        if transition.truncated:
            break
    return "stalled", seconds


class _Player:
    """Stands on both sides of the policy for one trial: perception before it, motor noise after."""

    def __init__(self, level: "GymLevel", policy: Policy, human: Human, seed: int) -> None:
        self._game, self._policy, self._human = level.game, policy, human
        self._steps_a_second = level.steps_a_second
        # Unlike a Generator, a RandomState is promised to give the same draws in every NumPy.
        self._dice = np.random.RandomState(seed)
        self._views: deque[Any] = deque(maxlen=1 + self._steps(human.reaction_seconds))
        lasts_steps = human.error_seconds * level.steps_a_second
        self._misjudgement = Misjudgement(human.position_error, lasts_steps, self._dice)
        self._held = self._wanted = level.game.rest
        self._due_step: int | None = None
        self._rested_step = 0

    def act(self, step: int, observation: Any) -> Any:
        game = self._game
        self._views.append(as_view(observation))
        if game.taps:
            self._held = game.rest
        if self._due_step is None:
            self._wanted = self._policy(self._percept())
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

    def _percept(self) -> Any:
        game, view = self._game, self._views[0]
        if game.foresee:
            lag_seconds = (len(self._views) - 1) / self._steps_a_second
            view = game.foresee(view, self._views[-1], lag_seconds)
        return self._misjudgement.applied(view, game.noise)

    def _steps(self, seconds: float) -> int:
        return round(seconds * self._steps_a_second)
