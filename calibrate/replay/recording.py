"""A recording: one run's inputs, all else that it depended on, and checksums of what followed."""

import base64
import json
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from calibrate.errors import InputError
from calibrate.games.interface import Deal, Number
from calibrate.games.kit import KitGame
from calibrate.kit.bodies import Body
from calibrate.kit.engine import rules_digest
from calibrate.kit.loop import MOST_FRAMES
from calibrate.kit.progression import Limits
from calibrate.kit.stage import Attempt, Input, Stage
from calibrate.kit.streams import MASK
from calibrate.project.files import parse, validate, write_atomically

# Part of the file's format, so it does not follow `Body` when that gains a field.
BODY_FIELDS = (
    *("x", "y", "vx", "vy", "radius", "dx", "dy", "ring", "span", "angle", "spin"),
    *("along", "pace", "shape", "role", "identity"),
)
MOST_FIELDS = 2048
# A field's one byte misses a change once in 256 times. These bytes cover all of a frame's fields.
FRAME_BYTES = 2

Checksums = dict[str, int]

RECORDING_FORMAT = 1
LARGEST_MEGABYTES = 20
REPLAYS_FOLDER = "replays"

Ended = Literal["cleared", "died", "stalled", "stuck", "abandoned"]
# From this tick on, the input is this press at this x and y.
Change = tuple[Annotated[int, Field(ge=0)], bool, float, float]


class _RecordingPart(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


def checksums(bodies: Iterable[Body], kind_names: Mapping[int, str]) -> Checksums:
    """Of each field of one frame, leaving out those that are zero."""
    by_kind = defaultdict(list)
    for body in bodies:
        by_kind[kind_names.get(body.kind, str(body.kind))].append(body)
    found = {}
    for kind, own in by_kind.items():
        found[f"{kind}.count"] = len(own)
        for field in BODY_FIELDS:
            # Adding zero turns −0 into 0.
            values = [getattr(body, field) + 0.0 for body in own]
            if any(values):
                found[f"{kind}.{field}"] = zlib.crc32(struct.pack(f"<{len(own)}d", *values))
    return found


class Trajectory(_RecordingPart):
    """Checksums from which a replay can tell on which tick it differs, and in which field.

    A field is named for a kind of body, as in `orbiter.x`, and covers every body of that kind.
    `checksums` has a byte for each field on each frame: field by field, zlib, then base 64.
    """

    frames: int = Field(ge=1, le=MOST_FRAMES)
    fields: tuple[str, ...] = Field(max_length=MOST_FIELDS)
    checksums: str

    @classmethod
    def of(cls, frames: Sequence[Checksums]) -> Self:
        fields = tuple(dict.fromkeys(field for frame in frames for field in frame))
        columns = zip(*(_row(frame, fields) for frame in frames), strict=True)
        packed = zlib.compress(b"".join(map(bytes, columns)), level=9)
        return cls(frames=len(frames), fields=fields, checksums=base64.b64encode(packed).decode())

    def differences(self, tick: int, frame: Checksums) -> list[str]:
        """The fields in which `frame` is not as it was recorded."""
        recorded, played = self._table[tick :: self.frames], _row(frame, self.fields)
        pairs = zip(self.fields, recorded, played, strict=False)
        differing = [field for field, was, now in pairs if was != now]
        differing += [field for field in frame if field not in self.fields]
        return differing or (["bodies"] if recorded != played else [])

    @property
    def _size(self) -> int:
        return self.frames * (len(self.fields) + FRAME_BYTES)

    @cached_property
    def _table(self) -> bytes:
        return zlib.decompressobj().decompress(base64.b64decode(self.checksums), self._size + 1)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        try:
            if len(self._table) == self._size:
                return self
        except (ValueError, zlib.error):
            pass
        raise ValueError("its checksums are damaged")


def _row(frame: Checksums, fields: Sequence[str]) -> bytes:
    sums = [frame.get(field, 0) for field in fields]
    whole = zlib.crc32(struct.pack(f"<{len(sums)}I", *sums)).to_bytes(4, "little")
    return bytes(one & 0xFF for one in sums) + whole[:FRAME_BYTES]


class Player(_RecordingPart):
    """A bot's `name` is its profile. A script is input to a window that nobody could see."""

    kind: Literal["person", "bot", "script"]
    name: str
    seed: int | None = Field(default=None, ge=0, le=MASK)
    parameters: dict[str, Number] = {}

    def __str__(self) -> str:
        if self.kind == "bot":
            return f"the {self.name} bot, seed {self.seed}"
        return self.name if self.kind == "person" else f"a script ({self.name})"


class Ending(_RecordingPart):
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


class RecordedSetup(_RecordingPart):
    """What the recipe was given. The knobs are final, so no curve or table is needed again."""

    width: Number = Field(gt=0)
    height: Number = Field(gt=0)
    knobs: dict[str, Number]
    tags: tuple[str, ...]
    seed: int = Field(ge=0, le=MASK)


class Recording(_RecordingPart):
    """`level`, `intensity` and `salt` say where `setup` came from. Playback does not use them."""

    format: Literal[1]
    game: str
    verb: str
    rules: str
    level: int
    intensity: float
    salt: int
    player: Player
    setup: RecordedSetup
    limits: Limits
    ending: Ending
    inputs: tuple[Change, ...]
    trajectory: Trajectory

    @classmethod
    def of(
        cls,
        game: KitGame,
        deal: Deal,
        stage: Stage,
        player: Player,
        inputs: Sequence[Input],
        frames: Sequence[Checksums],
        ending: Ending,
    ) -> Self:
        return cls(
            format=1,
            game=game.name,
            verb=stage.verb.name,
            rules=rules_digest(stage.verb),
            level=deal.level,
            intensity=deal.intensity,
            salt=deal.salt,
            player=player,
            setup=RecordedSetup(**asdict(stage.setup)),
            limits=game.progression.limits,
            ending=ending,
            inputs=changes_in(inputs),
            trajectory=Trajectory.of(frames),
        )

    @property
    def ticks(self) -> int:
        return self.trajectory.frames - 1

    def each_input(self) -> list[Input]:
        changes = {tick: Input(press, x, y) for tick, press, x, y in self.inputs}
        given = Input()
        return [given := changes.get(tick, given) for tick in range(self.ticks)]

    def steps(self, stage: Stage) -> Iterator[tuple[int, Attempt]]:
        """One attempt, as it is built and then after each of the inputs."""
        yield 0, (attempt := Attempt(stage))
        for tick, given in enumerate(self.each_input(), 1):
            attempt.step(given)
            yield tick, attempt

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
        raise InputError(f"{path}: is not a recording: it is over {LARGEST_MEGABYTES} MB. {advice}")
    match parse(path, json.loads, "JSON"):
        case {"format": int(found)} if found > RECORDING_FORMAT:
            raise InputError(
                f"{path}: was saved by a newer calibrate (format {found}). Upgrade calibrate."
            )
        case {"inputs": _} as document:
            return validate(document, Recording, str(path))
    raise InputError(f"{path}: is not a recording: it has no `inputs`. {advice}")


def write_recording(path: Path, recording: Recording) -> None:
    """One key a line, with the long ones last, so that the head of the file can be read."""
    document = recording.model_dump(mode="json", exclude_none=True)
    lines = (f'  "{key}": {json.dumps(value)}' for key, value in document.items())
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")
