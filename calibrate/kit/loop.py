"""The fixed-step loop, which plays a whole batch of trials in one call and allocates nothing."""

import math
from collections.abc import Callable
from typing import Annotated, Any

from calibrate.kit.bodies import MOST_BODIES, TARGET, Body, Scene
from calibrate.kit.geometry import length
from calibrate.kit.motor import Motor, act_at_random, act_on_intent, is_ready_to_look, open_intent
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


class FinalState(Record):
    run: Run
    x: float
    y: float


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
    finals: Annotated[list[FinalState], MOST_TRIALS]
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

    def play(
        level: Any, opening: Any, state: Any, memory: Any, batch: Batch, buffer: RolloutBuffer
    ) -> None:
        profile, scene, vision, motor = batch.profile, batch.scene, batch.vision, batch.motor
        human, percept, touch = profile.human, batch.percept, batch.touch
        source, recording, limit_ticks = profile.source, batch.recording, batch.limit_ticks
        for trial in range(batch.count):
            final = batch.finals[trial]
            run = final.run
            overwrite(state, opening)
            wipe(memory)
            wipe(run)
            _start(batch, batch.seeds[trial])
            for _ in range(limit_ticks + 1):
                is_over = run.outcome != RUNNING
                is_looking = source == BOT and is_ready_to_look(motor, run.tick)
                if is_looking or recording or is_over:
                    scene.count = 0
                    bodies(level, state, run.seconds, scene)
                    if recording:
                        _keep_frame(buffer, scene, run)
                    if is_over:
                        break
                if is_looking:
                    _look(batch, run)
                    if recording:
                        _keep_percept(buffer, percept, run)
                    bot(level.known, percept, memory, motor.intent)
                    if _is_stuck(batch, run):
                        run.outcome = STUCK
                        break

                if source == BOT:
                    act_on_intent(motor, human, run.tick, touch)
                elif source == AT_RANDOM:
                    act_at_random(motor, profile, run.tick, vision.width, vision.height, touch)
                elif source == RECORDING and run.tick < buffer.input_count:
                    overwrite(touch, buffer.inputs[run.tick])
                else:
                    touch.press = False
                if recording:
                    overwrite(buffer.inputs[run.tick], touch)
                tick(respond, advance, level, state, touch, run, limit_ticks)
            me = scene.bodies[0]
            final.x, final.y = me.x, me.y

    return play


@compiled
def _start(batch: Batch, seed: int) -> None:
    wipe(batch.touch)
    wipe(batch.motor)
    wipe(batch.timers)
    start_vision(batch.vision, fork(seed, VISION_STREAM))
    batch.motor.dice.state, batch.motor.gesture = fork(seed, MOTOR_STREAM), batch.gesture


@compiled
def _look(batch: Batch, run: Run) -> None:
    percept, touch, human = batch.percept, batch.touch, batch.profile.human
    perceive(batch.vision, human, batch.scene, run.seconds, percept)
    open_intent(batch.motor, human, run.tick)
    percept.window_seconds, percept.pressing = batch.motor.intent.window_seconds, touch.press
    if not touch.press:
        # A drag starts from the player.
        touch.x, touch.y = percept.me.x, percept.me.y


@compiled
def _is_stuck(batch: Batch, run: Run) -> bool:
    """Whether it has long pushed without moving or gaining. Waiting on purpose is not stuck."""
    timers, limits, scene = batch.timers, batch.stuck_limits, batch.scene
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

    return (
        run.seconds - timers.still_since_seconds >= limits.still_seconds
        and run.seconds - timers.gained_seconds >= limits.no_gain_seconds
    )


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
