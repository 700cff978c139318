"""Time and memory to read simulated attempts, at a tenth of the size and at the whole.

    python -m benchmarks.telemetry [CASE...] [--attempts N]

Exits 1 if a case takes over 60 s of CPU time or 2 GB, or if the cost an attempt grows by half.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from calibrate.project.folder import Project
from calibrate.telemetry import KnownLevel, LevelName, ReadOptions, read_telemetry

Result = TypeVar("Result")

CASES = {
    "csv": "one CSV file whose rows name their deals",
    "joined": "two overlapping CSV files with no deals, joined to the table and remembered",
    "parquet": "one Parquet file",
    "jsonl": "one file of JSON lines",
    "ga4": "one file of GA4 events, nested as BigQuery exports them",
}
LEVELS = 500
BLOCK_ATTEMPTS = 500_000
MOST_SECONDS, MOST_BYTES, MOST_GROWTH = 60, 2e9, 1.5


class Cost(NamedTuple):
    attempts: int
    tallies: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def simulate(attempts: int) -> Iterator[pd.DataFrame]:
    """Players who clear 40% of attempts and retry until they do. No two times are equal."""
    random, passed = np.random.default_rng(1), 0
    for start in range(0, attempts, BLOCK_ATTEMPTS):
        count = min(BLOCK_ATTEMPTS, attempts - start)
        cleared = random.random(count) < 0.4
        visits = passed + cleared.cumsum() - cleared
        passed += int(cleared.sum())
        level = visits % LEVELS + 1
        moments = np.datetime64("2025-01-01T00:00:00") + start + np.arange(count)
        yield pd.DataFrame(
            {
                "player": "player-" + pd.Series(visits // 100).astype(str),
                "level": level,
                "intensity": (500 + 2 * level) / 1000,
                "salt": level % 7,
                "outcome": np.where(cleared, "cleared", "died"),
                "seconds": random.uniform(1, 60, count).round(2),
                "time": moments.astype(str),
            }
        )


def as_ga4(block: pd.DataFrame) -> pd.DataFrame:
    """BigQuery leaves nulls out, and writes whole numbers as strings."""
    parameters = [
        [
            {"key": "level", "value": {"int_value": str(level)}},
            {"key": "intensity", "value": {"double_value": intensity}},
            {"key": "salt", "value": {"int_value": str(salt)}},
            {"key": "success", "value": {"int_value": str(int(outcome == "cleared"))}},
            {"key": "seconds", "value": {"double_value": seconds}},
        ]
        for _, level, intensity, salt, outcome, seconds, _ in block.itertuples(index=False)
    ]
    microseconds = block["time"].astype("datetime64[us]").astype(np.int64)
    return pd.DataFrame(
        {
            "event_timestamp": microseconds.astype(str),
            "event_name": "level_end",
            "event_params": parameters,
            "user_pseudo_id": block["player"],
        }
    )


def write(case: str, folder: Path, attempts: int) -> None:
    (folder / "curves").mkdir()
    (folder / "curves/bands.toml").write_text("[[band]]\nlevel = 1\nlow = 0.3\nhigh = 0.5\n")
    (folder / "calibrate.toml").write_text('[game]\ncommand = ["none"]\n')
    drops = folder / "telemetry"
    drops.mkdir()
    if case in ("jsonl", "ga4"):
        for block in map(as_ga4, simulate(attempts)) if case == "ga4" else simulate(attempts):
            block.to_json(drops / "simulated.jsonl", orient="records", lines=True, mode="a")
        return
    table = pa.concat_tables(map(pa.Table.from_pandas, simulate(attempts)))
    if case == "parquet":
        pyarrow.parquet.write_table(table, drops / "simulated.parquet")
    elif case == "csv":
        pyarrow.csv.write_csv(table, drops / "simulated.csv")
    else:
        table = table.drop_columns(["intensity", "salt"])
        pyarrow.csv.write_csv(table.slice(0, attempts * 6 // 10), drops / "simulated_1.csv")
        pyarrow.csv.write_csv(table.slice(attempts // 2), drops / "simulated_2.csv")


def read(folder: Path) -> Cost:
    known: dict[LevelName, KnownLevel] = dict.fromkeys(range(1, LEVELS + 1), KnownLevel("main"))
    project, started, cpu_started = Project.find(folder), time.perf_counter(), time.process_time()
    options = ReadOptions.of(project)
    tallies = read_telemetry([folder / "telemetry"], options, known, deals_from=project).tallies
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_bytes = peak if sys.platform == "darwin" else peak * 1024
    return Cost(int(tallies["attempts"].sum()), len(tallies), seconds, cpu_seconds, peak_bytes)


def apart(function: Callable[..., Result], *arguments: object) -> Result:
    """Run in a fresh process, whose peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(case: str, attempts: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        apart(write, case, Path(folder), attempts)
        cost = apart(read, Path(folder))
    if cost.attempts != attempts:
        raise SystemExit(f"{case}: wrote {attempts:,} attempts, and read {cost.attempts:,}.")
    print(
        f"{case:8} {attempts:>11,} attempts {cost.tallies:>10,} tallies "
        f"{cost.seconds:6.1f} s {cost.cpu_seconds:6.1f} s of CPU {cost.peak_bytes / 1e9:5.2f} GB",
        flush=True,
    )
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    listed = "; ".join(f"{name}: {text}" for name, text in CASES.items())
    parser.add_argument("cases", nargs="*", default="csv", choices=CASES, help=listed)
    parser.add_argument("--attempts", type=int, default=10_000_000)
    arguments = parser.parse_args()
    missed = []
    for case in [arguments.cases] if isinstance(arguments.cases, str) else arguments.cases:
        tenth, whole = measure(case, arguments.attempts // 10), measure(case, arguments.attempts)
        growth = whole.cpu_seconds / tenth.cpu_seconds / 10
        print(f"{case:8} the cost of an attempt changes by a factor of {growth:.2f}")
        if (
            whole.cpu_seconds > MOST_SECONDS
            or whole.peak_bytes > MOST_BYTES
            or growth > MOST_GROWTH
        ):
            missed.append(case)
    if missed:
        raise SystemExit(f"Over the limits: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
