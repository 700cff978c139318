"""Radial: tap to dash outward through the gaps of turning rings, as they sink into the core."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Annotated

from calibrate import kit

MOST_RINGS = 40
RINGS_SHOWN = 8
RADIUS = 10.0
RING_HALF_WIDTH = 4.0
# As shares of the width: from ring to ring, the core's radius, and where the player comes to rest.
SPACING_SHARE, CORE_SHARE, REST_SHARE = 0.125, 0.07, 0.3
DASH_TICKS = 9
DASH_SECONDS = DASH_TICKS * kit.TICK_SECONDS
CATCH_UP_SECONDS = 0.25
OVERHEAD = -0.25  # the player's angle
# The first ring is slow, mostly gap, and open when a newcomer first tries a tap.
FIRST_GAP, FIRST_SPIN, FIRST_SECONDS = 0.6, 0.3, 1.8

KNOBS = (
    kit.Knob("gap", 0.06, 0.5, gain=-0.6),  # as a share of a ring
    kit.Knob("spin", 0.15, 1.2, gain=0.5),  # in turns a second
    kit.Knob("variety", 0, 0.5),  # how far one ring's spin may be from the rest, as a share
    kit.Knob("pull", 0.1, 1),  # how many rings sink into the core in one turn
    kit.Knob("rings", 1, MOST_RINGS, whole=True),
)


class Kind(IntEnum):
    DASHER = 0
    RING = 1
    CORE = 2


class Known(kit.Record):
    centre_x: float
    centre_y: float
    spacing: float
    core: float
    rest: float  # the rings are drawn in until the player is no farther out than this
    sink_speed: float


class Ring(kit.Record):
    angle: float  # of the middle of its gap, at the start
    spin: float
    gap: float


class Level(kit.Record):
    known: Known
    ring_count: int
    rings: Annotated[list[Ring], MOST_RINGS]


class State(kit.Record):
    out: float  # how far the player is from the centre
    passed: int
    dash_ticks: int  # that are left


class Memory(kit.Record):
    planner: kit.Planner


# Recipe


def build(setup: kit.Setup) -> tuple[Level, State]:
    knobs, width = setup.knobs, setup.width
    known = Known(centre_x=width / 2, centre_y=setup.height / 2, spacing=SPACING_SHARE * width)
    known.core, known.rest = CORE_SHARE * width, REST_SHARE * width
    known.sink_speed = knobs["pull"] * knobs["spin"] * known.spacing
    level = Level(known=known, ring_count=knobs["rings"])

    angles, spins = setup.stream("angles"), setup.stream("spins")
    way = spins.sign()
    level.rings[0] = Ring(OVERHEAD - way * FIRST_SPIN * FIRST_SECONDS, way * FIRST_SPIN, FIRST_GAP)
    for index in range(1, level.ring_count):
        # Neighbours turn opposite ways, so that the eye can tell them apart.
        way = -way
        spin = way * knobs["spin"] * (1 + knobs["variety"] * spins.uniform(-1, 1))
        level.rings[index] = Ring(angles.uniform(), spin, knobs["gap"])
    return level, State(out=known.rest)


def problems(level: Level, state: State) -> Iterator[str]:
    known, reach = level.known, RADIUS + RING_HALF_WIDTH
    if known.spacing <= 2 * reach:
        yield "the dasher does not fit between one ring and the next"
    crossing_seconds = DASH_SECONDS * 2 * reach / known.spacing
    for number, ring in enumerate(level.rings[: level.ring_count], 1):
        # At worst the gap has just gone by, and the dasher sinks for a whole turn.
        out = known.rest - known.sink_speed / abs(ring.spin) * (1 - ring.gap)
        opening = kit.TAU * (out + known.spacing / 2) * ring.gap
        sweep = kit.TAU * (out + known.spacing / 2) * abs(ring.spin) * crossing_seconds
        if out <= known.core + RADIUS:
            yield f"the core can take the dasher before the gap of ring {number} comes round"
        elif opening <= kit.length(2 * reach, sweep):
            yield f"the gap of ring {number} is too narrow to dash through"


# Rules


@kit.compiled
def radius_of(known: Known, state: State, index: int) -> float:
    """At rest the player is midway between two rings."""
    dashed = 1 - state.dash_ticks / DASH_TICKS if state.dash_ticks else 0.0
    return state.out + known.spacing * (index - state.passed + 0.5 - dashed)


@kit.compiled
def solid_angle(ring: Ring, seconds: float) -> float:
    """The middle of the ring's arc, which is across from its gap."""
    return ring.angle + ring.spin * seconds + 0.5


@kit.compiled
def respond(level: Level, state: State, touch: kit.Touch, run: kit.Run) -> None:
    if touch.press and state.dash_ticks == 0:
        state.dash_ticks = DASH_TICKS


