"""95% intervals for shares and medians, where one player's attempts are not independent."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, expit, logit, stdtrit

Floats = NDArray[np.float64]

TAIL = 0.025
ERRORS = 1.96


def share_interval(share: ArrayLike, sample_size: ArrayLike) -> Floats:
    """Jeffreys's interval, with the two ends on the last axis. The size need not be whole."""
    share, size = np.asarray(share, float), np.asarray(sample_size, float)
    shape = share * size + 0.5, (1 - share) * size + 0.5
    low, high = betaincinv(*shape, TAIL), betaincinv(*shape, 1 - TAIL)
    return np.stack([np.minimum(low, share), np.maximum(high, share)], axis=-1)


def interval_of_draws(best: Floats, draws: Floats) -> Floats:
    """`draws` has a row for each draw from a posterior, which is taken as normal in log-odds."""
    centre, drawn = (logit(np.clip(one, 1e-9, 1 - 1e-9)) for one in (best, draws))
    return np.asarray(expit(centre[..., None] + drawn.std(axis=0)[..., None] * [-ERRORS, ERRORS]))


def effective_size(hits: Floats, tries: Floats) -> float:
    """How many independent tries would give the pooled share as closely. An entry is one player."""
    players, total = len(tries), float(tries.sum())
    share = hits.sum() / total
    scatter = ((hits - share * tries) ** 2).sum() * players / max(players - 1, 1)
    if players < 2 or share in (0, 1):
        return players
    size = min(total**2 * share * (1 - share) / max(scatter, 1e-12), total)
    return max(players, float(size * (ERRORS / stdtrit(players - 1, 1 - TAIL)) ** 2))


def median_interval(values: Floats, player: NDArray[np.intp]) -> tuple[float, float] | None:
    """Woodruff's: the quantiles at the ends of the interval for the share below the median."""
    tries = np.bincount(player).astype(float)
    below = np.bincount(player, values < np.median(values)).astype(float)
    reach = ERRORS / 2 / np.sqrt(effective_size(below[tries > 0], tries[tries > 0]))
    if reach >= 0.5:
        return None
    low = np.quantile(values, 0.5 - reach, method="lower")
    return float(low), float(np.quantile(values, 0.5 + reach, method="higher"))


def mean_with_interval(values: Floats, weights: Floats) -> tuple[float, tuple[float, float] | None]:
    """For counts of at least 1 with a long tail, so it is symmetric in the logarithm."""
    mean, parts, size = (
        float(np.average(values, weights=weights)),
        weights / weights.sum(),
        len(values),
    )
    if size < 2:
        return mean, None
    # Half a retry is imagined, or players who all cleared at once would give no width.
    error = (
        np.sqrt(((parts * (values - mean)) ** 2).sum() * size / (size - 1) + 0.5 / size**2) / mean
    )
    factor = np.exp(stdtrit(size - 1, 1 - TAIL) * error)
    return mean, (max(1.0, float(mean / factor)), float(mean * factor))
