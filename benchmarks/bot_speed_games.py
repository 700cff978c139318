"""The rules and deals that `bot_speed` times. Sokoban and Rush Hour get synthetic levels."""

import importlib
import random
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.people_games import SIDE, RushHour, Sokoban, Warehouse
from calibrate.games import Deal
from calibrate.games.interface import as_description

ROOT = Path(__file__).parents[1]
ROOM, BOXES, PILLARS = 6, 3, 4
CARS = 12


class Workload(NamedTuple):
    rules: Any
    deals: list[Deal]
    has_chance: bool = False


class RandomSokoban(Sokoban):
    def __init__(self, levels: int) -> None:
        self._layouts = [_room(random.Random(level)) for level in range(levels)]
        self._warehouse = cache(Warehouse)

    def describe(self) -> dict[str, Any]:
        return _fixed_levels(len(self._layouts))


class RandomRushHour(RushHour):
    def __init__(self, levels: int) -> None:
        jams = [_jam(random.Random(level)) for level in range(levels)]
        self._starts = [tuple(jam) for jam in jams]
        self._shapes = [list(jam.values()) for jam in jams]

    def describe(self) -> dict[str, Any]:
        return _fixed_levels(len(self._starts))


def _fixed_levels(count: int) -> dict[str, Any]:
    return {"levels": [{"level": level, "fixed": True} for level in range(1, count + 1)]}


def _room(dice: random.Random) -> str:
    """Everything starts off the walls, from which a box could not be pushed back."""
    inner = [(x, y) for x in range(2, ROOM) for y in range(2, ROOM)]
    things = "@" + "$." * BOXES + "#" * PILLARS
    marks = dict(zip(dice.sample(inner, len(things)), things, strict=True))
    floor = range(1, ROOM + 1)
    rows = ("".join(marks.get((x, y), " ") for x in floor) for y in floor)
    return "\n".join(f"#{row}#" for row in ("#" * ROOM, *rows, "#" * ROOM))


def _jam(dice: random.Random) -> dict[int, tuple[int, int]]:
    """Each car's length and stride, by its first cell. Only the first lies along the exit's row."""
    cars, taken = {2 * SIDE: (2, 1)}, {2 * SIDE, 2 * SIDE + 1}
    for _ in range(100 * CARS):
        length, stride = dice.choice((2, 2, 3)), dice.choice((1, SIDE))
        along, lane = dice.randrange(SIDE - length + 1), dice.randrange(SIDE)
        first = along * stride + lane * (SIDE // stride)
        cells = {first + n * stride for n in range(length)}
        if len(cars) < CARS and not cells & taken and (stride, lane) != (1, 2):
            cars[first] = length, stride
            taken |= cells
    return cars


def _project(folder: str, module: str, name: str, levels: range) -> tuple[Any, list[Deal]]:
    """A project's rules, and these levels at their default settings."""
    sys.path.insert(0, str(ROOT / folder))
    rules = getattr(importlib.import_module(module), name)()
    described = {one.level: one for one in as_description(rules.describe()).levels}
    return rules, [
        Deal(
            level=level, knobs={lever.name: lever.default for lever in described[level].all_levers}
        )
        for level in levels
    ]


def workloads() -> dict[str, Workload]:
    deals = [Deal(level=level) for level in range(1, 11)]
    return {
        "Sokoban": Workload(RandomSokoban(len(deals)), deals),
        "Rush Hour": Workload(RandomRushHour(len(deals)), deals),
        "Flood": Workload(*_project("examples/flood", "flood", "Flood", range(1, 11))),
        "Skate": Workload(*_project("templates/puzzle", "game", "Skate", range(1, 31))),
        "Match-3": Workload(
            *_project("examples/match3", "calibration", "Match3", range(3, 31, 3)), has_chance=True
        ),
    }
