"""Turn a pointer and keys into one input a tick, as the verb's gesture takes it."""

import math
from collections import deque

from calibrate.kit.geometry import Point
from calibrate.kit.run import DRAG, HOLD, SWIPE, TAP
from calibrate.kit.stage import Attempt, Input, Stage

# Distances are shares of the field's width.
SWIPE_SHARE = 0.04
KEY_LEAD_SHARE = 0.15
# Keys tap this many columns of the field, for a verb that cares where a tap lands.
COLUMN_KEYS = "dfjk"
DIRECTIONS = {
    **dict.fromkeys(("left", "a"), (-1.0, 0.0)),
    **dict.fromkeys(("right", "d"), (1.0, 0.0)),
    **dict.fromkeys(("up", "w"), (0.0, -1.0)),
    **dict.fromkeys(("down", "s"), (0.0, 1.0)),
}
_HINTS = {
    TAP: "Click, touch or press Space.",
    HOLD: "Hold the mouse button, a finger or Space.",
    SWIPE: "Swipe, or press the arrow keys.",
    DRAG: "Drag, or hold the arrow keys.",
}


class LiveInput:
    """Events come at any time. A press waits for a tick of its own, so that none is lost."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._gesture = stage, stage.verb.gesture
        self._waiting: deque[Input] = deque()
        self._keys: set[str] = set()
        self._pointer: Point | None = None
        self._swiped: Point | None = None
        player = Attempt(stage).bodies()[0]
        self._player = player.x, player.y

    def hint(self) -> str:
        if self._gesture == TAP and _cares_where(self._stage):
            return "Click or touch a column, or press D, F, J or K."
        return _HINTS[self._gesture]

    def press(self, place: Point) -> None:
        self._pointer, self._swiped = place, None
        if self._gesture != SWIPE:
            self._waiting.append(Input(True) if self._gesture == HOLD else Input(True, *place))

    def move(self, place: Point) -> None:
        if self._pointer is None:
            return
        dx, dy = place[0] - self._pointer[0], place[1] - self._pointer[1]
        distance = math.hypot(dx, dy)
        if self._gesture != SWIPE:
            self._pointer = place
        elif distance >= SWIPE_SHARE * self._stage.setup.width:
            # One long stroke is one swipe, but a stroke that turns a corner is two.
            axis = (math.copysign(1, dx), 0.0) if abs(dx) > abs(dy) else (0.0, math.copysign(1, dy))
            if axis != self._swiped:
                self._waiting.append(Input(True, dx / distance, dy / distance))
            self._pointer, self._swiped = place, axis

    def release(self) -> None:
        self._pointer = None

    def set_key_before_run(self, key: str, *, is_down: bool) -> None:
        """Before the run a key is no input, but one that is still held steers from the start."""
        (self._keys.add if is_down else self._keys.discard)(key)

    def key_down(self, key: str) -> None:
        self._keys.add(key)
        x, y = self._player
        if self._gesture == SWIPE and key in DIRECTIONS:
            self._waiting.append(Input(True, *DIRECTIONS[key]))
        elif self._gesture == TAP and key in set(COLUMN_KEYS):
            share = (COLUMN_KEYS.index(key) + 0.5) / len(COLUMN_KEYS)
            self._waiting.append(Input(True, share * self._stage.setup.width, y))
        elif self._gesture in (TAP, HOLD) and key == "space":
            self._waiting.append(Input(True, x, y) if self._gesture == TAP else Input(True))

    def key_up(self, key: str) -> None:
        was_steering = self._gesture == DRAG and key in self._keys & DIRECTIONS.keys()
        self._keys.discard(key)
        if was_steering and not self._keys & DIRECTIONS.keys():
            # Otherwise the player would run on to where the keys last put the finger.
            self._waiting.append(Input(True, *self._player))

    def next_input(self, player: Point) -> Input:
        self._player = player
        if self._waiting:
            return self._waiting.popleft()
        if self._gesture == HOLD:
            return Input(self._pointer is not None or "space" in self._keys)
        if self._gesture == DRAG and (finger := self._pointer or self._finger_of_keys()):
            return Input(True, *finger)
        return Input()

    def _finger_of_keys(self) -> Point | None:
        ways = {DIRECTIONS[key] for key in self._keys & DIRECTIONS.keys()}
        if not ways:
            return None
        dx, dy = map(sum, zip(*ways, strict=True))
        lead = KEY_LEAD_SHARE * self._stage.setup.width / (math.hypot(dx, dy) or 1)
        return self._player[0] + dx * lead, self._player[1] + dy * lead


def _cares_where(stage: Stage) -> bool:
    """Whether a tap on the left of the field does something other than a tap on the right."""
    left, right = Attempt(stage), Attempt(stage)
    left.step(Input(True, 0.1 * stage.setup.width, stage.setup.height / 2))
    right.step(Input(True, 0.9 * stage.setup.width, stage.setup.height / 2))
    return bytes(left.state) != bytes(right.state)
