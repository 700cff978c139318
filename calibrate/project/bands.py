"""curves/bands.toml: the share of attempts that should clear each level, and its other targets."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictInt, field_validator, model_validator

from calibrate.project.files import Settings, Span, suggest
from calibrate.project.level_set import Levels
from calibrate.stats.band import ANY_RATE, Band


def _is_a_share(share: float) -> float:
    if 1 < abs(share) <= 100:
        raise ValueError(f"is a share, not a percentage. Write {share / 100:g} for {share:g}%")
    return share


Rate = Annotated[float, AfterValidator(_is_a_share), Field(ge=0, le=1)]
Shift = Annotated[float, AfterValidator(_is_a_share), Field(gt=-1, lt=1)]
Runs = Literal["all", "clears", "losses"]
Ranges = dict[tuple[str, Runs], tuple[float, float]]
TARGET_DIGITS = 6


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


class TargetKeyframe(Settings):
    """Those with the same `metric` and `of` are interpolated together."""

    level: StrictInt
    metric: str = Field(min_length=1)
    of: Runs = "all"
    median: Span


class _Exception(_BandEntry):
    """Replaces the band of some levels, or moves it by `shift` (positive is easier).

    With a `metric`, it replaces the range of that `median`, or multiplies it by `scale`.
    """

    shift: Shift | None = None
    metric: str | None = None
    of: Runs | None = None
    median: Span | None = None
    scale: Annotated[float, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _has_one_effect(self) -> Self:
        if self.band and self.shift is not None:
            raise ValueError("has both a band and a `shift`. Keep one")
        if not self.metric and (self.of or self.median or self.scale):
            raise ValueError('does not say which target it changes. Add `metric = "NAME"`')
        if self.metric and (self.median is None) == (self.scale is None):
            raise ValueError("has a `metric`, so it needs exactly one of `median` and `scale`")
        if not (self.band or self.seconds or self.metric) and self.shift is None:
            raise ValueError(
                "does nothing. Add `low` and `high`, `attempts`, `shift`, `seconds` or a `metric`"
            )
        return self

    def apply_to_targets(self, ranges: Ranges) -> Ranges:
        """With no `of`, it changes every target on its metric."""
        if self.metric is None:
            return ranges
        keys = [key for key in ranges if key[0] == self.metric and self.of in (None, key[1])]
        if self.median:
            return ranges | dict.fromkeys(keys or [(self.metric, self.of or "all")], self.median)
        scale = self.scale or 1
        return ranges | {key: (ranges[key][0] * scale, ranges[key][1] * scale) for key in keys}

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

    band: tuple[Keyframe, ...] = ()
    periodic: tuple[Periodic, ...] = ()
    override: tuple[Override, ...] = ()
    target: tuple[TargetKeyframe, ...] = ()

    @field_validator("band")
    @classmethod
    def _in_order(cls, keyframes: tuple[Keyframe, ...]) -> tuple[Keyframe, ...]:
        for level, count in Counter(keyframe.level for keyframe in keyframes).items():
            if count > 1:
                raise ValueError(f"level {level} has {count} keyframes. Keep one")
        return tuple(sorted(keyframes, key=lambda keyframe: keyframe.level))

    @field_validator("target")
    @classmethod
    def _each_in_order(cls, keyframes: tuple[TargetKeyframe, ...]) -> tuple[TargetKeyframe, ...]:
        for (level, metric, of), count in Counter(
            (k.level, k.metric, k.of) for k in keyframes
        ).items():
            if count > 1:
                raise ValueError(f"level {level} has {count} for `{metric}` of {of}. Keep one")
        return tuple(sorted(keyframes, key=lambda keyframe: keyframe.level))

    @model_validator(mode="after")
    def _has_something_to_change(self) -> Self:
        if not (self.band or self.target):
            raise ValueError("band: is missing. Add a [[band]] of clear rates, or a [[target]]")
        exceptions = (*self.periodic, *self.override)
        known = {(one.metric, one.of) for one in self.target}
        known |= {(one.metric, one.of or "all") for one in exceptions if one.metric and one.median}
        for one in exceptions:
            if one.shift is not None and not self.band:
                raise ValueError("has a `shift`, and no [[band]] for it to move. Add one")
            if one.scale and not any(
                one.metric == name and one.of in (None, of) for name, of in known
            ):
                advice = suggest(str(one.metric), sorted({name for name, _ in known}))
                raise ValueError(
                    f"has no [[target]] on `{one.metric}` to scale. {advice}".rstrip(".")
                )
        return self

    def targets_at(self, level: int) -> Ranges:
        """The range of each median, by its metric and the runs that it is of."""
        keyframes: dict[tuple[str, Runs], list[tuple[int, tuple[float, float]]]] = {}
        for one in self.target:
            keyframes.setdefault((one.metric, one.of), []).append((one.level, one.median))
        ranges = {key: _interpolate(own, level) for key, own in keyframes.items()}
        for exception in self._exceptions(level):
            ranges = exception.apply_to_targets(ranges)
        return {key: rounded_range(ranges[key]) for key in sorted(ranges)}

    def at(self, level: int) -> Band:
        keyframes = [(key.level, key.band) for key in self.band if key.band]
        band = Band(*_interpolate(keyframes, level)) if keyframes else ANY_RATE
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


def rounded_range(span: tuple[float, float]) -> tuple[float, float]:
    """Rows record their targets, which must not depend on the last bits of an interpolation."""
    return float(f"{span[0]:.{TARGET_DIGITS}g}"), float(f"{span[1]:.{TARGET_DIGITS}g}")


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
