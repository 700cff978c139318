"""From a plan to the move of each tick: as the player means it, and as it really comes out."""

import math
from typing import NamedTuple

from calibrate.bots.draws import Draws
from calibrate.bots.realtime.inputs import Controls
from calibrate.human import Reflexes, timing_spread

# A press that is due within this many standard deviations of timing can no longer be changed.
COMMITTED_SPREADS = 2
# What a press answers is close by, where `speed_error` is this much of its stated size.
NEAR_SHARE = 0.5


class Press(NamedTuple):
    """A change of input. A tap lasts one tick, and then what was held before is held again."""

    tick: int
    move: str
    is_tap: bool


Plan = tuple[Press, ...]


class Hand:
    """Makes the presses of `plan` in order, each early or late, and some only at the second try.

    Part of the error is new for each press. The rest drifts: the player carries what it saw
    forward by a reaction time at a misjudged speed, and so is early or late for a while.
    """

    def __init__(self, controls: Controls, reflexes: Reflexes, draws: Draws) -> None:
        self._controls, self._reflexes, self._draws = controls, reflexes, draws
        self._slip = timing_spread(reflexes) / controls.tick_seconds
        reaction_ticks = reflexes.reaction_seconds / controls.tick_seconds
        self._drift = NEAR_SHARE * reflexes.speed_error * reaction_ticks
        self.spread_ticks = math.hypot(self._slip, self._drift)
        self.lead_ticks = round(COMMITTED_SPREADS * self.spread_ticks)
        self.gap_ticks = max(controls.ticks(1 / reflexes.inputs_a_second), 1)
        self.repeat_ticks = max(controls.ticks(reflexes.repeat_seconds), self.gap_ticks)
        self.plan: Plan = ()
        self.held = controls.no_input
        self.moves: list[str] = []
        self._rested_tick = self._pressed_tick = 0
        self._bias = draws.normal()
        self._error_ticks = self._next_error(0)

    def play(self, ticks: int) -> None:
        """Add that many ticks to `moves`."""
        for tick in range(len(self.moves), len(self.moves) + ticks):
            is_due = self.plan and tick >= self.plan[0].tick + self._error_ticks
            self.moves.append(self._attempt(self.plan[0], tick) if is_due else self.held)

    def intended(self, plan: Plan, ticks: int, late_ticks: int = 0) -> list[str]:
        """The moves of the next `ticks`, if every press is exactly `late_ticks` late."""
        now, held, rested_tick = len(self.moves), self.held, self._rested_tick
        moves: list[str] = []
        for tick, move, is_tap in plan:
            tick = max(tick + late_ticks, now + len(moves))
            if move != self._controls.no_input:
                tick = max(tick, rested_tick)
                rested_tick = tick + self.gap_ticks
            moves += [held] * (tick - now - len(moves))
            moves.append(move)
            held = held if is_tap else move
        return (moves + [held] * (ticks - len(moves)))[:ticks]

    def _attempt(self, press: Press, tick: int) -> str:
        if press.move != self._controls.no_input:
            if tick < self._rested_tick:
                return self.held
            if self._draws.uniform() < self._reflexes.drop_rate:
                self._rested_tick = tick + self.repeat_ticks
                return self.held
            self._rested_tick = tick + self.gap_ticks
        self.plan, self._error_ticks = self.plan[1:], self._next_error(tick)
        self.held = self.held if press.is_tap else press.move
        return press.move

    def _next_error(self, tick: int) -> int:
        seconds = (tick - self._pressed_tick) * self._controls.tick_seconds
        kept = math.exp(-seconds / self._reflexes.error_seconds)
        self._bias = kept * self._bias + self._draws.normal(math.sqrt(1 - kept * kept))
        self._pressed_tick = tick
        return round(self._drift * self._bias + self._draws.normal(self._slip))
