"""Lattice's grid: nodes, the walls between them, and the things that run along it."""

import math
from collections.abc import Iterator
from typing import Annotated

from calibrate import kit

COLUMNS, ROWS = 7, 11
NODES = COLUMNS * ROWS
MOST_WALLS = 40
PLACINGS = 20
WALL_HALF_WIDTH = 3.0
RIGHT, DOWN, LEFT, UP = range(4)
START = NODES - 2 * COLUMNS - 1 - COLUMNS // 2
# The way up from the start is open as far as this node, and a wall stands just past it.
AHEAD = START - 2 * COLUMNS
UNREACHED = NODES
FLOODS_KEPT = 8


class Maze(kit.Record):
    spacing: float
    top: float  # the y of the first row
    xs: Annotated[list[float], NODES]  # the place of each node
    ys: Annotated[list[float], NODES]
    exits: Annotated[list[int], NODES]  # one bit for each way that is open


class Wall(kit.Record):
    """A box across a closed edge."""

    x: float
    y: float
    dx: float
    dy: float


class Mover(kit.Record):
    """Something on its way to a node, or standing on it."""

    node: int
    way: int
    left: float  # how far it still has to go
    x: float  # the node's place and the way's heading, kept because they are needed on every tick
    y: float
    dx: float
    dy: float


class Flood(kit.Record):
    """How many edges each node is from a goal."""

    goal: int
    count: int
    edges: Annotated[list[int], NODES]
    queue: Annotated[list[int], NODES]


class Routes(kit.Record):
    """How many edges each node is from the nearer of two goals, which may be the same."""

    is_found: bool
    first: int
    second: int
    edges: Annotated[list[int], NODES]
    floods: Annotated[list[Flood], FLOODS_KEPT]


@kit.compiled
def heading(way: int) -> tuple[int, int]:
    sign = 1 - (way & 2)
    return sign * (1 - (way & 1)), sign * (way & 1)


@kit.compiled
def way_of(dx: float, dy: float) -> int:
    """The way that is nearest to a direction."""
    if abs(dx) > abs(dy):
        return RIGHT if dx > 0 else LEFT
    return DOWN if dy > 0 else UP


@kit.compiled
def opposite(way: int) -> int:
    return way ^ 2


@kit.compiled
def neighbour(node: int, way: int) -> int:
    dx, dy = heading(way)
    return node + dx + dy * COLUMNS


@kit.compiled
def is_open(maze: Maze, node: int, way: int) -> bool:
    return maze.exits[node] >> way & 1 == 1


@kit.compiled
def edges_to_wall(maze: Maze, node: int, way: int) -> int:
    for edges in range(ROWS):
        if not is_open(maze, node, way):
            return edges
        node = neighbour(node, way)
    return ROWS


@kit.compiled
def place_of(maze: Maze, node: int) -> kit.Point:
    return maze.xs[node], maze.ys[node]


@kit.compiled
def node_at(maze: Maze, x: float, y: float) -> int:
    """The node that is nearest to a point."""
    column = kit.clamp(x / maze.spacing, 0.0, COLUMNS - 1.0)
    row = kit.clamp((y - maze.top) / maze.spacing + 0.5, 0.0, ROWS - 1.0)
    return int(row) * COLUMNS + int(column)


@kit.compiled
def locate(mover: Mover) -> kit.Point:
    return mover.x - mover.dx * mover.left, mover.y - mover.dy * mover.left


@kit.compiled
def head_for(maze: Maze, mover: Mover, node: int, way: int) -> None:
    mover.node, mover.way = node, way
    (mover.x, mover.y), (mover.dx, mover.dy) = place_of(maze, node), heading(way)


@kit.compiled
def set_off(maze: Maze, mover: Mover, way: int) -> None:
    """Leave the node that has been reached, keeping any distance that was run past it."""
    head_for(maze, mover, neighbour(mover.node, way), way)
    mover.left += maze.spacing


@kit.compiled
def turn_back(maze: Maze, mover: Mover) -> None:
    mover.left = -mover.left
    set_off(maze, mover, opposite(mover.way))


@kit.compiled
def wander(maze: Maze, mover: Mover, dice: kit.Dice, chase: float, x: float, y: float) -> None:
    """Leave a node, never backwards.

    At a `chase` share of nodes it heads for `x`, `y`. Else it goes on, or at a wall any way.
    """
    is_chasing = kit.roll(dice) < chase
    best, best_appeal = mover.way, -math.inf
    if is_chasing or not is_open(maze, mover.node, mover.way):
        for way in range(4):
            if is_open(maze, mover.node, way) and way != opposite(mover.way):
                dx, dy = heading(way)
                appeal = dx * (x - mover.x) + dy * (y - mover.y) if is_chasing else kit.roll(dice)
                if appeal > best_appeal:
                    best, best_appeal = way, appeal
    set_off(maze, mover, best)


