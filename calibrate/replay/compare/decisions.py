"""Put the same percepts to two bots, in plain Python, and count their differences and work."""

import gc
import math
import random
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from types import FrameType
from typing import Any

from calibrate.kit.bodies import Scene
from calibrate.kit.engine import Engine
from calibrate.kit.loop import VISION_STREAM, Loop, make_loop
from calibrate.kit.motor import Intent
from calibrate.kit.planner import Planner
from calibrate.kit.profiles import BOT
from calibrate.kit.records import Record, overwrite
from calibrate.kit.run import SWIPE
from calibrate.kit.stage import Stage
from calibrate.kit.streams import fork
from calibrate.kit.verb import AnyVerb, Setup
from calibrate.kit.vision import Percept, Vision, perceive, start_vision
from calibrate.replay.compare.result import Decisions, Work
from calibrate.replay.compare.runs import Bot, SeededLevels

ENOUGH_DECISIONS = 300
# Two acts are the same if they are this near in time, and in aim or in a swipe's direction.
SAME_SECONDS = 0.05
SAME_PLACE = 10.0
SAME_DIRECTION = 0.5


class _Interpreter(Engine):
    def loop(self, level: Record, state: Record) -> Loop:
        return make_loop(self.verb)


class _DecisionObserver:
    """Asks the second bot at each of the first's decisions. Its answers never reach the game."""

    def __init__(self, first: AnyVerb, second: Bot) -> None:
        self._first, self._second, self._scene = first, second, Scene()
        self.differ_on_identical_percepts = self.differ_through_own_eyes = 0
        self.work: list[tuple[Work, Work]] = []

    def start_run(self, setup: Setup, seed: int) -> None:
        self._memories = self._second.verb.memory(), self._second.verb.memory()
        self._vision = Vision(width=setup.width, height=setup.height)
        start_vision(self._vision, fork(seed, VISION_STREAM))

    def bodies(self, level: Record, state: Record, seconds: float, scene: Scene) -> None:
        self._first.bodies(level, state, seconds, scene)
        overwrite(self._scene, scene)

    def bot(self, known: Record, percept: Percept, memory: Record, intent: Intent) -> None:
        first, second = self._first, self._second
        # A bot may write on its percept.
        same, own = Percept.from_buffer_copy(percept), Percept.from_buffer_copy(percept)
        perceive(self._vision, second.profile.human, self._scene, percept.seconds, own)
        on_same, on_own = Intent.from_buffer_copy(intent), Intent.from_buffer_copy(intent)
        work = _decide(first, known, percept, memory, intent)
        self.work.append((work, _decide(second.verb, known, same, self._memories[0], on_same)))
        second.verb.bot(known, own, self._memories[1], on_own)
        self.differ_on_identical_percepts += differ(intent, on_same, first.gesture)
        self.differ_through_own_eyes += differ(intent, on_own, first.gesture)


def compare_decisions(
    first: Bot, second: Bot, trials: SeededLevels, root: Path
) -> Decisions | None:
    """The first bot plays whole trials, until there are enough decisions."""
    if not first.profile.source == second.profile.source == BOT:
        return None
    observer, runs = _DecisionObserver(first.verb, second), 0
    engine = _Interpreter(first.verb, root)
    engine.verb = replace(first.verb, bodies=observer.bodies, bot=observer.bot)
    # Only a few are played, and they should not all be of the first level.
    random.Random(0).shuffle(shuffled := list(trials))
    for level, seed in shuffled:
        observer.start_run(level.setup, seed)
        Stage(engine, level.setup, level.limits).play(first.profile, [seed])
        runs += 1
        if len(observer.work) >= ENOUGH_DECISIONS:
            break
    return Decisions(
        count=len(observer.work),
        runs=runs,
        share_code=first.verb.bot is second.verb.bot,
        differ_on_identical_percepts=observer.differ_on_identical_percepts,
        differ_through_own_eyes=observer.differ_through_own_eyes,
        work=tuple(map(_mean, zip(*observer.work, strict=True))),
    )


def differ(one: Intent, other: Intent, gesture: int) -> bool:
    same_aim = SAME_DIRECTION if gesture == SWIPE else SAME_PLACE
    return one.count != other.count or any(
        ours.down != theirs.down
        or abs(ours.wait_seconds - theirs.wait_seconds) > SAME_SECONDS
        or math.hypot(ours.x - theirs.x, ours.y - theirs.y) > same_aim
        for ours, theirs in zip(one.acts[: one.count], other.acts, strict=False)
    )


def _decide(verb: AnyVerb, known: Record, percept: Percept, memory: Record, intent: Intent) -> Work:
    """Work is counted and not timed, so it is the same on a busy machine."""
    parts = (getattr(memory, name) for name, *_ in getattr(memory, "_fields_", ()))
    planners = [part for part in parts if isinstance(part, Planner)]
    for planner in planners:
        planner.work = 0
    lines = 0

    def count_lines(frame: FrameType, event: str, argument: object) -> Callable[..., Any]:
        nonlocal lines
        lines += event == "line"
        return count_lines

    with ExitStack() as restore:
        # A collection would run other code's finalisers, and their lines would be counted.
        if gc.isenabled():
            gc.disable()
            restore.callback(gc.enable)
        tracer = sys.gettrace()
        sys.settrace(count_lines)
        try:
            verb.bot(known, percept, memory, intent)
        finally:
            # Not on the stack, whose own lines would be counted.
            sys.settrace(tracer)
    steps = sum(planner.work for planner in planners) if planners else None
    return Work(planner_steps=steps, lines_run=lines)


def _mean(works: Sequence[Work]) -> Work:
    steps = [work.planner_steps for work in works if work.planner_steps is not None]
    lines_run = fmean(work.lines_run for work in works)
    return Work(planner_steps=fmean(steps) if steps else None, lines_run=lines_run)
