"""The figures of each level that need no model: rates and medians of the attempts as they are."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from calibrate.games.metrics import Metric
from calibrate.players.result import LevelPlayers, PlayersMedian
from calibrate.stats.shares import effective_size, median_interval, share_interval
from calibrate.telemetry import Telemetry


def count_levels(telemetry: Telemetry) -> Iterator[LevelPlayers]:
    table = telemetry.attempts
    columns = ["player", "outcome", "attempts", "clears", *telemetry.metrics.values()]
    codes, names = table["level"].cat.codes.to_numpy(), table["level"].cat.categories
    order = codes.argsort(kind="stable")
    edges = codes[order].searchsorted(np.arange(len(names) + 1))
    for name, start, stop in zip(names, edges, edges[1:], strict=False):
        if stop > start:
            rows = table[columns].take(order[start:stop])
            player, players = _players(rows)
            tries, hits = (
                np.bincount(player, rows[one]).astype(float) for one in ("attempts", "clears")
            )
            attempts, clears = int(tries.sum()), int(hits.sum())
            rate = interval = None
            if attempts:
                size = effective_size(hits[tries > 0], tries[tries > 0]) if players else attempts
                rate, interval = clears / attempts, share_interval(clears / attempts, size).tolist()
            yield LevelPlayers(
                level=name,
                players=players or None,
                attempts=attempts,
                clears=clears,
                rate=rate,
                rate_interval=interval,
                medians=dict(_medians(rows, player, telemetry.metrics)),
            )


def _players(rows: pd.DataFrame) -> tuple[np.ndarray, int]:
    """A number for each row's player, and how many are named. Each other row stands alone."""
    codes = rows["player"].cat.codes.to_numpy()
    distinct, player = np.unique(
        np.where(codes < 0, -1 - np.arange(len(codes)), codes), False, True
    )
    return player, int((distinct >= 0).sum())


def _medians(
    rows: pd.DataFrame, player: np.ndarray, metrics: dict[str, str]
) -> Iterator[tuple[str, PlayersMedian]]:
    """A row of totals holds a mean, which says nothing of the median."""
    counts = (rows["outcome"].notna() & (rows["attempts"] > 0)).to_numpy()
    cleared = counts & (rows["clears"] > 0).to_numpy()
    for name, column in metrics.items():
        values = rows[column].to_numpy()
        for metric, runs in (Metric(name), counts), (Metric(name, "clears"), cleared):
            if (kept := runs & ~np.isnan(values)).any():
                median, interval = (
                    np.median(values[kept]),
                    median_interval(values[kept], player[kept]),
                )
                yield (
                    str(metric),
                    PlayersMedian(median=median, interval=interval, attempts=kept.sum()),
                )
