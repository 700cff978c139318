"""The reference game's level types as rules for the built-in bot. Their own bots are never used.

The rules are compiled, which makes the benchmark bearable and changes nothing that the bot sees.
"""

import math
import random
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba
import numpy as np

from calibrate import kit
from calibrate.bots.checkable_simulator import CheckablePythonSimulator
from calibrate.bots.realtime.bot import RealTimeBot
from calibrate.kit import native
from calibrate.kit.records import COMPILABLE
from calibrate.kit.run import CLEARED, DRAG, HOLD, RUNNING, tick
from calibrate.kit.stage import Stage
from calibrate.kit.verb import AnyVerb
from recipes import maze
from recipes.rhythm import COLUMNS

# One step of the rules is this many of the kit's ticks.
TICKS_A_STEP = 2
WAYS = {"left": (-1.0, 0.0), "right": (1.0, 0.0), "up": (0.0, -1.0), "down": (0.0, 1.0)}
DIAGONALS = {
    f"{y} {x}": (0.7 * WAYS[x][0], 0.7 * WAYS[y][1])
    for x in ("left", "right")
    for y in ("up", "down")
}
# How far ahead of the player a dragging finger is held.
FINGER_LEAD = 30.0
FAR = 900.0


def touches(stage: Stage) -> dict[str, tuple[float, float]]:
    """The moves, and where each one touches."""
    match stage.verb.name:
        case "lane":
            return {name: WAYS[name] for name in ("left", "right")}
        case "lattice":
            return WAYS
        case "drag":
            return WAYS | DIAGONALS
        case "rhythm":
            known = stage.level.known
            return {f"column {n}": ((n + 0.5) * known.width / COLUMNS, 0.0) for n in range(COLUMNS)}
    return {"press": (0.0, 0.0)}


@cache
def compiled_step(verb: AnyVerb) -> Callable[..., int]:
    respond, advance, is_held = verb.respond, verb.advance, verb.gesture in (HOLD, DRAG)
    for function in COMPILABLE:
        numba.extending.register_jitable(**native.OPTIONS)(function)
    COMPILABLE.clear()

    def step(level: Any, world: Any, press: bool, x: float, y: float, limit_ticks: int) -> Any:
        touch, run = world.touch, world.run
        touch.press, touch.x, touch.y = press, x, y
        for _ in range(TICKS_A_STEP):
            if run.outcome == RUNNING:
                tick(respond, advance, level, world.state, touch, run, limit_ticks)
            touch.press = press and is_held
        return run.outcome

    jit: Any = numba.njit
    return jit(step)  # type: ignore[no-any-return]


@cache
def world_type(state: type) -> Any:
    fields = {"state": state, "run": kit.Run, "touch": kit.Touch}
    return type("World", (kit.Record,), {"__annotations__": fields})


class World:
    """One piece of memory, seen as the kit's records and as NumPy's."""

    def __init__(self, records: Any, dtype: Any, outcome: int = RUNNING) -> None:
        self.records, self.view, self.outcome = records, np.frombuffer(records, dtype)[0], outcome


class VerbRules:
    """`progress` is the share of the quota met, with the way to a target and misses in sight."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._touches, self.steps = stage, touches(stage), 0
        self._moves = ("none", *self._touches)
        self._type = world_type(cast(Any, type(stage.opening)))
        self._dtype, self._is_dragged = np.dtype(self._type), stage.verb.gesture == DRAG
        self._level = np.frombuffer(stage.level, np.dtype(type(stage.level)))[0]
        step: Any = compiled_step(stage.verb)
        types = map(numba.typeof, (self._level, self.start(None, None).view, True, 0.0, 0.0, 0))
        self._step = step.compile(tuple(types))
        if hasattr(stage.opening, "dice"):
            self.imagine = self._with_other_dice

    def start(self, deal: object, dice: object) -> World:
        return World(self._type(state=self._stage.opening), self._dtype)

    def copy(self, world: World) -> World:
        return World(self._type.from_buffer_copy(world.records), self._dtype, world.outcome)

    def key(self, world: World) -> bytes:
        return bytes(world.records)

    def moves(self, world: World) -> tuple[str, ...]:
        return self._moves

    def step(self, world: World, move: str, dice: object) -> World:
        self.steps += 1
        x, y = self._touches.get(move, (0.0, 0.0))
        if self._is_dragged:
            me = world.records.state.me
            x, y = me.x + FINGER_LEAD * x, me.y + FINGER_LEAD * y
        press = move != "none"
        world.outcome = self._step(self._level, world.view, press, x, y, self._stage.limit_ticks)
        return world

    def outcome(self, world: World) -> str | None:
        return (
            None if world.outcome == RUNNING else "cleared" if world.outcome == CLEARED else "died"
        )

    def progress(self, world: World) -> float:
        level, state, run = self._stage.level, world.records.state, world.records.run
        match self._stage.verb.name:
            case "orbit" if state.collected < level.quota:
                way = level.targets[state.collected] + level.flow * run.seconds - state.along
            case "drag" if state.collected < level.quota:
                target = level.target_xs[state.collected], level.target_ys[state.collected]
                way = math.dist(target, (state.me.x, state.me.y))
            case "lattice" if state.collected < level.quota:
                me = maze.locate(state.runner)
                nodes = (level.targets[n] for n in state.shown if n < level.quota)
                way = min(math.dist(me, maze.place_of(level.known.maze, node)) for node in nodes)
            case "rhythm":
                return float(max(state.judged - 2 * state.misses + 10, 0) / (level.tiles + 10))
            case _:
                return min(float(run.progress), 1)
        return float((state.collected + max(1 - abs(way) / FAR, 0) / 2) / level.quota)

    def _with_other_dice(self, world: World, dice: random.Random) -> World:
        world.records.state.dice.state = dice.randrange(1, 2**31)
        return world


def built_in_bot(rules: VerbRules, stage: Stage) -> RealTimeBot:
    taps = stage.verb.gesture not in (HOLD, DRAG)
    simulator = CheckablePythonSimulator(rules, None)
    return RealTimeBot(simulator, TICKS_A_STEP * kit.TICK_SECONDS, taps=taps)
