"""`players` against simulated people with a known truth: errors, intervals, leaks, changes, speed.

python -m benchmarks.players [accuracy] [change] [speed] [--runs N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.simulated_cohort import SHAPES, Floats, People, some_levels
from calibrate.players.result import Players
from calibrate.players.run import players

LEVELS, PLAYERS, DULL = 30, 3000, (8, 21)
CHANGED_LEVEL, CHANGE, BETTER_PLAYERS = 6, 0.6, 0.4
LARGE_PLAYERS, LARGE_LEVELS = 200_000, 500


def study(rows: pd.DataFrame, compare: str | None = None) -> Players:
    with tempfile.TemporaryDirectory() as folder:
        rows.to_parquet(path := Path(folder) / "simulated.parquet")
        return players(None, [path], compare=compare)


def score(result: Players, truth: dict[str, Floats]) -> dict[str, tuple[float, float]]:
    """For each figure, its mean error and the share of its intervals that hold the truth."""
    scores = {}
    for name, true in truth.items():
        values = np.array([getattr(one, name) for one in result.levels])
        low, high = np.array([getattr(one, f"{name}_interval") for one in result.levels]).T
        scores[name] = np.abs(values - true).mean(), np.mean((low <= true) & (true <= high))
    return scores


def two_builds(ease: Floats, size: int, seed: int, change: float, better: float) -> pd.DataFrame:
    """The second build eases one level by `change`, and its players are `better`."""
    eased = ease + better + change * (np.arange(len(ease)) == CHANGED_LEVEL - 1)
    old, new = People().attempts(ease, size, 2 * seed), People().attempts(eased, size, 2 * seed + 1)
    return pd.concat(
        [old.assign(build="1.0"), new.assign(build="1.1", player=new["player"] + size)]
    )


def accuracy(runs: int) -> None:
    ease = some_levels(LEVELS, 1)
    for name, shape in SHAPES.items():
        people = replace(shape, dull=DULL)
        truth, scores, wrong, found = people.truth(ease), defaultdict(list), 0, 0
        for seed in range(1, runs + 1):
            result = study(people.attempts(ease, PLAYERS, seed))
            for figure, one in score(result, truth).items():
                scores[figure].append(one)
            named = {leak.level for leak in result.leaks}
            wrong, found = wrong + bool(named - {*DULL}), found + len(named & {*DULL})
        print(f"{name}: {found} of {len(DULL) * runs} leaks; a false one in {wrong} of {runs}")
        for figure, own in scores.items():
            error, covered = np.mean(own, axis=0)
            print(f"  {figure}: error {error:.4f}, covered {covered:.1%}")


def change(runs: int) -> None:
    ease = some_levels(LEVELS, 1)
    for moved, better in (0, 0), (0, BETTER_PLAYERS), (CHANGE, BETTER_PLAYERS):
        wrong = found = funnel = 0
        for seed in range(runs):
            seen = study(two_builds(ease, PLAYERS // 2, seed, moved, better), "build").change
            assert seen
            assert seen.reach_change_interval
            named = {one.level for one in seen.levels if one.rate_changed or one.leave_changed}
            wrong += bool(named - ({CHANGED_LEVEL} if moved else set()))
            found += CHANGED_LEVEL in named
            funnel += not seen.reach_change_interval[0] <= 0 <= seen.reach_change_interval[1]
        print(
            f"level moved by {moved}, players better by {better}: of {runs} runs, {found} name it, "
            f"{wrong} name another, and {funnel} find a change in reach"
        )


def speed(_: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        # In a process of its own, since a child starts with its parent's peak memory.
        with ProcessPoolExecutor(1) as pool:
            print(pool.submit(_write_large, path).result())
        command = [sys.executable, "-m", "calibrate", "players", str(path), "--json"]
        started = time.perf_counter()
        timed = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(timed.pid, 0)
        assert status == 0
        print(
            f"{time.perf_counter() - started:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of CPU, "
            f"{used.ru_maxrss / 2**20:.2f} GB"
        )


def _write_large(path: Path) -> str:
    people = People(
        temper=lambda dice, size: dice.gamma(1, 1, size) * 19.5,
        quit_after_clear=0.004,
        quit_per_failure=0.002,
        share_of_breaks=0.01,
    )
    rows = people.attempts(some_levels(LARGE_LEVELS, 1) + 0.5, LARGE_PLAYERS, 0)
    rows["seconds"] = np.random.default_rng(0).gamma(4, 8, len(rows)).round(1)
    rows.sort_values("time").to_csv(path, index=False)
    who, levels = rows["player"].nunique(), rows["level"].nunique()
    return f"{len(rows):,} attempts by {who:,} players on {levels} levels"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, change, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=60)
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.runs)
