"""Small synthetic real-time games, for tests and benchmarks. They give only rules.

They differ on purpose: in tick rate, in what a move is, and in what `progress` tells.
"""

import math
import random
from typing import Any, NamedTuple

from calibrate.games import Deal


class _Rules:
    tick_seconds: float

    def describe(self) -> dict[str, Any]:
        levels = [{"level": level} for level in range(1, 11)]
        return {"tick_seconds": self.tick_seconds, "levels": levels}

    def outcome(self, state: Any) -> str | None:
        ending: str | None = state.ending
        return ending


def _layout(deal: Deal) -> random.Random:
    return random.Random(f"{deal.level}/{deal.salt}")


class Runner(NamedTuple):
    pits: tuple[tuple[float, float], ...]
    x: float = 0
    y: float = 0
    vy: float = 0
    ending: str | None = None


class Platformer(_Rules):
    """Run over pits. A jump goes higher while it is held, and a move is (direction, jump)."""

    tick_seconds = 1 / 60
    LENGTH = 50

    def start(self, deal: Deal, dice: random.Random) -> Runner:
        layout = _layout(deal)
        edges = [x + layout.uniform(0, 2) for x in range(6, self.LENGTH - 6, 9)]
        return Runner(tuple((x, x + layout.uniform(2.4, 3) * deal.intensity) for x in edges))

    def moves(self, state: Runner) -> list[tuple[int, bool]]:
        return [(way, jump) for way in (-1, 0, 1) for jump in (True, False)]

    def step(self, state: Runner, move: tuple[int, bool], dice: random.Random) -> Runner:
        pits, x, y, vy, _ = state
        way, jump = move
        vy = 10 if jump and y == 0 else vy - (25 if jump else 60) * self.tick_seconds
        x, y = max(x + 6 * way * self.tick_seconds * (y >= 0), 0), y + vy * self.tick_seconds
        if y < 0 <= state.y and not any(left < x < right for left, right in pits):
            y = vy = 0
        return Runner(pits, x, y, vy, "died" if y < -2 else "cleared" if x > self.LENGTH else None)

    def progress(self, state: Runner) -> float:
        return min(state.x / self.LENGTH, 1)


class Shower(NamedTuple):
    rate: float
    tick: int = 0
    column: int = 3
    rocks: tuple[tuple[int, int], ...] = ()  # the column of each, and when it lands
    ending: str | None = None


class Dodger(_Rules):
    """Survive rocks that the dice drop. It has no `progress`, and the walls take moves away."""

    tick_seconds = 1 / 10
    COLUMNS, FALL_TICKS, TICKS = 7, 10, 150

    def start(self, deal: Deal, dice: random.Random) -> Shower:
        return Shower(0.13 * deal.intensity)

    def moves(self, state: Shower) -> list[str | None]:
        ways = ["left"] * (state.column > 0) + ["right"] * (state.column < self.COLUMNS - 1)
        return [*ways, None]

    def step(self, state: Shower, move: str | None, dice: random.Random) -> Shower:
        tick, column = state.tick + 1, state.column + (move == "right") - (move == "left")
        rocks = [rock for rock in state.rocks if rock[1] >= tick]
        rocks += [
            (x, tick + self.FALL_TICKS) for x in range(self.COLUMNS) if dice.random() < state.rate
        ]
        ending = "died" if (column, tick) in rocks else "cleared" if tick == self.TICKS else None
        return Shower(state.rate, tick, column, tuple(rocks), ending)


class Craft(NamedTuple):
    pad: float
    tolerance: float
    x: float = 0
    y: float = 30
    vx: float = 0
    vy: float = 0
    ending: str | None = None


class Lander(_Rules):
    """Land softly on a pad, with inertia."""

    tick_seconds = 1 / 120

    def start(self, deal: Deal, dice: random.Random) -> Craft:
        layout = _layout(deal)
        return Craft(layout.choice((-1, 1)) * layout.uniform(8, 16), 1.5 / deal.intensity)

    def moves(self, state: Craft) -> tuple[str, ...]:
        return "up", "left", "right", "coast"

    def step(self, state: Craft, move: str, dice: random.Random) -> Craft:
        pad, tolerance, x, y, vx, vy, _ = state
        vx += 6 * ((move == "right") - (move == "left")) * self.tick_seconds
        vy += (7 if move == "up" else -4) * self.tick_seconds
        x, y, ending = x + vx * self.tick_seconds, y + vy * self.tick_seconds, None
        if y <= 0:
            is_gentle = abs(x - pad) < 2 * tolerance and math.hypot(vx, vy) < 2 * tolerance
            ending = "cleared" if is_gentle else "died"
        return Craft(pad, tolerance, x, y, vx, vy, ending)

    def progress(self, state: Craft) -> float:
        return max(1 - math.hypot(state.x - state.pad, state.y) / 60, 0)


class Forager(NamedTuple):
    coins: tuple[complex, ...]
    speed: float
    me: complex = 0j
    wolf: complex = 9 + 9j
    ending: str | None = None


class Collector(_Rules):
    """Collect coins in a field while a wolf gives chase. `progress` only counts the coins."""

    tick_seconds = 1 / 20
    COINS = 5

    def start(self, deal: Deal, dice: random.Random) -> Forager:
        layout = _layout(deal)
        coins = (complex(layout.uniform(-8, 8), layout.uniform(-8, 8)) for _ in range(self.COINS))
        return Forager(tuple(coins), 2.5 * deal.intensity)

    def moves(self, state: Forager) -> tuple[tuple[int, int], ...]:
        return (1, 0), (-1, 0), (0, 1), (0, -1), (0, 0)

    def step(self, state: Forager, move: tuple[int, int], dice: random.Random) -> Forager:
        me = state.me + 6 * self.tick_seconds * complex(*move)
        me = me if abs(me.real) < 10 > abs(me.imag) else state.me
        chase = me - state.wolf
        wolf = state.wolf + state.speed * self.tick_seconds * chase / abs(chase)
        coins = tuple(coin for coin in state.coins if abs(coin - me) > 1)
        ending = "died" if abs(me - wolf) < 1 else None if coins else "cleared"
        return Forager(coins, state.speed, me, wolf, ending)

    def progress(self, state: Forager) -> float:
        return 1 - len(state.coins) / self.COINS

    def move_limit(self, deal: Deal) -> int:
        return 40 * 20


GAMES = (Platformer, Dodger, Lander, Collector)
