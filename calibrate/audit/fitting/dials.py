"""Parameters, measured in steps from their present values so that one prior suits them all."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.audit.evidence import Floats
from calibrate.games.interface import Knob, Number

# One step is the prior's standard deviation: about the gap between a median player and a novice.
STEP_FACTOR = 1.5
STEP_SHARE_OF_RANGE = 0.1
MOST_STEPS = 3
DIGITS = 3

Values = dict[str, Number]


@dataclass(frozen=True)
class Dial:
    """A positive parameter steps by a factor, and any other by a share of its range."""

    knob: Knob
    present: Number
    estimated: bool = False

    def at(self, steps: float) -> Number:
        if not steps:
            return self.present
        knob, notch = self.knob, self.knob.step or 0
        steps = min(max(steps, -MOST_STEPS), MOST_STEPS)
        if self.present > 0 and knob.min >= 0:
            factor = max(STEP_FACTOR, 1 + notch / self.present)
            return allowed(knob, self.present * factor**steps)
        stride = max(STEP_SHARE_OF_RANGE * (knob.max - knob.min), notch)
        return allowed(knob, self.present + steps * stride)


def allowed(knob: Knob, value: float) -> Number:
    """The nearest value that the game takes, and short enough that what is printed was played."""
    if knob.step is None:
        return min(max(float(f"{value:.{DIGITS}g}"), knob.min), knob.max)
    last = int((knob.max - knob.min) / knob.step + 1e-9)
    notches = min(max(round(float(value - knob.min) / knob.step), 0), last)
    return round(knob.min + notches * knob.step, 9)


def moved(dials: Sequence[Dial], steps: Floats) -> Values:
    """The parameters that these steps change."""
    values = ((dial, dial.at(float(step))) for dial, step in zip(dials, steps, strict=True))
    return {dial.knob.name: value for dial, value in values if value != dial.present}
