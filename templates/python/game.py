"""Crossing: hop over a road, a lane at a time. Replace it with your game, and keep its shape.

The recipe builds a level, the rules play it, a bot stands in for a person, and `Crossing` hands
all three to calibrate.
"""

import random
from dataclasses import dataclass
from typing import NamedTuple

from calibrate.games import Description, Level, Outcome, Play, Trials

LEVELS = 30
DESIGN_WIDTH = 412
TICK_SECONDS = 1 / 30
LIMIT_TICKS = 30 * 30
HOP_TICKS = 12  # The time spent in a lane. Between lanes the player is safe.
PLAYER_SIZE = 24
CAR_LENGTH = 60


# The recipe: a level is a function of its number, an intensity and a salt.


class Lane(NamedTuple):
    """Cars pass the player at `speed`, with `spacing` from the front of one to the next."""

    speed: float
    spacing: float
    start: float


def build(level: int, intensity: float, salt: int) -> list[Lane]:
    dice = random.Random(f"{level}/{salt}")
    speed = (250 + level / 2) * intensity
    return [
        Lane(
            speed=speed * (0.85 + 0.3 * dice.random()),
            spacing=DESIGN_WIDTH * (0.6 + 0.1 * dice.random()),
            start=DESIGN_WIDTH * dice.random(),
        )
        for _ in range(3 + level // 6)
    ]


# The rules: a fixed time step, and no chance that does not come from the level's own dice.


def past_last_car(lane: Lane, tick: int) -> float:
    """How far the front of the latest car has gone past the player."""
    return (lane.start + lane.speed * tick * TICK_SECONDS) % lane.spacing


@dataclass
class Run:
    lanes: list[Lane]
    tick: int = 0
    crossed: int = 0
    hop_ticks_left: int = 0
    outcome: Outcome | None = None

    def step(self, tapped: bool) -> None:
        self.tick += 1
        if tapped and not self.hop_ticks_left:
            self.hop_ticks_left = HOP_TICKS
        if self.hop_ticks_left:
            self.hop_ticks_left -= 1
            if past_last_car(self.lanes[self.crossed], self.tick) < CAR_LENGTH + PLAYER_SIZE:
                self.outcome = "died"
            elif not self.hop_ticks_left:
                self.crossed += 1
        if self.crossed == len(self.lanes):
            self.outcome = "cleared"
        elif self.tick == LIMIT_TICKS:
            self.outcome = self.outcome or "stalled"


# The bot: it is bad on purpose, in the ways that people are. All of its luck comes from the seed.


class Profile(NamedTuple):
    reaction_seconds: float  # before it has taken in a new lane
    speed_error: float  # as a share of the speed
    timing_seconds: float  # of a tap that it saw coming
    drop_rate: float  # of taps, each of which it repeats a moment later


PROFILES = {
    "expert": Profile(0.25, 0.03, 0.035, 0.05),
    "median": Profile(0.45, 0.06, 0.05, 0.12),
    "novice": Profile(0.60, 0.10, 0.065, 0.18),
    "perfect": Profile(0, 0, 0, 0),  # Shows that a deal can be cleared.
    "idle": None,  # Gives no input. A deal that it clears plays itself.
}
REPEAT_SECONDS = 0.15


def plan_tap(lane: Lane, tick: int, profile: Profile, dice: random.Random) -> int:
    """The tick of a tap that aims at the middle of the next gap."""
    tick += round(profile.reaction_seconds / TICK_SECONDS)
    speed = lane.speed * (1 + dice.gauss(0, profile.speed_error))
    middle = (lane.spacing + CAR_LENGTH + PLAYER_SIZE - speed * HOP_TICKS * TICK_SECONDS) / 2
    wait_seconds = (middle - past_last_car(lane, tick)) % lane.spacing / speed
    wait_seconds += dice.gauss(0, profile.timing_seconds)
    if dice.random() < profile.drop_rate:
        wait_seconds += REPEAT_SECONDS
    return tick + round(wait_seconds / TICK_SECONDS)


def play_out(lanes: list[Lane], profile: Profile | None, seed: int) -> Run:
    run, dice = Run(lanes), random.Random(seed)
    taps: list[int] = []
    while not run.outcome:
        if profile and len(taps) == run.crossed:
            taps.append(plan_tap(lanes[run.crossed], run.tick, profile, dice))
        run.step(tapped=bool(taps) and run.tick >= taps[-1])
    return run


# What calibrate needs: `describe` and `play`.


class Crossing:
    def describe(self) -> Description:
        return Description(
            name="crossing",
            design_width=DESIGN_WIDTH,
            profiles=tuple(PROFILES),
            levels=tuple(Level(level=level) for level in range(1, LEVELS + 1)),
        )

    def play(self, request: Play) -> Trials:
        lanes = build(request.level, request.intensity, request.salt)
        runs = [play_out(lanes, PROFILES[request.profile], seed) for seed in request.seeds]
        return Trials(
            outcomes=[run.outcome for run in runs],
            seconds=[round(run.tick * TICK_SECONDS, 3) for run in runs],
            progress=[run.crossed / len(lanes) for run in runs],
        )
