"""Find a setting that puts one level in its band: fit the model, price the candidates, play one."""

from bisect import insort
from collections.abc import Sequence

import numpy as np

from calibrate.stats.band import Band
from calibrate.tune.search.conclusion import conclude
from calibrate.tune.search.confirmation import can_confirm
from calibrate.tune.search.costs import (
    EXPLORE_TRIALS,
    NUDGE_TRIALS,
    ExpectedTrials,
    TrialCostModel,
)
from calibrate.tune.search.grid import Floats, LeverGrid
from calibrate.tune.search.history import SearchHistory
from calibrate.tune.search.interface import LevelSimulator, SearchResult, Setting
from calibrate.tune.search.model import Prior, fit_level
from calibrate.tune.search.posterior import CONFIRM_RING, Posterior

# The model follows this many deals at once: the first, the newest and the best of the rest.
LIVE_SALTS = 5

# A level's budget. Every figure in trials below is stretched for a narrow band.
MAX_STEPS = 220
# A level gets only this many while no reading of some length has been in its band.
STEPS_TO_COME_CLOSE, CLOSE_TRIALS = 130, 60
BUDGET_TRIALS = 8000
# What a plateau is worth. It falls to nothing between these shares of the budget, which leaves the
# rest for getting into band at all.
PLATEAU_TRIALS = 7500
PLATEAU_PATIENCE = (0.55, 0.75)
# What the middle of the band is worth against its edge, in plateaus, where the middle is asked for.
CENTRE_WORTH = 0.4
# Above this price a level is given up, once no gap this wide is left between the values tried.
HOPELESS_TRIALS = 80000
SWEEP_GAP = 0.04

# Preferences, as costs: for leaving the first salt, and for moving across the whole range.
REDEAL_TRIALS = 260
DISTANCE_TRIALS = 50
# Both are this much stronger for a shipped level, whose layout players know.
INCUMBENT_FACTOR = 20
# For leaving the designer's own value at all, where the prior alone favours another.
LEAVE_DEFAULT_TRIALS = 30
# The discount on the confirmation under way. Without it, noise makes equal neighbours take turns.
CONFIRMING_DISCOUNT = 0.65

# Confirmation teaches the model as much as exploration does, so it starts at a modest chance, or
# when exploring has not settled the matter.
CONFIRM_CHANCE = 0.4
CONFIRM_AFTER_TRIALS = 3 * EXPLORE_TRIALS
# A trial at the value counts towards confirming it too, so a nudge must yield this much more.
NUDGE_MARGIN = 2.0
# A confirmation may be a lucky run, so play goes on while all the readings leave this much doubt.
CLAIM_RISK = 0.001
# In a band too narrow to confirm, the search ends at this chance of being inside.
SURE = 0.95


def search(
    simulator: LevelSimulator,
    grid: LeverGrid,
    band: Band,
    salts: Sequence[int],
    prior: Prior,
    incumbent: Setting | None = None,
    *,
    centred: bool = False,
) -> SearchResult:
    """Tune one level. `salts` are in order of preference, an incumbent's first.

    With `centred`, it spends trials to land near the middle of the band.
    """
    history, centre_worth = SearchHistory(simulator, band), CENTRE_WORTH * centred
    run = _SearchLoop(history, grid, band, salts, prior, incumbent, centre_worth)
    for step in range(MAX_STEPS):
        steps = MAX_STEPS if history.has_read_in_band(CLOSE_TRIALS) else STEPS_TO_COME_CLOSE
        spent = max(step / steps, history.trials / (BUDGET_TRIALS * run.cost_model.effort))
        if spent >= 1 or not run.advance(spent):
            break
    preferred = Setting(run.preferred, salts[0])
    is_shipped = preferred == incumbent
    return conclude(history, grid, band, prior, preferred, centre_worth, is_shipped=is_shipped)


