"""Geometry from + − × ÷ and square root alone, which every machine rounds alike.

Angles are in turns. The y axis points down the screen, so a growing angle turns clockwise.
"""

import math
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Annotated

from calibrate.kit.records import Record, compiled

Point = tuple[float, float]

TAU = 6.283185307179586
TRACK_POINTS = 256
SAMPLES_A_POINT = 8


def floor(value: float) -> float:
    """Compiled code may call this, and then makes no slow trip to an integer and back."""
    return float(math.floor(value))


@compiled
def sine(turns: float) -> float:
    """Within 1e-9 of the true sine. The system's own differs from one machine to the next."""
    turns -= floor(turns + 0.5)
    x = TAU * max(min(turns, 0.5 - turns), -0.5 - turns)
    square = x * x
    tail = 1 / 362880 + square * (-1 / 39916800 + square * (1 / 6227020800))
    return x * (1 + square * (-1 / 6 + square * (1 / 120 + square * (-1 / 5040 + square * tail))))


@compiled
def cosine(turns: float) -> float:
    return sine(turns + 0.25)


@compiled
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@compiled
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@compiled
def wrap(value: float, period: float) -> float:
    """`value` brought into 0 to `period`."""
    return value - period * floor(value / period)


@compiled
def rotate(x: float, y: float, turns: float) -> Point:
    across, down = cosine(turns), sine(turns)
    return x * across - y * down, x * down + y * across


class Track(Record):
    """A closed loop round the origin, as points at equal distances along it."""

    length: float
    points_a_unit: float
    xs: Annotated[list[float], TRACK_POINTS]
    ys: Annotated[list[float], TRACK_POINTS]


def make_track(radius_at: Callable[[float], float], reach: float) -> Track:
    """The loop of a positive radial function of turns, with its farthest point at `reach`."""
    samples = TRACK_POINTS * SAMPLES_A_POINT
    radii = [radius_at(index / samples) for index in range(samples)]
    if min(radii) <= 0:
        raise ValueError("A track's radius must be positive all the way round.")
    scale = reach / max(radii)
    corners = [rotate(radius * scale, 0.0, index / samples) for index, radius in enumerate(radii)]
    corners.append(corners[0])
    sides = (length(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(corners))
    distances = list(accumulate(sides, initial=0.0))
    track = Track(length=distances[-1], points_a_unit=TRACK_POINTS / distances[-1])
    for index in range(TRACK_POINTS):
        along = track.length * index / TRACK_POINTS
        side = bisect_right(distances, along) - 1
        share = (along - distances[side]) / (distances[side + 1] - distances[side])
        (x, y), (next_x, next_y) = corners[side], corners[side + 1]
        track.xs[index] = x + (next_x - x) * share
        track.ys[index] = y + (next_y - y) * share
    return track


@compiled
def point_at(track: Track, along: float) -> Point:
    """The point at any distance along the track, forwards or backwards."""
    position = along * track.points_a_unit
    whole = math.floor(position)
    share = position - floor(position)
    here, there = whole & (TRACK_POINTS - 1), (whole + 1) & (TRACK_POINTS - 1)
    xs, ys = track.xs, track.ys
    x, y = xs[here], ys[here]
    return x + (xs[there] - x) * share, y + (ys[there] - y) * share
