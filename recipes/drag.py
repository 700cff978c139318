"""Drag: lead the player with a finger through a field of hazards, to one target after another."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Annotated

from calibrate import kit

MOST_TARGETS = 30
MOST_DRIFTERS, MOST_SEEKERS = 16, 4
MOST_HAZARDS = MOST_DRIFTERS + MOST_SEEKERS
# Each flight and each target is a new thing. Their identities go up by this, and so never meet.
IDENTITIES = 32
RADIUS = 11.0
TARGET_RADIUS = 15.0
COLLECT_DISTANCE = RADIUS + TARGET_RADIUS
SEEKER_RADIUS = 10.0
# A flight's speed and a drifter's radius lie between these shares of their knobs.
LEAST_SHARE, MOST_SHARE = 0.8, 1.2
# At first, for this long, no hazard comes within this share of the width of the middle.
GRACE_SECONDS, CLEARING_SHARE = 1.0, 0.22
# Targets keep this share of the width from the edges, where hazards come in unseen.
INSET_SHARE = 0.18
# The player closes on the finger, and takes up a new speed, in about these times.
CLOSING_SECONDS, STEERING_SECONDS = 0.12, 0.06
PLACINGS = 20

KNOBS = (
    kit.Knob("speed", 150, 600, gain=0.5),  # the player's top speed
    kit.Knob("hazard_speed", 30, 400, gain=0.8),
    kit.Knob("drifter_radius", 6, 40, gain=0.8),
    kit.Knob("homing", 0, 0.5),  # how fast a seeker turns, in turns a second
    kit.Knob("drifters", 0, MOST_DRIFTERS, gain=0.6, whole=True),
    kit.Knob("seekers", 1, MOST_SEEKERS, whole=True),
    kit.Knob("quota", 1, MOST_TARGETS, whole=True),
)


class Kind(IntEnum):
    FIREFLY = 0
    TARGET = 1
    DRIFTER = 2
    SEEKER = 3


class Known(kit.Record):
    width: float
    height: float
    speed: float


class Level(kit.Record):
    known: Known
    hazard_speed: float
    turn_cosine: float  # of a seeker's turn in one tick
    turn_sine: float
    seekers: int  # they come first among the hazards
    hazard_count: int
    quota: int
    target_xs: Annotated[list[float], MOST_TARGETS]
    target_ys: Annotated[list[float], MOST_TARGETS]


class Hazard(kit.Record):
    x: float
    y: float
    vx: float
    vy: float
    radius: float
    flights: int
    safe_until_seconds: float  # until then, it need only be moved
    dice: kit.Dice


class State(kit.Record):
    me: kit.Body
    finger_x: float  # where the finger is, or was last
    finger_y: float
    collected: int
    hazards: Annotated[list[Hazard], MOST_HAZARDS]


class Memory(kit.Record):
    planner: kit.Planner
    goal_x: float
    goal_y: float


# Recipe


def deal_targets(setup: kit.Setup, x: float, y: float) -> Iterator[kit.Point]:
    """The first is at `x`, `y`, and each is a fair way from the one before."""
    stream, inset = setup.stream("targets"), INSET_SHARE * setup.width
    for _ in range(int(setup.knobs["quota"])):
        yield x, y
        last_x, last_y = x, y
        for _ in range(PLACINGS):
            x = stream.uniform(inset, setup.width - inset)
            y = stream.uniform(inset, setup.height - inset)
            if 0.45 < kit.length(x - last_x, y - last_y) / setup.width < 0.85:
                break


def build(setup: kit.Setup) -> tuple[Level, State]:
    knobs, width, height = setup.knobs, setup.width, setup.height
    level = Level(known=Known(width, height, knobs["speed"]), hazard_speed=knobs["hazard_speed"])
    level.turn_cosine, level.turn_sine = kit.rotate(1.0, 0.0, knobs["homing"] * kit.TICK_SECONDS)
    level.seekers, level.quota = int(knobs["seekers"]), int(knobs["quota"])
    level.hazard_count = level.seekers + int(knobs["drifters"])

    # The run opens on a glide to the first target's rim, which shows a newcomer what to do.
    state = State(finger_x=width / 2, finger_y=0.46 * height)
    state.me.x, state.me.y = width / 2, 0.56 * height
    first_y = state.finger_y - TARGET_RADIUS
    for index, (x, y) in enumerate(deal_targets(setup, state.finger_x, first_y)):
        level.target_xs[index], level.target_ys[index] = x, y

    seekers, drifters = setup.stream("seekers"), setup.stream("drifters")
    for index, hazard in enumerate(state.hazards[: level.hazard_count]):
        stream = seekers if index < level.seekers else drifters
        size = knobs["drifter_radius"] * stream.uniform(LEAST_SHARE, MOST_SHARE)
        hazard.radius = SEEKER_RADIUS if index < level.seekers else size
        hazard.dice.state = stream.fork(str(index)).seed
        launch(level, hazard)
        # Some start early and some late, or the hazards would come in waves.
        room = kit.length(hazard.x - width / 2, hazard.y - height / 2) - CLEARING_SHARE * width
        soonest_seconds = room / kit.length(hazard.vx, hazard.vy) - GRACE_SECONDS
        head_start_seconds = soonest_seconds - stream.uniform(0, GRACE_SECONDS)
        hazard.x += hazard.vx * head_start_seconds
        hazard.y += hazard.vy * head_start_seconds
    return level, state


def problems(level: Level, state: State) -> Iterator[str]:
    known = level.known
    targets = list(zip(level.target_xs, level.target_ys, strict=True))[: level.quota]
    for number, (x, y) in enumerate(targets, 1):
        if not (RADIUS <= x <= known.width - RADIUS and RADIUS <= y <= known.height - RADIUS):
            yield f"target {number} is out of reach"
    if level.hazard_speed * MOST_SHARE >= known.speed:
        yield "the hazards are too fast to outrun"


# Rules


@kit.compiled
def launch(level: Level, hazard: Hazard) -> None:
    """Start a flight from just off an edge, towards somewhere in the middle of the field."""
    width, height, dice = level.known.width, level.known.height, hazard.dice
    along, is_far_side = kit.roll(dice) * (width + height), kit.roll(dice) < 0.5
    if along < width:
        hazard.x, hazard.y = along, height + hazard.radius if is_far_side else -hazard.radius
    else:
        hazard.x, hazard.y = width + hazard.radius if is_far_side else -hazard.radius, along - width
    dx = width * (0.1 + 0.8 * kit.roll(dice)) - hazard.x
    dy = height * (0.1 + 0.8 * kit.roll(dice)) - hazard.y
    speed = level.hazard_speed * (LEAST_SHARE + (MOST_SHARE - LEAST_SHARE) * kit.roll(dice))
    hazard.vx, hazard.vy = dx * speed / kit.length(dx, dy), dy * speed / kit.length(dx, dy)
    hazard.flights += 1


@kit.compiled
def follow(known: Known, me: kit.Body, x: float, y: float, seconds: float) -> None:
    """Move the player on towards a finger at `x`, `y`. It has some weight, and so turns in arcs."""
    dx, dy = x - me.x, y - me.y
    haste = known.speed / max(kit.length(dx, dy), known.speed * CLOSING_SECONDS)
    grip = seconds / (STEERING_SECONDS + seconds / 2)
    vx, vy = me.vx + (dx * haste - me.vx) * grip, me.vy + (dy * haste - me.vy) * grip
    me.x = kit.clamp(me.x + (me.vx + vx) * (seconds / 2), RADIUS, known.width - RADIUS)
    me.y = kit.clamp(me.y + (me.vy + vy) * (seconds / 2), RADIUS, known.height - RADIUS)
    me.vx, me.vy = vx, vy


@kit.compiled
def respond(level: Level, state: State, touch: kit.Touch, run: kit.Run) -> None:
    if touch.press:
        state.finger_x, state.finger_y = touch.x, touch.y


@kit.compiled
def advance(level: Level, state: State, run: kit.Run) -> None:
    known, me = level.known, state.me
    follow(known, me, state.finger_x, state.finger_y, kit.TICK_SECONDS)
    middle_x, middle_y = known.width / 2, known.height / 2
    me_x, me_y, seekers = me.x, me.y, level.seekers
    fastest = level.hazard_speed * MOST_SHARE
    for index in range(level.hazard_count):
        hazard = state.hazards[index]
        vx, vy = hazard.vx, hazard.vy
        x, y = hazard.x + vx * kit.TICK_SECONDS, hazard.y + vy * kit.TICK_SECONDS
        hazard.x, hazard.y = x, y
        if run.seconds < hazard.safe_until_seconds:
            continue
        dx, dy, reach = me_x - x, me_y - y, RADIUS + hazard.radius
        outside = max(abs(x - middle_x) - middle_x, abs(y - middle_y) - middle_y)
        if dx * dx + dy * dy < reach * reach:
            kit.die(run, Kind.SEEKER if index < seekers else Kind.DRIFTER)
        elif outside > hazard.radius:
            if (x - middle_x) * vx + (y - middle_y) * vy > 0:
                launch(level, hazard)
        elif index >= seekers:
            # It can neither touch the player nor leave the screen sooner than this.
            touch_seconds = (max(abs(dx), abs(dy)) - reach) / (known.speed + fastest)
            leave_seconds = (hazard.radius - outside) / fastest
            hazard.safe_until_seconds = run.seconds + min(touch_seconds, leave_seconds)
        elif vx * dx + vy * dy > 0:
            # A seeker turns only while the player is ahead of it, so a sidestep shakes it off.
            sine = level.turn_sine if vx * dy > vy * dx else -level.turn_sine
            hazard.vx = vx * level.turn_cosine - vy * sine
            hazard.vy = vx * sine + vy * level.turn_cosine

    dx, dy = level.target_xs[state.collected] - me.x, level.target_ys[state.collected] - me.y
    if dx * dx + dy * dy < COLLECT_DISTANCE * COLLECT_DISTANCE:
        state.collected += 1
        kit.score(run, state.collected, level.quota)


# Bodies


@kit.compiled
def bodies(level: Level, state: State, seconds: float, scene: kit.Scene) -> None:
    me = kit.disc(scene, kit.PLAYER, Kind.FIREFLY, 0, state.me.x, state.me.y, RADIUS)
    me.vx, me.vy = state.me.vx, state.me.vy
    if state.collected < level.quota:
        x, y = level.target_xs[state.collected], level.target_ys[state.collected]
        identity = 1 + IDENTITIES * state.collected
        kit.disc(scene, kit.TARGET, Kind.TARGET, identity, x, y, TARGET_RADIUS)
    for index in range(level.hazard_count):
        hazard = state.hazards[index]
        identity = 2 + index + IDENTITIES * hazard.flights
        body = kit.disc(scene, kit.HAZARD, Kind.DRIFTER, identity, hazard.x, hazard.y, 0.0)
        body.radius, body.vx, body.vy = hazard.radius, hazard.vx, hazard.vy
        if index < level.seekers:
            body.kind = Kind.SEEKER


def lines(level: Level, state: State, seconds: float) -> Iterator[kit.Line]:
    """A tether to the finger, and a tail that tells a seeker from a drifter."""
    yield (state.me.x, state.me.y), (state.finger_x, state.finger_y)
    for seeker in state.hazards[: level.seekers]:
        yield (seeker.x, seeker.y), (seeker.x - seeker.vx / 4, seeker.y - seeker.vy / 4)


# Bot. A plan's `x`, `y` is where it is going, and the finger keeps a little ahead on the way.

STEER = 1
STEPS, STEP_SECONDS = 5, 0.11
COMFORT = 26.0
FINGER_LEAD = 110.0
DETOUR = 170.0
# It keeps to a detour until only this much is left.
DETOUR_DONE = 100.0
SAME_PLACE = 10.0
# The cosine and sine of each detour's turn away from the goal, the least first.
TURNS = tuple(kit.rotate(1.0, 0.0, turns) for turns in (0.08, -0.08, 0.19, -0.19, 0.33, -0.33, 0.5))


@kit.compiled
def predict(known: Known, hazard: kit.Body, seconds: float) -> None:
    hazard.x += hazard.vx * seconds
    hazard.y += hazard.vy * seconds


@kit.compiled
def is_direct(memory: Memory, plan: kit.Plan) -> bool:
    return kit.length(plan.x - memory.goal_x, plan.y - memory.goal_y) < SAME_PLACE


@kit.compiled
def move(known: Known, memory: Memory, plan: kit.Plan, ghost: kit.Ghost) -> None:
    me = ghost.body
    if plan.action == STEER:
        ghost.satisfied, ghost.reward = True, 1.0
    elif ghost.seconds == 0:
        is_under_way = kit.length(plan.x - me.x, plan.y - me.y) > DETOUR_DONE
        ghost.satisfied = is_under_way or is_direct(memory, plan)
        ghost.reward = 1.0 if ghost.satisfied else 0.0
    follow(known, me, plan.x, plan.y, STEP_SECONDS)


@kit.compiled
def bot(known: Known, percept: kit.Percept, memory: Memory, intent: kit.Intent) -> None:
    """Make for the target, by the least detour that looks comfortable."""
    me, planner = percept.me, memory.planner
    # Until it has noticed the next target, it stays by the last.
    if percept.target_count > 0:
        memory.goal_x, memory.goal_y = percept.targets[0].x, percept.targets[0].y
    if not is_direct(memory, planner.plan):
        kit.offer(planner, STEER, 0.0, memory.goal_x, memory.goal_y)

    dx, dy = memory.goal_x - me.x, memory.goal_y - me.y
    distance = kit.length(dx, dy)
    dx, dy = (dx * DETOUR / distance, dy * DETOUR / distance) if distance > 0 else (DETOUR, 0.0)
    # The side that it is already moving to comes first, so that it does not weave.
    side = 1.0 if dx * me.vy > dy * me.vx else -1.0
    margin = INSET_SHARE * known.width / 2
    for cosine, sine in TURNS:
        x = kit.clamp(me.x + dx * cosine - dy * sine * side, margin, known.width - margin)
        y = kit.clamp(me.y + dy * cosine + dx * sine * side, margin, known.height - margin)
        kit.offer(planner, STEER, 0.0, x, y)
    kit.offer(planner, STEER, 0.0, me.x, me.y)

    plan = kit.choose(planner, known, percept, memory, predict, move, STEPS, STEP_SECONDS, COMFORT)
    dx, dy = plan.x - me.x, plan.y - me.y
    distance = kit.length(dx, dy)
    if plan.action == STEER or distance > SAME_PLACE:
        share = FINGER_LEAD / max(distance, FINGER_LEAD)
        kit.aim(intent, 0.0, me.x + dx * share, me.y + dy * share)


DRAG = kit.Verb(
    name="drag",
    gesture=kit.DRAG,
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
