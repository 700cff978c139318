"""A series is the endless, repeatable sequence of trials of one deal for one purpose."""

import zlib
from enum import IntEnum

from pydantic import Field

from calibrate.errors import InputError
from calibrate.games import Deal, Play, Trials
from calibrate.games.interface import Number

MOST_TRIALS = 1_000_000
INDEX_BITS = 27
_INDEX_MASK = 2**INDEX_BITS - 1


class Purpose(IntEnum):
    """Each owns a block of seeds, so no reading is confirmed by the trials that chose it."""

    SEARCH = 0
    CONFIRM = 1
    VERIFY = 2
    GUARD = 3
    SWEEP = 4
    CHECK = 5
    AUDIT = 6
    STARS = 7
    COMPARE = 8  # Its seeds are the same for every deal.


class Series(Deal):
    """`skip` leaves out so many trials at the start."""

    purpose: Purpose
    profile: str
    parameters: dict[str, Number] = Field(default_factory=dict)
    record: bool = False
    skip: int = 0

    @classmethod
    def of(cls, deal: Deal, purpose: Purpose, profile: str) -> "Series":
        return cls(**vars(deal), purpose=purpose, profile=profile)

    @property
    def key(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def seeds(self, start: int, stop: int) -> tuple[int, ...]:
        """Distinct within the series, and scattered, since some games' generators mix poorly."""
        knobs = sorted((name, float(value)) for name, value in self.knobs.items())
        offset = zlib.crc32(f"{self.level}/{self.intensity:.3f}/{self.salt}/{knobs}".encode())
        offset = self.skip + (0 if self.purpose == Purpose.COMPARE else offset)
        block = (self.purpose << INDEX_BITS) + 1
        return tuple(block + _scattered(index) for index in range(offset + start, offset + stop))

    def request(self, start: int, stop: int) -> Play:
        return Play(**vars(self), seeds=self.seeds(start, stop))


def _scattered(index: int) -> int:
    """Multiplying by an odd number and folding the high bits down are both one-to-one."""
    for odd in (0x2C1B3C6D, 0x297A2D39):
        index = (index * odd) & _INDEX_MASK
        index ^= index >> 14
    return index


def check_trials(count: int) -> None:
    if not 1 <= count <= MOST_TRIALS:
        raise InputError(f"--trials: should be from 1 to {MOST_TRIALS:,}, not {count:,}.")


NO_TRIALS = Trials(outcomes=[])


def joined(earlier: Trials, later: Trials) -> Trials:
    """A column survives only if the game gave it for every trial."""
    if not earlier.outcomes:
        return later
    ours, theirs = earlier.columns(), later.columns()
    return Trials.of_columns({name: ours[name] + theirs[name] for name in ours if name in theirs})


def first(trials: Trials, count: int) -> Trials:
    if count >= len(trials.outcomes):
        return trials
    return Trials.of_columns({name: column[:count] for name, column in trials.columns().items()})


def first_difference(one: Trials, other: Trials) -> int | None:
    """The first trial that differs, in any column that both have."""
    ours, theirs = one.columns(), other.columns()
    shared = ours.keys() & theirs.keys()
    trials = range(min(len(one.outcomes), len(other.outcomes)))
    return next(
        (i for i in trials if any(ours[name][i] != theirs[name][i] for name in shared)), None
    )


def pack(trials: Trials) -> bytes:
    return zlib.compress(trials.model_dump_json(exclude_none=True).encode(), level=1)


def unpack(packed: bytes) -> Trials:
    """Trials that fail zlib's checksum are simply played again."""
    try:
        return Trials.model_validate_json(zlib.decompress(packed))
    except (zlib.error, ValueError, TypeError):
        return NO_TRIALS
