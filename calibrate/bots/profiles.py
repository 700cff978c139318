"""The limits of a player, and each profile's values."""

from collections.abc import Mapping
from typing import NamedTuple

from calibrate.errors import GameError

PROFILES = ("idle", "novice", "median", "expert", "perfect")


class Parameter(NamedTuple):
    """A limit that a request may override. All are continuous, so `step` is None."""

    name: str
    min: float
    max: float
    step: float | None
    meaning: str


PARAMETERS = (
    Parameter("foresight", 0.1, 50, None, "how many moves ahead the way to a win is seen"),
    Parameter("attention", 2, 500, None, "the positions weighed before a move"),
    Parameter("misjudgement", 0.05, 10, None, "the noise in judging which move looks best"),
    Parameter("patience", 5, 2000, None, "the moves' worth of effort before giving up"),
)


class Skill(NamedTuple):
    foresight: float
    attention: float
    misjudgement: float
    patience: float


SKILLS = {
    "novice": Skill(foresight=1.2, attention=20, misjudgement=0.9, patience=70),
    "median": Skill(foresight=2.2, attention=48, misjudgement=0.5, patience=100),
    "expert": Skill(foresight=4.5, attention=110, misjudgement=0.28, patience=160),
}
PROFILE_PARAMETERS = {name: skill._asdict() for name, skill in SKILLS.items()}
PERFECT = Skill(foresight=1e12, attention=400, misjudgement=0.02, patience=2000)


def skill_of(profile: str, overrides: Mapping[str, float]) -> Skill:
    """`idle` and `perfect` have no human limits, so they ignore the overrides."""
    if profile not in PROFILES:
        raise GameError(
            f"The built-in bot has no profile `{profile}`. It has {', '.join(PROFILES)}."
        )
    known = {parameter.name: parameter for parameter in PARAMETERS}
    for name, value in overrides.items():
        if name not in known:
            raise GameError(
                f"The built-in bot has no parameter `{name}`. It has {', '.join(known)}."
            )
        if not known[name].min <= value <= known[name].max:
            raise GameError(
                f"The built-in bot's `{name}` runs from {known[name].min:g} to "
                f"{known[name].max:g}, so it cannot be {value:g}."
            )
    return SKILLS[profile]._replace(**overrides) if profile in SKILLS else PERFECT
