"""Find a setting that puts one level in its band: fit the model, price the candidates, play one."""

from bisect import insort
from collections.abc import Sequence

import numpy as np

from calibrate.project.bands import Band
from calibrate.tune.search.axis import Axis, Floats
from calibrate.tune.search.conclusion import conclude
from calibrate.tune.search.model import Prior, fit_level
from calibrate.tune.search.notebook import Notebook
from calibrate.tune.search.outlook import Outlook
from calibrate.tune.search.pricing import EXPLORE_TRIALS, NUDGE_TRIALS, Prices, Tariff
from calibrate.tune.search.subject import Finding, Setting, Subject

DEFAULT_SALTS = 32
MAX_STEPS = 130
BUDGET_TRIALS = 6000
PLATEAU_WORTH = 4000
PLATEAU_PATIENCE = 0.7
HOPELESS_PRICE = 15000
REDEAL_PRICE = 350
DISTANCE_PRICE = 50
INCUMBENT_FACTOR = 7
LOYALTY = 0.8
CONFIRM_CHANCE = 0.4
LIVE_SALTS = 5
SWEEP_GAP = 0.04
SURE = 0.95
SPLIT = 0.5
NUDGE_RATIO = 1.0
REACH = 1.0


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
        self.tariff = Tariff(band)
        self.home = axis.nearest(incumbent.value) if incumbent else axis.default
        self.reluctance = self.tariff.effort * (INCUMBENT_FACTOR if incumbent else 1)
        self.values = sorted({self.home, *axis.grid()})
        # Untried deals are all alike, so only the next one is a candidate.
        self.live_salts, self.waiting_salts = list(salts[:1]), list(salts[1:])
        self.confirming: Setting | None = None

    def advance(self, spent: float) -> bool:
        """Take one step, with this share of the budget gone. False means that the search is over."""
        fit = fit_level(self.axis, list(self.notebook.readings.values()), self.prior)
        outlook = Outlook(fit, self.axis, self.band, self.values, self.live_salts)
        if not self.tariff.can_confirm and outlook.in_band.max() > SURE:
            return False
        worth = PLATEAU_WORTH * self.tariff.effort * max(0, 1 - spent / PLATEAU_PATIENCE)
        prices = self.tariff.prices(outlook, self.notebook, worth)
        if prices.trials.min() > HOPELESS_PRICE * self.tariff.effort:
            going_on = self._sweep(outlook)
        else:
            setting = self._cheapest(outlook, prices)
            going_on = self._pursue(setting, outlook, prices)
            self._split_gaps(setting, outlook)
        self._rotate_salts(prices)
        return going_on

    def _cheapest(self, outlook: Outlook, prices: Prices) -> Setting:
        totals = prices.trials + self.reluctance * DISTANCE_PRICE * outlook.distances(self.home)
        if self.confirming and self.confirming.salt in outlook.salts:
            totals[outlook.index(self.confirming)] *= LOYALTY
        totals[1:] += self.reluctance * REDEAL_PRICE
        row, column = divmod(_highest(-totals), len(outlook.values))
        return Setting(outlook.values[column], outlook.salts[row])

    def _pursue(self, setting: Setting, outlook: Outlook, prices: Prices) -> bool:
        """Play whichever of the setting and its nudges would rule it out the soonest."""
        notebook, index = self.notebook, outlook.index(setting)
        promising = (
            outlook.in_rings[-2][index] >= CONFIRM_CHANCE
            or setting in notebook.confirmations
            or notebook.explored_trials(setting) >= 3 * EXPLORE_TRIALS
        )
        doubtful = prices.open[index] < 1 or not notebook.has_tried(setting.salt)
        if (promising or doubtful) and not notebook.allows(setting):
            return True
        nudge_yields = prices.nudge_yields[:, *index]
        if not promising:
            notebook.explore(setting, EXPLORE_TRIALS)
        elif nudge_yields.max(initial=0) > NUDGE_RATIO * prices.value_yield[index]:
            value = setting.value * (1 + REACH * (self.axis.nudges()[_highest(nudge_yields)] - 1))
            nudged = Setting(self.axis.nearest(value), setting.salt)
            notebook.explore(nudged, max(NUDGE_TRIALS, notebook.explored_trials(nudged) // 2))
        elif setting in notebook.confirmed():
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
        """Where the rate strides over the band's middle beside this setting, add a value between."""
        row, column = outlook.index(setting)
        offsets = outlook.rate[row] - self.band.middle
        for left in range(max(column - 1, 0), min(column + 1, len(offsets) - 1)):
            before, after = offsets[left : left + 2]
            between = self.axis.nearest(sum(outlook.values[left : left + 2]) / 2)
            strides = before * after < 0 and abs(before - after) > SPLIT * (
                self.band.high - self.band.low
            )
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
