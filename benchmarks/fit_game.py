"""A synthetic game whose players' parameters are known: a throw at a target, before a deadline.

`aim_error` and `shake` add up, so no data can part them. `reaction_seconds` matters most on levels
with a short deadline, and `volume` does nothing.
"""

import math
import random
from dataclasses import dataclass

from calibrate.games import Description, Knob, Level, Outcome, Play, Trials

PRESENT = {"aim_error": 6.0, "shake": 4.0, "reaction_seconds": 0.4, "volume": 5}
PARAMETERS = (
    Knob(name="aim_error", min=0, max=40),
    Knob(name="shake", min=0, max=40),
    Knob(name="reaction_seconds", min=0.05, max=2),
    Knob(name="volume", min=0, max=10, step=1),
)
LEVELS = 60
VERBS = ("throw", "lob")


@dataclass(frozen=True)
class Darts:
    gives_its_values: bool = True

    def describe(self) -> Description:
        return Description(
            name="synthetic darts",
            capabilities=("parameters",),
            parameters=PARAMETERS,
            profile_parameters={"median": PRESENT} if self.gives_its_values else {},
            levels=tuple(
                Level(level=n, verb=VERBS[n % 2], tags=("fog",) * (n % 5 == 0), fingerprint="1")
                for n in range(1, LEVELS + 1)
            ),
        )

    def play(self, request: Play) -> Trials:
        human, haste = PRESENT | request.parameters, random.Random(request.level).random()
        radius, deadline_seconds = 8 + 22 * haste**2, 0.42 + 1.2 * (1 - haste) ** 2
        outcomes: list[Outcome] = []
        for seed in request.seeds:
            miss = abs(_noise(seed, 0x9E3779B1)) * (human["aim_error"] + human["shake"])
            seconds = human["reaction_seconds"] * math.exp(0.5 * _noise(seed, 0x2C1B3C6D))
            outcomes.append("cleared" if miss < radius and seconds < deadline_seconds else "died")
        return Trials(outcomes=outcomes)


def _noise(seed: int, odd: int) -> float:
    """Logistic, and about standard. A hash is much quicker than a generator for each seed."""
    share = (seed * odd % 2**32 + 0.5) / 2**32
    return 0.55 * math.log(share / (1 - share))


game = Darts()
reticent_game = Darts(gives_its_values=False)
