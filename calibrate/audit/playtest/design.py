"""Give each group of testers the levels that add the most levels in band for a minute of play."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import logit, softmax

from calibrate.audit.counts import Floats, Mask
from calibrate.audit.playtest.belief import LevelBelief

# A tester moves on after a clear, or after this many attempts.
MOST_ATTEMPTS = 8
SECONDS_BETWEEN_ATTEMPTS = 3
# The first few people on a level say the most, so small groups play different levels.
PEOPLE_A_GROUP = 5
MOST_GROUPS = 8
# Quick testers get through this much more than the average one.
SPARE_SHARE = 0.4
# The tuner lands within about this share of a band's half-width of its middle.
TUNER_ERROR = 0.3
# That of the bot's log-odds, on the audit's usual number of trials.
BOT_VARIANCE = 0.01
# A band that reaches 0 or 1 is taken to end here.
FURTHEST_EDGE = 0.01
_NODES = np.linspace(-3, 3, 13)
_NODE_WEIGHTS = softmax(-(_NODES**2) / 2)


class Assignment(NamedTuple):
    """Places in the table of levels, the most useful first. `spare` are for those who finish."""

    people: int
    levels: list[int]
    spare: list[int]


class Design(NamedTuple):
    """By level: one person's `minutes`, and the levels in band that playing it should `gain`."""

    groups: list[Assignment]
    minutes: Floats
    gain: Floats
    in_band_before: float
    in_band_after: float


def choose(belief: LevelBelief, levels: pd.DataFrame, people: int, minutes: float) -> Design:
    """`levels` has `seconds` an attempt, the band's `low` and `high`, and two flags.

    `counts` marks the levels that a correction could move, and `may_play` those to choose from.
    """
    rate = belief.rates(_NODES).clip(1e-6, 1 - 1e-6)
    attempts = (1 - (1 - rate) ** MOST_ATTEMPTS) / rate
    information = _NODE_WEIGHTS @ (attempts * rate * (1 - rate))
    cost = _NODE_WEIGHTS @ attempts * (levels["seconds"].to_numpy() + SECONDS_BETWEEN_ATTEMPTS) / 60
    edges = logit(levels[["low", "high"]].to_numpy().clip(FURTHEST_EDGE, 1 - FURTHEST_EDGE))
    reach, counts = np.diff(edges)[:, 0].clip(1e-3) / 2, levels["counts"].to_numpy()
    known_move, unknown = (belief.mean - edges.mean(axis=1)) ** 2, belief.variance

    def outlook() -> tuple[Floats, Floats]:
        """Each level's chance of being in band, and how fast that rises as its variance falls."""
        error = belief.error_once_corrected(known_move + unknown - belief.variance)
        variance = error + (TUNER_ERROR * reach) ** 2
        z = reach / np.sqrt(variance)
        return counts * (2 * stats.norm.cdf(z) - 1), counts * stats.norm.pdf(z) * z / variance

    number = min(max(people // PEOPLE_A_GROUP, 1), MOST_GROUPS)
    groups = [(people + place) // number for place in reversed(range(number))]
    terms = [belief.add_group(size) for size in groups]
    lists: list[list[int]] = [[] for _ in groups]
    unplayed = np.tile(levels["may_play"].to_numpy() & (cost <= minutes), (number, 1))
    left, gain = np.full(number, float(minutes)), np.zeros(len(levels))

    def add_best(group: int, among: Mask) -> int:
        noise = 1 / (groups[group] * information) + BOT_VARIANCE
        value = belief.error_removed(terms[group], noise, outlook()[1], known_move + unknown) / cost
        level = int(np.argmax(np.where(among, value, -np.inf)))
        belief.observe(level, terms[group], noise[level])
        lists[group].append(level)
        unplayed[group, level], left[group] = False, left[group] - cost[level]
        return level

    after = before = outlook()[0]
    while (fits := unplayed & (cost <= left[:, None])).any():
        group = int(np.argmax(np.where(fits.any(axis=1), left, -1)))
        level, so_far = add_best(group, fits[group]), after.sum()
        after = outlook()[0]
        gain[level] += after.sum() - so_far
    planned = [len(own) for own in lists]
    for group in range(number):
        while left[group] > -SPARE_SHARE * minutes and unplayed[group].any():
            add_best(group, unplayed[group])
    parts = zip(groups, lists, planned, strict=True)
    found = [Assignment(size, own[:count], own[count:]) for size, own, count in parts]
    return Design(found, cost, gain, before.sum(), after.sum())
