"""Orbit's hazards: how each is dealt, and where it is at any moment.

Crossers fly straight over the screen. The others are in the loop's own coordinates.
"""

import math
from collections.abc import Iterator
from enum import IntEnum

from calibrate import kit

OPTIONAL_HAZARDS = ("crosser", "pulser", "sweep")
ORBITER_RADIUS = 11.0
CROSSER_RADIUS = 10.0
# Crossers fly within this of vertical. From the side, they would be on the loop before a reaction.
CROSSER_TILT_TURNS = 0.08
PULSER_SMALLEST, PULSER_LARGEST, PULSER_INSET = 6.0, 42.0, 42.0
SWEEP_RADIUS, SWEEP_LENGTH, SWEEP_INSET = 4.0, 52.0, 46.0
# How far hazard_speed has to carry something for one pulse, and for one turn of a sweep.
PULSE_DISTANCE, SWEEP_DISTANCE = 210.0, 260.0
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
    stream, count = setup.stream("orbiters"), int(setup.knobs["orbiters"])
    rate = stream.sign() * speed
    first = stream.uniform(0.6, 0.7)
    for index in range(count):
        laps = (index + first) / count
        yield Hazard(kind=Kind.ORBITER, phase=laps * track.length, rate=rate)

    if "crosser" in setup.tags:
        stream, count = setup.stream("crossers"), int(setup.knobs["crossers"])
        half_way = kit.length(setup.width, setup.height) / 2 + CROSSER_RADIUS
        rate = CROSSER_HASTE * speed / (2 * half_way)
        for index in range(count):
            # Each is still to enter, or is on its way out, when the run starts.
            phase = stream.below(1000) + 0.1 - 0.3 * (index + stream.uniform()) / count
            yield Hazard(kind=Kind.CROSSER, phase=phase, rate=rate, x=setup.width / 3, y=half_way)

    if "pulser" in setup.tags:
        stream = setup.stream("pulser")
        x, y = _beside(track, stream.uniform(0.3, 0.42), PULSER_INSET)
        rate = speed / PULSE_DISTANCE
        yield Hazard(kind=Kind.PULSER, phase=stream.uniform(), rate=rate, x=x, y=y)

    if "sweep" in setup.tags:
        stream = setup.stream("sweep")
        x, y = _beside(track, stream.uniform(0.64, 0.76), SWEEP_INSET)
        rate = stream.sign() * speed / SWEEP_DISTANCE
        yield Hazard(kind=Kind.SWEEP, phase=stream.uniform(), rate=rate, x=x, y=y)


def _beside(track: kit.Track, laps: float, inset: float) -> kit.Point:
    """A point off the track. It is outside where the inside would be near two stretches."""
    along = laps * track.length
    x, y = kit.point_at(track, along)
    behind, ahead = kit.point_at(track, along - inset), kit.point_at(track, along + inset)
    dx, dy = ahead[0] - behind[0], ahead[1] - behind[1]
    chord = kit.length(dx, dy)
    bulge = ((x - behind[0]) * dy - (y - behind[1]) * dx) / chord
    share = (-inset if bulge > inset / 4 else inset) / chord
    return x - dy * share, y + dx * share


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
