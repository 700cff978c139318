"""How far players get, counted level by level as Kaplan and Meier count survival."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calibrate.population.histories import Histories
from calibrate.tabular import Flags, Floats


@dataclass(frozen=True)
class Funnel:
    """Each array has an entry a level, and is NaN from where no settled player has been.

    `arrive` is the share of beginners who get as far, and `reach` those who also attempt it.
    `leave` is the share of those who arrive that go no further, though there is more.
    `at_risk` and `followed` are the sizes of plain samples that would give `leave` and `reach` as
    closely.
    """

    arrive: Floats
    reach: Floats
    leave: Floats
    at_risk: Floats
    followed: Floats

    @classmethod
    def of(cls, histories: Histories, weight: Floats, scale: Floats | float = 1) -> Self:
        """`weight` is by visit, and 0 for one that does not count. `scale` multiplies `leave`."""
        visits, size = histories.visits, len(histories.levels)

        def at_risk(weights: Floats) -> tuple[Floats, Floats]:
            """Those who played each level, and those plus the ones who skipped it."""
            passed = weights[:-1] * ~visits.is_furthest[:-1]
            edges = np.bincount(visits.level[:-1] + 1, passed, size + 1)
            edges -= np.bincount(visits.level[1:], passed, size + 1)
            played = np.bincount(visits.level, weights, size).astype(float)
            return played, played + edges.cumsum()[:size].round(6)

        (played, came), (_, squares) = at_risk(weight), at_risk(weight**2)
        lost = np.bincount(visits.level, weight * leaves(histories), size)
        with np.errstate(divide="ignore", invalid="ignore"):
            # Scaling a share up adds none to the players who were seen to leave.
            leave, effective = np.minimum(scale * lost / came, 1), came**2 / squares / scale
            leave[: histories.start] = 0
            arrive = np.append(1, np.cumprod(1 - leave)[:-1])
            attempted = np.where(came > 0, played / came, 1)
            attempted[: histories.start] = played[: histories.start] / came[histories.start]
            reach = arrive * attempted
            # Greenwood's formula, for the variance of the logarithm.
            terms = np.nan_to_num(leave / (1 - leave) / effective, posinf=0)
            variance = terms.cumsum() - terms + np.nan_to_num((1 / attempted - 1) / effective)
            fewest = np.fmin.accumulate(np.append(came[histories.start], effective[:-1]))
            fewest = np.fmin(fewest, effective[histories.start])
            followed = np.where((variance > 0) & (reach > 0), (1 / reach - 1) / variance, fewest)
        return cls(arrive, reach, leave, np.nan_to_num(effective), followed)

    @property
    def reach_variance(self) -> Floats:
        return self.reach * (1 - self.reach) / self.followed

    @property
    def lost(self) -> Floats:
        """The share of beginners whose last level this is."""
        return self.arrive * self.leave


def leaves(histories: Histories) -> Flags:
    """For each visit, whether the player went no further, though there was more to play."""
    visits = histories.visits
    finished: Flags = visits.cleared & (visits.level == len(histories.levels) - 1)
    return visits.is_furthest & ~finished
