"""The fixed-step loop, which plays a whole batch of trials in one call and allocates nothing."""

from collections.abc import Callable
from typing import Annotated, Any

from calibrate.kit.bodies import MOST_BODIES, Body, Scene
from calibrate.kit.eyes import Eyes, Percept, open_eyes, perceive
from calibrate.kit.hand import Hand, fumble, is_ready_to_look, move_hand, open_intent
from calibrate.kit.profiles import AT_RANDOM, BOT, RECORDING, Profile
from calibrate.kit.records import Record, compiled, overwrite, wipe
from calibrate.kit.run import RUNNING, STUCK, TICKS_A_SECOND, Run, Touch, tick
from calibrate.kit.streams import fork
from calibrate.kit.stuck import Patience, Watch, is_stuck
from calibrate.kit.verb import AnyVerb

MOST_TRIALS = 128
MOST_SECONDS = 120
MOST_FRAMES = MOST_SECONDS * TICKS_A_SECOND + 1
EYES_STREAM, HAND_STREAM = 1, 2


class Ending(Record):
    run: Run
    x: float
    y: float


class Batch(Record):
    """The trials to play, their endings, and the working memory of the loop."""

    profile: Profile
    patience: Patience
    gesture: int
    limit_ticks: int
    recording: bool
    count: int
    seeds: Annotated[list[int], MOST_TRIALS]
    endings: Annotated[list[Ending], MOST_TRIALS]
    touch: Touch
    scene: Scene
    eyes: Eyes
    percept: Percept
    hand: Hand
    watch: Watch


class Tape(Record):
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


Loop = Callable[[Any, Any, Any, Any, Batch, Tape], None]


def make_loop(verb: AnyVerb) -> Loop:
    """The loop for one verb. It runs as it is, slowly, or compiled."""
    respond, advance, bodies, bot = verb.respond, verb.advance, verb.bodies, verb.bot

    def play(level: Any, opening: Any, state: Any, memory: Any, batch: Batch, tape: Tape) -> None:
        profile, scene, eyes, hand = batch.profile, batch.scene, batch.eyes, batch.hand
        human, percept, touch = profile.human, batch.percept, batch.touch
        source, recording, limit_ticks = profile.source, batch.recording, batch.limit_ticks
        for trial in range(batch.count):
            ending = batch.endings[trial]
            run = ending.run
            overwrite(state, opening)
            wipe(memory)
            wipe(run)
            _start(batch, batch.seeds[trial])
            for _ in range(limit_ticks + 1):
                is_over = run.outcome != RUNNING
                is_looking = source == BOT and is_ready_to_look(hand, run.tick)
                if is_looking or recording or is_over:
                    scene.count = 0
                    bodies(level, state, run.seconds, scene)
                    if recording:
                        _keep_frame(tape, scene, run)
                    if is_over:
                        break
                if is_looking:
                    _look(batch, run)
                    if recording:
                        _keep_percept(tape, percept, run)
                    bot(level.known, percept, memory, hand.intent)
                    if is_stuck(batch.watch, batch.patience, scene, run, hand.intent.count > 0):
                        run.outcome = STUCK
                        break

                if source == BOT:
                    move_hand(hand, human, run.tick, touch)
                elif source == AT_RANDOM:
                    fumble(hand, profile, run.tick, eyes.width, eyes.height, touch)
                elif source == RECORDING and run.tick < tape.input_count:
                    overwrite(touch, tape.inputs[run.tick])
                else:
                    touch.press = False
                if recording:
                    overwrite(tape.inputs[run.tick], touch)
                tick(respond, advance, level, state, touch, run, limit_ticks)
            me = scene.bodies[0]
            ending.x, ending.y = me.x, me.y

    return play


@compiled
def _start(batch: Batch, seed: int) -> None:
    wipe(batch.touch)
    wipe(batch.hand)
    wipe(batch.watch)
    open_eyes(batch.eyes, fork(seed, EYES_STREAM))
    batch.hand.dice.state, batch.hand.gesture = fork(seed, HAND_STREAM), batch.gesture


@compiled
def _look(batch: Batch, run: Run) -> None:
    percept, touch, human = batch.percept, batch.touch, batch.profile.human
    perceive(batch.eyes, human, batch.scene, run.seconds, percept)
    open_intent(batch.hand, human, run.tick)
    percept.window_seconds, percept.pressing = batch.hand.intent.window_seconds, touch.press
    if not touch.press:
        # A drag starts from the player.
        touch.x, touch.y = percept.me.x, percept.me.y


@compiled
def _keep_frame(tape: Tape, scene: Scene, run: Run) -> None:
    for index in range(scene.count):
        overwrite(tape.bodies[tape.body_count], scene.bodies[index])
        tape.body_count += 1
    tape.frame_ends[run.tick], tape.seen_ends[run.tick] = tape.body_count, tape.seen_count
    tape.events[run.tick] = run.events


@compiled
def _keep_percept(tape: Tape, percept: Percept, run: Run) -> None:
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
        overwrite(tape.seen[tape.seen_count], seen)
        tape.seen_count += 1
    tape.seen_ends[run.tick] = tape.seen_count
