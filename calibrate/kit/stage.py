"""A level that has been built: play it with a bot, record it, play it back or step through it."""

import ctypes
import hashlib
import mmap
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, overload

from calibrate.kit.bodies import HAZARD, PLAYER, TARGET, Body, Scene, distance_to
from calibrate.kit.engine import Engine
from calibrate.kit.loop import MOST_TRIALS, Batch, RolloutBuffer, RunEnd, StuckLimits
from calibrate.kit.profiles import RECORDING, Profile
from calibrate.kit.progression import Limits
from calibrate.kit.run import (
    DIED,
    OUTCOMES,
    RUNNING,
    TICK_SECONDS,
    TICKS_A_SECOND,
    Outcome,
    Run,
    Touch,
    tick,
)
from calibrate.kit.verb import Line, Setup


class Input(NamedTuple):
    """A `Touch` as a value that can be kept, compared and saved."""

    press: bool = False
    x: float = 0.0
    y: float = 0.0


class Result(NamedTuple):
    outcome: Outcome
    seconds: float
    progress: float
    cause: str | None
    place: tuple[float, float]
    ended_by_input: bool


Columns = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Frames(Sequence[list[Body]]):
    """The bodies of each tick, from the opening frame on, unpacked only when asked for."""

    packed: bytes
    ends: list[int]

    def __len__(self) -> int:
        return len(self.ends)

    @overload
    def __getitem__(self, index: int) -> list[Body]: ...
    @overload
    def __getitem__(self, index: slice) -> list[list[Body]]: ...
    def __getitem__(self, index: int | slice) -> list[Body] | list[list[Body]]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        places = range(self.ends[index - 1] if index else 0, self.ends[index])
        return [Body.from_buffer_copy(self.packed, at * ctypes.sizeof(Body)) for at in places]


@dataclass(frozen=True)
class Rollout:
    """`frames[n]` is the world after n ticks, and `inputs[n]` is the answer to it.

    `seen[n]` is what the bot made of that frame. It is empty where the bot did not look.
    """

    result: Result
    events: list[tuple[str, float]]
    frames: Frames
    seen: Frames
    packed_inputs: bytes

    @property
    def inputs(self) -> list[Input]:
        touches = (Touch * (len(self.frames) - 1)).from_buffer_copy(self.packed_inputs)
        return [Input(touch.press, touch.x, touch.y) for touch in touches]

    @property
    def digest(self) -> str:
        """A hash of every field of every body on every tick, and of how the run ended."""
        ending = ascii(tuple(self.result)).encode()
        digest = _hash_of(self.frames.packed)
        digest.update(ending)
        return digest.hexdigest()[:16]


_last_hashed: "deque[tuple[bytes, hashlib._Hash]]" = deque(maxlen=4)


def _hash_of(packed: bytes) -> "hashlib._Hash":
    """Hashing is half the cost of a recorded trial, and `check` plays a few twice running."""
    for earlier, digest in tuple(_last_hashed):
        if earlier == packed:
            return digest.copy()
    digest = hashlib.sha256(packed)
    _last_hashed.append((packed, digest))
    return digest.copy()


