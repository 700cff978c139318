"""The limits of a player, and each profile's values."""

from collections.abc import Mapping
from typing import NamedTuple

from calibrate.errors import GameError
from calibrate.human import RANGES, REFLEXES, Reflexes

PROFILES = ("idle", "novice", "median", "expert", "perfect")


class Parameter(NamedTuple):
    """A limit that a request may override. All are continuous, so `step` is None."""

    name: str
    min: float
    max: float
    step: float | None
    meaning: str = ""


PARAMETERS = (
    Parameter("foresight", 0.2, 60, None, "about how many moves ahead the player sees"),
    Parameter("misjudgement", 0.05, 10, None, "the noise in judging which move looks best"),
    Parameter("overlooking", 0, 0.95, None, "the share of moves that go unnoticed"),
    Parameter("forgetting", 0, 1, None, "the share of visits to a state that leave no memory"),
    Parameter("patience", 1, 1000, None, "the moves that lead nowhere before giving up"),
)


class Skill(NamedTuple):
    foresight: float
    misjudgement: float
    overlooking: float
    forgetting: float
    patience: float


SKILLS = {
    "novice": Skill(foresight=3, misjudgement=1.6, overlooking=0.4, forgetting=0.4, patience=18),
    "median": Skill(foresight=6, misjudgement=1, overlooking=0.2, forgetting=0.2, patience=25),
    "expert": Skill(foresight=12, misjudgement=0.6, overlooking=0.08, forgetting=0.1, patience=35),
}
PROFILE_PARAMETERS = {name: skill._asdict() for name, skill in SKILLS.items()}
# How `perfect` plays where the solver has no line for it.
PERFECT = Skill(foresight=60, misjudgement=0, overlooking=0, forgetting=0, patience=50)


class ProfileSet(NamedTuple):
    """A bot's profiles, its limits, and their values in the profiles that have human limits."""

    profiles: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    values: Mapping[str, Mapping[str, float]]


TURN_BASED = ProfileSet(PROFILES, PARAMETERS, PROFILE_PARAMETERS)
REAL_TIME = ProfileSet(
    (*PROFILES, "clumsy"),
    tuple(Parameter(name, *RANGES[name], None) for name in Reflexes._fields),
    {name: REFLEXES[name]._asdict() for name in SKILLS},
)


def skill_of(profile: str, overrides: Mapping[str, float]) -> Skill:
    """`idle` and `perfect` have no human limits, so they ignore the overrides."""
    _check(TURN_BASED, profile, overrides)
    return SKILLS[profile]._replace(**overrides) if profile in SKILLS else PERFECT


def reflexes_of(profile: str, overrides: Mapping[str, float]) -> Reflexes:
    """As `skill_of`, in real time. `clumsy` ignores the overrides too."""
    _check(REAL_TIME, profile, overrides)
    return REFLEXES[profile]._replace(**overrides) if profile in SKILLS else REFLEXES["perfect"]


def _check(bot: ProfileSet, profile: str, overrides: Mapping[str, float]) -> None:
    if profile not in bot.profiles:
        raise GameError(
            f"The built-in bot has no profile `{profile}`. It has {', '.join(bot.profiles)}."
        )
    known = {parameter.name: parameter for parameter in bot.parameters}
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