@kit.compiled
def _reach(flood: Flood, node: int, edges: int) -> None:
    if flood.edges[node] == UNREACHED:
        flood.edges[node], flood.queue[flood.count] = edges, node
        flood.count += 1


@kit.compiled
def fill(maze: Maze, flood: Flood, goal: int) -> None:
    """Flood the maze from a goal, unless that is done already."""
    if flood.count > 0 and flood.goal == goal:
        return
    flood.goal, flood.count = goal, 0
    for node in range(NODES):
        flood.edges[node] = UNREACHED
    _reach(flood, goal, 0)
    for index in range(NODES):
        if index == flood.count:
            break
        node = flood.queue[index]
        for way in range(4):
            if is_open(maze, node, way):
                _reach(flood, neighbour(node, way), flood.edges[node] + 1)


@kit.compiled
def find_routes(maze: Maze, routes: Routes, first: int, second: int) -> None:
    """The goals change one at a time, so the flood from each is kept."""
    if routes.is_found and routes.first == first and routes.second == second:
        return
    routes.is_found, routes.first, routes.second = True, first, second
    for goal in (first, second):
        flood = routes.floods[goal % FLOODS_KEPT]
        fill(maze, flood, goal)
        for node in range(NODES):
            edges = flood.edges[node]
            routes.edges[node] = edges if goal == first else min(edges, routes.edges[node])


def open_edges(maze: Maze) -> Iterator[kit.Line]:
    for node in range(NODES):
        for way in (RIGHT, DOWN):
            if is_open(maze, node, way):
                yield place_of(maze, node), place_of(maze, neighbour(node, way))


# Dealing


def _exits_without_walls(node: int) -> int:
    row, column = divmod(node, COLUMNS)
    is_inside = (column < COLUMNS - 1, row < ROWS - 1, column > 0, row > 0)
    return sum(1 << way for way in range(4) if is_inside[way])


def _corners(node: int, way: int) -> tuple[int, int]:
    """The ends of a wall on that side of a node, each named by the node to its upper left."""
    row, column = divmod(node, COLUMNS)
    ends = ((row, column), (row - 1, column) if way == RIGHT else (row, column - 1))
    # The whole rim counts as one corner.
    first, second = (
        y * COLUMNS + x if 0 <= y < ROWS - 1 and 0 <= x < COLUMNS - 1 else NODES for y, x in ends
    )
    return first, second


EXITS = [_exits_without_walls(node) for node in range(NODES)]
WALL_SITES = [
    (node, way, neighbour(node, way), _corners(node, way))
    for node in range(NODES)
    for way in (RIGHT, DOWN)
    if EXITS[node] >> way & 1 and not (way == DOWN and node in range(AHEAD, START, COLUMNS))
]
FIRST_SITE = [site[:2] for site in WALL_SITES].index((AHEAD - COLUMNS, DOWN))


def deal_maze(setup: kit.Setup, most_walls: int) -> tuple[Maze, list[Wall]]:
    """A maze with no dead end and no part cut off, and its walls."""
    spacing = setup.width / COLUMNS
    maze = Maze(spacing=spacing, top=(setup.height - (ROWS - 1) * spacing) / 2)
    maze.xs[:] = [(node % COLUMNS + 0.5) * spacing for node in range(NODES)]
    maze.ys[:] = [maze.top + node // COLUMNS * spacing for node in range(NODES)]
    stream, sites, exits = setup.stream("walls"), WALL_SITES.copy(), EXITS.copy()
    joined_to: dict[int, int] = {}
    walls: list[Wall] = []

    def root(corner: int) -> int:
        return root(joined_to[corner]) if corner in joined_to else corner

    while sites and len(walls) < most_walls:
        site = stream.below(len(sites)) if walls else FIRST_SITE
        node, way, beyond, corners = sites.pop(site)
        # Walls cut a part off only by closing a loop.
        first, second = map(root, corners)
        if first != second and min(exits[node].bit_count(), exits[beyond].bit_count()) > 2:
            joined_to[first] = second
            exits[node] ^= 1 << way
            exits[beyond] ^= 1 << opposite(way)
            (x, y), (dx, dy) = place_of(maze, node), heading(way)
            half, thin = spacing / 2, WALL_HALF_WIDTH
            walls.append(Wall(x + dx * half, y + dy * half, thin + dy * half, thin + dx * half))
    maze.exits[:] = exits
    return maze, walls


def deal_stops(stream: kit.Stream, count: int) -> list[int]:
    """Nodes from AHEAD on, each a fair way from the one before and unlike the last few."""

    def is_fair(node: int) -> bool:
        (row, column), (last_row, last_column) = divmod(node, COLUMNS), divmod(stops[-1], COLUMNS)
        return node not in stops[-4:] and 3 <= abs(row - last_row) + abs(column - last_column) <= 6

    stops = [AHEAD]
    for _ in range(1, count):
        draws = (stream.below(NODES) for _ in range(PLACINGS))
        stops.append(next(filter(is_fair, draws), (stops[-1] + NODES // 2) % NODES))
    return stops
