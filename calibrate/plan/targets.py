"""What a level aims at, and the verdict of a growing sample of trials on all of it at once.

A level is claimed to be in band only if every part is. So a false claim needs a wrong verdict on a
part that truly misses, and more targets do not make one any likelier.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from calibrate.games import Trials
from calibrate.games.metrics import CLEARED, Metric
from calibrate.stats.band import Band
from calibrate.stats.estimator import LOOKS, Estimate, Verdict, at_look, judge, schedule
from calibrate.stats.median import MedianEstimate, judge_median

# `off_target` says that the clear rate is not shown to miss its band, but a median is.
OverallVerdict = Verdict | Literal["off_target"]


@dataclass(frozen=True)
class Target:
    """A range for the median of a metric, edges included."""

    metric: Metric
    range: tuple[float, float]


@dataclass(frozen=True)
class Assessment:
    """`medians` has one entry for each target."""

    rate: Estimate
    medians: tuple[MedianEstimate, ...] = ()

    @property
    def verdict(self) -> OverallVerdict:
        medians = {median.verdict for median in self.medians}
        if self.rate.verdict in ("too_easy", "too_hard"):
            return self.rate.verdict
        if medians & {"too_low", "too_high"}:
            return "off_target"
        return "undecided" if "undecided" in medians else self.rate.verdict

    @property
    def is_complete(self) -> bool:
        """Whether every part has a verdict of its own."""
        return "undecided" not in (self.rate.verdict, *(one.verdict for one in self.medians))


def assessments(
    trials_in: Callable[[int], Trials], band: Band, targets: Sequence[Target]
) -> Iterator[Assessment]:
    """One for each look, until all parts are decided. `trials_in(n)` gives the first n trials."""
    medians: tuple[MedianEstimate, ...] = ()
    for count in schedule(band):
        # The looks in between are the clear rate's own, so they cannot settle a median.
        if count not in LOOKS and any(one.verdict == "undecided" for one in medians):
            continue
        trials = trials_in(count)
        medians = _medians(trials, targets, LOOKS[count]) if count in LOOKS else medians
        found = Assessment(at_look(int(sum(CLEARED.values(trials))), count, band), medians)
        if found.is_complete or count in LOOKS:
            yield found
        if found.is_complete:
            return


def assess(trials: Trials, band: Band, targets: Sequence[Target]) -> Assessment:
    """The verdict on a count of trials that was fixed in advance."""
    rate = judge(trials.clears, len(trials.outcomes), band)
    return Assessment(rate, _medians(trials, targets))


def _medians(
    trials: Trials, targets: Sequence[Target], tail: float = 0.025
) -> tuple[MedianEstimate, ...]:
    return tuple(judge_median(one.metric.require(trials), one.range, tail) for one in targets)
