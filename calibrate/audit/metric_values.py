"""The two sides of a comparison of metrics: each of the players' values, and the bot's medians."""

import statistics
from collections.abc import Iterable, Iterator
from typing import get_args

import numpy as np
import pandas as pd

from calibrate.audit.counts import Floats, Indices, Mask
from calibrate.audit.totals import DealTotals, keys_of
from calibrate.games import Trials
from calibrate.games.metrics import CLEARED, Metric, metrics_in
from calibrate.project.bands import Runs
from calibrate.telemetry import Telemetry

# A median of fewer is mostly noise.
FEWEST_BOT_RUNS = 10

Medians = dict[Metric, dict[int, float]]


class MetricValues:
    """The single attempts that count, each with its row in the deals' totals.

    A total is left out, since a mean says nothing sure of a median.
    """

    def __init__(self, telemetry: Telemetry, totals: DealTotals, names: Iterable[str]) -> None:
        columns = {name: telemetry.metrics[name] for name in names if name in telemetry.metrics}
        attempts = telemetry.attempts if columns else telemetry.attempts[:0]
        kept = (attempts["outcome"].notna() & (attempts["attempts"] > 0)).to_numpy()
        keys = attempts.loc[kept, keys_of(attempts)]
        self.deal = totals.rows_of(keys, telemetry.tallies) if len(keys) else totals.of_tally[:0]
        self.player = np.asarray(attempts["player"].cat.codes[kept], np.intp)
        self.cleared = attempts["clears"].to_numpy()[kept] > 0
        self.values: dict[str, Floats] = {
            name: attempts[column].to_numpy(float)[kept] for name, column in columns.items()
        }

    def having(self, metric: Metric) -> Mask:
        """The attempts that are among the metric's runs, and give it a value."""
        among = metric.of == "all" or self.cleared == (metric.of == "clears")
        return among & ~np.isnan(self.values[metric.name])

    def medians(self, group_of_deal: Indices) -> Medians:
        """For a bot's file, by group."""
        found = {}
        for metric in _among_each(self.values):
            own = self.having(metric)
            values = pd.Series(self.values[metric.name][own]).groupby(group_of_deal[self.deal[own]])
            enough = values.median()[values.size() >= FEWEST_BOT_RUNS]
            found[metric] = dict(zip(enough.index, enough, strict=True))
        return found


def medians_of(trials: Trials) -> dict[Metric, float]:
    """The median of every metric that the game gives, among each kind of run."""
    metrics = _among_each(metrics_in(trials).keys() - {CLEARED.name})
    values = {metric: metric.values(trials) for metric in metrics}
    return {
        metric: statistics.median(own)
        for metric, own in values.items()
        if len(own) >= FEWEST_BOT_RUNS
    }


def _among_each(names: Iterable[str]) -> Iterator[Metric]:
    return (Metric(name, runs) for name in sorted(names) for runs in get_args(Runs))
