"""Orbit: travel a closed loop and tap to reverse, collecting a quota of targets among hazards."""

import math
from collections.abc import Iterator
from typing import Annotated

from calibrate import kit
from recipes import hazards, modifiers
from recipes.hazards import Hazard, Kind
from recipes.shapes import SHAPES, track_of

MOST_TARGETS = 30
MOST_HAZARDS = 10
RADIUS = 11.0
TARGET_RADIUS = 13.0
COLLECT_DISTANCE = RADIUS + TARGET_RADIUS
LOOP_SHARE = 0.41  # of the width
LINE_POINTS = 180
# A crosser that starts a new pass is always farther than this from the loop.
MOST_ROOM = 80.0

KNOBS = (
    kit.Knob("speed", 80, 600, gain=1),
    kit.Knob("hazard_speed", 15, 300, gain=1),
    kit.Knob("lure", 35, 200),  # how far from an orbiter a target lies
    kit.Knob("orbiters", 1, 4, whole=True),
    kit.Knob("crossers", 1, 4, whole=True),
    kit.Knob("quota", 1, MOST_TARGETS, whole=True),
)
TAGS = (
    kit.Tags(tuple(SHAPES), least=1, most=1),
    # Without an orbiter, going round and round would collect every target.
    kit.Tags(("orbiter",), least=1, most=1),
    kit.Tags(hazards.OPTIONAL_HAZARDS, least=0, most=2),
    kit.Tags(modifiers.MODIFIERS, least=0, most=1),
)


class Known(kit.Record):
    track: kit.Track
    warp: modifiers.Warp
    speed: float


class Level(kit.Record):
    known: Known
    quota: int
    flow: float  # the pace of the orbiters and the targets
    targets: Annotated[list[float], MOST_TARGETS]  # along the track, shown one at a time
    fastest_closing: float  # no hazard ever nears the player faster
    hazard_count: int
    hazards: Annotated[list[Hazard], MOST_HAZARDS]


class State(kit.Record):
    along: float
    pace: float
    collected: int
    safe_until_seconds: float


class Memory(kit.Record):
    planner: kit.Planner
    has_goal: bool
    goal: float  # where along the track the target is
    goal_pace: float


# Recipe


def build(setup: kit.Setup) -> tuple[Level, State]:
    shape = next(tag for tag in setup.tags if tag in SHAPES)
    track = track_of(shape, LOOP_SHARE * setup.width)
    known = Known(track=track, warp=modifiers.deal_warp(setup), speed=setup.knobs["speed"])
    dealt = list(hazards.deal_hazards(setup, track))
    level = Level(known=known, quota=setup.knobs["quota"], hazard_count=len(dealt))
    level.hazards[: len(dealt)] = dealt
    # The fastest things are the tip of a sweep and, for a crosser, the drift of the loop.
    level.fastest_closing = known.speed + 4 * setup.knobs["hazard_speed"] + 0.3 * setup.width

    # Targets drift with the orbiters, and lure the player to each end of its gap in turn. The
    # first is just ahead, so that a newcomer scores before anything can go wrong.
    stream, lure = setup.stream("targets"), setup.knobs["lure"]
    ahead, behind = dealt[0].phase, dealt[int(setup.knobs["orbiters"]) - 1].phase - track.length
    level.flow, level.targets[0] = dealt[0].rate, ahead * stream.uniform(0.3, 0.4)
    for index in range(1, level.quota):
        room = min(lure * stream.uniform(0.85, 1.4), (ahead - behind) * 0.4)
        level.targets[index] = behind + room if index % 2 else ahead - room
    return level, State(pace=known.speed)


def problems(level: Level, state: State) -> Iterator[str]:
    if abs(level.flow) >= level.known.speed:
        yield "the orbiters are too fast to outrun"


# Rules


@kit.compiled
def respond(level: Level, state: State, touch: kit.Touch, run: kit.Run) -> None:
    if touch.press:
        state.pace = -state.pace


@kit.compiled
def advance(level: Level, state: State, run: kit.Run) -> None:
    state.along += state.pace * kit.TICK_SECONDS
    if run.seconds >= state.safe_until_seconds:
        x, y = kit.point_at(level.known.track, state.along)
        least_room = MOST_ROOM
        for index in range(level.hazard_count):
            hazard = level.hazards[index]
            room = hazards.distance_to(
                hazard, level.known.track, level.known.warp, run.seconds, x, y
            )
            least_room = min(least_room, room - RADIUS)
            if room < RADIUS:
                kit.die(run, hazard.kind)
        # Nothing can touch the player sooner than this, so there is no need to look until then.
        state.safe_until_seconds = run.seconds + least_room / level.fastest_closing

    target = level.targets[state.collected] + level.flow * run.seconds
    if abs(target - state.along) < COLLECT_DISTANCE:
        state.collected += 1
        kit.score(run, state.collected, level.quota)


