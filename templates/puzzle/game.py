"""Skate: slide across the ice until something stops you, and pass over the gems in order.

These are only the rules. calibrate brings the players.
"""

import random
from typing import Any, NamedTuple

from calibrate.games import Deal

Cell = tuple[int, int]
DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Rink(NamedTuple):
    size: int
    ice: frozenset[Cell]
    skater: Cell
    gems: tuple[Cell, ...]
    collected: int = 0


def levers(level: int) -> list[dict[str, Any]]:
    """What the tuner may change, with what we would rather change first. Defaults are our guess."""
    moves, gems, size = 15 + 2 * level // 3, 4 + level // 9, 6 + level // 16
    return [
        {"name": "moves", "min": 3, "max": 80, "step": 1, "default": moves, "caps": "moves"},
        {"name": "gems", "min": 1, "max": 9, "step": 1, "default": gems},
        {"name": "size", "min": 5, "max": 9, "step": 1, "default": size},
    ]


def slide(ice: frozenset[Cell], start: Cell, direction: str) -> list[Cell]:
    """The cells that a skater crosses."""
    (x, y), (dx, dy), path = start, DIRECTIONS[direction], []
    while (x + dx, y + dy) in ice:
        x, y = x + dx, y + dy
        path.append((x, y))
    return path


def build(level: int, salt: int, size: int, gems: int) -> Rink:
    """Gems lie where a skater really stopped, on a route that comes back to its start."""
    layout = random.Random(f"{level}/{salt}")
    while True:
        cells = [(x, y) for y in range(size) for x in range(size) if layout.random() > 0.2]
        ice, route = frozenset(cells), layout.sample(cells, 1)
        for direction in layout.choices(list(DIRECTIONS), k=100):
            route += slide(ice, route[-1], direction)[-1:]
        loop = route[route.index(route[-1]) :]
        if len(stops := sorted(set(loop) - {loop[0]})) >= 10:
            return Rink(size, ice, loop[0], tuple(layout.sample(stops, gems)))


class Skate:
    def describe(self) -> dict[str, Any]:
        levels = [{"level": number, "levers": levers(number)} for number in range(1, 31)]
        return {"name": "skate", "levels": levels, "capabilities": ["inspect"]}

    def start(self, deal: Deal, dice: random.Random) -> Rink:
        """The layout comes from the deal. `dice` is for chance that differs between attempts."""
        return build(deal.level, deal.salt, int(deal.knobs["size"]), int(deal.knobs["gems"]))

    def moves(self, rink: Rink) -> list[str]:
        return [direction for direction in DIRECTIONS if slide(rink.ice, rink.skater, direction)]

    def step(self, rink: Rink, direction: str, dice: random.Random) -> Rink:
        path = slide(rink.ice, rink.skater, direction)
        found = rink.gems[rink.collected] in path
        return rink._replace(skater=path[-1], collected=rink.collected + found)

    def outcome(self, rink: Rink) -> str | None:
        return "cleared" if rink.collected == len(rink.gems) else None

    # The rest is optional.

    def progress(self, rink: Rink) -> float:
        return rink.collected / len(rink.gems)

    def move_limit(self, deal: Deal) -> int:
        return int(deal.knobs["moves"])

    def show(self, rink: Rink) -> str:
        left = list(enumerate(rink.gems, 1))[rink.collected :]
        marks = (
            dict.fromkeys(rink.ice, ".") | {cell: str(n) for n, cell in left} | {rink.skater: "@"}
        )
        cells = range(rink.size)
        return "\n".join(" ".join(marks.get((x, y), "#") for x in cells) for y in cells)

    def inspect(self, deal: Deal) -> dict[str, str]:
        """With a `layout`, no two levels ship the same rink."""
        return {"layout": self.show(self.start(deal, random.Random()))}
