"""Small synthetic environments that the built-in bot plays in real time."""

import threading

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from calibrate.api import GameError
from calibrate.games import Play
from calibrate.games.gym import GymGame
from calibrate.games.gym.actions import real_time_actions


class Drift(gymnasium.Env):
    """Stay within 1 of the middle for 30 steps, against a wind that gusts at step 10."""

    metadata = {"render_fps": 10}
    action_space = spaces.Box(-1, 1, (1,))
    observation_space = spaces.Box(-9, 9, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x, self.wind, self.steps = 0.0, 0.06, 0
        return np.array([self.x]), {}

    def step(self, action):
        self.steps += 1
        if self.steps == 10:
            self.wind = self.np_random.choice([-0.06, 0.06])
        self.x += self.wind + 0.12 * action[0]
        is_out, is_through = abs(self.x) > 1, self.steps == 30
        return np.array([self.x]), -1 if is_out else 1, is_out or is_through, False, {}


class Locked(Drift):
    """It cannot be pickled."""

    def __init__(self):
        self.lock = threading.Lock()


def play(environment, profile="expert", trials=3, **options):
    game = GymGame(environment=environment, levels=1, real_time=True, **options)
    return game.play(Play(level=1, profile=profile, seeds=range(1, trials + 1), record=True))


def test_continuous_actions_need_no_policy():
    trials = play(Drift)
    assert (trials.outcomes, trials.seconds) == (["cleared"] * 3, [3.0] * 3)
    assert play(Drift, actions=[1.0]).digests != trials.digests
    assert play(Drift, "idle", rest=1).outcomes == ["died"] * 3


def test_an_environment_that_cannot_be_copied_is_replayed_to_the_same_trials(caplog):
    assert play(Locked, chance_varies=True) == play(Drift, chance_varies=True)
    assert "cannot be copied" in caplog.text


def test_the_bot_does_not_see_the_luck_to_come():
    class Coin(Drift):
        action_space = spaces.Discrete(2)

        def step(self, action):
            self.steps += 1
            is_over = self.steps == 12
            return np.zeros(1), is_over and action == self.np_random.integers(2), is_over, False, {}

    assert 6 <= play(Coin, "perfect", 24, chance_varies=True).clears <= 18


@pytest.mark.parametrize(("axes", "count"), [(1, 5), (2, 9), (4, 9)])
def test_a_box_gives_a_few_of_its_values_with_rest_first(axes, count):
    space = spaces.Box(-2, 2, (axes,))
    rest, *others = real_time_actions(space, None, 0).values()
    assert not rest.any()
    assert len({tuple(one) for one in (rest, *others)}) == count == len(others) + 1
    assert all(one in space for one in others)


@pytest.mark.parametrize(
    ("space", "actions", "problem"),
    [
        (spaces.Box(1, 2, (1,)), None, "`rest` is"),
        (spaces.Box(-np.inf, np.inf, (1,)), None, "has no ends"),
        (spaces.Box(-1, 1, (2,)), [0.5], "`actions` has 0.5"),
    ],
)
def test_actions_that_cannot_be_played_are_refused(space, actions, problem):
    with pytest.raises(GameError, match=problem):
        real_time_actions(space, actions, 0)
