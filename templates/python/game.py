"""Crossing: hop over a road, a lane at a time. Replace it with your game, and keep its shape.

The recipe builds a level, and `Crossing` gives calibrate the rules. There is no bot to write: the
built-in one plays them, with a person's reaction time and a person's thumb.
"""

import random
from typing import NamedTuple

from calibrate.games import Deal, Description, Level

LEVELS = 30
DESIGN_WIDTH = 412
TICK_SECONDS = 1 / 30
LIMIT_TICKS = 20 * 30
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


# The rules: a fixed time step, and a state that is never changed, only replaced.


def past_last_car(lane: Lane, tick: int) -> float:
    """How far the front of the latest car has gone past the player."""
    return (lane.start + lane.speed * tick * TICK_SECONDS) % lane.spacing


class Run(NamedTuple):
    lanes: tuple[Lane, ...]
    tick: int = 0
    crossed: int = 0
    hop_ticks_left: int = 0
    is_hit: bool = False


class Crossing:
    def describe(self) -> Description:
        return Description(
            name="crossing",
            design_width=DESIGN_WIDTH,
            tick_seconds=TICK_SECONDS,
            no_input="wait",
            taps=True,  # A hop cannot be held down.
            levels=tuple(Level(level=level) for level in range(1, LEVELS + 1)),
        )

    def start(self, deal: Deal, dice: random.Random) -> Run:
        return Run(tuple(build(deal.level, deal.intensity, deal.salt)))

    def moves(self, run: Run) -> tuple[str, ...]:
        """What the player can do in one tick."""
        return "wait", "hop"

    def step(self, run: Run, move: str, dice: random.Random) -> Run:
        lanes, tick, crossed, ticks_left, _ = run
        if move == "wait" and not ticks_left:
            return Run(lanes, tick + 1, crossed)
        ticks_left = (ticks_left or HOP_TICKS) - 1
        is_hit = past_last_car(lanes[crossed], tick + 1) < CAR_LENGTH + PLAYER_SIZE
        return Run(lanes, tick + 1, crossed + (not ticks_left and not is_hit), ticks_left, is_hit)

    def outcome(self, run: Run) -> str | None:
        return "died" if run.is_hit else "cleared" if run.crossed == len(run.lanes) else None

    def move_limit(self, deal: Deal) -> int:
        return LIMIT_TICKS

    def progress(self, run: Run) -> float:
        return run.crossed / len(run.lanes)

    def show(self, run: Run) -> str:
        """For replays: the far side is at the top, and cars drive to the right."""
        xs = range(-DESIGN_WIDTH // 2, DESIGN_WIDTH // 2, PLAYER_SIZE // 2)
        rows = [[" "] * len(xs)]
        for lane in run.lanes:
            rear = past_last_car(lane, run.tick) - CAR_LENGTH - PLAYER_SIZE / 2
            rows.append(["#" if (x - rear) % lane.spacing < CAR_LENGTH else "." for x in xs])
            rows.append([" "] * len(xs))
        is_in_lane = bool(run.hop_ticks_left or run.is_hit)
        rows[2 * run.crossed + is_in_lane][len(xs) // 2] = "X" if run.is_hit else "@"
        return "\n".join("".join(row) for row in reversed(rows))
