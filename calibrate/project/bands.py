"""curves/bands.toml: the share of attempts that should clear each level."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, Field, StrictInt, field_validator, model_validator

from calibrate.project.files import Settings, Span
from calibrate.project.level_set import Levels
from calibrate.stats.band import Band


def _is_a_share(share: float) -> float:
    if 1 < abs(share) <= 100:
        raise ValueError(f"is a share, not a percentage. Write {share / 100:g} for {share:g}%")
    return share


Rate = Annotated[float, AfterValidator(_is_a_share), Field(ge=0, le=1)]
Shift = Annotated[float, AfterValidator(_is_a_share), Field(gt=-1, lt=1)]


class _BandEntry(Settings):
    """A band, written as clear rates or as attempts per clear, and how long a clear should take."""

    low: Rate | None = None
    high: Rate | None = None
    attempts: Span | None = None
    seconds: Span | None = None

    @property
    def band(self) -> Band | None:
        if self.attempts:
            return Band(1 / self.attempts[1], 1 / self.attempts[0])
        return None if self.low is None or self.high is None else Band(self.low, self.high)

    @model_validator(mode="after")
    def _is_one_band(self) -> Self:
        if (self.low is None) != (self.high is None):
            raise ValueError(f"`{'low' if self.low is None else 'high'}` is missing. Add it")
        if self.attempts and self.low is not None:
            raise ValueError("has both `attempts` and `low` and `high`. Keep one form")
        if self.attempts and not 1 <= self.attempts[0] < self.attempts[1]:
            raise ValueError("`attempts` should be [fewest, most] per clear, such as [1.5, 3]")
        if self.band and self.band.low >= self.band.high:
            raise ValueError(f"`low` ({self.low}) should be below `high` ({self.high})")
        return self


class Keyframe(_BandEntry):
    level: StrictInt

    @model_validator(mode="after")
    def _has_a_band(self) -> Self:
        if not self.band:
            raise ValueError("has no band. Add `low` and `high`, or `attempts`")
        return self


class _Exception(_BandEntry):
    """Replaces the band of some levels, or moves it by `shift` (positive is easier)."""

    shift: Shift | None = None

    @model_validator(mode="after")
    def _has_one_effect(self) -> Self:
        if self.band and self.shift is not None:
            raise ValueError("has both a band and a `shift`. Keep one")
        if not (self.band or self.seconds) and self.shift is None:
            raise ValueError("does nothing. Add `low` and `high`, `attempts`, `shift` or `seconds`")
        return self

    def apply(self, band: Band) -> Band:
        if self.shift is None:
            return self.band or band
        return Band(max(band.low + self.shift, 0), min(band.high + self.shift, 1))


class Periodic(_Exception):
    """A breather or a spike on every `every`th level, from `first` to `last`."""

    every: StrictInt = Field(ge=1)
    first: StrictInt | None = None
    last: StrictInt | None = None

    @property
    def start(self) -> int:
        return self.every if self.first is None else self.first

    @model_validator(mode="after")
    def _covers_a_level(self) -> Self:
        if self.last is not None and self.last < self.start:
            raise ValueError(
                f"`last` ({self.last}) is before its first level, {self.start}. Raise it"
            )
        return self

    def covers(self, level: int) -> bool:
        last = level if self.last is None else self.last
        return self.start <= level <= last and (level - self.start) % self.every == 0


class Override(_Exception):
    levels: Levels

    @model_validator(mode="after")
    def _covers_a_level(self) -> Self:
        if not self.levels.spans:
            raise ValueError('`levels` is empty. Name some, as in "1-50,72"')
        return self

    def covers(self, level: int) -> bool:
        return level in self.levels


class Bands(Settings):
    """Keyframes, then periodic entries, then overrides, each applied in the order written."""

    band: tuple[Keyframe, ...] = Field(min_length=1)
    periodic: tuple[Periodic, ...] = ()
    override: tuple[Override, ...] = ()

    @field_validator("band")
    @classmethod
    def _in_order(cls, keyframes: tuple[Keyframe, ...]) -> tuple[Keyframe, ...]:
        for level, count in Counter(keyframe.level for keyframe in keyframes).items():
            if count > 1:
                raise ValueError(f"level {level} has {count} keyframes. Keep one")
        return tuple(sorted(keyframes, key=lambda keyframe: keyframe.level))

    def at(self, level: int) -> Band:
        band = Band(*_interpolate([(key.level, key.band) for key in self.band if key.band], level))
        for exception in self._exceptions(level):
            band = exception.apply(band)
        return band.rounded()

    def seconds_at(self, level: int) -> tuple[float, float] | None:
        """How long a clear should take, where the file says."""
        keyframes = [(key.level, key.seconds) for key in self.band if key.seconds]
        seconds = _interpolate(keyframes, level) if keyframes else None
        for exception in self._exceptions(level):
            seconds = exception.seconds or seconds
        return seconds

    def _exceptions(self, level: int) -> list[Periodic | Override]:
        exceptions: list[Periodic | Override] = [*self.periodic, *self.override]
        return [exception for exception in exceptions if exception.covers(level)]


def _interpolate(
    keyframes: Sequence[tuple[int, tuple[float, float]]], level: int
) -> tuple[float, float]:
    """Linear between keyframes and constant beyond them."""
    index = bisect_left(keyframes, level, key=lambda keyframe: keyframe[0])
    if index in (0, len(keyframes)):
        return keyframes[min(index, len(keyframes) - 1)][1]
    (start, before), (end, after) = keyframes[index - 1 : index + 1]
    share = (level - start) / (end - start)
    return before[0] + (after[0] - before[0]) * share, before[1] + (after[1] - before[1]) * share
