"""Corridor: hold to steer right and let go to steer left, along a winding passage."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import Annotated

from calibrate import kit

MOST_LEGS = 80
RADIUS = 10.0
WALL_RADIUS = 3.0
CONTACT = RADIUS + WALL_RADIUS
# The passage is a chain of straight legs, each as long up the screen as the last.
LEG_SHARE = 0.16  # of the height
GLIDER_SHARE = 0.72  # of the height, from the top
EDGE_MARGIN = 12.0
# The passage opens as a funnel, slanted so that a newcomer drifts over the first mark.
FUNNEL_LEGS = 3
FUNNEL_SLOPE = 0.6
FUNNEL_FLARE = 16.0
LEGS_A_MARK = 2
# Sideways speed at full lock, as a share of the speed ahead, and the time to swing to the other.
STEER = 0.75
SWING_SECONDS = 0.2

KNOBS = (
    kit.Knob("width", 40, 300, gain=-0.4),
    kit.Knob("speed", 100, 500, gain=0.25),
    kit.Knob("bend", 0, 1),  # the steepest slope of a leg
    kit.Knob("legs", 1, MOST_LEGS, whole=True),
)


class Kind(IntEnum):
    GLIDER = 0
    LEFT_WALL = 1
    RIGHT_WALL = 2


class Known(kit.Record):
    speed: float
    lock_vx: float
    acceleration: float


class Level(kit.Record):
    known: Known
    y: float
    leg_length: float
    legs: int
    # Where the walls are at the start of each leg, and at the finish.
    lefts: Annotated[list[float], MOST_LEGS + 1]
    rights: Annotated[list[float], MOST_LEGS + 1]


class State(kit.Record):
    x: float
    vx: float
    holding: bool
    leg: int


class Memory(kit.Record):
    steady_until_seconds: float


# Recipe


def build(setup: kit.Setup) -> tuple[Level, State]:
    knobs, speed = setup.knobs, setup.knobs["speed"]
    known = Known(speed, STEER * speed, 2 * STEER * speed / SWING_SECONDS)
    level = Level(known, GLIDER_SHARE * setup.height, LEG_SHARE * setup.height, int(knobs["legs"]))
    half = knobs["width"] / 2
    middles = list(deal_middles(setup, level))
    lefts, rights = [x - half for x in middles], [x + half for x in middles]
    for corner in range(min(FUNNEL_LEGS, level.legs)):
        flare = FUNNEL_FLARE * (FUNNEL_LEGS - corner)
        lefts[corner] = max(lefts[corner] - flare, EDGE_MARGIN)
        rights[corner] = min(rights[corner] + flare, setup.width - EDGE_MARGIN)
    level.lefts[: len(lefts)], level.rights[: len(rights)] = lefts, rights
    return level, State(x=middles[0], vx=-known.lock_vx)


def deal_middles(setup: kit.Setup, level: Level) -> Iterator[float]:
    """The middle of the passage at each corner. It swings from side to side, in uneven bends."""
    stream, steepest = setup.stream("bends"), setup.knobs["bend"] * level.leg_length
    # The room takes no account of the passage's width, so that intensity does not move the bends.
    room = 0.24 * setup.width
    offset, shift, side = 0.23 * setup.width, 0.0, 1.0
    for corner in range(level.legs + 1):
        yield setup.width / 2 + offset
        if corner < FUNNEL_LEGS - 1:
            offset -= FUNNEL_SLOPE * level.leg_length
            continue
        if stream.chance(0.3) or side * offset + steepest > room:
            side = -side
        shift = 0.3 * shift + 0.7 * side * steepest * stream.uniform(0.5, 1.0)
        offset = kit.clamp(offset + shift, -room, room)


def problems(level: Level, state: State) -> Iterator[str]:
    lefts, rights = level.lefts[: level.legs + 1], level.rights[: level.legs + 1]
    middles = [(left + right) / 2 for left, right in zip(lefts, rights, strict=True)]
    if any(abs(after - x) >= STEER * level.leg_length for x, after in pairwise(middles)):
        yield "a bend is sharper than the glider can steer"
    # One swing from lock to lock carries the glider this far on.
    overshoot = level.known.lock_vx * SWING_SECONDS / 4
    if min(b - a for a, b in zip(lefts, rights, strict=True)) <= 2 * (CONTACT + overshoot):
        yield "the passage is too narrow to turn in"


# Rules


@kit.compiled
def steered(known: Known, vx: float, holding: bool, seconds: float) -> float:
    push = known.acceleration if holding else -known.acceleration
    return kit.clamp(vx + push * seconds, -known.lock_vx, known.lock_vx)


@kit.compiled
def respond(level: Level, state: State, touch: kit.Touch, run: kit.Run) -> None:
    state.holding = touch.press


@kit.compiled
def advance(level: Level, state: State, run: kit.Run) -> None:
    state.vx = steered(level.known, state.vx, state.holding, kit.TICK_SECONDS)
    state.x += state.vx * kit.TICK_SECONDS
    along, length = level.known.speed * run.seconds, level.leg_length
    run.progress = along / (level.legs * length)
    if along >= (state.leg + 1) * length:
        state.leg += 1
        if state.leg % LEGS_A_MARK == 0 or state.leg == level.legs:
            kit.score(run, state.leg, level.legs)

    for leg in range(max(state.leg - 1, 0), min(state.leg + 2, level.legs)):
        y = along - leg * length
        if -CONTACT < y < length + CONTACT:
            if touches(state.x, y, level.lefts[leg], level.lefts[leg + 1], length):
                kit.die(run, Kind.LEFT_WALL)
            if touches(state.x, y, level.rights[leg], level.rights[leg + 1], length):
                kit.die(run, Kind.RIGHT_WALL)


@kit.compiled
def touches(x: float, y: float, start_x: float, end_x: float, length: float) -> bool:
    """Whether the glider, `y` into a leg, touches that leg's wall."""
    is_near = min(start_x, end_x) - CONTACT < x < max(start_x, end_x) + CONTACT
    return is_near and kit.segment_distance(x - start_x, y, end_x - start_x, length) < CONTACT


