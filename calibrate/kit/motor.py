"""The human model on the way out: decisions at intervals, anticipation and motor noise.

A bot asks for acts, each after a wait. Those that fall due before the next look are taken on,
and that look waits until they are made. So a bot never has to allow for an act that is under way.
"""

from typing import Annotated

from calibrate.human import timing_spread
from calibrate.kit.geometry import length, rotate
from calibrate.kit.profiles import Human, Profile
from calibrate.kit.records import Record, compiled
from calibrate.kit.run import DRAG, HOLD, SWIPE, TAP, TICKS_A_SECOND, Touch
from calibrate.kit.streams import Dice, roll, roll_normal

MOST_ACTS = 6
# `aim_error` bends a swipe as it would a stroke of this length.
SWIPE_LENGTH = 40.0


class Act(Record):
    wait_seconds: float
    down: bool
    x: float
    y: float


class Intent(Record):
    """The acts that a bot asks for at one decision, earliest first."""

    window_seconds: float
    count: int
    acts: Annotated[list[Act], MOST_ACTS]


@compiled
def _ask(intent: Intent, wait_seconds: float, down: bool, x: float, y: float) -> bool:
    if wait_seconds > intent.window_seconds or intent.count == MOST_ACTS:
        return False
    act = intent.acts[intent.count]
    act.wait_seconds, act.down, act.x, act.y = wait_seconds, down, x, y
    intent.count += 1
    return True


@compiled
def tap(intent: Intent, wait_seconds: float) -> bool:
    """Ask for a tap. False means that it is too far off yet: ask again at the next decision."""
    return _ask(intent, wait_seconds, True, 0.0, 0.0)


@compiled
def aim(intent: Intent, wait_seconds: float, x: float, y: float) -> bool:
    """Ask for a tap at a point, a drag to a point or a swipe in a direction, as the verb takes."""
    return _ask(intent, wait_seconds, True, x, y)


@compiled
def hold(intent: Intent, wait_seconds: float, down: bool) -> bool:
    """Ask for the finger to go down and stay down, or to lift."""
    return _ask(intent, wait_seconds, down, 0.0, 0.0)


class Motor(Record):
    dice: Dice
    gesture: int
    intent: Intent
    made: int  # how many of the intent's acts
    decided_tick: int
    due_tick: int  # of the next act
    rested_tick: int  # the soonest that the rate limit allows another press
    look_tick: int
    aim_x: float
    aim_y: float


compiled(timing_spread)


@compiled
def _ticks(seconds: float) -> int:
    return int(seconds * TICKS_A_SECOND + 0.5)


@compiled
def is_ready_to_look(motor: Motor, tick: int) -> bool:
    return tick >= motor.look_tick and motor.made == motor.intent.count


@compiled
def open_intent(motor: Motor, human: Human, tick: int) -> None:
    """Set the time of the next look, and make room for the bot's acts until then."""
    interval = max(_ticks(human.decision_seconds * (0.75 + 0.5 * roll(motor.dice))), 1)
    motor.decided_tick, motor.look_tick = tick, tick + interval
    # An act just after the next look is taken on now, or it could only ever be late.
    motor.intent.window_seconds = interval / TICKS_A_SECOND + 2 * timing_spread(human)
    motor.intent.count = motor.made = 0
    motor.due_tick = -1


@compiled
def act_on_intent(motor: Motor, human: Human, tick: int, touch: Touch) -> None:
    """Turn the intent into this tick's input."""
    if motor.gesture == TAP or motor.gesture == SWIPE:
        touch.press = False
    if motor.made < motor.intent.count:
        act = motor.intent.acts[motor.made]
        if motor.due_tick < 0:
            wait_seconds = act.wait_seconds + timing_spread(human) * roll_normal(motor.dice)
            rested_tick = motor.rested_tick if act.down else 0
            motor.due_tick = max(motor.decided_tick + _ticks(wait_seconds), rested_tick, tick)
        if tick >= motor.due_tick:
            _attempt(motor, human, act, tick, touch)
    if motor.gesture == DRAG:
        carry_on(motor, human, DRAG, touch)


@compiled
def next_busy_tick(motor: Motor) -> int:
    """The first tick with an act to time or make, or a look to take. It may have passed."""
    return motor.due_tick if motor.made < motor.intent.count else motor.look_tick


@compiled
def carry_on(motor: Motor, human: Human, gesture: int, touch: Touch) -> None:
    """The input of a tick that is not busy: a tap or a swipe is over, and a drag goes on."""
    if gesture in (TAP, SWIPE):
        touch.press = False
    elif gesture == DRAG and touch.press:
        dx, dy = motor.aim_x - touch.x, motor.aim_y - touch.y
        stride = human.drag_speed / TICKS_A_SECOND
        if dx * dx + dy * dy > stride * stride:
            share = stride / length(dx, dy)
            dx, dy = dx * share, dy * share
        touch.x += dx
        touch.y += dy


@compiled
def _attempt(motor: Motor, human: Human, act: Act, tick: int, touch: Touch) -> None:
    is_held_already = motor.gesture == HOLD and touch.press
    if act.down and not is_held_already:
        motor.rested_tick = tick + _ticks(1 / human.inputs_a_second)
        if roll(motor.dice) < human.drop_rate:
            motor.due_tick = max(tick + _ticks(human.repeat_seconds), motor.rested_tick)
            return
        jitter = human.aim_error / SWIPE_LENGTH if motor.gesture == SWIPE else human.aim_error
        motor.aim_x = act.x + jitter * roll_normal(motor.dice)
        motor.aim_y = act.y + jitter * roll_normal(motor.dice)
        if motor.gesture != DRAG:
            touch.x, touch.y = motor.aim_x, motor.aim_y
    touch.press = act.down
    motor.made += 1
    motor.due_tick = -1


@compiled
def act_at_random(
    motor: Motor, profile: Profile, tick: int, width: float, height: float, touch: Touch
) -> None:
    """This tick's input from someone who makes the verb's gesture at random, without looking."""
    if motor.gesture == TAP or motor.gesture == SWIPE:
        touch.press = False
    if tick < motor.due_tick:
        return
    spare_seconds = profile.most_pause_seconds - profile.least_pause_seconds
    motor.due_tick = tick + _ticks(profile.least_pause_seconds + spare_seconds * roll(motor.dice))
    if tick > 0:
        touch.press = motor.gesture == DRAG or not touch.press
        if motor.gesture == SWIPE:
            touch.x, touch.y = rotate(1.0, 0.0, roll(motor.dice))
        else:
            touch.x, touch.y = width * roll(motor.dice), height * roll(motor.dice)