# Bodies


@kit.compiled
def put_on_track(body: kit.Body, track: kit.Track, along: float, pace: float) -> None:
    body.along, body.pace = along, pace
    body.x, body.y = kit.point_at(track, along)
    x, y = kit.point_at(track, along + pace * 0.1)
    body.vx, body.vy = (x - body.x) * 10, (y - body.y) * 10


@kit.compiled
def bodies(level: Level, state: State, seconds: float, scene: kit.Scene) -> None:
    track, warp = level.known.track, level.known.warp
    runner = kit.disc(scene, kit.PLAYER, Kind.RUNNER, 0, 0.0, 0.0, RADIUS)
    put_on_track(runner, track, state.along, state.pace)
    if state.collected < level.quota:
        identity = 1 + MOST_HAZARDS + state.collected
        target = kit.disc(scene, kit.TARGET, Kind.TARGET, identity, 0.0, 0.0, TARGET_RADIUS)
        along = level.targets[state.collected] + level.flow * seconds
        put_on_track(target, track, along, level.flow)
    for index in range(level.hazard_count):
        hazard = level.hazards[index]
        phase = hazard.phase + hazard.rate * seconds
        body = kit.disc(scene, kit.HAZARD, Kind.ORBITER, 1 + index, hazard.x, hazard.y, 0.0)
        body.kind = hazard.kind
        if hazard.kind == Kind.ORBITER:
            body.radius = hazards.ORBITER_RADIUS
            put_on_track(body, track, phase, hazard.rate)
        elif hazard.kind == Kind.CROSSER:
            x, y, body.vx, body.vy = hazards.crosser_flight(hazard, phase)
            body.x, body.y = warp.centre_x + x, warp.centre_y + y
            body.radius = hazards.CROSSER_RADIUS
            body.identity += 64 * math.floor(phase)
        elif hazard.kind == Kind.PULSER:
            body.radius, body.angle, body.spin = hazards.pulser_radius(phase), phase, hazard.rate
        else:
            dx, dy = kit.rotate(hazards.SWEEP_LENGTH, 0.0, phase)
            kit.as_segment(body, dx, dy)
            body.radius, body.spin = hazards.SWEEP_RADIUS, hazard.rate

    pose = modifiers.pose_at(warp, seconds)
    scale = modifiers.scale_of(pose)
    for index in range(scene.count):
        body = scene.bodies[index]
        if body.kind != Kind.CROSSER:
            body.x, body.y = modifiers.to_screen(pose, body.x, body.y)
            body.vx, body.vy = modifiers.turn(pose, body.vx, body.vy)
            body.dx, body.dy = modifiers.turn(pose, body.dx, body.dy)
            body.radius *= scale


def lines(level: Level, state: State, seconds: float) -> Iterator[kit.Line]:
    track, pose = level.known.track, modifiers.pose_at(level.known.warp, seconds)
    alongs = (track.length * index / LINE_POINTS for index in range(LINE_POINTS + 1))
    yield [modifiers.to_screen(pose, *kit.point_at(track, along)) for along in alongs]


# Bot. It thinks in the loop's own coordinates, as a person's eyes follow the loop.

# Each plan reverses after its wait. A feint reverses once more, after `x` seconds, and a dither
# goes on reversing at that interval.
REVERSE, FEINT, DITHER = 1, 2, 3
STEPS = 10
STEP_DISTANCE = 18.0
COMFORT = 14.0
# It counts on a target only from this far in, so that a tap a little early still collects it.
OVERSHOOT = 6.0
GLANCE_SECONDS = 0.5


@kit.compiled
def predict(known: Known, hazard: kit.Body, seconds: float) -> None:
    kit.coast(hazard, seconds)
    if hazard.kind == Kind.ORBITER:
        hazard.x, hazard.y = kit.point_at(known.track, hazard.along)
    elif hazard.kind == Kind.PULSER:
        hazard.radius = hazards.pulser_radius(hazard.angle)


@kit.compiled
def seconds_forward(plan: kit.Plan, seconds: float) -> float:
    """How far a plan has taken the player by then, as seconds of travel the way it now heads."""
    since = seconds - plan.wait_seconds
    if plan.action == kit.CARRY_ON or since <= 0:
        return seconds
    if plan.action == REVERSE:
        return plan.wait_seconds - since
    if plan.action == DITHER:
        since = kit.wrap(since, 2 * plan.x)
    return plan.wait_seconds + abs(since - plan.x) - plan.x


