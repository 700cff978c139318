"""What it would cost, in trials, to finish a level at each candidate setting.

A candidate's price is the work of confirming it plus the trials wasted if it fails, over its
chance of success. Taking the cheapest first is Weitzman's rule for opening boxes: it passes over
a well-measured near miss, which is slow to settle, for a long shot that twenty trials will settle.
"""

from dataclasses import dataclass

import numpy as np

from calibrate.stats.band import Band
from calibrate.tune.search.confirmation import ConfirmationLengths
from calibrate.tune.search.grid import Floats
from calibrate.tune.search.history import SearchHistory
from calibrate.tune.search.posterior import CONFIRM_RING, LEAST_CHANCE, Posterior

# The smallest batches: at a new setting, and at a nudge, where the rate is known to be close.
EXPLORE_TRIALS = 24
NUDGE_TRIALS = 40
# Ruling a setting out takes about this many trials, over the band's width and the deviation of
# its log-odds: the less that is known of a miss, the further off it probably is.
SETTLE_VALUE = 8.0
# Settling a nudge takes about this many trials over its variance, which more than halves that.
SETTLE_NUDGE = 6.0
# What a confirmed setting costs if it is out of band after all.
FALSE_CLAIM_TRIALS = 10000
# Budgets are set for a band that takes this long to confirm, and stretch only so far for others.
TYPICAL_CONFIRMATION_TRIALS = 160
MAX_EFFORT = 2.0


@dataclass(frozen=True)
class ExpectedTrials:
    """What finishing at each candidate would cost, with a row a salt and a column a value."""

    trials: Floats
    # The chance that the guards allow the setting, and that its confirmation has not failed.
    open: Floats
    # The chance of ruling a setting out, for each trial played there or at each of its nudges.
    # A nudge that is not worth checking has none.
    value_yield: Floats
    nudge_yields: Floats


class TrialCostModel:
    """The costs that follow from one band."""

    def __init__(self, band: Band) -> None:
        self._width = max(band.high - band.low, 0.01)
        self._lengths = ConfirmationLengths(band)
        usual = float(self._lengths.after()[:, 0].mean())
        self.effort = min(max(usual / TYPICAL_CONFIRMATION_TRIALS, 1), MAX_EFFORT)

    def costs(
        self, posterior: Posterior, history: SearchHistory, plateau_worth: float
    ) -> ExpectedTrials:
        """`plateau_worth` is the most trials that a plateau is worth, against being in band."""
        still_open = _chance_allowed(posterior, history)
        confirmed = np.zeros(still_open.shape, bool)
        to_play = np.tile(self._lengths.after()[..., None, None], still_open.shape)
        for setting, look in history.confirmations.items():
            if setting.salt in posterior.salts:
                index = posterior.index(setting)
                confirmed[index] = history.is_confirmed(setting)
                to_play[..., *index] = self._lengths.after(look.clears, look.trials)
                still_open[index] *= not history.failed(setting)

        # Each ring is a policy: see the confirmation through if the rate is inside, else move on.
        chance = np.maximum(posterior.in_rings * still_open, LEAST_CHANCE)
        work = (posterior.in_slices * to_play).sum(axis=0).cumsum(axis=0) * still_open
        settle = EXPLORE_TRIALS + SETTLE_VALUE / (self._width * posterior.deviation)
        waste = (1 - chance) * settle
        chance[:, confirmed], waste[:, confirmed] = 1, 0
        work[:, confirmed] = FALSE_CLAIM_TRIALS * (1 - posterior.in_band[confirmed])

        # The plateau is either taken on trust, at the risk of its worth, or checked.
        risks, holds = posterior.nudge_risks, posterior.holds
        checks = NUDGE_TRIALS + SETTLE_NUDGE / posterior.nudge_deviations**2
        worth_checking = posterior.nudge_playable & (checks < risks * plateau_worth)
        nudge_costs = np.where(worth_checking, checks, risks * plateau_worth).sum(axis=0)
        trusted = ((waste + work) / chance).min(axis=0) + (1 - holds) * plateau_worth
        checked = ((waste / holds + work) / chance).min(axis=0) + nudge_costs / holds
        return ExpectedTrials(
            trials=np.minimum(trusted, checked),
            open=still_open,
            value_yield=(1 - chance[CONFIRM_RING]) / settle,
            nudge_yields=risks / checks * (worth_checking & (checked < trusted)),
        )


def _chance_allowed(posterior: Posterior, history: SearchHistory) -> Floats:
    """A rejection casts doubt on its whole deal, and most on the values nearest to it."""
    allowed = np.ones(posterior.rate.shape)
    doubted = {setting.salt for setting, rejection in history.rejections.items() if rejection}
    for row, salt in enumerate(posterior.salts):
        if salt in doubted:
            checked = [setting for setting in history.rejections if setting.salt == salt]
            passed = np.array([history.allows(setting) for setting in checked])
            weights = 1 / (np.array([posterior.distances(value) for value, _ in checked]) + 1e-9)
            allowed[row] = (1 + passed @ weights) / (1 + weights.sum(axis=0))
    return allowed
