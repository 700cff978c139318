"""The fixed-step loop, which plays a whole batch of trials in one call and allocates nothing."""

import math
from collections.abc import Callable
from typing import Annotated, Any

from calibrate.kit.bodies import MOST_BODIES, TARGET, Body, Scene
from calibrate.kit.geometry import length
from calibrate.kit.motor import (
    Motor,
    act_at_random,
    act_on_intent,
    carry_on,
    is_ready_to_look,
    next_busy_tick,
    open_intent,
)
from calibrate.kit.profiles import AT_RANDOM, BOT, RECORDING, Profile
from calibrate.kit.records import Record, compiled, overwrite, wipe
from calibrate.kit.run import RUNNING, STUCK, TICKS_A_SECOND, Run, Touch, tick
from calibrate.kit.streams import fork
from calibrate.kit.verb import AnyVerb
from calibrate.kit.vision import Percept, Vision, perceive, start_vision

MOST_TRIALS = 128
MOST_SECONDS = 120
MOST_FRAMES = MOST_SECONDS * TICKS_A_SECOND + 1
VISION_STREAM, MOTOR_STREAM = 1, 2


class RunEnd(Record):
    run: Run
    x: float
    y: float


class ResultColumns(Record):
    """How each trial ended. Python reads columns far faster than a record for each."""

    outcomes: Annotated[list[int], MOST_TRIALS]
    seconds: Annotated[list[float], MOST_TRIALS]
    progress: Annotated[list[float], MOST_TRIALS]
    causes: Annotated[list[int], MOST_TRIALS]
    xs: Annotated[list[float], MOST_TRIALS]
    ys: Annotated[list[float], MOST_TRIALS]
    ended_by_input: Annotated[list[int], MOST_TRIALS]  # numba has no lists of bool


class StuckLimits(Record):
    still_seconds: float
    still_distance: float
    no_gain_seconds: float


class StuckTimers(Record):
    """Two clocks, each kept as the time at which it last started again."""

    still_since_seconds: float
    x: float
    y: float
    gained_seconds: float
    nearest: float
    progress: float


class Batch(Record):
    """The trials to play, how they ended, and the working memory of the loop."""

    profile: Profile
    stuck_limits: StuckLimits
    gesture: int
    limit_ticks: int
    recording: bool
    count: int
    seeds: Annotated[list[int], MOST_TRIALS]
    endings: ResultColumns
    run: Run
    touch: Touch
    scene: Scene
    vision: Vision
    percept: Percept
    motor: Motor
    timers: StuckTimers


class RolloutBuffer(Record):
    """One recorded trial. Frame N is the world after N ticks, and input N is the answer to it."""

    input_count: int  # of a recording that is played back; after them there is no input
    inputs: Annotated[list[Touch], MOST_FRAMES]
    events: Annotated[list[int], MOST_FRAMES]
    body_count: int
    frame_ends: Annotated[list[int], MOST_FRAMES]
    bodies: Annotated[list[Body], MOST_FRAMES * MOST_BODIES]
    seen_count: int
    seen_ends: Annotated[list[int], MOST_FRAMES]
    seen: Annotated[list[Body], MOST_FRAMES * MOST_BODIES]


Loop = Callable[[Any, Any, Any, Any, Batch, RolloutBuffer], None]


def make_loop(verb: AnyVerb) -> Loop:
    """The loop for one verb. It runs as it is, slowly, or compiled."""
    respond, advance, bodies, bot = verb.respond, verb.advance, verb.bodies, verb.bot
    gesture = verb.gesture

    def play(
        level: Any, opening: Any, state: Any, memory: Any, batch: Batch, buffer: RolloutBuffer
    ) -> None:
        for trial in range(batch.count):
            overwrite(state, opening)
            wipe(memory)
            _start(batch, batch.seeds[trial])
            run, touch, motor = batch.run, batch.touch, batch.motor
            while True:
                if _needs_bodies(batch):
                    bodies(level, state, run.seconds, batch.scene)
                    if _look(batch, buffer):
                        bot(level.known, batch.percept, memory, motor.intent)
                        _end_if_stuck(batch)
                    if run.outcome != RUNNING:
                        break
                quiet_until = _give_input(batch, buffer)
                while True:
                    tick(respond, advance, level, state, touch, run, batch.limit_ticks)
                    if run.tick >= quiet_until or run.outcome != RUNNING:
                        break
                    carry_on(motor, batch.profile.human, gesture, touch)
            _keep_ending(batch, trial)

    return play


@compiled
def _start(batch: Batch, seed: int) -> None:
    wipe(batch.run)
    wipe(batch.touch)
    wipe(batch.motor)
    wipe(batch.timers)
    batch.scene.for_bot = not batch.recording
    start_vision(batch.vision, fork(seed, VISION_STREAM))
    batch.motor.dice.state, batch.motor.gesture = fork(seed, MOTOR_STREAM), batch.gesture


