"""One level's trials: taken from the store where it has them, and played where it does not."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain

from calibrate.games import Deal, Inspection, Play, Trials
from calibrate.games.metrics import CLEARED, Metric
from calibrate.measure.series import NO_TRIALS, Series, first, joined, pack, unpack
from calibrate.measure.supervisor import Supervisor
from calibrate.stats.band import Band
from calibrate.stats.estimator import Estimate, estimate, judge

CHECKPOINT_SECONDS = 2


class BudgetSpent(Exception):
    """The job stops here, and resumes from its stored trials."""


@dataclass(frozen=True)
class JobBudget:
    """What one job may spend. The deadline is in seconds since the epoch."""

    trials: int | None = None
    deadline: float | None = None

    @property
    def is_overdue(self) -> bool:
        return self.deadline is not None and time.time() > self.deadline


class Sampler:
    """What a job gets to work with."""

    def __init__(
        self,
        game: Supervisor,
        stored: Mapping[str, bytes],
        budget: JobBudget,
        checkpoint: Callable[[dict[str, bytes]], None],
    ) -> None:
        self.game = game
        self.played = 0
        self._stored = stored
        self._budget = budget
        self._checkpoint = checkpoint
        self._checkpointed = time.monotonic()
        self._known: dict[str, Trials] = {}
        self._inspections: dict[str, Inspection] = {}
        self._grown: set[str] = set()
        self._stored_counts: dict[str, int] = {}
        self._reused: dict[str, int] = {}

    @property
    def reused(self) -> int:
        """How many of the trials that were asked for came from the store."""
        return sum(self._reused.values())

    def trials(self, series: Series, count: int) -> Trials:
        """The first `count` trials of a series."""
        return first(self._at_least(series, count), count)

    def hits(self, series: Series, count: int, metric: Metric = CLEARED) -> int:
        """How many of the first `count` trials say yes, on a metric that is yes or no."""
        return int(sum(metric.values(self.trials(series, count))))

    def estimate(
        self, series: Series, band: Band, trials: int | None = None, metric: Metric = CLEARED
    ) -> Estimate:
        """Play until the verdict on the metric's rate is clear, or else exactly `trials` trials."""
        if trials is not None:
            return judge(self.hits(series, trials, metric), trials, band)
        return estimate(lambda count: self.hits(series, count, metric), band)

    def inspect(self, deal: Deal) -> Inspection:
        """A search asks about one deal again and again, and the game is asked once."""
        key = deal.model_dump_json()
        if key not in self._inspections:
            self._inspections[key] = self.game.inspect(deal)
        return self._inspections[key]

    def play_afresh(self, request: Play) -> Trials:
        """Trials that neither come from the store nor go into it."""
        self.played += len(request.seeds)
        return self.game.play(request)

    def new_trials(self) -> dict[str, bytes]:
        """Every series that has grown, packed for the store."""
        return {key: pack(self._known[key]) for key in self._grown}

    def _at_least(self, series: Series, count: int) -> Trials:
        key = series.key
        if key not in self._known:
            self._known[key] = unpack(self._stored[key]) if key in self._stored else NO_TRIALS
            self._stored_counts[key] = len(self._known[key].outcomes)
        self._reused[key] = max(self._reused.get(key, 0), min(count, self._stored_counts[key]))
        have = len(self._known[key].outcomes)
        if have < count:
            self._play(series, have, count)
        return self._known[key]

    def _play(self, series: Series, start: int, stop: int) -> None:
        key, most, deadline = series.key, self._budget.trials, self._budget.deadline
        affordable = stop if most is None else min(stop, start + most - self.played)
        # The last level's batch size could overrun a deadline by far, so one trial sets a new one.
        timed = min(start + (deadline is not None and not self.played), max(start, affordable))
        requests = (series.request(a, b) for a, b in ((start, timed), (timed, affordable)) if a < b)
        batches = chain.from_iterable(self.game.batches(one, deadline) for one in requests)
        while len(self._known[key].outcomes) < stop:
            if self._budget.is_overdue or (batch := next(batches, None)) is None:
                raise BudgetSpent
            self._known[key] = joined(self._known[key], batch)
            self._grown.add(key)
            self.played += len(batch.outcomes)
            if time.monotonic() - self._checkpointed > CHECKPOINT_SECONDS:
                self._checkpoint(self.new_trials())
                self._checkpointed = time.monotonic()
