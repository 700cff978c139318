"""The limits of a person who plays in real time, for the kit, a policy and the built-in bot."""

from typing import NamedTuple, Protocol


class Range(NamedTuple):
    min: float
    max: float


MOST_ATTENDED = 16
# The reference game's curves/profiles.toml says what each means.
RANGES = {
    "attention": Range(1, MOST_ATTENDED),
    "position_error": Range(0, 0.5),
    "speed_error": Range(0, 0.5),
    "error_seconds": Range(0.1, 60),
    "reaction_seconds": Range(0, 2),
    "decision_seconds": Range(0.02, 1),
    "timing_seconds": Range(0, 0.3),
    "timing_share": Range(0, 0.5),
    "aim_error": Range(0, 60),
    "drop_rate": Range(0, 0.9),
    "repeat_seconds": Range(0.02, 1),
    "inputs_a_second": Range(1, 60),
    "drag_speed": Range(100, 10000),
}


class Reflexes(NamedTuple):
    """The limits that apply without knowing what the things on screen are."""

    position_error: float
    speed_error: float
    error_seconds: float
    reaction_seconds: float
    decision_seconds: float
    timing_seconds: float
    timing_share: float
    drop_rate: float
    repeat_seconds: float
    inputs_a_second: float


# Those of the reference game.
REFLEXES = {
    "median": Reflexes(0.05, 0.10, 1.5, 0.45, 0.2, 0.02, 0.06, 0.12, 0.15, 7.7),
    "expert": Reflexes(0.03, 0.06, 1.5, 0.25, 0.16, 0.021, 0.06, 0.05, 0.13, 7.7),
    "novice": Reflexes(0.08, 0.16, 1.5, 0.6, 0.26, 0.025, 0.06, 0.18, 0.18, 6),
    "perfect": Reflexes(0, 0, 1.5, 0, 0.05, 0, 0, 0, 0.15, 20),
}


class Timing(Protocol):
    @property
    def timing_seconds(self) -> float: ...
    @property
    def timing_share(self) -> float: ...
    @property
    def reaction_seconds(self) -> float: ...


def timing_spread(human: Timing) -> float:
    """The standard deviation, in seconds, of an act that was foreseen."""
    return human.timing_seconds + human.timing_share * human.reaction_seconds
