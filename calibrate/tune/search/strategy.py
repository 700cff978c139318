"""Find a setting that puts one level in its band: fit the model, price the candidates, play one."""

from bisect import insort
from collections.abc import Sequence

import numpy as np

from calibrate.project.bands import Band
from calibrate.tune.search.axis import Axis, Floats
from calibrate.tune.search.conclusion import conclude
from calibrate.tune.search.model import Prior, fit_level
from calibrate.tune.search.notebook import Notebook
from calibrate.tune.search.outlook import CONFIRM_RING, Outlook
from calibrate.tune.search.pricing import EXPLORE_TRIALS, NUDGE_TRIALS, Prices, Tariff, can_confirm
from calibrate.tune.search.subject import Finding, Setting, Subject

# The model follows this many deals at once: the first, the newest and the best of the rest.
LIVE_SALTS = 5

# A level's budget. Every figure in trials below is stretched for a narrow band.
MAX_STEPS = 130
BUDGET_TRIALS = 8000
# What a plateau is worth at first. It falls to nothing by this share of the budget, which leaves
# the rest for getting into band at all.
PLATEAU_TRIALS = 14000
PLATEAU_PATIENCE = 0.7
# Above this price a level is given up, once no gap this wide is left between the values tried.
HOPELESS_TRIALS = 80000
SWEEP_GAP = 0.04

# Preferences, as prices: for leaving the first salt, and for moving across the whole axis.
REDEAL_TRIALS = 260
DISTANCE_TRIALS = 50
# Both are this much stronger for a shipped level, whose layout players know.
INCUMBENT_FACTOR = 20
# The discount on the confirmation under way. Without it, noise makes equal neighbours take turns.
LOYALTY = 0.65

# Confirmation teaches the model as much as exploration does, so it starts at a modest chance, or
# when exploring has not settled the matter.
CONFIRM_CHANCE = 0.4
CONFIRM_AFTER_TRIALS = 3 * EXPLORE_TRIALS
# A trial at the value counts towards confirming it too, so a nudge must yield this much more.
NUDGE_HANDICAP = 2.0
# In a band too narrow to confirm, the search ends at this chance of being inside.
SURE = 0.95


def search(
    subject: Subject,
    axis: Axis,
    band: Band,
    salts: Sequence[int],
    prior: Prior,
    incumbent: Setting | None = None,
) -> Finding:
    """Tune one level. `salts` are in order of preference, an incumbent's first."""
    run = _Search(Notebook(subject, band), axis, band, salts, prior, incumbent)
    for step in range(MAX_STEPS):
        spent = max(step / MAX_STEPS, run.notebook.trials / (BUDGET_TRIALS * run.tariff.effort))
        if spent >= 1 or not run.advance(spent):
            break
    return conclude(run.notebook, axis, band, prior, Setting(run.home, salts[0]))


