"""Lattice: swipe to turn along the thin lines of a grid, collecting targets among patrols."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Annotated

from calibrate import kit
from recipes import maze
from recipes.maze import COLUMNS, MOST_WALLS, NODES, Flood, Maze, Mover, Routes, Wall

MOST_TARGETS = 40
MOST_PATROLS = 8
SHOWN = 2  # targets at a time
RADIUS = 12.0
PATROL_RADIUS = 14.0
CATCH_DISTANCE = RADIUS + PATROL_RADIUS
TARGET_RADIUS = 9.0
POINTER = ((1.2, -0.6), (1.8, 0.0), (1.2, 0.6))  # in radii of the runner

KNOBS = (
    kit.Knob("speed", 60, 450, gain=1.1),
    kit.Knob("patrol_speed", 10, 350, gain=1.1),
    kit.Knob("chase", 0, 1),  # the share of nodes at which a patrol heads for the player
    kit.Knob("patrols", 1, MOST_PATROLS, gain=0.4, whole=True),
    kit.Knob("walls", 1, MOST_WALLS, whole=True),
    kit.Knob("quota", 1, MOST_TARGETS, whole=True),
)


class Kind(IntEnum):
    RUNNER = 0
    TARGET = 1
    PATROL = 2
    WALL = 3


class Known(kit.Record):
    maze: Maze
    speed: float


class Level(kit.Record):
    known: Known
    patrol_speed: float
    chase: float
    patrol_count: int
    quota: int
    targets: Annotated[list[int], MOST_TARGETS]  # nodes, in the order that they appear
    wall_count: int
    walls: Annotated[list[Wall], MOST_WALLS]


class State(kit.Record):
    runner: Mover
    wish: int  # the way of the last swipe, which is taken at the first node where it is open
    collected: int
    shown: Annotated[list[int], SHOWN]  # places in the level's targets
    dice: kit.Dice
    patrols: Annotated[list[Mover], MOST_PATROLS]


class Memory(kit.Record):
    planner: kit.Planner
    routes: Routes
    me: Mover
    is_about_to_collect: bool
    ghost: Mover
    has_arrived: bool  # the ghost, at a target


# Recipe


def build(setup: kit.Setup) -> tuple[Level, State]:
    knobs = setup.knobs
    # The first target is straight ahead, so that a newcomer scores before anything can go wrong.
    targets = maze.deal_stops(setup.stream("targets"), int(knobs["quota"]))
    grid, walls = maze.deal_maze(setup, int(knobs["walls"]))
    level = Level(known=Known(grid, knobs["speed"]), patrol_speed=knobs["patrol_speed"])
    level.chase, level.patrol_count = knobs["chase"], int(knobs["patrols"])
    level.quota, level.targets[: len(targets)] = len(targets), targets
    level.wall_count, level.walls[: len(walls)] = len(walls), walls

    state = State(wish=maze.UP)
    maze.head_for(grid, state.runner, maze.START, maze.UP)
    state.shown[:], state.dice.state = range(SHOWN), setup.stream("turns").seed
    stream = setup.stream("patrols")
    posts = [node for node in range(4 * COLUMNS) if node not in targets[:SHOWN]]
    for patrol in state.patrols[: level.patrol_count]:
        maze.head_for(grid, patrol, posts.pop(stream.below(len(posts))), maze.DOWN)
    return level, state


def problems(level: Level, state: State) -> Iterator[str]:
    flood = Flood()
    maze.fill(level.known.maze, flood, state.runner.node)
    for number, node in enumerate(level.targets[: level.quota], 1):
        if flood.edges[node] == maze.UNREACHED:
            yield f"target {number} is walled off"
    if level.patrol_speed >= level.known.speed:
        yield "the patrols are too fast to outrun"


# Rules


@kit.compiled
def respond(level: Level, state: State, touch: kit.Touch, run: kit.Run) -> None:
    if touch.press:
        state.wish = maze.way_of(touch.x, touch.y)
        if state.runner.left > 0 and state.wish == maze.opposite(state.runner.way):
            maze.turn_back(level.known.maze, state.runner)


@kit.compiled
def advance(level: Level, state: State, run: kit.Run) -> None:
    grid, runner = level.known.maze, state.runner
    runner.left -= level.known.speed * kit.TICK_SECONDS
    if runner.left <= 0:
        way = state.wish if maze.is_open(grid, runner.node, state.wish) else runner.way
        if maze.is_open(grid, runner.node, way):
            maze.set_off(grid, runner, way)
        else:
            runner.left = 0.0
    x, y = maze.locate(runner)

    for index in range(level.patrol_count):
        patrol = state.patrols[index]
        patrol.left -= level.patrol_speed * kit.TICK_SECONDS
        if patrol.left <= 0:
            maze.wander(grid, patrol, state.dice, level.chase, x, y)
        patrol_x, patrol_y = maze.locate(patrol)
        dx, dy = patrol_x - x, patrol_y - y
        if dx * dx + dy * dy < CATCH_DISTANCE * CATCH_DISTANCE:
            kit.die(run, Kind.PATROL)

    if runner.left < RADIUS + TARGET_RADIUS:
        for slot in range(SHOWN):
            if state.shown[slot] < level.quota and level.targets[state.shown[slot]] == runner.node:
                state.shown[slot] = state.collected + SHOWN
                state.collected += 1
                kit.score(run, state.collected, level.quota)


# Bodies


@kit.compiled
def put(body: kit.Body, mover: Mover, speed: float) -> None:
    body.x, body.y = maze.locate(mover)
    body.vx, body.vy = mover.dx * speed, mover.dy * speed


@kit.compiled
def bodies(level: Level, state: State, seconds: float, scene: kit.Scene) -> None:
    grid = level.known.maze
    me = kit.disc(scene, kit.PLAYER, Kind.RUNNER, 0, 0.0, 0.0, RADIUS)
    put(me, state.runner, level.known.speed if state.runner.left > 0 else 0.0)
    # The pointer shows the player its own last swipe.
    me.along, me.angle = state.runner.left, state.wish / 4
    for slot in range(SHOWN):
        if state.shown[slot] < level.quota:
            x, y = maze.place_of(grid, level.targets[state.shown[slot]])
            identity = 1 + MOST_PATROLS + state.shown[slot]
            kit.disc(scene, kit.TARGET, Kind.TARGET, identity, x, y, TARGET_RADIUS)
    for index in range(level.patrol_count):
        patrol = kit.disc(scene, kit.HAZARD, Kind.PATROL, 1 + index, 0.0, 0.0, PATROL_RADIUS)
        put(patrol, state.patrols[index], level.patrol_speed)
    # The walls are in `known`, so they need only be drawn.
    if scene.for_bot:
        return
    for index in range(level.wall_count):
        wall = level.walls[index]
        kit.box(scene, kit.SCENERY, Kind.WALL, 0, wall.x, wall.y, wall.dx, wall.dy)


def lines(level: Level, state: State, seconds: float) -> Iterator[kit.Line]:
    """The open edges, and a pointer that shows which way the runner will turn."""
    yield from maze.open_edges(level.known.maze)
    x, y = maze.locate(state.runner)
    corners = (kit.rotate(RADIUS * a, RADIUS * b, state.wish / 4) for a, b in POINTER)
    yield [(x + dx, y + dy) for dx, dy in corners]


# Bot. A plan passes the node numbered `x`, and otherwise takes the shortest way to a target.

# An action is made of these bits. In flight it runs straight on, and forgets the targets.
TURN_BACK, FLEE = 1, 2
STEPS, STEPS_AN_EDGE = 6, 2.2
COMFORT = 16.0
# A patrol may turn at any node, and must at a wall. So it is pictured as a blot that spreads at
# these shares of its speed: slowly on its way to the wall, and then fast.
DOUBT, SPREAD = 0.15, 0.7
# It swipes for a node this share of the way there, so that an early swipe is not taken too soon.
SWIPE_SHARE = 0.25


@kit.compiled
def predict(known: Known, patrol: kit.Body, seconds: float) -> None:
    speed = abs(patrol.vx + patrol.vy)
    sure_seconds = kit.clamp(patrol.along / speed, 0.0, seconds)
    patrol.along -= speed * seconds
    patrol.radius += speed * (DOUBT * sure_seconds + SPREAD * (seconds - sure_seconds))
    patrol.x += patrol.vx * sure_seconds
    patrol.y += patrol.vy * sure_seconds


@kit.compiled
def way_on(grid: Maze, routes: Routes, plan: kit.Plan, mover: Mover, may_go_back: bool) -> int:
    """The way that a plan leaves a node by. Of ways that are as short, straight on wins."""
    best, best_edges = 0, 2 * NODES
    for turn in range(4):
        way = (mover.way + turn) & 3
        if maze.is_open(grid, mover.node, way) and (turn != 2 or may_go_back):
            beyond = maze.neighbour(mover.node, way)
            edges = -1 if beyond == plan.x else 0 if plan.action & FLEE else routes.edges[beyond]
            if edges < best_edges:
                best, best_edges = way, edges
    return best


@kit.compiled
def move(known: Known, memory: Memory, plan: kit.Plan, ghost: kit.Ghost) -> None:
    """Each edge that is wasted on the way to a target costs 1, and so does turning back."""
    grid, edges, mover = known.maze, memory.routes.edges, memory.ghost
    if ghost.seconds == 0:
        kit.overwrite(mover, memory.me)
        memory.has_arrived = False
        if plan.action & TURN_BACK:
            maze.turn_back(grid, mover)
            loss = edges[mover.node] - edges[memory.me.node]
            ghost.reward = -2.0 - (NODES if memory.is_about_to_collect else loss)
    is_standing = mover.left == 0
    mover.left -= grid.spacing / STEPS_AN_EDGE
    if mover.left <= 0:
        edges_before = edges[mover.node]
        memory.has_arrived |= edges_before == 0
        maze.set_off(grid, mover, way_on(grid, memory.routes, plan, mover, is_standing))
        if not memory.has_arrived:
            ghost.reward -= edges[mover.node] + 1 - edges_before
    ghost.body.x, ghost.body.y = maze.locate(mover)
    ghost.satisfied = ghost.reward == 0


@kit.compiled
def take_in(grid: Maze, percept: kit.Percept, memory: Memory) -> None:
    """Put what is seen on the grid, and find the ways to the targets."""
    me, mover = percept.me, memory.me
    mover.left = me.along
    way = maze.way_of(me.vx, me.vy) if mover.left > 0 else int(me.angle * 4)
    dx, dy = maze.heading(way)
    maze.head_for(grid, mover, maze.node_at(grid, me.x + dx * me.along, me.y + dy * me.along), way)

    for index in range(percept.hazard_count):
        patrol = percept.hazards[index]
        node, way = maze.node_at(grid, patrol.x, patrol.y), maze.way_of(patrol.vx, patrol.vy)
        (x, y), (dx, dy) = maze.place_of(grid, node), maze.heading(way)
        short = dx * (x - patrol.x) + dy * (y - patrol.y)
        patrol.x, patrol.y = x - dx * short, y - dy * short
        # This is how far it can go before a wall turns it.
        patrol.along = short + grid.spacing * maze.edges_to_wall(grid, node, way)

    # A target at the next node is as good as collected, so the turn there is for the other one.
    first = second = -1
    memory.is_about_to_collect = False
    for index in range(percept.target_count):
        node = maze.node_at(grid, percept.targets[index].x, percept.targets[index].y)
        if node == mover.node:
            memory.is_about_to_collect = True
        else:
            first, second = node if first < 0 else first, node
    if first >= 0:
        maze.find_routes(grid, memory.routes, first, second)


@kit.compiled
def swipe(intent: kit.Intent, wait_seconds: float, way: int) -> None:
    dx, dy = maze.heading(way)
    kit.aim(intent, wait_seconds, float(dx), float(dy))


@kit.compiled
def bot(known: Known, percept: kit.Percept, memory: Memory, intent: kit.Intent) -> None:
    grid, planner, mover = known.maze, memory.planner, memory.ghost
    take_in(grid, percept, memory)
    # It thinks of flight only in a tight spot.
    is_pressed = planner.clearance < COMFORT or planner.plan.action >= FLEE
    for action in range(2 * FLEE if is_pressed else FLEE):
        kit.overwrite(mover, memory.me)
        if action & TURN_BACK:
            if mover.left == 0:
                continue
            maze.turn_back(grid, mover)
        for way in range(4):
            is_back = way == maze.opposite(mover.way) and mover.left > 0
            if maze.is_open(grid, mover.node, way) and not is_back:
                kit.offer(planner, action, 0.0, float(maze.neighbour(mover.node, way)), 0.0)
    edge_seconds = grid.spacing / known.speed
    step_seconds = edge_seconds / STEPS_AN_EDGE
    plan = kit.choose(planner, known, percept, memory, predict, move, STEPS, step_seconds, COMFORT)

    kit.overwrite(mover, memory.me)
    wish, wait_seconds = int(percept.me.angle * 4), 0.0
    if plan.action & TURN_BACK:
        maze.turn_back(grid, mover)
        wish = mover.way
        swipe(intent, 0.0, wish)
    for _ in range(2):
        way = way_on(grid, memory.routes, plan, mover, mover.left == 0)
        if way != wish:
            swipe(intent, wait_seconds, way)
        wish, wait_seconds = way, mover.left / known.speed + SWIPE_SHARE * edge_seconds
        maze.set_off(grid, mover, way)


LATTICE = kit.Verb(
    name="lattice",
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
