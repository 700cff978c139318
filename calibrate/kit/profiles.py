"""The kinds of player, read from profiles.toml."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self, get_type_hints

from pydantic import Field, RootModel, create_model, model_validator

from calibrate.errors import GameError, InputError
from calibrate.human import RANGES, Range
from calibrate.kit.records import Record
from calibrate.project.files import Settings, read_toml, suggest, validate

BOT, AT_RANDOM, NOTHING, RECORDING = range(4)


class Human(Record):
    """The parameters of the human model. profiles.toml says what each means."""

    attention: int
    position_error: float
    speed_error: float
    error_seconds: float
    reaction_seconds: float
    decision_seconds: float
    timing_seconds: float
    timing_share: float
    aim_error: float
    drop_rate: float
    repeat_seconds: float
    inputs_a_second: float
    drag_speed: float


class Profile(Record):
    """Where a run's input comes from."""

    source: int
    human: Human
    least_pause_seconds: float
    most_pause_seconds: float


PARAMETERS: dict[str, tuple[type, Range]] = {
    name: (kind, RANGES[name]) for name, kind in get_type_hints(Human).items()
}


class _Source(Settings, extra="allow"):
    plays: Literal["with the bot", "at random", "nothing"] = "with the bot"


class _AtRandom(Settings):
    least_pause_seconds: float = Field(gt=0, le=600)
    most_pause_seconds: float = Field(gt=0, le=600)

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.least_pause_seconds > self.most_pause_seconds:
            raise ValueError("least_pause_seconds is above most_pause_seconds. Swap them")
        return self


_HUMAN_FIELDS: dict[str, Any] = {
    name: (kind, Field(ge=span.min, le=span.max)) for name, (kind, span) in PARAMETERS.items()
}
_WithTheBot = create_model("Human", __base__=Settings, **_HUMAN_FIELDS)


class Profiles(dict[str, Profile]):
    @classmethod
    def read(cls, path: Path) -> Self:
        tables = read_toml(path, RootModel[dict[str, _Source]]).root
        if not tables:
            raise InputError(f"{path}: has no profile. Add a table such as [median].")
        return cls({name: _profile(table, f"{path}: [{name}]") for name, table in tables.items()})

    def named(self, name: str, parameters: Mapping[str, float]) -> Profile:
        if name not in self:
            raise GameError(f"There is no profile `{name}`. {suggest(name, self)}")
        return with_parameters(self[name], parameters)

    def bot_parameters(self, names: Collection[str]) -> dict[str, dict[str, float]]:
        bots = {key: profile.human for key, profile in self.items() if profile.source == BOT}
        return {key: {name: getattr(human, name) for name in names} for key, human in bots.items()}

    def as_numbers(self) -> Iterator[tuple[str, list[float]]]:
        """All that they put into a fingerprint."""
        for name, one in sorted(self.items()):
            human = [getattr(one.human, parameter) for parameter in PARAMETERS]
            yield name, [one.source, one.least_pause_seconds, one.most_pause_seconds, *human]


def _profile(table: _Source, place: str) -> Profile:
    if table.plays == "nothing":
        validate(table.model_extra, Settings, place)
        return Profile(source=NOTHING)
    if table.plays == "at random":
        return Profile(source=AT_RANDOM, **dict(validate(table.model_extra, _AtRandom, place)))
    return Profile(source=BOT, human=Human(**dict(validate(table.model_extra, _WithTheBot, place))))


def with_parameters(profile: Profile, parameters: Mapping[str, float]) -> Profile:
    """A copy of the profile with some of the human model's parameters replaced."""
    changed = Profile.from_buffer_copy(profile)
    for name, value in parameters.items():
        if name not in PARAMETERS:
            raise GameError(f"There is no parameter `{name}`. {suggest(name, PARAMETERS)}")
        kind, span = PARAMETERS[name]
        require_in_range(f"Parameter `{name}`", value, span, whole=kind is int)
        setattr(changed.human, name, kind(value))
    return changed


def require_in_range(what: str, value: float, span: Range, *, whole: bool) -> None:
    if not span.min <= value <= span.max or (whole and value != int(value)):
        number = "a whole number" if whole else "a number"
        raise GameError(f"{what} must be {number} from {span.min:g} to {span.max:g}, not {value}.")