@kit.compiled
def move(known: Known, memory: Memory, plan: kit.Plan, ghost: kit.Ghost) -> None:
    me, seconds = ghost.body, ghost.seconds + ghost.step_seconds
    # The turning point is the nearest that it comes to a hazard, so no step may pass over it.
    turns_now = (
        plan.action != kit.CARRY_ON and abs(plan.wait_seconds - seconds) < ghost.step_seconds / 2
    )
    along = me.along + me.pace * (
        plan.wait_seconds if turns_now else seconds_forward(plan, seconds)
    )
    me.x, me.y = kit.point_at(known.track, along)
    # Until it has noticed the next target, any safe plan will do.
    ghost.satisfied |= not memory.has_goal
    if not ghost.satisfied:
        short = abs(memory.goal + memory.goal_pace * seconds - along)
        ghost.satisfied = short < COLLECT_DISTANCE - OVERSHOOT
        ghost.reward = 1 + 1 / seconds if ghost.satisfied else max(ghost.reward, 1 / short)
    if ghost.seconds > (STEPS - 1.5) * ghost.step_seconds and plan.action <= REVERSE:
        # Nothing beats heading straight for a target that is still far off.
        is_towards = (memory.goal - along) * (along - me.along) > 0
        ghost.satisfied |= is_towards and plan.wait_seconds == 0


@kit.compiled
def bot(known: Known, percept: kit.Percept, memory: Memory, intent: kit.Intent) -> None:
    now = modifiers.pose_at(known.warp, percept.seconds)
    for index in range(percept.hazard_count):
        hazard = percept.hazards[index]
        x, y = hazard.x, hazard.y
        hazard.x, hazard.y = modifiers.to_loop(now, x, y)
        if hazard.kind == Kind.CROSSER:
            soon = modifiers.pose_at(known.warp, percept.seconds + GLANCE_SECONDS)
            x, y = x + hazard.vx * GLANCE_SECONDS, y + hazard.vy * GLANCE_SECONDS
            x, y = modifiers.to_loop(soon, x, y)
            hazard.vx, hazard.vy = (x - hazard.x) / GLANCE_SECONDS, (y - hazard.y) / GLANCE_SECONDS
        elif hazard.kind == Kind.SWEEP:
            hazard.dx, hazard.dy = modifiers.to_loop(now, now[0] + hazard.dx, now[1] + hazard.dy)
    memory.has_goal = percept.target_count > 0
    if memory.has_goal:
        memory.goal, memory.goal_pace = percept.targets[0].along, percept.targets[0].pace

    planner, step = memory.planner, STEP_DISTANCE / known.speed
    # With the last plan's `x` and `y`, the planner can tell when this is that plan again.
    kit.offer(planner, kit.CARRY_ON, 0.0, planner.plan.x, planner.plan.y)
    if memory.has_goal:
        closing = percept.me.pace - memory.goal_pace
        arrival_seconds = (memory.goal - percept.me.along) / closing if closing != 0 else 0.0
        if 0 < arrival_seconds < STEPS * step:
            kit.offer(planner, REVERSE, max(arrival_seconds - step / 2, 0.0), 0.0, 0.0)
    for steps in (0, 3, 7):
        kit.offer(planner, REVERSE, steps * step, 0.0, 0.0)
    kit.offer(planner, FEINT, 0.0, 3 * step, 0.0)
    if planner.clearance < COMFORT:
        # In a tight spot it thinks harder.
        for steps in (1, 2, 5):
            kit.offer(planner, REVERSE, steps * step, 0.0, 0.0)
        for steps in (1, 2):
            kit.offer(planner, FEINT, 0.0, steps * step, 0.0)
            kit.offer(planner, DITHER, 0.0, steps * step, 0.0)
            kit.offer(planner, DITHER, steps * step, steps * step, 0.0)
    plan = kit.choose(planner, known, percept, memory, predict, move, STEPS, step, COMFORT)
    if plan.action != kit.CARRY_ON:
        kit.tap(intent, plan.wait_seconds)
    if plan.action > REVERSE:
        kit.tap(intent, plan.wait_seconds + plan.x)


ORBIT = kit.Verb(
    name="orbit",
    gesture=kit.TAP,
    kinds=Kind,
    knobs=KNOBS,
    tags=TAGS,
    memory=Memory,
    build=build,
    problems=problems,
    respond=respond,
    advance=advance,
    bodies=bodies,
    lines=lines,
    bot=bot,
)
