"""Orbit's loops. Each is a positive radius for every angle, so that none can cross itself."""

from collections.abc import Callable
from functools import lru_cache

from calibrate import kit

Shape = Callable[[float], float]


def ellipse(squash: float) -> Shape:
    return lambda turns: 1 / kit.length(kit.cosine(turns) / squash, kit.sine(turns))


def polygon(sides: int) -> Shape:
    """With a corner at the top."""
    return lambda turns: 1 / kit.cosine(kit.wrap(turns + 0.25, 1 / sides) - 0.5 / sides)


def lobed(lobes: int, depth: float) -> Shape:
    return lambda turns: 1 + depth * kit.cosine(lobes * (turns + 0.25))


def star(points: int, depth: float) -> Shape:
    return lambda turns: 1 / (1 + depth * abs(kit.sine(points * (turns + 0.25) / 2)))


def gear(teeth: int, depth: float) -> Shape:
    return lambda turns: 1 + depth * kit.clamp(2 * kit.sine(teeth * turns), -1.0, 1.0)


def bean(turns: float) -> float:
    return 1 + 0.18 * kit.cosine(2 * turns) + 0.14 * kit.sine(3 * turns)


SHAPES: dict[str, Shape] = {
    "circle": lobed(0, 0.0),
    "ellipse": ellipse(0.75),
    "square": polygon(4),
    "hexagon": polygon(6),
    "triangle": polygon(3),
    "peanut": lobed(2, 0.28),
    "clover": lobed(3, 0.22),
    "bean": bean,
    "flower": lobed(5, 0.15),
    "star": star(5, 0.6),
    "wave": lobed(9, 0.06),
    "gear": gear(6, 0.08),
}


@lru_cache(maxsize=64)
def track_of(shape: str, reach: float) -> kit.Track:
    return kit.make_track(SHAPES[shape], reach)
