"""How often simulated telemetry raises a warning: when it is clean, and with each kind of fault.

    python -m benchmarks.corrupt_telemetry [--clean N] [--faulty N] [--seed N]

Exits 1 if over 2% of the clean exports raise one.
"""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from calibrate.telemetry import ReadingReport, ReadOptions, read_telemetry

DAY, DAYS = 86_400, 28
PLATFORMS = np.array(["android", "ios", "web"])
MOST_ATTEMPTS_EACH = 80
MOST_FALSE_WARNINGS = 0.02


@dataclass
class Export:
    """`attempts` as they were played, and the chance for whatever is done to them next."""

    attempts: pd.DataFrame
    random: np.random.Generator

    @property
    def is_failure(self) -> "pd.Series[bool]":
        return self.attempts["outcome"] == "fail"

    def some(self, share: float) -> "pd.Series[bool]":
        return pd.Series(self.random.random(len(self.attempts)) < share)


def simulate(seed: int, players: int | None = None) -> Export:
    """Players of varied skill, on three platforms and some builds, who retry, rest and quit.

    In half the games most players join at the launch, so that later builds see the slow ones on
    early levels. In half, the builds after the first have a third of their levels tuned again.
    """
    random = np.random.default_rng(seed)
    players = players or int(np.exp(random.uniform(np.log(50), np.log(1000))))
    levels = int(random.integers(8, 31))
    platform = random.choice(3, players, p=[0.5, 0.35, 0.15])
    skill = random.normal(0, random.uniform(0.5, 1.2), players) + random.normal(0, 0.4, 3)[platform]
    ease = random.normal(np.linspace(1.2, -0.4, levels), 0.7)
    releases = np.sort(random.uniform(3, DAYS - 5, random.integers(1, 4))) * DAY
    lag = random.exponential(DAY, players)
    is_retuned = (random.random(levels) < 1 / 3) & (random.random() < 0.5)
    intensities = 1 + np.outer([0, 1, 1, 1], is_retuned * random.normal(0, 0.15, levels)).round(2)
    is_launch = random.random(players) < 0.7 * (random.random() < 0.5)
    clock = random.uniform(0, np.where(is_launch, 2, DAYS)) * DAY
    level, retries = np.zeros(players, int), np.zeros(players, int)
    who = np.arange(players)
    steps: list[pd.DataFrame] = []
    while len(who) and len(steps) < MOST_ATTEMPTS_EACH:
        build = np.searchsorted(releases, clock[who] - lag[who])
        intensity = intensities[build, level[who]]
        odds = skill[who] + ease[level[who]] - 4 * (intensity - 1) + 0.2 * np.log1p(retries[who])
        cleared, seconds = random.random(len(who)) < expit(odds), random.uniform(5, 90, len(who))
        clock[who] += seconds
        step = {
            "player": who,
            "platform": PLATFORMS[platform[who]],
            "build": build + 1,
            "level": level[who] + 1,
            "intensity": intensity,
            "outcome": np.where(cleared, "complete", "fail"),
            "seconds": seconds.round(2),
            "time": clock[who],
        }
        steps.append(pd.DataFrame(step))
        level[who] += cleared
        retries[who] = (retries[who] + 1) * ~cleared
        rests = random.random(len(who)) < np.where(cleared, 0.08, 0.15)
        clock[who] += 3 + rests * random.exponential(DAY, len(who))
        stays = random.random(len(who)) > np.where(cleared, 0.01, 0.04)
        who = who[stays & (level[who] < levels) & (clock[who] < DAYS * DAY)]
    attempts = pd.concat(steps).sort_values("time", ignore_index=True)
    return Export(attempts.assign(time=attempts["time"] + 1_740_787_200), random)


def as_events(export: Export) -> pd.DataFrame:
    """A start and an outcome for each attempt. One event in fifty never arrives."""
    ends = export.attempts.rename(columns={"outcome": "event"})
    starts = ends.assign(event="start", time=ends["time"] - ends["seconds"])
    events = pd.concat([starts, ends]).drop(columns="seconds").sort_values("time")
    events["event_id"] = np.arange(len(events))
    return events[export.random.random(len(events)) > 0.02]


def clean(export: Export) -> pd.DataFrame:
    match export.random.integers(4):
        case 0:
            return as_events(export)
        case 1:
            return export.attempts.drop(columns=["player", "time"])
        case _:
            return export.attempts


def platform_logs_no_failures(export: Export) -> pd.DataFrame:
    return export.attempts[~(export.is_failure & (export.attempts["platform"] == "web"))]


def build_logs_no_clears(export: Export) -> pd.DataFrame:
    return export.attempts[export.is_failure | (export.attempts["build"] != 2)]


def four_days_log_no_failures(export: Export) -> pd.DataFrame:
    days = export.attempts["time"] // DAY
    is_lost: pd.Series[bool] = export.is_failure & (days - days.median()).between(0, 3)
    return export.attempts[~is_lost]


def level_inserted(export: Export) -> pd.DataFrame:
    rows = export.attempts
    return rows.assign(level=rows["level"] + ((rows["build"] > 1) & (rows["level"] >= 3)))


def failures_sent_twice(export: Export) -> pd.DataFrame:
    return pd.concat([export.attempts, export.attempts[export.is_failure & export.some(0.5)]])


def ids_sent_twice(export: Export) -> pd.DataFrame:
    events = as_events(export)
    again = events[events["event"] == "fail"].iloc[::2]
    return pd.concat([events, again.assign(time=again["time"] + 2)])


def more_outcomes_than_starts(export: Export) -> pd.DataFrame:
    return ids_sent_twice(export).drop(columns="event_id")


FAULTS: list[Callable[[Export], pd.DataFrame]] = [
    platform_logs_no_failures,
    build_logs_no_clears,
    four_days_log_no_failures,
    level_inserted,
    failures_sent_twice,
    ids_sent_twice,
    more_outcomes_than_starts,
]


def report_on(rows: pd.DataFrame, folder: Path) -> ReadingReport:
    path = folder / "simulated.parquet"
    if "time" in rows:
        rows = rows.assign(time=(rows["time"] * 1000).astype(int))
    rows.to_parquet(path, index=False)
    return read_telemetry([path], ReadOptions(), None).report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clean", type=int, default=200)
    parser.add_argument("--faulty", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0, help="the first export's")
    arguments = parser.parse_args()
    print(f"{'simulated exports':28} {'read':>5} {'warned':>7} {'doubted':>8}")
    warned = {}
    with tempfile.TemporaryDirectory() as folder:
        for damage in (clean, *FAULTS):
            exports = arguments.clean if damage is clean else arguments.faulty
            seeds = range(arguments.seed, arguments.seed + exports)
            reports = [report_on(damage(simulate(seed)), Path(folder)) for seed in seeds]
            warned[damage] = sum(bool(one.warnings or one.doubt) for one in reports)
            doubted = sum(bool(one.doubt) for one in reports)
            name = damage.__name__.replace("_", " ")
            print(f"{name:28} {exports:5} {warned[damage]:7} {doubted:8}", flush=True)
    if warned[clean] > MOST_FALSE_WARNINGS * arguments.clean:
        raise SystemExit("Too many clean exports raise a warning.")


if __name__ == "__main__":
    main()
