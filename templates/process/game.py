"""Lock: a needle runs round a dial. Tap as it crosses a notch, and it turns back for the next."""

from __future__ import annotations

import random
from dataclasses import dataclass
from typing import NamedTuple

LEVELS = 30
DESIGN_WIDTH = 412
TICK_SECONDS = 1 / 60
NOTCH_REACH = 34  # along the dial, to either side of a notch's middle


class Lock(NamedTuple):
    """Each notch is the distance along the dial from where the needle last turned."""

    speed: float
    notches: list[float]


def build(level: int, intensity: float, salt: int) -> Lock:
    """The recipe: a level is a function of its number, an intensity and a salt."""
    dice = random.Random(f"{level}/{salt}")
    notches = [DESIGN_WIDTH * (0.45 + 0.4 * dice.random()) for _ in range(4 + level // 5)]
    return Lock(speed=(235 + level) * intensity, notches=notches)


@dataclass
class Run:
    """The rules. A tap away from the notch loses, and so does letting the needle pass it."""

    lock: Lock
    tick: int = 0
    picked: int = 0
    travelled: float = 0
    outcome: str | None = None

    def step(self, tapped: bool) -> None:
        self.tick += 1
        self.travelled += self.lock.speed * TICK_SECONDS
        beyond = self.travelled - self.lock.notches[self.picked]
        if tapped and abs(beyond) <= NOTCH_REACH:
            self.picked, self.travelled = self.picked + 1, 0
            self.outcome = "cleared" if self.picked == len(self.lock.notches) else None
        elif tapped or beyond > NOTCH_REACH:
            self.outcome = "died"


class Profile(NamedTuple):
    """A bot is bad on purpose, in the ways that people are."""

    reaction_seconds: float  # before it has found a new notch
    speed_error: float  # as a share of the speed
    timing_seconds: float  # of a tap that it saw coming


PROFILES = {
    "expert": Profile(0.25, 0.03, 0.035),
    "median": Profile(0.45, 0.05, 0.05),
    "novice": Profile(0.60, 0.07, 0.065),
    "perfect": Profile(0, 0, 0),  # Shows that a deal can be cleared.
    "idle": None,  # Gives no input. A deal that it clears plays itself.
}


def ticks_to_tap(distance: float, speed: float, profile: Profile, dice: random.Random) -> int:
    foreseen_seconds = distance / speed * (1 + dice.gauss(0, profile.speed_error))
    seconds = max(foreseen_seconds, profile.reaction_seconds) + dice.gauss(
        0, profile.timing_seconds
    )
    return max(1, round(seconds / TICK_SECONDS))


def play_out(lock: Lock, profile_name: str, seed: int) -> Run:
    """One trial. All of the bot's luck comes from the seed."""
    run, profile, dice = Run(lock), PROFILES[profile_name], random.Random(seed)
    tap_tick = 0
    while not run.outcome:
        if profile and run.tick == tap_tick:
            tap_tick += ticks_to_tap(lock.notches[run.picked], lock.speed, profile, dice)
        run.step(tapped=run.tick + 1 == tap_tick)
    return run