class _SearchLoop:
    """The state of one level's search."""

    def __init__(
        self,
        history: SearchHistory,
        grid: LeverGrid,
        band: Band,
        salts: Sequence[int],
        prior: Prior,
        incumbent: Setting | None,
        centre_worth: float,
    ) -> None:
        self.centre_worth = centre_worth
        self.history, self.grid, self.band, self.prior = history, grid, band, prior
        self.cost_model, self.can_confirm = TrialCostModel(band), can_confirm(band)
        self.preferred = grid.nearest(incumbent.value) if incumbent else grid.default
        self.change_penalty = self.cost_model.effort * (INCUMBENT_FACTOR if incumbent else 1)
        self.leaving_penalty = 0 if incumbent else LEAVE_DEFAULT_TRIALS
        self.values = sorted({self.preferred, *grid.starting_values()})
        # Untried deals are all alike, so only the next one is a candidate.
        self.live_salts, self.waiting_salts = list(salts[:1]), list(salts[1:])
        self.confirming: Setting | None = None

    def advance(self, spent: float) -> bool:
        """Take one step, with this share of the budget gone. False ends the search."""
        fit = fit_level(self.grid, list(self.history.readings.values()), self.prior)
        posterior = Posterior(fit, self.grid, self.band, self.values, self.live_salts)
        patience = np.interp(spent, PLATEAU_PATIENCE, (1, 0))
        worth = PLATEAU_TRIALS * self.cost_model.effort * float(patience)
        costs = self.cost_model.costs(posterior, self.history, worth)
        if costs.trials.min() > worth + HOPELESS_TRIALS * self.cost_model.effort:
            going_on = self._sweep(posterior)
        else:
            setting = self._cheapest(posterior, costs, worth)
            going_on = self._play(setting, posterior, costs)
            self._split_gaps(setting, posterior)
        self._rotate_salts(costs)
        return going_on

    def _cheapest(self, posterior: Posterior, costs: ExpectedTrials, worth: float) -> Setting:
        distances = posterior.distances(self.preferred)
        totals = costs.trials + self.change_penalty * DISTANCE_TRIALS * distances
        totals += self.leaving_penalty * (distances > 0)
        if self.confirming and self.confirming.salt in posterior.salts:
            totals[posterior.index(self.confirming)] *= CONFIRMING_DISCOUNT
        totals += self.centre_worth * worth * posterior.off_centre
        totals[1:] += self.change_penalty * REDEAL_TRIALS
        row, column = divmod(_highest(-totals), len(posterior.values))
        return Setting(posterior.values[column], posterior.salts[row])

    def _play(self, setting: Setting, posterior: Posterior, costs: ExpectedTrials) -> bool:
        """Play whichever of the setting and its nudges would rule it out the soonest."""
        history, index = self.history, posterior.index(setting)
        promising = (
            posterior.in_rings[CONFIRM_RING][index] >= CONFIRM_CHANCE
            or setting in history.confirmations
            or history.explored_trials(setting) >= CONFIRM_AFTER_TRIALS
        )
        doubtful = costs.open[index] < 1 or not history.has_tried(setting.salt)
        if (promising or doubtful) and not history.allows(setting):
            return True
        if not self.can_confirm and posterior.in_band[index] > SURE:
            return False
        nudge_yields = costs.nudge_yields[:, *index]
        if not promising:
            history.explore(setting, EXPLORE_TRIALS)
        elif nudge_yields.max(initial=0) > NUDGE_MARGIN * costs.value_yield[index]:
            value = setting.value * self.grid.nudges()[_highest(nudge_yields)]
            nudged = Setting(self.grid.nearest(value), setting.salt)
            history.explore(nudged, max(NUDGE_TRIALS, history.explored_trials(nudged) // 2))
        elif not history.is_confirmed(setting):
            history.confirm(setting)
            self.confirming = setting
        elif 1 - posterior.in_band[index] > CLAIM_RISK and not history.is_overplayed(setting):
            history.explore(setting, EXPLORE_TRIALS)
        else:
            return False
        return True

    def _sweep(self, posterior: Posterior) -> bool:
        """The model sees no hope, but may be wrong: look in the widest gap, while one is wide."""
        tried = [value for value, _ in (*self.history.readings, *self.history.rejections)]
        offsets = posterior.positions[:, None] - self.grid.positions(np.array(tried))
        gaps = np.abs(offsets).min(axis=1, initial=1)
        if gaps.max() < SWEEP_GAP:
            return False
        setting = Setting(posterior.values[_highest(gaps)], posterior.salts[-1])
        if self.history.allows(setting):
            self.history.explore(setting, EXPLORE_TRIALS)
        return True

    def _split_gaps(self, setting: Setting, posterior: Posterior) -> None:
        """Add a value on either side of this one, if the rate strides over the middle there."""
        row, column = posterior.index(setting)
        offsets = posterior.rate[row] - self.band.middle
        for left in range(max(column - 1, 0), min(column + 1, len(offsets) - 1)):
            before, after = offsets[left : left + 2]
            between = self.grid.nearest(sum(posterior.values[left : left + 2]) / 2)
            strides = before * after < 0 and abs(before - after) > self.band.high - self.band.middle
            if strides and between not in self.values:
                insort(self.values, between)

    def _rotate_salts(self, costs: ExpectedTrials) -> None:
        """Once the newest deal has been tried, bring in another, in place of the costliest."""
        if not self.waiting_salts or not self.history.has_tried(self.live_salts[-1]):
            return
        if len(self.live_salts) == LIVE_SALTS:
            del self.live_salts[1 + _highest(costs.trials[1:-1].min(axis=1))]
        self.live_salts.append(self.waiting_salts.pop(0))


def _highest(scores: Floats) -> int:
    """The flat index of the best score, ignoring the last bits, which differ between machines."""
    return int(scores.astype(np.float32).argmax())
