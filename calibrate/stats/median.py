"""Whether a median lies in a range. It assumes nothing of the values' shape, and allows ties."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import bdtr

MedianVerdict = Literal["in_range", "too_low", "too_high", "undecided"]


@dataclass(frozen=True)
class MedianEstimate:
    """The verdict says where the whole interval lies. Too few values give no interval."""

    verdict: MedianVerdict
    count: int
    median: float | None
    interval: tuple[float, float] | None


def judge_median(
    values: Sequence[float], span: tuple[float, float], tail: float = 0.025
) -> MedianEstimate:
    """A sign test at each edge. The true median is beyond either end with a chance of `tail`."""
    ordered, count = sorted(values), len(values)
    median = statistics.median(ordered) if ordered else None
    rank = int(np.sum(bdtr(np.arange(count // 2), count, 0.5) <= tail))
    if not rank:
        return MedianEstimate("undecided", count, median, None)
    low, high = ordered[rank - 1], ordered[-rank]
    verdict: MedianVerdict = "undecided"
    if high < span[0]:
        verdict = "too_low"
    elif low > span[1]:
        verdict = "too_high"
    elif span[0] <= low and high <= span[1]:
        verdict = "in_range"
    return MedianEstimate(verdict, count, median, (low, high))
