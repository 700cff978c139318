"""The runs on each side of a comparison: recorded ones, and a bot's on the same deals."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from calibrate.errors import InputError
from calibrate.kit.engine import Engine
from calibrate.kit.profiles import Profile
from calibrate.kit.progression import Limits
from calibrate.kit.stage import Stage
from calibrate.kit.verb import AnyVerb, Setup
from calibrate.replay.compare.measures import Trace
from calibrate.replay.playback import ending_of
from calibrate.replay.recording import Recording, read_recording
from calibrate.replay.trajectory import checksums
from calibrate.replay.workshop import Workshop


class Fixture(NamedTuple):
    """A deal that both sides play."""

    level: int
    setup: Setup
    limits: Limits


@dataclass(frozen=True)
class Bot:
    name: str
    engine: Engine
    profile: Profile

    @property
    def verb(self) -> AnyVerb:
        return self.engine.verb

    def play(
        self, trials: Sequence[tuple[Fixture, int]], most_samples: int | None = None
    ) -> list[Trace]:
        traces = []
        for fixture, own in groupby(trials, key=lambda trial: trial[0]):
            stage = Stage(self.engine, fixture.setup, fixture.limits)
            for run in stage.record(self.profile, [seed for _, seed in own]):
                traces.append(Trace.of(stage, run, ending_of(run.result), most_samples))
        return traces


def spread(fixtures: Sequence[Fixture], least: int, first_seed: int) -> list[tuple[Fixture, int]]:
    """At least that many trials, the same number for each fixture, and each on its own seed."""
    each = math.ceil(least / len(fixtures))
    repeated = (fixture for fixture in fixtures for _ in range(each))
    return [(fixture, seed) for seed, fixture in enumerate(repeated, first_seed)]


class Recorded(NamedTuple):
    recording: Recording
    fixture: Fixture
    trace: Trace


def recorded_runs(
    workshop: Workshop, paths: Sequence[Path], levels: Container[int] | None, skipped: list[str]
) -> Iterator[Recorded]:
    """A file that is named must play back. One that is only found in a folder may be skipped."""
    found = {file.resolve(): file for path in paths for file in sorted(path.rglob("*.json"))}
    named = {path.resolve(): path for path in paths if not path.is_dir()}
    for key, path in (found | named).items():
        try:
            recording = read_recording(path)
            if levels is None or recording.level in levels:
                yield _played_back(workshop, recording, path)
        except InputError as error:
            if key in named:
                raise
            skipped.append(str(error).partition("\n")[0])


def _played_back(workshop: Workshop, recording: Recording, path: Path) -> Recorded:
    stage = workshop.restage(recording, path)
    run, last = stage.play_back(recording.each_input()), recording.ticks
    if last >= len(run.frames) or recording.trajectory.differences(
        last, checksums(run.frames[last], stage.verb.kind_names)
    ):
        raise InputError(
            f"{path}: no longer plays back as it was recorded. `calibrate replay FILE` says where."
        )
    fixture = Fixture(recording.level, stage.setup, recording.limits)
    return Recorded(recording, fixture, Trace.of(stage, run, recording.ending))


def name_of(recordings: Sequence[Recording]) -> str:
    """Who made these runs. A bot's or a script's are never pooled with people's."""
    names = {"person": "people", "script": "scripted input"}
    players = (recording.player for recording in recordings)
    found = sorted({names.get(player.kind, f"recorded {player.name} bot") for player in players})
    if len(found) > 1:
        raise InputError(
            f"The recordings mix {' and '.join(map(repr, found))}, and their mean would describe "
            "none of them. Name the files or folders of one."
        )
    return found[0]