@compiled
def _is_looking(batch: Batch) -> bool:
    return batch.profile.source == BOT and is_ready_to_look(batch.motor, batch.run.tick)


@compiled
def _needs_bodies(batch: Batch) -> bool:
    """If so, this empties the scene for them."""
    is_needed = _is_looking(batch) or batch.recording or batch.run.outcome != RUNNING
    if is_needed:
        batch.scene.count = 0
    return is_needed


@compiled
def _look(batch: Batch, buffer: RolloutBuffer) -> bool:
    """Take in a fresh scene. True means that the bot has a percept, and is to decide."""
    percept, touch, human, run = batch.percept, batch.touch, batch.profile.human, batch.run
    if batch.recording:
        _keep_frame(buffer, batch.scene, run)
    if run.outcome != RUNNING or not _is_looking(batch):
        return False
    open_intent(batch.motor, human, run.tick)
    perceive(batch.vision, human, batch.scene, run.seconds, percept)
    percept.window_seconds, percept.pressing = batch.motor.intent.window_seconds, touch.press
    if not touch.press:
        # A drag starts from the player.
        touch.x, touch.y = percept.me.x, percept.me.y
    if batch.recording:
        _keep_percept(buffer, percept, run)
    return True


@compiled
def _give_input(batch: Batch, buffer: RolloutBuffer) -> int:
    """Set this tick's input. Until the tick that is returned, the finger need only carry on."""
    profile, motor, vision = batch.profile, batch.motor, batch.vision
    touch, now = batch.touch, batch.run.tick
    if profile.source == BOT:
        act_on_intent(motor, profile.human, now, touch)
        if not batch.recording:
            return next_busy_tick(motor)
    elif profile.source == AT_RANDOM:
        act_at_random(motor, profile, now, vision.width, vision.height, touch)
    elif profile.source == RECORDING and now < buffer.input_count:
        overwrite(touch, buffer.inputs[now])
    else:
        touch.press = False
    if batch.recording:
        overwrite(buffer.inputs[now], touch)
    return now + 1


@compiled
def _keep_ending(batch: Batch, trial: int) -> None:
    endings, run, me = batch.endings, batch.run, batch.scene.bodies[0]
    endings.outcomes[trial], endings.causes[trial] = run.outcome, run.cause
    endings.seconds[trial], endings.progress[trial] = run.seconds, run.progress
    endings.xs[trial], endings.ys[trial] = me.x, me.y
    endings.ended_by_input[trial] = run.ended_by_input


@compiled
def _end_if_stuck(batch: Batch) -> None:
    """Stuck is to have long pushed without moving or gaining. Waiting on purpose is not stuck."""
    timers, limits, scene, run = batch.timers, batch.stuck_limits, batch.scene, batch.run
    me, pushing = scene.bodies[0], batch.motor.intent.count > 0
    if not pushing or length(me.x - timers.x, me.y - timers.y) > limits.still_distance:
        timers.still_since_seconds, timers.x, timers.y = run.seconds, me.x, me.y

    distance = math.inf
    for index in range(1, scene.count):
        body = scene.bodies[index]
        if body.role == TARGET:
            distance = min(distance, length(body.x - me.x, body.y - me.y))
    # Progress means a new target, whose distance starts afresh.
    if run.tick == 0 or run.progress > timers.progress or distance < timers.nearest:
        timers.gained_seconds, timers.nearest, timers.progress = run.seconds, distance, run.progress

    if (
        run.seconds - timers.still_since_seconds >= limits.still_seconds
        and run.seconds - timers.gained_seconds >= limits.no_gain_seconds
    ):
        run.outcome = STUCK


@compiled
def _keep_frame(buffer: RolloutBuffer, scene: Scene, run: Run) -> None:
    for index in range(scene.count):
        overwrite(buffer.bodies[buffer.body_count], scene.bodies[index])
        buffer.body_count += 1
    buffer.frame_ends[run.tick], buffer.seen_ends[run.tick] = buffer.body_count, buffer.seen_count
    buffer.events[run.tick] = run.events


@compiled
def _keep_percept(buffer: RolloutBuffer, percept: Percept, run: Run) -> None:
    hazards_end = 1 + percept.hazard_count
    targets_end = hazards_end + percept.target_count
    for index in range(targets_end + percept.wall_count):
        if index == 0:
            seen = percept.me
        elif index < hazards_end:
            seen = percept.hazards[index - 1]
        elif index < targets_end:
            seen = percept.targets[index - hazards_end]
        else:
            seen = percept.walls[index - targets_end]
        overwrite(buffer.seen[buffer.seen_count], seen)
        buffer.seen_count += 1
    buffer.seen_ends[run.tick] = buffer.seen_count
