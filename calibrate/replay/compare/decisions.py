"""Put the same percepts to two bots, in plain Python, and count their differences and work."""

import gc
import math
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from types import FrameType
from typing import Any

from calibrate.kit.bodies import Scene
from calibrate.kit.engine import Engine
from calibrate.kit.loop import VISION_STREAM, Loop, make_loop
from calibrate.kit.motor import Intent
from calibrate.kit.planner import Planner
from calibrate.kit.records import Record, overwrite
from calibrate.kit.run import SWIPE
from calibrate.kit.stage import Stage
from calibrate.kit.streams import fork
from calibrate.kit.verb import AnyVerb
from calibrate.kit.vision import Percept, Vision, perceive, start_vision
from calibrate.replay.compare.result import Decisions, Work
from calibrate.replay.compare.sides import Bot, Fixture

ENOUGH_DECISIONS = 300
# Two acts are the same if they are this near in time, and in aim or in a swipe's direction.
SAME_SECONDS = 0.05
SAME_PLACE = 10.0
SAME_DIRECTION = 0.5


class _Interpreter(Engine):
    def loop(self, level: Record, state: Record) -> Loop:
        return make_loop(self.verb)


@dataclass
class _Tally:
    """One entry a decision."""

    on_identical_percepts: list[bool] = field(default_factory=list)
    through_own_eyes: list[bool] = field(default_factory=list)
    work: tuple[list[Work], list[Work]] = field(default_factory=lambda: ([], []))


class _Passenger:
    """Rides along on one run. It decides with a memory of its own, and its acts are not made."""

    def __init__(self, driver: Bot, rival: Bot, fixture: Fixture, seed: int, tally: _Tally) -> None:
        self._driver, self._rival, self._tally = driver.verb, rival, tally
        self._memories = rival.verb.memory(), rival.verb.memory()
        self._eyes = Vision(width=fixture.setup.width, height=fixture.setup.height)
        start_vision(self._eyes, fork(seed, VISION_STREAM))
        self._scene = Scene()

    def bodies(self, level: Record, state: Record, seconds: float, scene: Scene) -> None:
        self._driver.bodies(level, state, seconds, scene)
        overwrite(self._scene, scene)

    def bot(self, known: Record, percept: Percept, memory: Record, intent: Intent) -> None:
        rival, tally, gesture = self._rival, self._tally, self._driver.gesture
        # A bot may write on its percept.
        same, own = Percept.from_buffer_copy(percept), Percept.from_buffer_copy(percept)
        perceive(self._eyes, rival.profile.human, self._scene, percept.seconds, own)
        on_same, on_own = Intent.from_buffer_copy(intent), Intent.from_buffer_copy(intent)
        tally.work[0].append(_decide(self._driver, known, percept, memory, intent))
        tally.work[1].append(_decide(rival.verb, known, same, self._memories[0], on_same))
        rival.verb.bot(known, own, self._memories[1], on_own)
        tally.on_identical_percepts.append(differ(intent, on_same, gesture))
        tally.through_own_eyes.append(differ(intent, on_own, gesture))


def compare_decisions(
    driver: Bot, rival: Bot, trials: Iterable[tuple[Fixture, int]], root: Path
) -> Decisions:
    """The driver plays whole trials, until there are enough decisions."""
    tally, runs = _Tally(), 0
    for fixture, seed in trials:
        passenger = _Passenger(driver, rival, fixture, seed, tally)
        engine = _Interpreter(driver.verb, root)
        engine.verb = replace(driver.verb, bodies=passenger.bodies, bot=passenger.bot)
        Stage(engine, fixture.setup, fixture.limits).play(driver.profile, [seed])
        runs += 1
        if len(tally.through_own_eyes) >= ENOUGH_DECISIONS:
            break
    return Decisions(
        count=len(tally.through_own_eyes),
        runs=runs,
        share_code=driver.verb.bot is rival.verb.bot,
        differ_on_identical_percepts=sum(tally.on_identical_percepts),
        differ_through_own_eyes=sum(tally.through_own_eyes),
        work=(_mean(tally.work[0]), _mean(tally.work[1])),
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


def _mean(works: list[Work]) -> Work:
    steps = [work.planner_steps for work in works if work.planner_steps is not None]
    lines_run = fmean(work.lines_run for work in works)
    return Work(planner_steps=fmean(steps) if steps else None, lines_run=lines_run)
