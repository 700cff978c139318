"""How far players' median of a metric lies from the bot's, pooled over the versions of levels.

Each attempt is held against the bot's median on its own deal, and the estimate is the median of
those gaps. So it needs no shape for the values, and a level may have a single attempt.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from calibrate.audit.correlation import CONFIDENCE
from calibrate.audit.counts import Floats, Indices, Mask
from calibrate.project.target_corrections import Scale

# With fewer levels or players than this, even a unanimous sign is no evidence.
FEWEST_CLUSTERS = 5
# Past this many attempts a level counts for little more, so early levels do not speak for all.
ATTEMPTS_FOR_HALF_WEIGHT = 20
# A ratio must be possible for this share of the attempts, and the others are left out.
LEAST_SHARE_WITH_A_RATIO = 0.9


@dataclass(frozen=True)
class Sample:
    """An entry an attempt. `bot` is its median on that deal, and `player` is -1 if not named."""

    value: Floats
    bot: Floats
    level: Indices
    player: Indices

    def only(self, kept: Mask) -> "Sample":
        return Sample(self.value[kept], self.bot[kept], self.level[kept], self.player[kept])

    @property
    def weight(self) -> Floats:
        return 1 / (np.bincount(self.level)[self.level] + ATTEMPTS_FOR_HALF_WEIGHT)


@dataclass(frozen=True)
class MedianGap:
    """Players less the bot, on the additive form of `scale`. `sample` has the attempts used."""

    scale: Scale
    sample: Sample
    shift: float
    interval: tuple[float, float] | None

    @property
    def shrunk(self) -> float:
        """Nothing if the interval holds 0, and otherwise the part that is not noise."""
        if self.interval is None or self.interval[0] <= 0 <= self.interval[1]:
            return 0.0
        nearest = min(self.interval, key=abs)
        error = (self.shift - nearest) / float(stats.norm.ppf((1 + CONFIDENCE) / 2))
        return self.shift * (1 - (error / self.shift) ** 2)

    def readable(self, shift: float) -> float:
        """As a ratio, a ratio of odds or a difference."""
        return shift if self.scale == "difference" else math.exp(shift)


def median_gap(sample: Sample, *, may_be_a_share: bool = True) -> MedianGap | None:
    """On the first scale that suits the values. None if no attempt can be compared."""
    if not len(sample.value):
        return None
    lowest = min(sample.value.min(), sample.bot.min())
    if may_be_a_share and lowest >= 0 and max(sample.value.max(), sample.bot.max()) <= 1:
        # A median at either end says only that its side is off the scale.
        return _on_scale(sample.only((sample.bot > 0) & (sample.bot < 1)), "odds")
    has_ratio = lowest >= 0 and np.mean(sample.bot > 0) >= LEAST_SHARE_WITH_A_RATIO
    ratio = _on_scale(sample.only(sample.bot > 0), "ratio") if has_ratio else None
    return ratio or _on_scale(sample, "difference")


def weighted_quantiles(values: Floats, weight: Floats, shares: list[float]) -> list[float]:
    found = np.quantile(values, shares, weights=weight, method="inverted_cdf")
    return [float(one) for one in found]


def _on_scale(sample: Sample, scale: Scale) -> MedianGap | None:
    """Woodruff's interval: that of the share of gaps under the median, mapped back to gaps.

    None if the median or its interval lies at an end of the scale.
    """
    if not len(sample.value):
        return None
    gaps, weight = _additive(sample.value, scale) - _additive(sample.bot, scale), sample.weight
    (shift,) = weighted_quantiles(gaps, weight, [0.5])
    side = (gaps > shift).astype(float) - (gaps < shift)
    share = weight / weight.sum()
    reach = _reach(share * (side - share @ side) / 2, share, sample)
    ends = weighted_quantiles(gaps, weight, [0.5 - reach, 0.5 + reach]) if reach < 0.5 else []
    if not np.isfinite([shift, *ends]).all():
        return None
    return MedianGap(scale, sample, shift, (ends[0], ends[1]) if ends else None)


def _additive(values: Floats, scale: Scale) -> Floats:
    """The ends of a scale are infinite, which a median does not mind."""
    if scale == "difference":
        return values
    with np.errstate(divide="ignore"):
        return np.log(values if scale == "ratio" else values / (1 - values))


def _reach(errors: Floats, share: Floats, sample: Sample) -> float:
    """Half the interval for the sum of `errors`, clustered by level and by player.

    The noise in the bot's median is shared by a level's attempts, so it is counted with the level.
    """
    clusters = [sample.level]
    if (is_named := sample.player >= 0).any():
        alone = sample.player.max() + 1 + np.arange(len(errors))
        clusters.append(np.where(is_named, sample.player, alone))
    if min(np.count_nonzero(np.bincount(one)) for one in clusters) < FEWEST_CLUSTERS:
        return math.inf
    variances, freedoms = np.array([_clustered(errors, share, one) for one in clusters]).T
    variance = variances.sum()
    if len(clusters) > 1:
        # One player's attempts on one level are in both (Cameron, Gelbach and Miller).
        cells = np.unique(clusters[0] * (clusters[1].max() + 1) + clusters[1], return_inverse=True)
        variance = max(variance - _clustered(errors, share, cells[1])[0], variances.max())
    if not variance:
        return 0.0
    # Satterthwaite's degrees of freedom.
    freedom = variances.sum() ** 2 / np.sum(variances**2 / freedoms)
    return float(stats.t.ppf((1 + CONFIDENCE) / 2, freedom) * math.sqrt(variance))


def _clustered(errors: Floats, share: Floats, cluster: Indices) -> tuple[float, float]:
    """A variance and its degrees of freedom. A large cluster hides part of its own error."""
    sums, sizes = np.bincount(cluster, errors), np.bincount(cluster, share)
    return float(np.sum(sums**2 / (1 - sizes))), float(1 / np.sum(sizes**2) - 1)
