"""A simulated cohort sent through the levels. Shares of it move, so no outcome is ever drawn."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from calibrate.population.histories import FAILURE_STEPS
from calibrate.population.quitting import AFTER_A_CLEAR, Chances
from calibrate.population.skill import Cohort
from calibrate.tabular import Floats

# Someone who has failed a level this often is taken to be stuck on it for good.
MOST_FAILURES = 1000


@dataclass(frozen=True)
class Journey:
    """By level: the share of beginners who come to it, and each beginner's attempts and clears.

    `finish` is the share who get past the last.
    """

    reach: Floats
    attempts: Floats
    clears: Floats
    finish: float

    @property
    def leave(self) -> Floats:
        """The share of those who come to each level that go no further."""
        goes_on: Floats = np.append(self.reach[1:], self.finish) / np.maximum(self.reach, 1e-300)
        return 1 - goes_on


def send_through(cohort: Cohort, chances: Chances) -> Journey:
    """`cohort.ease` and `chances.leave` each have an entry a level."""
    first_try = cohort.ease[:, None] + cohort.skills
    # Of those who come to a level, by skill.
    trying = np.ones(first_try.shape)
    attempts, cleared, skipped = np.zeros((3, *first_try.shape))
    for step, length in enumerate(np.diff(FAILURE_STEPS, append=MOST_FAILURES)):
        clears = expit(first_try + cohort.retry[step])
        stays = (1 - clears) * (1 - chances.leave[:, step, None])
        again = np.minimum(stays * (1 - chances.skip[step]), 1 - 1e-12)
        made = trying * (1 - (still := again**length)) / (1 - again)
        attempts += made
        cleared += made * clears
        skipped += made * stays * chances.skip[step]
        trying *= still
    goes_on = cleared * (1 - chances.leave[:, AFTER_A_CLEAR, None]) + skipped
    come = cohort.shares * np.vstack([np.ones(len(cohort.shares)), goes_on[:-1].cumprod(axis=0)])
    finish = come[-1] @ (cleared + skipped)[-1]
    attempts, cleared = ((come * one).sum(axis=1) for one in (attempts, cleared))
    return Journey(come.sum(axis=1), attempts, cleared, float(finish))
