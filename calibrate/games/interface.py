"""What the tool asks of a game. Each model is one message of the game protocol."""

import difflib
import logging
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, Protocol, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from calibrate.errors import GameError
from calibrate.project.files import explain

log = logging.getLogger(__name__)

PROTOCOL_VERSION = 1
LARGEST_SEED = 2**31 - 1
# The exports look a level up by a 32-bit integer.
LARGEST_LEVEL = 2**31 - 1
MOST_LEVERS = 8

IDLE_PROFILE, PERFECT_PROFILE = "idle", "perfect"
# The capability of a game that the built-in bot plays.
RULES = "rules"
# That of a game whose copies can prepare different verbs at the same time.
PREPARES_IN_PARALLEL = "prepare_in_parallel"

Outcome = Literal["cleared", "died", "stalled", "stuck"]


def _fits_a_float(number: float) -> float:
    """JSON and Python put no bound on a whole number, but arithmetic with fractions does."""
    if abs(number) > sys.float_info.max:
        raise ValueError(f"should be a finite number, not one of {len(str(number))} digits")
    return number


# A whole number stays one, so that a move limit of 28 is never shipped as 28.0.
Number = Annotated[int | float, AfterValidator(_fits_a_float)]


class Message(BaseModel):
    """Unknown keys are ignored, so that a game may say more than this version reads."""

    # Only a limit on length has text decoded, which refuses the half characters that JSON allows.
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, str_min_length=0
    )


class _Described(Message):
    """A part of `describe`, where a misspelt key would silently switch a feature off."""

    @model_validator(mode="wrap")
    @classmethod
    def _warn_of_slips(cls, written: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        for key in written.keys() - cls.model_fields.keys() if isinstance(written, dict) else ():
            _warn_if_misspelt(
                str(key), tuple(name for name in cls.model_fields if name not in written)
            )
        return validate(written)


@cache
def _warn_if_misspelt(key: str, unused: tuple[str, ...]) -> None:
    if near := "` or `".join(sorted(difflib.get_close_matches(key.lower(), unused, 2, 0.75))):
        log.warning("`describe` has the key %.60r, which is ignored. Did you mean `%s`?", key, near)


class _Sparse(Message):
    """A message that a game may write with every optional key, however little it has to say."""

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, written: object) -> object:
        """C# and Go write an unset field as null, and Lua cannot tell {} from []."""
        if not isinstance(written, dict):
            return written
        fields = cls.model_fields
        return {
            key: value
            for key, value in written.items()
            if key in fields and (value not in (None, [], {}) or fields[key].is_required())
        }


def _is_whole(value: object) -> bool:
    return type(value) is int or (isinstance(value, float) and value.is_integer())


class Knob(_Described):
    """A number that a request may override, and the range in which that makes sense."""

    name: str
    min: Number
    max: Number
    step: Annotated[Number, Field(gt=0)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _whole_steps_stay_whole(cls, written: object) -> object:
        """Engines such as Godot and Lua write 25 as 25.0, which must not ship as a fraction."""
        if not isinstance(written, dict) or not _is_whole(written.get("step")):
            return written
        return {key: int(value) if _is_whole(value) else value for key, value in written.items()}

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min}) is above max ({self.max})")
        return self


class Lever(Knob):
    """A knob that is tuned in place of intensity. `default` is its untuned value.

    With `caps`, it does nothing but end a run, as lost, when that metric would pass it.
    """

    default: Number
    caps: str | None = None

    @model_validator(mode="after")
    def _default_is_in_range(self) -> Self:
        if not self.min <= self.default <= self.max:
            raise ValueError(f"default ({self.default}) is outside {self.min} to {self.max}")
        if self.step is None and self.max - self.min < 0.001:
            raise ValueError(
                "with no `step` it moves in thousandths, too coarse for this range. Add one"
            )
        return self


class Level(_Described, _Sparse):
    """One level of the game. Its fingerprint changes whenever its play could."""

    level: int = Field(ge=0, le=LARGEST_LEVEL)
    verb: str = "main"
    tags: tuple[str, ...] = ()
    fingerprint: str | None = None
    fixed: bool = False
    lever: Lever | None = None
    levers: tuple[Lever, ...] = ()

    @model_validator(mode="after")
    def _has_one_list_of_levers(self) -> Self:
        if self.lever and self.levers:
            raise ValueError("has both `lever` and `levers`. Put them all in `levers`")
        if len(self.levers) > MOST_LEVERS:
            raise ValueError(f"has {len(self.levers)} `levers`, and the limit is {MOST_LEVERS}")
        for name, count in Counter(lever.name for lever in self.levers).items():
            if count > 1:
                raise ValueError(f"has {count} `levers` named `{name}`. Rename one")
        return self

    @property
    def all_levers(self) -> tuple[Lever, ...]:
        """In the order in which the designer would rather move them."""
        return (self.lever,) if self.lever else self.levers


