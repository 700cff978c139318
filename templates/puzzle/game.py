"""Skate: slide across the ice until something stops you, and pick up every gem on the way.

These are only the rules. calibrate brings the players.
"""

import random
from typing import Any, NamedTuple

from calibrate.games import Deal

Cell = tuple[int, int]
DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
# What the tuner may change in each level, with the one that we would rather change first.
LEVERS = [
    {"name": "moves", "min": 3, "max": 60, "step": 1, "default": 15, "caps": "moves"},
    {"name": "gems", "min": 2, "max": 9, "step": 1, "default": 5},
    {"name": "size", "min": 5, "max": 10, "step": 1, "default": 7},
]


class Rink(NamedTuple):
    size: int
    ice: frozenset[Cell]
    skater: Cell
    gems: frozenset[Cell]
    gems_at_first: int


def slide(ice: frozenset[Cell], start: Cell, direction: str) -> list[Cell]:
    """The cells that a skater crosses."""
    (x, y), (dx, dy), path = start, DIRECTIONS[direction], []
    while (x + dx, y + dy) in ice:
        x, y = x + dx, y + dy
        path.append((x, y))
    return path


def build(level: int, salt: int, size: int, gems: int) -> Rink:
    """Gems lie on a route that was really skated, so they can all be reached."""
    layout = random.Random(f"{level}/{salt}")
    while True:
        cells = [(x, y) for y in range(size) for x in range(size) if layout.random() > 0.2]
        ice, route = frozenset(cells), layout.sample(cells, 1)
        for direction in layout.choices(list(DIRECTIONS), k=30):
            route += slide(ice, route[-1], direction)
        if len(spots := sorted(set(route) - {route[0]})) >= 2 * size:
            return Rink(size, ice, route[0], frozenset(layout.sample(spots, gems)), gems)


class Skate:
    def describe(self) -> dict[str, Any]:
        levels = [{"level": number, "levers": LEVERS} for number in range(1, 31)]
        return {"name": "skate", "levels": levels, "capabilities": ["inspect"]}

    def start(self, deal: Deal, dice: random.Random) -> Rink:
        """The layout comes from the deal. `dice` is for chance that differs between attempts."""
        return build(deal.level, deal.salt, int(deal.knobs["size"]), int(deal.knobs["gems"]))

    def moves(self, rink: Rink) -> list[str]:
        return [direction for direction in DIRECTIONS if slide(rink.ice, rink.skater, direction)]

    def step(self, rink: Rink, direction: str, dice: random.Random) -> Rink:
        path = slide(rink.ice, rink.skater, direction)
        return rink._replace(skater=path[-1], gems=rink.gems.difference(path))

    def outcome(self, rink: Rink) -> str | None:
        return None if rink.gems else "cleared"

    # The rest is optional.

    def progress(self, rink: Rink) -> float:
        return 1 - len(rink.gems) / rink.gems_at_first

    def move_limit(self, deal: Deal) -> int:
        return int(deal.knobs["moves"])

    def show(self, rink: Rink) -> str:
        marks = dict.fromkeys(rink.ice, ".") | dict.fromkeys(rink.gems, "*") | {rink.skater: "@"}
        cells = range(rink.size)
        return "\n".join(" ".join(marks.get((x, y), "#") for x in cells) for y in cells)

    def inspect(self, deal: Deal) -> dict[str, str]:
        """With a `layout`, no two levels ship the same rink."""
        return {"layout": self.show(self.start(deal, random.Random()))}
