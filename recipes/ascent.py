"""Ascent: tap to flap through the gates, and keep off the top and the bottom of the screen."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Annotated

from calibrate import kit

MOST_GATES = 40
RADIUS = 12.0
GATE_HALF_WIDTH = 22.0
# How near a gate's middle the player is while it can touch the gate.
GATE_REACH = GATE_HALF_WIDTH + RADIUS
EDGE_MARGIN = 60.0
FIRST_GATE_SECONDS = 1.4

KNOBS = (
    kit.Knob("gravity", 300, 4000, gain=1),
    kit.Knob("impulse", 200, 700),
    kit.Knob("gap", 70, 320),
    kit.Knob("cadence_seconds", 0.7, 3),
    kit.Knob("speed", 110, 320),
    kit.Knob("climb", 0, 300),
    kit.Knob("gates", 1, MOST_GATES, whole=True),
)


class Kind(IntEnum):
    FLIER = 0
    GATE = 1
    EDGE = 2


class Known(kit.Record):
    width: float
    height: float
    x: float
    gravity: float
    impulse: float
    gap: float
    speed: float


class Level(kit.Record):
    known: Known
    cadence_seconds: float
    gates: int
    gap_ys: Annotated[list[float], MOST_GATES]


class State(kit.Record):
    y: float
    vy: float
    gravity: float
    passed: int


class Memory(kit.Record):
    gap_y: float


# Recipe


def build(setup: kit.Setup) -> tuple[Level, State]:
    knobs, height = setup.knobs, setup.height
    known = Known(width=setup.width, height=height, x=setup.width / 4)
    known.gravity, known.impulse = knobs["gravity"], knobs["impulse"]
    known.gap, known.speed = knobs["gap"], knobs["speed"]
    level = Level(known=known, cadence_seconds=knobs["cadence_seconds"], gates=knobs["gates"])

    steps = setup.stream("gaps")
    room = max(height / 2 - EDGE_MARGIN - known.gap / 2, 0.0)
    offset = 0.0
    for gate in range(level.gates):
        level.gap_ys[gate] = height / 2 + offset
        step = steps.sign() * steps.uniform(0.3, 1.0) * knobs["climb"]
        offset = kit.clamp(offset + (step if abs(offset + step) <= room else -step), -room, room)
    # It glides until its first flap or its first gate, so a newcomer sees what scores.
    return level, State(y=height / 2)


def problems(level: Level, state: State) -> Iterator[str]:
    if level.cadence_seconds * level.known.speed <= 2 * GATE_REACH:
        yield "the flier does not fit between one gate and the next"


# Rules


@kit.compiled
def gate_x(level: Level, gate: int, seconds: float) -> float:
    due_seconds = FIRST_GATE_SECONDS + gate * level.cadence_seconds
    return level.known.x + level.known.speed * (due_seconds - seconds)


@kit.compiled
def respond(level: Level, state: State, touch: kit.Touch, run: kit.Run) -> None:
    if touch.press:
        state.vy, state.gravity = -level.known.impulse, level.known.gravity


@kit.compiled
def advance(level: Level, state: State, run: kit.Run) -> None:
    known = level.known
    state.vy += state.gravity * kit.TICK_SECONDS
    state.y += state.vy * kit.TICK_SECONDS
    if not RADIUS < state.y < known.height - RADIUS:
        kit.die(run, Kind.EDGE)

    ahead = gate_x(level, state.passed, run.seconds) - known.x
    if ahead < -GATE_REACH:
        state.passed += 1
        state.gravity = known.gravity
        kit.score(run, state.passed, level.gates)
    elif ahead < GATE_REACH:
        across = max(abs(ahead) - GATE_HALF_WIDTH, 0.0)
        to_lip = max(known.gap / 2 - abs(state.y - level.gap_ys[state.passed]), 0.0)
        if kit.length(across, to_lip) < RADIUS:
            kit.die(run, Kind.GATE)


# Bodies


@kit.compiled
def bodies(level: Level, state: State, seconds: float, scene: kit.Scene) -> None:
    known = level.known
    kit.disc(scene, kit.PLAYER, Kind.FLIER, 0, known.x, state.y, RADIUS).vy = state.vy
    # A gate is two posts, each as tall as the screen.
    half_height = known.height / 2
    for gate in range(max(state.passed - 1, 0), level.gates):
        x = gate_x(level, gate, seconds)
        if x > known.width + GATE_HALF_WIDTH:
            break
        role = kit.HAZARD if gate >= state.passed else kit.SCENERY
        for post in range(2):
            y = level.gap_ys[gate] + (2 * post - 1) * (known.gap / 2 + half_height)
            identity = 1 + 2 * gate + post
            body = kit.box(scene, role, Kind.GATE, identity, x, y, GATE_HALF_WIDTH, half_height)
            body.vx = -known.speed


def lines(level: Level, state: State, seconds: float) -> Iterator[kit.Line]:
    for y in (0.0, level.known.height):
        yield (0.0, y), (level.known.width, y)


# Bot

# A flap is more often late than early, so most of the spare room is left below the arc.
SPARE_ROOM_ABOVE = 0.3
QUICKEST_FLAP_SECONDS = 0.13
IMAGINED_SECONDS = 2 * kit.TICK_SECONDS


@kit.compiled
def next_gap(known: Known, percept: kit.Percept, beyond_x: float, y: float) -> tuple[float, float]:
    """The nearest gap past `beyond_x` of which a post is seen, or else one far off at `y`."""
    x = 2 * known.width
    for index in range(percept.hazard_count):
        post = percept.hazards[index]
        if beyond_x < post.x < x - GATE_REACH:
            side = 1.0 if post.y < known.height / 2 else -1.0
            x, y = post.x, post.y + side * (post.dy + known.gap / 2)
    return x, y


@kit.compiled
def bot(known: Known, percept: kit.Percept, memory: Memory, intent: kit.Intent) -> None:
    """Flap on falling to the line from which one flap's arc sits well inside the next gap."""
    y, vy = percept.me.y, percept.me.vy
    gap_x, gap_y = next_gap(known, percept, 0.0, memory.gap_y if percept.seconds > 0 else y)
    _, following_y = next_gap(known, percept, gap_x + GATE_REACH, gap_y)
    memory.gap_y = gap_y
    through_seconds = (gap_x + GATE_REACH - known.x) / known.speed

    arc = known.impulse * known.impulse / (2 * known.gravity)
    room = known.gap - 2 * RADIUS
    line = arc + SPARE_ROOM_ABOVE * (room - arc) - room / 2

    wait_seconds = ready_seconds = 0.0
    while wait_seconds <= percept.window_seconds:
        aim_y = line + (gap_y if wait_seconds < through_seconds else following_y)
        if y + vy * kit.TICK_SECONDS > aim_y and wait_seconds >= ready_seconds:
            kit.tap(intent, wait_seconds)
            vy, ready_seconds = -known.impulse, wait_seconds + QUICKEST_FLAP_SECONDS
        y += (vy + known.gravity * 0.75 * IMAGINED_SECONDS) * IMAGINED_SECONDS
        vy += known.gravity * IMAGINED_SECONDS
        wait_seconds += IMAGINED_SECONDS


ASCENT = kit.Verb(
    name="ascent",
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
