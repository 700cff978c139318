"""Checksums of a run, from which a replay can tell on which tick it differs, and in which field.

A field is named for a kind of body, as in `orbiter.x`, and covers every body of that kind.
"""

import base64
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from calibrate.kit.bodies import Body
from calibrate.kit.loop import MOST_FRAMES

# Part of the file's format, so it does not follow `Body` when that gains a field.
BODY_FIELDS = (
    *("x", "y", "vx", "vy", "radius", "dx", "dy", "ring", "span", "angle", "spin"),
    *("along", "pace", "shape", "role", "identity"),
)
MOST_FIELDS = 2048
# A field's one byte misses a change once in 256 times. These bytes cover all of a frame's fields.
FRAME_BYTES = 2

Checksums = dict[str, int]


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


class Trajectory(BaseModel):
    """`checksums` has a byte for each field on each frame: field by field, zlib, then base 64."""

    model_config = ConfigDict(frozen=True)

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
