"""A recording: one run's inputs, all else that it depended on, and checksums of what followed."""

import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from calibrate.errors import InputError
from calibrate.games.interface import Number
from calibrate.kit.progression import Limits
from calibrate.kit.stage import Input
from calibrate.kit.streams import MASK
from calibrate.kit.verb import Setup
from calibrate.project.files import parse, validate, write_atomically
from calibrate.replay.trajectory import Trajectory

RECORDING_FORMAT = 1
LARGEST_MEGABYTES = 20
REPLAYS_FOLDER = "replays"

Ended = Literal["cleared", "died", "stalled", "stuck", "abandoned"]
# From this tick on, the input is this press at this x and y.
Change = tuple[Annotated[int, Field(ge=0)], bool, float, float]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Player(_Part):
    """A bot's `name` is its profile. A script is input to a window that nobody could see."""

    kind: Literal["person", "bot", "script"]
    name: str
    seed: int | None = Field(default=None, ge=0, le=MASK)
    parameters: dict[str, Number] = {}

    def __str__(self) -> str:
        if self.kind == "bot":
            return f"the {self.name} bot, seed {self.seed}"
        return self.name if self.kind == "person" else f"a script ({self.name})"


class Ending(_Part):
    outcome: Ended
    seconds: float | None = None
    progress: float | None = None
    cause: str | None = None

    @property
    def headline(self) -> str:
        return f"{self.outcome} ({self.cause})" if self.cause else self.outcome

    def __str__(self) -> str:
        when = "" if self.seconds is None else f" at {self.seconds:.2f} s"
        how_far = f", {self.progress:.0%} through" if self.progress and self.progress < 1 else ""
        return f"{self.headline}{when}{how_far}"


class Built(_Part):
    """What the recipe was given. The knobs are final, so no curve or table is needed again."""

    width: Number = Field(gt=0)
    height: Number = Field(gt=0)
    knobs: dict[str, Number]
    tags: tuple[str, ...]
    seed: int = Field(ge=0, le=MASK)

    @property
    def as_setup(self) -> Setup:
        return Setup(**dict(self))


class Recording(_Part):
    """`level`, `intensity` and `salt` say where `setup` came from. Playback does not use them."""

    format: Literal[1]
    game: str
    verb: str
    rules: str
    level: int
    intensity: float
    salt: int
    player: Player
    setup: Built
    limits: Limits
    ending: Ending
    inputs: tuple[Change, ...]
    trajectory: Trajectory

    @property
    def ticks(self) -> int:
        return self.trajectory.frames - 1

    def each_input(self) -> list[Input]:
        changes = {tick: Input(press, x, y) for tick, press, x, y in self.inputs}
        given = Input()
        return [given := changes.get(tick, given) for tick in range(self.ticks)]

    @model_validator(mode="after")
    def _inputs_are_in_order(self) -> Self:
        ticks = [*(change[0] for change in self.inputs), self.ticks]
        if any(earlier >= later for earlier, later in pairwise(ticks)):
            raise ValueError(f"inputs: their ticks should rise, and stay below {self.ticks}")
        return self


def changes_in(inputs: Sequence[Input]) -> tuple[Change, ...]:
    pairs = enumerate(pairwise([Input(), *inputs]))
    return tuple((tick, *given) for tick, (before, given) in pairs if given != before)


def read_recording(path: Path) -> Recording:
    """The user names this file, and nothing can make it again, so no message says to delete it."""
    advice = "Name a file that `calibrate play` or `calibrate replay --save` wrote."
    if path.is_file() and path.stat().st_size > LARGEST_MEGABYTES * 2**20:
        raise InputError(f"{path}: is over {LARGEST_MEGABYTES} MB, so it is no recording. {advice}")
    match parse(path, json.loads, "JSON"):
        case {"format": int(found)} if found > RECORDING_FORMAT:
            raise InputError(f"{path}: is in format {found}, a newer one. Upgrade calibrate.")
        case {"inputs": _} as document:
            return validate(document, Recording, str(path))
    raise InputError(f"{path}: has no `inputs`, so it is no recording. {advice}")


def write_recording(path: Path, recording: Recording) -> None:
    """One key a line, with the long ones last, so that the head of the file can be read."""
    document = recording.model_dump(mode="json", exclude_none=True)
    lines = (f'  "{key}": {json.dumps(value)}' for key, value in document.items())
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")