class Description(_Described, _Sparse):
    """The reply to `describe`. `knobs` maps each verb to the knobs that it has.

    `profile_parameters` maps each profile to its present value of each of `parameters`.
    `search_states` bounds the built-in bot's search of one deal, in a game that gives its rules.
    With `tick_seconds` those run in real time: `no_input` names the move of a player who touches
    nothing, and `taps` says that no other move can be held for more than a tick.
    """

    protocol: int = PROTOCOL_VERSION
    name: str = "game"
    design_width: Number | None = None
    profiles: tuple[str, ...] = ("median",)
    capabilities: tuple[str, ...] = ()
    verbs: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    knobs: dict[str, tuple[Knob, ...]] = {}
    parameters: tuple[Knob, ...] = ()
    profile_parameters: dict[str, dict[str, Number]] = {}
    search_states: Annotated[int, Field(ge=100, le=1_000_000)] | None = None
    seconds_are_estimates: bool = False
    tick_seconds: float | None = None
    no_input: str | None = None
    taps: bool = False
    levels: tuple[Level, ...]

    @field_validator("levels")
    @classmethod
    def _in_order(cls, levels: tuple[Level, ...]) -> tuple[Level, ...]:
        for number, count in Counter(level.level for level in levels).items():
            if count > 1:
                raise ValueError(f"level {number} is listed {count} times")
        return tuple(sorted(levels, key=lambda level: level.level))


def as_description(reply: object) -> Description:
    try:
        return Description.model_validate(reply)
    except ValidationError as error:
        raise GameError(f"`describe` is malformed: {explain(error, Description)}") from error


def with_fingerprints(game: Description, fingerprint: Callable[[Level], str | None]) -> Description:
    levels = tuple(one.model_copy(update={"fingerprint": fingerprint(one)}) for one in game.levels)
    return game.model_copy(update={"levels": levels})


class Deal(Message):
    """Everything that a level is built from. With no `width` the game uses its design width."""

    level: int
    intensity: float = 1.0
    salt: int = 0
    knobs: dict[str, Number] = Field(default_factory=dict)
    width: Number | None = None


class Play(Deal):
    """A request for one trial of a deal on each seed."""

    profile: str
    seeds: tuple[int, ...]
    parameters: dict[str, Number] = Field(default_factory=dict)
    record: bool = False


class Event(Message):
    """Something that the player saw happen, such as `score`."""

    name: str
    seconds: float


class Trials(Message):
    """The reply to `play`. Each list has one entry a seed; `places` says where a run ended."""

    outcomes: list[Outcome]
    seconds: list[Annotated[float, Field(ge=0)]] | None = None
    progress: list[Annotated[float, Field(ge=0, le=1)]] | None = None
    causes: list[str | None] | None = None
    places: list[tuple[float, float] | None] | None = None
    digests: list[str] | None = None
    events: list[list[Event]] | None = None
    metrics: dict[str, list[Number]] | None = None

    @field_validator("metrics", mode="wrap")
    @classmethod
    def _other_shapes_are_ignored(cls, written: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        """Games were always free to send a key of this name, with anything in it."""
        try:
            return validate(written)
        except ValidationError:
            return None

    @classmethod
    def of_columns(cls, columns: Mapping[str, list[Any]]) -> "Trials":
        """The inverse of `columns`, for lists that are known to be valid."""
        own: dict[str, Any] = {"outcomes": []}
        for name, column in columns.items():
            group, _, metric = name.partition(".")
            own[group] = own.get(group, {}) | {metric: column} if group == "metrics" else column
        return cls.model_construct(**own)

    def columns(self) -> dict[str, list[Any]]:
        """Every list that the game gave, with a metric's as `metrics.NAME`."""
        own = {name: column for name, column in vars(self).items() if column is not None}
        metrics = own.pop("metrics", {}).items()
        count = len(self.outcomes)
        return own | {f"metrics.{name}": values for name, values in metrics if len(values) == count}

    @property
    def clears(self) -> int:
        return self.outcomes.count("cleared")


class Inspection(_Sparse):
    """The reply to `inspect`: what was really built, and the game's own failed assertions.

    `layout` is equal for two deals that a player would call the same.
    """

    width: Number | None = None
    knobs: dict[str, Number] = {}
    problems: tuple[str, ...] = ()
    layout: str | None = None


class Game(Protocol):
    """A game needs `describe` and `play`; the tool calls the rest only if it lists them."""

    def describe(self) -> Description:
        """List the levels, the bot profiles and what else the game can do."""

    def play(self, request: Play) -> Trials:
        """Play one trial a seed. A trial is a pure function of the request and its seed."""

    def inspect(self, deal: Deal) -> Inspection:
        """Build a deal without playing it. Needs the `inspect` capability."""

    def prepare(self, verb: str) -> None:
        """Do slow work that every copy can share, such as compiling. Needs `prepare`."""