class Stage:
    """One deal of a level."""

    def __init__(self, engine: Engine, setup: Setup, limits: Limits) -> None:
        self.verb, self.setup = engine.verb, setup
        self.level, self.opening = self.verb.build(setup)
        self.limit_ticks = round(limits.run_seconds * TICKS_A_SECOND)
        self._engine = engine
        self._stuck_limits = StuckLimits(**limits.model_dump(exclude={"run_seconds"}))

    def play(self, profile: Profile, seeds: Sequence[int]) -> list[Result]:
        return list(map(Result, *self.play_columns(profile, seeds)))

    def play_columns(self, profile: Profile, seeds: Sequence[int]) -> Columns:
        """The same trials as `play` gives, as a list for each field of a `Result`."""
        batch, columns = self._batch(profile), tuple[list[Any], ...]([] for _ in Result._fields)
        for start in range(0, len(seeds), MOST_TRIALS):
            part = self._run(batch, seeds[start : start + MOST_TRIALS], _shared_buffer())
            for column, more in zip(columns, part, strict=True):
                column += more
        return columns

    def record(self, profile: Profile, seeds: Sequence[int]) -> Iterator[Rollout]:
        """The same trials as `play` gives, with all that happened in each."""
        batch = self._batch(profile)
        return (self._record(batch, seed, _shared_buffer()) for seed in seeds)

    def play_back(self, inputs: Sequence[Input]) -> Rollout:
        """Play recorded inputs, and no input after the last of them."""
        buffer = _new_buffer()
        touches = [Touch(*values) for values in inputs[: self.limit_ticks]]
        buffer.input_count, buffer.inputs[: len(touches)] = len(touches), touches
        return self._record(self._batch(Profile(source=RECORDING)), 1, buffer)

    def problems(self) -> list[str]:
        """The assertions on this deal that fail."""
        bodies = Attempt(self).bodies()
        found = [] if bodies and bodies[0].role == PLAYER else ["the first body is not the player"]
        found += [
            f"the {self.name_of(body.kind)} starts inside the {self.name_of(hazard.kind)}"
            for body in bodies
            for hazard in bodies
            if body.role in (PLAYER, TARGET)
            and hazard.role == HAZARD
            and distance_to(hazard, body.x, body.y) <= body.radius
        ]
        if self.verb.problems:
            found += self.verb.problems(self.level, self.opening)
        return found

    def name_of(self, kind: int) -> str:
        return self.verb.kind_names[kind]

    def result_of(self, ending: RunEnd) -> Result:
        run = ending.run
        outcome, place = OUTCOMES[run.outcome], (ending.x, ending.y)
        cause = self.name_of(run.cause) if run.outcome == DIED else None
        return Result(outcome, run.seconds, run.progress, cause, place, run.ended_by_input)

    def _batch(self, profile: Profile) -> Batch:
        batch = Batch(profile=profile, gesture=self.verb.gesture, limit_ticks=self.limit_ticks)
        batch.stuck_limits = self._stuck_limits
        batch.vision.width, batch.vision.height = self.setup.width, self.setup.height
        return batch

    def _run(self, batch: Batch, seeds: Sequence[int], buffer: RolloutBuffer) -> Columns:
        batch.count = count = len(seeds)
        batch.seeds[:count] = seeds
        loop = self._engine.loop(self.level, self.opening)
        loop(self.level, self.opening, type(self.opening)(), self.verb.memory(), batch, buffer)
        ends, names = batch.endings, self.verb.kind_names
        outcomes, causes = ends.outcomes[:count], ends.causes[:count]
        return (
            [OUTCOMES[outcome] for outcome in outcomes],
            ends.seconds[:count],
            ends.progress[:count],
            [names[c] if o == DIED else None for o, c in zip(outcomes, causes, strict=True)],
            list(zip(ends.xs[:count], ends.ys[:count], strict=True)),
            list(map(bool, ends.ended_by_input[:count])),
        )

    def _record(self, batch: Batch, seed: int, buffer: RolloutBuffer) -> Rollout:
        batch.recording, buffer.body_count, buffer.seen_count = True, 0, 0
        (result,) = map(Result, *self._run(batch, [seed], buffer))
        ticks = batch.run.tick
        events = [
            (name, min(frame * TICK_SECONDS, result.seconds))
            for frame, bits in enumerate(buffer.events[: ticks + 1])
            if bits
            for place, name in enumerate(self.verb.events)
            if bits >> place & 1
        ]
        ends, seen_ends = buffer.frame_ends[: ticks + 1], buffer.seen_ends[: ticks + 1]
        frames = Frames(_bytes(buffer.bodies, Body, buffer.body_count), ends)
        seen = Frames(_bytes(buffer.seen, Body, buffer.seen_count), seen_ends)
        return Rollout(result, events, frames, seen, _bytes(buffer.inputs, Touch, ticks))


class Attempt:
    """A run that Python steps a tick at a time, as when a person plays. It compiles nothing."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.state = type(stage.opening).from_buffer_copy(stage.opening)
        self.run = Run()
        self.inputs: list[Input] = []

    def step(self, given: Input) -> None:
        """Play one tick, unless the run is over."""
        if self.run.outcome == RUNNING:
            verb, level, limit = self.stage.verb, self.stage.level, self.stage.limit_ticks
            self.inputs.append(given)
            tick(verb.respond, verb.advance, level, self.state, Touch(*given), self.run, limit)

    def bodies(self) -> list[Body]:
        scene = Scene()
        self.stage.verb.bodies(self.stage.level, self.state, self.run.seconds, scene)
        return scene.bodies[: scene.count]

    def lines(self) -> list[Line]:
        draw = self.stage.verb.lines
        return list(draw(self.stage.level, self.state, self.run.seconds)) if draw else []

    @property
    def result(self) -> Result | None:
        """None while the run goes on."""
        if self.run.outcome == RUNNING:
            return None
        me = self.bodies()[0]
        return self.stage.result_of(RunEnd(self.run, me.x, me.y))


def _new_buffer() -> RolloutBuffer:
    """A buffer is large, but mapped memory costs nothing until it is written."""
    return RolloutBuffer.from_buffer(mmap.mmap(-1, ctypes.sizeof(RolloutBuffer)))


class _ThreadsOwn(threading.local):
    def __init__(self) -> None:
        self.buffer = _new_buffer()


_threads_own = _ThreadsOwn()


def _shared_buffer() -> RolloutBuffer:
    """One for each thread. Writing to new memory costs more than the trial does."""
    return _threads_own.buffer


def _bytes(items: Sequence[Body | Touch], kind: type[Body | Touch], count: int) -> bytes:
    return ctypes.string_at(ctypes.addressof(items[0]), count * ctypes.sizeof(kind))
