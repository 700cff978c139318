"""Lane: swipe between three lanes, round the rows of obstacles that come down the road."""

import math
from collections.abc import Iterator
from enum import IntEnum
from typing import Annotated

from calibrate import kit

MOST_ROWS = 70
MOST_SHOWN_ROWS = 16
RADIUS = 16.0
HALF_DEPTH = 20.0
# How near a row's middle the rider is while it can touch the row.
REACH = HALF_DEPTH + RADIUS
LANE_SHARE = 0.27  # of the width
RIDER_SHARE = 0.82  # of the height, from the top
VERGE_SHARE = 0.14  # of a lane, left free on each side of an obstacle
SLIDE_SPEED = 1000.0
FIRST_ROW_SECONDS = 1.2
# A row that may take two swipes to get round comes this much later, as a share of the spacing.
SECOND_SWIPE_SHARE = 0.45

KNOBS = (
    kit.Knob("speed", 120, 1200, gain=0.8),
    kit.Knob("spacing", 100, 600),  # from one row to the next
    kit.Knob("doubles", 0, 1),  # the share of rows that block two lanes
    kit.Knob("rows", 2, MOST_ROWS, whole=True),
)

# A row is the lanes that it blocks, a bit each. None blocks all three.
LEFT, MIDDLE, RIGHT = 1, 2, 4
SINGLES = (LEFT, MIDDLE, RIGHT)
DOUBLES = (LEFT | MIDDLE, MIDDLE | RIGHT, LEFT | RIGHT)


class Kind(IntEnum):
    RIDER = 0
    BLOCK = 1
    BARRIER = 2  # across two lanes


class Known(kit.Record):
    middle_x: float
    lane_width: float
    y: float
    speed: float


class Level(kit.Record):
    known: Known
    rows: int
    distances: Annotated[list[float], MOST_ROWS]
    blocked: Annotated[list[int], MOST_ROWS]


class State(kit.Record):
    x: float
    lane: int  # that it is in or sliding to: -1, 0 or 1
    passed: int


class Memory(kit.Record):
    planner: kit.Planner
    free_seconds: Annotated[list[float], 3]  # of each lane, once the threat has gone by


# Recipe


def swipes_between(before: int, row: int) -> int:
    """The most swipes that a row can demand of a rider who has passed the one before."""
    starts, ends = ([n for n in range(3) if not each >> n & 1] for each in (before, row))
    return max(min(abs(end - start) for end in ends) for start in starts)


SWIPES = {(a, b): swipes_between(a, b) for a in SINGLES + DOUBLES for b in SINGLES + DOUBLES}
# Each row blocks a lane that the last left open.
NEXT_ROWS = {
    (before, rows): [row for row in rows if row & ~before]
    for before in SINGLES + DOUBLES
    for rows in (SINGLES, DOUBLES)
}


def build(setup: kit.Setup) -> tuple[Level, State]:
    knobs = setup.knobs
    known = Known(setup.width / 2, LANE_SHARE * setup.width, RIDER_SHARE * setup.height)
    known.speed = knobs["speed"]
    level = Level(known=known, rows=knobs["rows"])

    # The first row goes by with no input, so that a newcomer scores. The second does not.
    sizes, lanes, gaps = (setup.stream(name) for name in ("sizes", "lanes", "gaps"))
    rows, distances = [lanes.pick((LEFT, RIGHT))], [known.speed * FIRST_ROW_SECONDS]
    for index in range(1, level.rows):
        choices = NEXT_ROWS[rows[-1], DOUBLES if sizes.chance(knobs["doubles"]) else SINGLES]
        row = lanes.pick(choices) if index > 1 else MIDDLE
        share = gaps.uniform(0.9, 1.2) + SECOND_SWIPE_SHARE * (SWIPES[rows[-1], row] - 1)
        rows.append(row)
        distances.append(distances[-1] + share * knobs["spacing"])
    level.blocked[: level.rows], level.distances[: level.rows] = rows, distances
    return level, State(x=known.middle_x)


def problems(level: Level, state: State) -> Iterator[str]:
    known = level.known
    for row in range(1, level.rows):
        free_seconds = (level.distances[row] - level.distances[row - 1] - 2 * REACH) / known.speed
        swipes = SWIPES[level.blocked[row - 1], level.blocked[row]]
        if free_seconds < swipes * known.lane_width / SLIDE_SPEED:
            yield f"row {row + 1} comes too soon to change lanes for"
            return


# Rules


@kit.compiled
def slid(x: float, to_x: float, seconds: float) -> float:
    return kit.clamp(to_x, x - SLIDE_SPEED * seconds, x + SLIDE_SPEED * seconds)


@kit.compiled
def obstacle(known: Known, row: int, part: int) -> tuple[Kind, float, float]:
    """The kind, middle and half-width of one part of a row. A split row has two parts."""
    first = -1 if row & LEFT else 0 if row & MIDDLE else 1
    last = 1 if row & RIGHT else 0 if row & MIDDLE else -1
    if row == LEFT | RIGHT:
        first = last = 2 * part - 1
    x = known.middle_x + known.lane_width * (first + last) / 2
    half_width = known.lane_width * ((last - first + 1) / 2 - VERGE_SHARE)
    return Kind.BLOCK if first == last else Kind.BARRIER, x, half_width


@kit.compiled
def parts_of(row: int) -> int:
    return 2 if row == LEFT | RIGHT else 1


@kit.compiled
def respond(level: Level, state: State, touch: kit.Touch, run: kit.Run) -> None:
    if touch.press and abs(touch.x) > abs(touch.y):
        state.lane = min(state.lane + 1, 1) if touch.x > 0 else max(state.lane - 1, -1)


