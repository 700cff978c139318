"""Twelve levels of MiniGrid's lava crossing, played by the built-in bot."""

from minigrid.core.actions import Actions

from calibrate.games.gym import GymGame

game = GymGame(
    name="lava crossing",
    environment="minigrid:MiniGrid-LavaCrossingS9N1-v0",
    levels=12,
    curve=lambda level: {"size": 7 + 2 * (level // 5), "num_crossings": 1 + level // 4},
    actions=[Actions.left, Actions.right, Actions.forward],
    move_limit=(10, 120),
)
