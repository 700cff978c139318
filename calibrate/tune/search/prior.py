"""What is believed about a verb's levels before one is played."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.tune.search.axis import Axis
from calibrate.tune.search.subject import Reading

PILOT_LEVELS = 8


@dataclass(frozen=True)
class Prior:
    pass


def generic_prior() -> Prior:
    return Prior()


def learn(pilot: Sequence[tuple[Axis, Sequence[Reading]]]) -> Prior:
    return Prior()