@kit.compiled
def advance(level: Level, state: State, run: kit.Run) -> None:
    known, row = level.known, level.blocked[state.passed]
    state.x = slid(state.x, known.middle_x + state.lane * known.lane_width, kit.TICK_SECONDS)
    ahead = level.distances[state.passed] - known.speed * run.seconds
    if ahead < -REACH:
        state.passed += 1
        kit.score(run, state.passed, level.rows)
    elif ahead < REACH:
        for part in range(parts_of(row)):
            kind, x, half_width = obstacle(known, row, part)
            if kit.box_distance(state.x - x, ahead, half_width, HALF_DEPTH) < RADIUS:
                kit.die(run, kind)


# Bodies


@kit.compiled
def bodies(level: Level, state: State, seconds: float, scene: kit.Scene) -> None:
    known = level.known
    rider = kit.disc(scene, kit.PLAYER, Kind.RIDER, 0, state.x, known.y, RADIUS)
    rider.along = known.middle_x + state.lane * known.lane_width
    for index in range(max(state.passed - 1, 0), min(state.passed + MOST_SHOWN_ROWS, level.rows)):
        y = known.y + known.speed * seconds - level.distances[index]
        if y < -HALF_DEPTH:
            break
        role = kit.HAZARD if index >= state.passed else kit.SCENERY
        for part in range(parts_of(level.blocked[index])):
            kind, x, half_width = obstacle(known, level.blocked[index], part)
            body = kit.box(scene, role, kind, 1 + 2 * index + part, x, y, half_width, HALF_DEPTH)
            body.vy = known.speed


def lines(level: Level, state: State, seconds: float) -> Iterator[kit.Line]:
    known = level.known
    for lanes in (-1.5, -0.5, 0.5, 1.5):
        x = known.middle_x + lanes * known.lane_width
        yield (x, 0.0), (x, known.y / RIDER_SHARE)


# Bot. It keeps its lane until it sees an obstacle in it, and then plans as far as that obstacle.

# After its wait, a plan swipes once for each lane on the way to `x`.
SWERVE = 1
SECOND_SWIPE_SECONDS = 0.13
FORESIGHT_SECONDS = 0.9
STEP_SECONDS = 0.05
COMFORT = 30.0
# A swipe is more often late than early, so it aims this far into the gap between two rows.
GAP_SHARE = 0.2


@kit.compiled
def due_seconds(known: Known, percept: kit.Percept, x: float, after_seconds: float) -> float:
    """When the next obstacle that is seen in the lane at `x` draws level with the rider."""
    soonest = math.inf
    for index in range(percept.hazard_count):
        hazard = percept.hazards[index]
        seconds = (known.y - hazard.y) / hazard.vy
        if abs(hazard.x - x) < hazard.dx + RADIUS and seconds > after_seconds:
            soonest = min(soonest, seconds)
    return soonest


@kit.compiled
def predict(known: Known, hazard: kit.Body, seconds: float) -> None:
    hazard.y += hazard.vy * seconds


@kit.compiled
def move(known: Known, memory: Memory, plan: kit.Plan, ghost: kit.Ghost) -> None:
    me, seconds = ghost.body, ghost.step_seconds
    to_x = plan.x if plan.action == SWERVE else me.along
    swerving_seconds = kit.clamp(ghost.seconds + seconds - plan.wait_seconds, 0.0, seconds)
    me.x = slid(slid(me.x, me.along, seconds - swerving_seconds), to_x, swerving_seconds)
    # One swipe is better than two, and then the lane that stays free for longer is the better.
    lane = round((to_x - known.middle_x) / known.lane_width)
    is_next_door = abs(to_x - me.along) < 1.5 * known.lane_width
    ghost.reward = is_next_door - 1 / (1 + memory.free_seconds[lane + 1])
    ghost.satisfied = ghost.reward == 1


@kit.compiled
def bot(known: Known, percept: kit.Percept, memory: Memory, intent: kit.Intent) -> None:
    lane_x, planner = percept.me.along, memory.planner
    threat_seconds = due_seconds(known, percept, lane_x, 0.0)
    if threat_seconds > FORESIGHT_SECONDS:
        return
    # It can go at once, or as soon as the last obstacle before the threat has gone by.
    row_seconds, clear_seconds = 2 * REACH / known.speed, 0.0
    for index in range(percept.hazard_count):
        hazard = percept.hazards[index]
        seconds = (known.y - hazard.y) / hazard.vy
        if seconds < threat_seconds - row_seconds:
            clear_seconds = max(clear_seconds, seconds + REACH / hazard.vy)
    gap_seconds = threat_seconds - row_seconds / 2 - clear_seconds
    for lane in range(3):
        x = known.middle_x + (lane - 1) * known.lane_width
        memory.free_seconds[lane] = due_seconds(known, percept, x, threat_seconds + row_seconds)
        if x != lane_x:
            kit.offer(planner, SWERVE, 0.0, x, 0.0)
            if clear_seconds > 0:
                kit.offer(planner, SWERVE, clear_seconds + GAP_SHARE * gap_seconds, x, 0.0)

    seconds = threat_seconds + HALF_DEPTH / known.speed
    steps = 1 + int(seconds / STEP_SECONDS)
    plan = kit.choose(
        planner, known, percept, memory, predict, move, steps, seconds / steps, COMFORT
    )
    if plan.action == SWERVE:
        side = 1.0 if plan.x > lane_x else -1.0
        for swipe in range(round(abs(plan.x - lane_x) / known.lane_width)):
            kit.aim(intent, plan.wait_seconds + swipe * SECOND_SWIPE_SECONDS, side, 0.0)


LANE = kit.Verb(
    name="lane",
    gesture=kit.SWIPE,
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
