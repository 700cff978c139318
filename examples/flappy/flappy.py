"""Fifty levels of flappy-bird-gymnasium, a game that was not written for this tool."""

from typing import Any

from calibrate.games.gym import Curve, GymGame, Observation, Step

LEVELS = 50
FRAMES_A_SECOND = 30
# The environment's own constants, in pixels and frames.
BIRD_X, BIRD_HEIGHT, PIPE_WIDTH, PIPE_SPEED, FLAP_ARC, SCREEN_WIDTH = 57, 24, 52, 4, 45, 288
# An observation is three pipes, each as x, top and bottom, and then the bird's y, speed and tilt.
PIPE_XS, BIRD = slice(0, 9, 3), slice(9, 12)
NOISE_PIXELS = [100, 100, 100] * 3 + [20, 0, 0]


def curve(level: int) -> Curve:
    share = (level - 1) / (LEVELS - 1)
    return {"gap": round(138 - 8 * share), "pipes": round(3 + 4 * share)}


def arguments(curve: Curve, intensity: float) -> dict[str, Any]:
    return {"pipe_gap": round(curve["gap"] / intensity), "use_lidar": False, "normalize_obs": False}


def cleared(curve: Curve, step: Step) -> bool:
    return bool(step.info["score"] >= curve["pipes"])


def foresee(old: Observation, now: Observation, lag_seconds: float) -> Observation:
    """A player feels where the bird is, and knows how far the pipes have slid since."""
    view = old.copy()
    view[BIRD] = now[BIRD]
    view[PIPE_XS] -= PIPE_SPEED * FRAMES_A_SECOND * lag_seconds
    return view


def policy(view: Observation) -> int:
    """Flap on falling to the line from which a flap's arc sits high in the next gap."""
    *pipes, y, speed, _ = view.tolist()
    ahead = (pipes[at : at + 3] for at in (0, 3, 6) if pipes[at] + PIPE_WIDTH > BIRD_X)
    _, top, bottom = next(ahead, pipes[6:])
    if bottom - top > SCREEN_WIDTH:
        top, bottom = 130, 270  # No pipe is in sight, so hover where gaps tend to be.
    spare = bottom - top - BIRD_HEIGHT - FLAP_ARC
    return int(y + speed > top + FLAP_ARC + min(0.4 * spare, 14))


game = GymGame(
    name="flappy",
    environment="flappy_bird_gymnasium:FlappyBird-v0",
    levels=LEVELS,
    curve=curve,
    arguments=arguments,
    policy=policy,
    cleared=cleared,
    steps_a_second=FRAMES_A_SECOND,
    taps=True,
    noise=NOISE_PIXELS,
    foresee=foresee,
)
