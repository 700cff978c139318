"""curve(N), read from progression.toml: each level's verb, tags and knobs."""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from calibrate.errors import GameError, InputError
from calibrate.human import Range
from calibrate.kit.geometry import clamp
from calibrate.kit.loop import MOST_SECONDS
from calibrate.kit.profiles import require_in_range
from calibrate.kit.streams import Stream, level_seed
from calibrate.kit.verb import AnyVerb, VerbKnob
from calibrate.project.files import Settings, read_toml, suggest

MOST_LEVELS = 100_000
Keyframes = tuple[tuple[int, float], ...]
LevelNumber = Annotated[int, Field(ge=1)]


def _in_order(keyframes: Keyframes) -> Keyframes:
    levels = [level for level, _ in keyframes]
    if not levels or levels != sorted(set(levels)):
        raise ValueError("needs [level, value] pairs in rising order, such as [[1, 60], [500, 90]]")
    return keyframes


class Limits(Settings):
    """When a run is given up as `stalled` or `stuck`."""

    run_seconds: float = Field(default=60, ge=1, le=MOST_SECONDS)
    still_seconds: float = Field(default=3, gt=0)
    still_distance: float = Field(default=4, ge=0)
    no_gain_seconds: float = Field(default=6, gt=0)


class VerbCurve(Settings):
    unlock: LevelNumber = 1
    share: int = Field(default=1, ge=0, le=100)
    tags: dict[str, LevelNumber] = {}
    knobs: dict[str, Annotated[Keyframes, AfterValidator(_in_order)]] = {}


class ProgressionFile(Settings):
    levels: int = Field(ge=1, le=MOST_LEVELS)
    limits: Limits = Limits()
    verbs: dict[str, VerbCurve]


@dataclass(frozen=True)
class LevelSpec:
    """A level before it is dealt. Neither salt nor intensity changes it."""

    verb: AnyVerb
    tags: tuple[str, ...]
    ramps: Mapping[str, float]

    def knobs(self, intensity: float, overrides: Mapping[str, float]) -> dict[str, float]:
        """The values to build with. An override is final: intensity does not scale it."""
        if unknown := [name for name in overrides if name not in self.ramps]:
            advice = suggest(unknown[0], self.ramps)
            raise GameError(f"`{self.verb.name}` levels have no setting `{unknown[0]}`. {advice}")
        values: dict[str, float] = {}
        for knob in self.verb.knobs:
            if knob.name in overrides:
                value, span = overrides[knob.name], Range(knob.min, knob.max)
                require_in_range(f"The setting `{knob.name}`", value, span, whole=knob.whole)
            else:
                scaled = self.ramps[knob.name] * (1 + knob.gain * (intensity - 1))
                value = clamp(scaled, knob.min, knob.max)
            values[knob.name] = math.floor(value + 0.5) if knob.whole else float(value)
        return values


class Progression:
    """Each level is drawn on its own, so that appending levels moves none of the old ones."""

    def __init__(self, path: Path, verbs: Sequence[AnyVerb]) -> None:
        file = read_toml(path, ProgressionFile)
        if fault := next(_faults(file, verbs), None):
            raise InputError(f"{path}: {fault}")
        self.levels = range(1, file.levels + 1)
        self.limits = file.limits
        self._curves = {verb: file.verbs[verb.name] for verb in verbs}
        self._slots: dict[int, LevelSpec] = {}

    def slot(self, level: int) -> LevelSpec:
        if level not in self._slots:
            if level not in self.levels:
                raise GameError(f"There is no level {level}. Choose from 1 to {len(self.levels)}.")
            stream = Stream(level_seed(level, 0))
            verb = self._draw_verb(level, stream.fork("verb"))
            curve = self._curves[verb]
            tags = tuple(_draw_tags(verb, curve, level, stream.fork("tags")))
            ramps = {knob.name: _ramp(curve.knobs[knob.name], level) for knob in verb.knobs}
            self._slots[level] = LevelSpec(verb, tags, ramps)
        return self._slots[level]

    def _draw_verb(self, level: int, stream: Stream) -> AnyVerb:
        """A verb draws once a share, and the highest draw wins, so a new verb moves no other."""

        def priority(verb: AnyVerb) -> tuple[bool, int]:
            curve, draws = self._curves[verb], stream.fork(verb.name)
            return curve.unlock == level, max(draws.bits() for _ in range(curve.share))

        curves = self._curves.items()
        return max((verb for verb, c in curves if c.share and c.unlock <= level), key=priority)


def _draw_tags(verb: AnyVerb, curve: VerbCurve, level: int, stream: Stream) -> Iterator[str]:
    for group in verb.tags:
        count = group.least + stream.below(group.most - group.least + 1)
        unlocked = [name for name in group.names if curve.tags[name] <= level]
        drawn = sorted(unlocked, key=lambda name: stream.fork(name).seed)[:count]
        yield from (name for name in unlocked if name in drawn)


def _ramp(keyframes: Keyframes, level: int) -> float:
    """Linear between keyframes, and constant beyond them."""
    after = bisect_right(keyframes, level, key=lambda keyframe: keyframe[0])
    if after in (0, len(keyframes)):
        return keyframes[max(after - 1, 0)][1]
    (start, low), (end, high) = keyframes[after - 1], keyframes[after]
    return low + (high - low) * (level - start) / (end - start)


def _faults(file: ProgressionFile, verbs: Sequence[AnyVerb]) -> Iterator[str]:
    """Where the file and the verbs' code disagree. Only the first fault may be relied on."""
    yield from _mismatches("verbs", file.verbs, [verb.name for verb in verbs])
    if not any(curve.unlock == 1 and curve.share for curve in file.verbs.values()):
        yield "verbs: no level type can be used at level 1. Give one `unlock = 1` and a `share`."
    for verb in verbs:
        curve, key = file.verbs[verb.name], f"verbs.{verb.name}"
        yield from _mismatches(f"{key}.knobs", curve.knobs, [knob.name for knob in verb.knobs])
        yield from _mismatches(f"{key}.tags", curve.tags, verb.tag_names)
        for knob in verb.knobs:
            yield from _out_of_range(f"{key}.knobs.{knob.name}", knob, curve.knobs[knob.name])
        for group in verb.tags:
            if sum(curve.tags[name] <= curve.unlock for name in group.names) < group.least:
                names = ", ".join(group.names)
                yield f"{key}.tags: unlock {group.least} of {names} by level {curve.unlock}."


def _mismatches(key: str, written: Collection[str], known: Collection[str]) -> Iterator[str]:
    for name in written:
        if name not in known:
            yield f"{key}.{name}: is not known to the game's code. {suggest(name, known)}"
    yield from (f"{key}.{name}: is missing. Add it." for name in known if name not in written)


def _out_of_range(key: str, knob: VerbKnob, keyframes: Keyframes) -> Iterator[str]:
    for level, value in keyframes:
        if not knob.min <= value <= knob.max:
            yield f"{key}: is {value:g} at level {level}. Use {knob.min:g} to {knob.max:g}."