# Bodies


@kit.compiled
def bodies(level: Level, state: State, seconds: float, scene: kit.Scene) -> None:
    speed, length = level.known.speed, level.leg_length
    kit.disc(scene, kit.PLAYER, Kind.GLIDER, 0, state.x, level.y, RADIUS).vx = state.vx
    for leg in range(max(state.leg - 2, 0), level.legs):
        y = level.y + speed * seconds - leg * length
        if y < 0:
            break
        role = kit.WALL if leg >= state.leg else kit.SCENERY
        for kind, xs in ((Kind.LEFT_WALL, level.lefts), (Kind.RIGHT_WALL, level.rights)):
            wall = kit.disc(scene, role, kind, 2 * leg + kind.value, xs[leg], y, WALL_RADIUS)
            kit.as_segment(wall, xs[leg + 1] - xs[leg], -length).vy = speed


def lines(level: Level, state: State, seconds: float) -> Iterator[kit.Line]:
    """The marks that are still to be crossed. The last is the finish."""
    for corner in range(state.leg + 1, level.legs + 1):
        y = level.y + level.known.speed * seconds - corner * level.leg_length
        if y > 0 and (corner % LEGS_A_MARK == 0 or corner == level.legs):
            yield (level.lefts[corner], y), (level.rights[corner], y)


# Bot. It weaves about a line up the passage, and turns on straying a set way from it.

# Only a press can be dropped, which carries the glider left, so the line is right of the middle.
LINE_SHARE = 0.56
WEAVE_SHARE = 0.12  # of the width
STEADY_SECONDS = 0.15
IMAGINED_SECONDS = 2 * kit.TICK_SECONDS
LEAD_SECONDS = SWING_SECONDS / 2


@kit.compiled
def wall_x(percept: kit.Percept, kind: int, seconds: float) -> float:
    """Where a wall will be beside the glider. Past the last leg seen, it runs straight."""
    x = percept.me.x
    for index in range(percept.wall_count):
        wall = percept.walls[index]
        if wall.kind == kind:
            share = (percept.me.y - wall.y - wall.vy * seconds) / wall.dy
            x = wall.x + wall.dx * min(share, 1.0)
            if share <= 1:
                break
    return x


@kit.compiled
def bot(known: Known, percept: kit.Percept, memory: Memory, intent: kit.Intent) -> None:
    x, vx, holding = percept.me.x, percept.me.vx, percept.pressing
    wait_seconds = 0.0
    while wait_seconds <= percept.window_seconds:
        if percept.seconds + wait_seconds >= memory.steady_until_seconds:
            left = wall_x(percept, Kind.LEFT_WALL, wait_seconds + LEAD_SECONDS)
            width = wall_x(percept, Kind.RIGHT_WALL, wait_seconds + LEAD_SECONDS) - left
            stray = x + vx * LEAD_SECONDS - (left + LINE_SHARE * width)
            if (stray if holding else -stray) > WEAVE_SHARE * width:
                holding = not holding
                kit.hold(intent, wait_seconds, holding)
                memory.steady_until_seconds = percept.seconds + wait_seconds + STEADY_SECONDS
        vx = steered(known, vx, holding, IMAGINED_SECONDS)
        x += vx * IMAGINED_SECONDS
        wait_seconds += IMAGINED_SECONDS


CORRIDOR = kit.Verb(
    name="corridor",
    gesture=kit.HOLD,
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
