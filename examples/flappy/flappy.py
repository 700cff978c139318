"""Twelve levels of flappy-bird-gymnasium, a game that was not written for this tool."""

from typing import Any

from calibrate.games.gym import Curve, GymGame, Step

LEVELS = 12


def curve(level: int) -> Curve:
    share = (level - 1) / (LEVELS - 1)
    return {"gap": round(126 - 12 * share), "pipes": round(2 + share)}


def arguments(curve: Curve, intensity: float) -> dict[str, Any]:
    return {"pipe_gap": round(curve["gap"] / intensity), "use_lidar": False, "normalize_obs": False}


def cleared(curve: Curve, step: Step) -> bool:
    return bool(step.info["score"] >= curve["pipes"])


game = GymGame(
    name="flappy",
    environment="flappy_bird_gymnasium:FlappyBird-v0",
    levels=LEVELS,
    curve=curve,
    arguments=arguments,
    cleared=cleared,
    real_time=True,
    actions={"fall": 0, "flap": 1},
    taps=True,
)
