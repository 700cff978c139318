"""A synthetic Gymnasium game for tests: brake a rolling cart so that it stops in a bay."""

import gymnasium
import numpy as np

from calibrate.games.gym import GymGame


class Cart(gymnasium.Env):
    def __init__(self, bay):
        self.bay = bay

    def reset(self, seed=None, options=None):
        self.gap, self.speed = 14 + seed % 5, 1.0
        return np.array([self.gap, self.speed]), {}

    def step(self, action):
        self.speed = max(0.0, self.speed - 0.25 * action)
        self.gap -= self.speed
        parked = not self.speed and abs(self.gap) < self.bay
        is_over = not self.speed or self.gap < -self.bay
        return np.array([self.gap, self.speed]), float(parked), is_over, False, {}


game = GymGame(
    name="cart",
    environment=Cart,
    levels=2,
    curve=lambda level: {"bay": 3 - level / 2},
    arguments=lambda curve, intensity: {"bay": curve["bay"] / intensity},
    policy=lambda view: int(view[0] < 3),
    cleared=lambda curve, step: step.total_reward > 0,
    steps_a_second=20,
    noise=[40, 1],
    foresee=lambda old, now, lag_seconds: old - [old[1] * 20 * lag_seconds, 0],
)