@kit.compiled
def advance(level: Level, state: State, run: kit.Run) -> None:
    known = level.known
    lead = max(state.out - known.rest, 0.0)
    state.out -= (known.sink_speed + lead / CATCH_UP_SECONDS) * kit.TICK_SECONDS
    if state.dash_ticks > 0:
        state.out += known.spacing / DASH_TICKS
        state.dash_ticks -= 1
        if state.dash_ticks == 0:
            state.passed += 1
            kit.score(run, state.passed, level.ring_count)
        else:
            ring, radius = level.rings[state.passed], radius_of(known, state, state.passed)
            angle = solid_angle(ring, run.seconds)
            room = kit.arc_distance(0.0, -state.out, radius, angle, 1 - ring.gap)
            if room < RADIUS + RING_HALF_WIDTH:
                kit.die(run, Kind.RING)
    if state.out < known.core + RADIUS:
        kit.die(run, Kind.CORE)


# Bodies


@kit.compiled
def bodies(level: Level, state: State, seconds: float, scene: kit.Scene) -> None:
    known = level.known
    x, y = known.centre_x, known.centre_y
    dasher = kit.disc(scene, kit.PLAYER, Kind.DASHER, 0, x, y - state.out, RADIUS)
    dasher.vy = -known.spacing / DASH_SECONDS if state.dash_ticks else known.sink_speed
    # The core is always in the same place, so it takes no attention.
    kit.disc(scene, kit.WALL, Kind.CORE, 1, x, y, known.core)
    first = max(state.passed - 2, 0)
    for index in range(first, min(first + RINGS_SHOWN, level.ring_count)):
        ring, radius = level.rings[index], radius_of(known, state, index)
        if radius > known.core:
            role = kit.HAZARD if index >= state.passed else kit.SCENERY
            body = kit.disc(scene, role, Kind.RING, 2 + index, x, y, RING_HALF_WIDTH)
            kit.as_arc(body, radius, solid_angle(ring, seconds), 1 - ring.gap)
            body.spin = ring.spin


def lines(level: Level, state: State, seconds: float) -> Iterator[kit.Line]:
    """The way that a dash goes."""
    known = level.known
    yield (known.centre_x, known.centre_y - known.core), (known.centre_x, 0.0)


# Bot

DASH = 1
STEP_SECONDS = DASH_SECONDS / 4
MOST_STEPS = 24
COMFORT = 1.0
# A tap is more often late than early, so it aims this share of the gap ahead of the middle.
LEAD = 0.14


@kit.compiled
def predict(known: Known, ring: kit.Body, seconds: float) -> None:
    kit.coast(ring, seconds)
    ring.ring -= known.sink_speed * seconds


@kit.compiled
def move(known: Known, memory: Memory, plan: kit.Plan, ghost: kit.Ghost) -> None:
    ghost.body.y += known.sink_speed * ghost.step_seconds
    if plan.action == DASH:
        since = ghost.seconds - plan.wait_seconds
        before = kit.clamp(since, 0.0, DASH_SECONDS)
        after = kit.clamp(since + ghost.step_seconds, 0.0, DASH_SECONDS)
        ghost.body.y -= known.spacing * (after - before) / DASH_SECONDS
        ghost.reward, ghost.satisfied = 1.0, True


@kit.compiled
def bot(known: Known, percept: kit.Percept, memory: Memory, intent: kit.Intent) -> None:
    """Watch the next ring, and as its gap comes up, dash if the dash looks as if it will fit."""
    ring, out = percept.hazards[0], known.centre_y - percept.me.y
    for index in range(1, percept.hazard_count):
        if percept.hazards[index].ring < ring.ring:
            kit.overwrite(ring, percept.hazards[index])
    is_dashing = percept.me.vy < 0
    if is_dashing or percept.hazard_count == 0 or ring.ring > out + known.spacing:
        return
    # One dash can meet only this ring.
    percept.hazard_count = 1

    turn_seconds = 1 / abs(ring.spin)
    due_seconds = (OVERHEAD + 0.5 - ring.angle) / ring.spin - DASH_SECONDS / 2
    middle_seconds = kit.wrap(due_seconds, turn_seconds)
    wait_seconds = max(middle_seconds - LEAD * (1 - ring.span) * turn_seconds, 0.0)
    if wait_seconds > percept.window_seconds:
        return

    planner = memory.planner
    later_seconds = min(middle_seconds, wait_seconds + DASH_SECONDS)
    kit.offer(planner, DASH, wait_seconds, 0.0, 0.0)
    kit.offer(planner, DASH, later_seconds, 0.0, 0.0)
    kit.offer(planner, kit.CARRY_ON, 0.0, 0.0, 0.0)
    steps = min(int((later_seconds + DASH_SECONDS) / STEP_SECONDS) + 1, MOST_STEPS)
    plan = kit.choose(planner, known, percept, memory, predict, move, steps, STEP_SECONDS, COMFORT)
    if plan.action == DASH:
        kit.tap(intent, plan.wait_seconds)


RADIAL = kit.Verb(
    name="radial",
    gesture=kit.TAP,
    kinds=Kind,
    knobs=KNOBS,
    memory=Memory,
    build=build,
    problems=problems,
    respond=respond,
    advance=advance,
    bodies=bodies,
    lines=lines,
    bot=bot,
)