class _Search:
    """The state of one level's search."""

    def __init__(
        self,
        notebook: Notebook,
        axis: Axis,
        band: Band,
        salts: Sequence[int],
        prior: Prior,
        incumbent: Setting | None,
    ) -> None:
        self.notebook, self.axis, self.band, self.prior = notebook, axis, band, prior
        self.tariff, self.can_confirm = Tariff(band), can_confirm(band)
        self.home = axis.nearest(incumbent.value) if incumbent else axis.default
        self.reluctance = self.tariff.effort * (INCUMBENT_FACTOR if incumbent else 1)
        self.values = sorted({self.home, *axis.grid()})
        # Untried deals are all alike, so only the next one is a candidate.
        self.live_salts, self.waiting_salts = list(salts[:1]), list(salts[1:])
        self.confirming: Setting | None = None

    def advance(self, spent: float) -> bool:
        """Take one step, with this share of the budget gone. False ends the search."""
        fit = fit_level(self.axis, list(self.notebook.readings.values()), self.prior)
        outlook = Outlook(fit, self.axis, self.band, self.values, self.live_salts)
        worth = PLATEAU_TRIALS * self.tariff.effort * max(0, 1 - spent / PLATEAU_PATIENCE)
        prices = self.tariff.prices(outlook, self.notebook, worth)
        if prices.trials.min() > worth + HOPELESS_TRIALS * self.tariff.effort:
            going_on = self._sweep(outlook)
        else:
            setting = self._cheapest(outlook, prices)
            going_on = self._pursue(setting, outlook, prices)
            self._split_gaps(setting, outlook)
        self._rotate_salts(prices)
        return going_on

    def _cheapest(self, outlook: Outlook, prices: Prices) -> Setting:
        totals = prices.trials + self.reluctance * DISTANCE_TRIALS * outlook.distances(self.home)
        if self.confirming and self.confirming.salt in outlook.salts:
            totals[outlook.index(self.confirming)] *= LOYALTY
        totals[1:] += self.reluctance * REDEAL_TRIALS
        row, column = divmod(_highest(-totals), len(outlook.values))
        return Setting(outlook.values[column], outlook.salts[row])

    def _pursue(self, setting: Setting, outlook: Outlook, prices: Prices) -> bool:
        """Play whichever of the setting and its nudges would rule it out the soonest."""
        notebook, index = self.notebook, outlook.index(setting)
        promising = (
            outlook.in_rings[CONFIRM_RING][index] >= CONFIRM_CHANCE
            or setting in notebook.confirmations
            or notebook.explored_trials(setting) >= CONFIRM_AFTER_TRIALS
        )
        doubtful = prices.open[index] < 1 or not notebook.has_tried(setting.salt)
        if (promising or doubtful) and not notebook.allows(setting):
            return True
        if not self.can_confirm and outlook.in_band[index] > SURE:
            return False
        nudge_yields = prices.nudge_yields[:, *index]
        if not promising:
            notebook.explore(setting, EXPLORE_TRIALS)
        elif nudge_yields.max(initial=0) > NUDGE_HANDICAP * prices.value_yield[index]:
            value = setting.value * self.axis.nudges()[_highest(nudge_yields)]
            nudged = Setting(self.axis.nearest(value), setting.salt)
            notebook.explore(nudged, max(NUDGE_TRIALS, notebook.explored_trials(nudged) // 2))
        elif notebook.is_confirmed(setting):
            return False
        else:
            notebook.confirm(setting)
            self.confirming = setting
        return True

    def _sweep(self, outlook: Outlook) -> bool:
        """The model sees no hope, but may be wrong: look in the widest gap, while one is wide."""
        tried = [value for value, _ in (*self.notebook.readings, *self.notebook.objections)]
        offsets = outlook.positions[:, None] - self.axis.positions(np.array(tried))
        gaps = np.abs(offsets).min(axis=1, initial=1)
        if gaps.max() < SWEEP_GAP:
            return False
        setting = Setting(outlook.values[_highest(gaps)], outlook.salts[-1])
        if self.notebook.allows(setting):
            self.notebook.explore(setting, EXPLORE_TRIALS)
        return True

    def _split_gaps(self, setting: Setting, outlook: Outlook) -> None:
        """Add a value on either side of this one, if the rate strides over the middle there."""
        row, column = outlook.index(setting)
        offsets = outlook.rate[row] - self.band.middle
        for left in range(max(column - 1, 0), min(column + 1, len(offsets) - 1)):
            before, after = offsets[left : left + 2]
            between = self.axis.nearest(sum(outlook.values[left : left + 2]) / 2)
            strides = before * after < 0 and abs(before - after) > self.band.high - self.band.middle
            if strides and between not in self.values:
                insort(self.values, between)

    def _rotate_salts(self, prices: Prices) -> None:
        """Once the newest deal has been tried, bring in another, in place of the dearest."""
        if not self.waiting_salts or not self.notebook.has_tried(self.live_salts[-1]):
            return
        if len(self.live_salts) == LIVE_SALTS:
            del self.live_salts[1 + _highest(prices.trials[1:-1].min(axis=1))]
        self.live_salts.append(self.waiting_salts.pop(0))


def _highest(scores: Floats) -> int:
    """The flat index of the best score, ignoring the last bits, which differ between machines."""
    return int(scores.astype(np.float32).argmax())
