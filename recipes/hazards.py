"""Orbit's hazards: how each is dealt, and where it is at any moment.

Crossers fly straight over the screen. The others are in the loop's own coordinates.
"""

import math
from collections.abc import Iterator
from enum import IntEnum

from calibrate import kit
from recipes import modifiers

OPTIONAL_HAZARDS = ("crosser", "pulser", "sweep")
ORBITER_RADIUS = 11.0
CROSSER_RADIUS = 10.0
# Crossers fly within this of vertical. From the side, they would be on the loop before a reaction.
CROSSER_TILT_TURNS = 0.08
PULSER_SMALLEST, PULSER_LARGEST, PULSER_INSET = 6.0, 42.0, 42.0
SWEEP_RADIUS, SWEEP_LENGTH, SWEEP_INSET = 4.0, 52.0, 46.0
# An orbiter goes about this far in one pulse or one turn of a sweep...
CYCLE_DISTANCE = 230.0
# ...and is this far short of either when it stands widest open.
OPEN_AHEAD = 80.0
SMALLEST_PHASE = 0.75
EIGHTHS = [eighth / 8 for eighth in range(8)]
CROSSER_HASTE = 1.7
# Successive multiples of these never repeat, so that each pass of a crosser takes a new line.
TILT_STEP, OFFSET_STEP = 0.381966, 0.414214


class Kind(IntEnum):
    RUNNER = 0
    TARGET = 1
    ORBITER = 2
    CROSSER = 3
    PULSER = 4
    SWEEP = 5


class Hazard(kit.Record):
    """Its phase is a distance along the track for an orbiter, and cycles for the rest."""

    kind: int
    phase: float
    rate: float
    x: float  # where it is anchored; for a crosser, half the size of the field that it crosses
    y: float


def deal_hazards(setup: kit.Setup, track: kit.Track) -> Iterator[Hazard]:
    """The player starts at 0 and heads forwards, with room to do so."""
    speed = setup.knobs["hazard_speed"]

    # Nothing can pass an orbiter, so they share one speed: two that closed in would be a trap.
    stream, orbiters = setup.stream("orbiters"), int(setup.knobs["orbiters"])
    gap = track.length / orbiters
    flow, first = stream.sign() * speed, stream.uniform(0.6, 0.7)
    for index in range(orbiters):
        yield Hazard(kind=Kind.ORBITER, phase=(first + index) * gap, rate=flow)

    if "crosser" in setup.tags:
        stream, count = setup.stream("crossers"), int(setup.knobs["crossers"])
        half_way = kit.length(setup.width, setup.height) / 2 + CROSSER_RADIUS
        rate = CROSSER_HASTE * speed / (2 * half_way)
        for index in range(count):
            # Each is still to enter, or is on its way out, when the run starts.
            phase = stream.below(1000) + 0.1 - 0.3 * (index + stream.uniform()) / count
            yield Hazard(kind=Kind.CROSSER, phase=phase, rate=rate, x=setup.width / 3, y=half_way)

    # Pulsers and sweeps keep time with the orbiters, and stand open as each one comes up. If
    # they did not, a player could be crushed between the two with no way out.
    cycle_rate = max(round(gap / CYCLE_DISTANCE), 1) * speed / gap

    def open_seconds(along: float) -> float:
        return (along - first * gap) / flow - OPEN_AHEAD / speed

    if "pulser" in setup.tags:
        along = setup.stream("pulser").uniform(0.3, 0.42) * track.length
        x, y = _beside(track, along, PULSER_INSET)
        phase = SMALLEST_PHASE - cycle_rate * open_seconds(along)
        yield Hazard(kind=Kind.PULSER, phase=phase, rate=cycle_rate, x=x, y=y)

    if "sweep" in setup.tags:
        stream = setup.stream("sweep")
        along = stream.uniform(0.64, 0.76) * track.length
        x, y = _beside(track, along, SWEEP_INSET)
        track_x, track_y = kit.point_at(track, along)
        away = max(EIGHTHS, key=lambda turns: kit.rotate(x - track_x, y - track_y, -turns)[0])
        rate = stream.sign() * cycle_rate
        yield Hazard(kind=Kind.SWEEP, phase=away - rate * open_seconds(along), rate=rate, x=x, y=y)


def _beside(track: kit.Track, along: float, inset: float) -> kit.Point:
    """A point off the track. It is outside where the inside would be near two stretches."""
    x, y = kit.point_at(track, along)
    behind, ahead = kit.point_at(track, along - 20), kit.point_at(track, along + 20)
    dx, dy = ahead[0] - behind[0], ahead[1] - behind[1]
    share = inset / kit.length(dx, dy)
    inside_x, inside_y = x - dy * share, y + dx * share
    for insets in (-3.5, -2.5, -1.5, 1.5, 2.5, 3.5):
        other_x, other_y = kit.point_at(track, along + insets * inset)
        if kit.length(other_x - inside_x, other_y - inside_y) < 1.3 * inset:
            return x + dy * share, y - dx * share
    return inside_x, inside_y


@kit.compiled
def pulser_radius(phase: float) -> float:
    return PULSER_SMALLEST + (PULSER_LARGEST - PULSER_SMALLEST) * (1 + kit.sine(phase)) / 2


@kit.compiled
def crosser_flight(crosser: Hazard, phase: float) -> tuple[float, float, float, float]:
    """Its place from the centre of the screen, and its velocity. A pass takes one cycle."""
    flight = math.floor(phase)
    tilt = (2 * kit.wrap(flight * TILT_STEP, 1.0) - 1) * CROSSER_TILT_TURNS
    offset = (2 * kit.wrap(flight * OFFSET_STEP, 1.0) - 1) * crosser.x
    dx, dy = kit.rotate(0.0, crosser.y if flight & 1 else -crosser.y, tilt)
    share = 2 * (phase - flight) - 1
    return offset + dx * share, dy * share, 2 * crosser.rate * dx, 2 * crosser.rate * dy


@kit.compiled
def distance_to(
    hazard: Hazard, track: kit.Track, warp: modifiers.Warp, seconds: float, x: float, y: float
) -> float:
    """From a point of the loop to the hazard's edge, in the loop's own units."""
    phase = hazard.phase + hazard.rate * seconds
    if hazard.kind == Kind.ORBITER:
        hazard_x, hazard_y = kit.point_at(track, phase)
        return kit.length(x - hazard_x, y - hazard_y) - ORBITER_RADIUS
    if hazard.kind == Kind.PULSER:
        return kit.length(x - hazard.x, y - hazard.y) - pulser_radius(phase)
    if hazard.kind == Kind.SWEEP:
        dx, dy = kit.rotate(SWEEP_LENGTH, 0.0, phase)
        return kit.segment_distance(x - hazard.x, y - hazard.y, dx, dy) - SWEEP_RADIUS
    pose = modifiers.pose_at(warp, seconds)
    x, y = modifiers.to_screen(pose, x, y)
    dx, dy, _, _ = crosser_flight(hazard, phase)
    on_screen = kit.length(x - warp.centre_x - dx, y - warp.centre_y - dy) - CROSSER_RADIUS
    return on_screen / modifiers.scale_of(pose)
