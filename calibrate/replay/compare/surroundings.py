"""How near danger is, and how much of the way out is open, on many frames at once."""

import numpy as np
from numpy.typing import NDArray

from calibrate.kit.bodies import ARC, BOX, HAZARD, SEGMENT, WALL
from calibrate.kit.verb import Setup

Floats = NDArray[np.float64]
Bodies = NDArray[np.void]

NEARBY_SHARE_OF_WIDTH = 0.25
DIRECTIONS = 36
PROBES_A_DIRECTION = 5


def surroundings(
    players: Bodies, bodies: Bodies, frames: NDArray[np.intp], setup: Setup
) -> tuple[Floats, Floats, Floats]:
    """By frame: the nearest danger (NaN with none on screen), those nearby, and the open degrees.

    `players` has one body a frame, and `frames` says which frame each of `bodies` is in.
    """
    is_danger = np.isin(bodies["role"], (HAZARD, WALL))
    bodies, frames = bodies[is_danger], frames[is_danger]
    is_shown = _is_on_screen(bodies, setup)
    bodies, frames = bodies[is_shown], frames[is_shown]
    x, y, radius = (players[name][frames, None] for name in ("x", "y", "radius"))
    room = np.maximum(distances(bodies, x, y) - radius, 0)[:, 0]
    nearest = np.full(len(players), np.nan)
    np.fmin.at(nearest, frames, room)

    reach = NEARBY_SHARE_OF_WIDTH * setup.width
    near = room < reach
    stride = reach / PROBES_A_DIRECTION
    ways = np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
    probes = np.outer(stride * np.arange(1, PROBES_A_DIRECTION + 1), ways).ravel()
    gaps = distances(bodies[near], x[near] + probes.real, y[near] + probes.imag)
    # A probe is never so small that a thin bar could pass between two.
    touches = gaps < np.maximum(radius[near], stride / 2)
    blocked = np.zeros((len(players), DIRECTIONS), bool)
    np.logical_or.at(
        blocked, frames[near], touches.reshape(-1, PROBES_A_DIRECTION, DIRECTIONS).any(1)
    )
    nearby = np.bincount(frames[near], minlength=len(players)).astype(float)
    open_degrees = _longest_run(~blocked).astype(float) * (360 / DIRECTIONS)
    return nearest, nearby, open_degrees


def distances(bodies: Bodies, xs: Floats, ys: Floats) -> Floats:
    """The kit's `distance_to`, from each body to a row of points."""
    xs, ys = xs - bodies["x"][:, None], ys - bodies["y"][:, None]
    found: Floats = np.sqrt(xs * xs + ys * ys)
    for shape in (BOX, SEGMENT, ARC):
        if (rows := bodies["shape"] == shape).any():
            found[rows] = _distances_to_shape(shape, bodies[rows, None], xs[rows], ys[rows])
    found -= bodies["radius"][:, None]
    return found


def _distances_to_shape(shape: int, own: Bodies, x: Floats, y: Floats) -> Floats:
    dx, dy = own["dx"], own["dy"]
    if shape == BOX:
        x, y = np.maximum(abs(x) - dx, 0), np.maximum(abs(y) - dy, 0)
    elif shape == SEGMENT:
        share = np.clip((x * dx + y * dy) / np.maximum(dx * dx + dy * dy, 1e-12), 0, 1)
        x, y = x - share * dx, y - share * dy
    else:
        cosine, sine = np.cos(2 * np.pi * own["angle"]), np.sin(2 * np.pi * own["angle"])
        x, y = x * cosine + y * sine, abs(y * cosine - x * sine)
        end_x, end_y = np.cos(np.pi * own["span"]), abs(np.sin(np.pi * own["span"]))
        from_centre, ring = np.sqrt(x * x + y * y), own["ring"]
        is_beside = x >= from_centre * end_x
        x = np.where(is_beside, from_centre - ring, x - ring * end_x)
        y = np.where(is_beside, 0, y - ring * end_y)
    found: Floats = np.sqrt(x * x + y * y)
    return found


def _is_on_screen(bodies: Bodies, setup: Setup) -> NDArray[np.bool_]:
    share = np.where(bodies["shape"] == SEGMENT, 0.5, 1)
    is_shown = np.ones(len(bodies), bool)
    for axis, half in (("x", setup.width / 2), ("y", setup.height / 2)):
        extent = bodies[f"d{axis}"]
        reach = half + abs(extent) * share + bodies["radius"] + bodies["ring"]
        is_shown &= abs(bodies[axis] + extent * (1 - share) - half) < reach
    return is_shown


def _longest_run(is_open: NDArray[np.bool_]) -> NDArray[np.intp]:
    """In each row, which wraps round."""
    twice = np.tile(is_open, 2)
    places = np.arange(twice.shape[1])
    last_closed = np.maximum.accumulate(np.where(twice, -1, places), axis=1)
    longest: NDArray[np.intp] = np.minimum((places - last_closed).max(axis=1), is_open.shape[1])
    return longest
