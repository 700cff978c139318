"""How a run moves: seven measures, sampled ten times a second."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from calibrate.kit.bodies import Body
from calibrate.kit.run import DRAG, HOLD, TICK_SECONDS, TICKS_A_SECOND, Touch
from calibrate.kit.stage import Rollout, Stage
from calibrate.replay.compare.surroundings import Floats, surroundings
from calibrate.replay.recording import Ending

MEASURES = (
    "speed",
    "input_rate",
    "turn_rate",
    "turn_steadiness",
    "nearest_hazard",
    "hazards_nearby",
    "open_sector",
)
SAMPLE_TICKS = 6
SAMPLES_A_SECOND = TICKS_A_SECOND // SAMPLE_TICKS
# Over a shorter step than this, a heading would be the tremor of a hand.
LEAST_STEP = 1.0
# A sharper turn is a reversal, which is to neither side.
REVERSAL_DEGREES = 150
LEAST_TURN_DEGREES = 5
_BODY, _TOUCH = np.dtype(Body), np.dtype(Touch)


@dataclass(frozen=True)
class RunTrace:
    """One run. `samples` has a row for each tenth of a second, and a column for each measure."""

    ending: Ending
    samples: Floats

    @classmethod
    def of(
        cls, stage: Stage, run: Rollout, ending: Ending, most_samples: int | None = None
    ) -> Self:
        """Of the run up to `ending`, which comes before the end of `run` if it was abandoned."""
        ticks = min(round((ending.seconds or 0) / TICK_SECONDS), len(run.frames) - 1)
        count = min(ticks // SAMPLE_TICKS, most_samples or ticks)
        if not count:
            return cls(ending, np.empty((0, len(MEASURES))))
        ticks = count * SAMPLE_TICKS
        bodies = np.frombuffer(run.frames.packed, _BODY)
        starts = np.array([0, *run.frames.ends[: ticks + 1]])
        path = bodies["x"][starts[:-1]] + 1j * bodies["y"][starts[:-1]]
        frames = np.repeat(np.arange(ticks + 1), np.diff(starts))
        sampled = np.flatnonzero((frames % SAMPLE_TICKS == 0) & (frames > 0))
        players = bodies[starts[SAMPLE_TICKS:-1:SAMPLE_TICKS]]
        touches = np.frombuffer(run.packed_inputs, _TOUCH)[:ticks]
        columns = (
            _a_second(abs(np.diff(path))),
            _a_second(inputs_made(touches, stage.verb.gesture)),
            *turning(path[::SAMPLE_TICKS]),
            *surroundings(
                players, bodies[sampled], frames[sampled] // SAMPLE_TICKS - 1, stage.setup
            ),
        )
        return cls(ending, np.column_stack(columns))


def mean_of(rows: Floats) -> Floats:
    """Of each column's known values, and NaN where it has none."""
    counts = np.count_nonzero(~np.isnan(rows), axis=0)
    means: Floats = np.nansum(rows, axis=0) / np.where(counts, counts, np.nan)
    return means


def inputs_made(touches: NDArray[np.void], gesture: int) -> Floats:
    """One on each tick with a tap, a swipe, the start of a hold or the start of a drag's stroke."""
    press = touches["press"].astype(bool)
    if gesture == HOLD:
        press[1:] &= ~press[:-1]
    elif gesture == DRAG:
        moved = press & (np.diff(touches["x"] + 1j * touches["y"], prepend=np.nan) != 0)
        # A mouse reports less often than every tick, so only a longer rest ends a stroke.
        lately = np.convolve(moved, np.ones(SAMPLE_TICKS + 1))[: len(moved)]
        press = moved & (lately == 1)
    return press.astype(float)


def turning(path: NDArray[np.complex128]) -> tuple[Floats, Floats]:
    """Degrees a second; and of each second's turning, the share that went one way."""
    steps = np.diff(path)
    moving = np.flatnonzero(abs(steps) >= LEAST_STEP)
    turns = np.zeros(math.ceil(len(steps) / SAMPLES_A_SECOND) * SAMPLES_A_SECOND)
    turns[moving[1:]] = np.angle(steps[moving[1:]] / steps[moving[:-1]], deg=True)
    seconds = turns.reshape(-1, SAMPLES_A_SECOND)
    net = abs(np.where(abs(seconds) < REVERSAL_DEGREES, seconds, 0).sum(axis=1))
    total = abs(seconds).sum(axis=1)
    steadiness = np.repeat(
        net / np.where(total < LEAST_TURN_DEGREES, np.nan, total), SAMPLES_A_SECOND
    )
    return abs(turns[: len(steps)]) * SAMPLES_A_SECOND, steadiness[: len(steps)]


def _a_second(each_tick: Floats) -> Floats:
    rates: Floats = each_tick.reshape(-1, SAMPLE_TICKS).mean(axis=1) * TICKS_A_SECOND
    return rates
