"""The two groups of runs that are compared: play or load them, and summarise each."""

import math
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from calibrate.errors import InputError
from calibrate.kit.engine import Engine
from calibrate.kit.profiles import Profile
from calibrate.kit.progression import Limits
from calibrate.kit.stage import Stage
from calibrate.kit.verb import AnyVerb, Setup
from calibrate.replay.compare.measures import MEASURES, SAMPLES_A_SECOND, RunTrace, mean_of
from calibrate.replay.compare.result import GroupSummary, TimeWindow
from calibrate.replay.loaded_game import LoadedGame
from calibrate.replay.playback import ending_of
from calibrate.replay.recording import Recording, checksums, read_recording


class LevelSetup(NamedTuple):
    """One version of a level, which both groups play."""

    level: int
    setup: Setup
    limits: Limits


SeededLevels = Sequence[tuple[LevelSetup, int]]


@dataclass(frozen=True)
class Bot:
    name: str
    engine: Engine
    profile: Profile

    @property
    def verb(self) -> AnyVerb:
        return self.engine.verb

    def play(self, trials: SeededLevels, most_samples: int | None = None) -> list[RunTrace]:
        traces = []
        for level, own in groupby(trials, key=lambda trial: trial[0]):
            stage = Stage(self.engine, level.setup, level.limits)
            for run in stage.record(self.profile, [seed for _, seed in own]):
                traces.append(RunTrace.of(stage, run, ending_of(run.result), most_samples))
        return traces


def assign_seeds(setups: Sequence[LevelSetup], least: int, first_seed: int) -> SeededLevels:
    """At least that many trials, the same number for each level, and each on its own seed."""
    each = math.ceil(least / len(setups))
    repeated = (level for level in setups for _ in range(each))
    return [(level, seed) for seed, level in enumerate(repeated, first_seed)]


class RecordedRun(NamedTuple):
    recording: Recording
    level: LevelSetup
    trace: RunTrace


def recorded_runs(
    loaded: LoadedGame, paths: Sequence[Path], levels: Container[int] | None
) -> tuple[list[RecordedRun], list[str]]:
    """The runs, and why any file in a folder was skipped. A file that is named must play back."""
    runs, skipped = [], []
    found = {file.resolve(): file for path in paths for file in sorted(path.rglob("*.json"))}
    named = {path.resolve(): path for path in paths if not path.is_dir()}
    for key, path in (found | named).items():
        try:
            recording = read_recording(path)
            if levels is None or recording.level in levels:
                runs.append(_played_back(loaded, recording, path))
        except InputError as error:
            if key in named:
                raise
            skipped.append(str(error).partition("\n")[0])
    return runs, skipped


def _played_back(loaded: LoadedGame, recording: Recording, path: Path) -> RecordedRun:
    stage = loaded.rebuild_level(recording, path)
    run, last = stage.play_back(recording.each_input()), recording.ticks
    if last >= len(run.frames) or recording.trajectory.differences(
        last, checksums(run.frames[last], stage.verb.kind_names)
    ):
        raise InputError(
            f"{path}: no longer plays back as it was recorded. `calibrate replay FILE` says where."
        )
    level = LevelSetup(recording.level, stage.setup, recording.limits)
    return RecordedRun(recording, level, RunTrace.of(stage, run, recording.ending))


def group_name(recordings: Sequence[Recording]) -> str:
    """Who made these runs. A bot's or a script's are never pooled with people's."""
    names = {"person": "people", "script": "scripted input"}
    players = (recording.player for recording in recordings)
    found = sorted({names.get(player.kind, f"recorded {player.name} bot") for player in players})
    if len(found) > 1:
        raise InputError(
            f"The recordings mix {' and '.join(map(repr, found))}, and an average would describe "
            "none of them. Name only the files or folders of one of these."
        )
    return found[0]


def summarise_group(name: str, traces: Sequence[RunTrace]) -> GroupSummary:
    endings = [trace.ending for trace in traces]
    deaths = [ending for ending in endings if ending.outcome == "died"]
    seconds = [death.seconds or 0 for death in deaths]
    return GroupSummary(
        name=name,
        runs=len(traces),
        outcomes=dict(Counter(ending.outcome for ending in endings).most_common()),
        death_seconds=tuple(np.percentile(seconds, (25, 50, 75)).tolist()) if deaths else None,
        causes=dict(Counter(death.cause or "unknown" for death in deaths).most_common()),
    )


def windows_of(
    name: str, traces: Sequence[RunTrace], samples_a_window: int
) -> Iterator[TimeWindow]:
    """Each measure is a mean over the time that the runs spent in the window."""
    for start in range(0, max(len(trace.samples) for trace in traces), samples_a_window):
        stop = start + samples_a_window
        reached = [trace.samples[start:stop] for trace in traces if len(trace.samples) > start]
        means = zip(MEASURES, mean_of(np.concatenate(reached)).tolist(), strict=True)
        yield TimeWindow(
            side=name,
            start_seconds=start / SAMPLES_A_SECOND,
            end_seconds=stop / SAMPLES_A_SECOND,
            runs=len(reached),
            survivors_only=len(reached) < len(traces),
            measures={measure: None if math.isnan(mean) else mean for measure, mean in means},
        )
