"""Bisection and Optuna as level tuners, with the same salts and guards as this tool's search.

Each only proposes settings. How a setting is measured, and how trials are shared, is common.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import optuna
from scipy.special import betainc

from calibrate.stats.band import Band
from calibrate.tune.search import LevelSimulator, LeverGrid, Setting
from calibrate.tune.search.strategy import BUDGET_TRIALS

# Left to stop by itself, a rival takes the first setting that reads in band over this many trials.
FULL_READING_TRIALS = 120
# Given a number of trials to spend, it calls a level in band when the chance of that is this high.
CLAIM_CHANCE = 0.95
MOST_HALVINGS = 6

# Yields settings, and is sent how far each cleared above the middle of the band, or None if the
# guards refused it.
Proposals = Generator[Setting, float | None, None]


class CountedLevel(LevelSimulator, Protocol):
    band: Band

    @property
    def trials(self) -> int:
        """All that were played so far, the guards' included."""


class Choice(NamedTuple):
    """What a tuner would ship, if anything, and whether it says that this is in band."""

    setting: Setting | None
    claims_band: bool


def bisection(grid: LeverGrid, salts: Sequence[int], _: int, *, steps_to_an_end: int) -> Proposals:
    """Bisect on one salt after another."""
    for salt in salts:
        yield from _bisect(grid, salt, steps_to_an_end)


def _bisect(grid: LeverGrid, salt: int, steps_to_an_end: int) -> Proposals:
    """Walk from the default until the band is crossed, first as if higher were harder."""
    if (at_default := (yield Setting(grid.default, salt))) is None:
        return
    too_easy = at_default > 0
    for end in (grid.high, grid.low) if too_easy else (grid.low, grid.high):
        near = grid.default
        for step in range(1, steps_to_an_end + 1):
            far = grid.nearest(grid.default + (end - grid.default) * step / steps_to_an_end)
            if (offset := (yield Setting(far, salt))) is None:
                break
            if (offset > 0) != too_easy:
                yield from _halve(grid, salt, *((near, far) if too_easy else (far, near)))
                return
            near = far


def _halve(grid: LeverGrid, salt: int, too_easy: float, too_hard: float) -> Proposals:
    for _ in range(MOST_HALVINGS):
        middle = grid.nearest((too_easy + too_hard) / 2)
        if (offset := (yield Setting(middle, salt))) is None:
            return
        too_easy, too_hard = (middle, too_hard) if offset > 0 else (too_easy, middle)


def tpe_per_salt(
    grid: LeverGrid, salts: Sequence[int], seed: int, *, settings_a_salt: int, random_settings: int
) -> Proposals:
    """A new study for each salt, which is left at once if the guards refuse its default."""
    for salt in salts:
        study = _study(grid, seed * len(salts) + salt, random_settings)
        for number in range(settings_a_salt):
            trial = study.ask()
            offset = yield Setting(_suggest_value(trial, grid), salt)
            if offset is None and number == 0:
                break
            study.tell(trial, _loss(offset))


def tpe_over_salts(
    grid: LeverGrid, salts: Sequence[int], seed: int, *, random_settings: int
) -> Proposals:
    """One study, in which the salt is a parameter."""
    study = _study(grid, seed, random_settings)
    while True:
        trial = study.ask()
        salt = trial.suggest_categorical("salt", salts)
        study.tell(trial, _loss((yield Setting(_suggest_value(trial, grid), salt))))


def _study(grid: LeverGrid, seed: int, random_settings: int) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=random_settings)
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial({"value": grid.default})
    return study


def _suggest_value(trial: optuna.Trial, grid: LeverGrid) -> float:
    return grid.nearest(trial.suggest_float("value", grid.low, grid.high))


def _loss(offset: float | None) -> float:
    return 1 if offset is None else abs(offset)


@dataclass(frozen=True)
class Rival:
    """A way to propose settings, and to measure them.

    A setting is played in batches until its rate lies more than `patience` standard errors outside
    the middle half of the band. So a bad one costs one batch, and a good one is ever surer.
    With a `plateau_weight`, a setting that is surely in band has its nudges played too, and that
    share of its merit depends on them.
    """

    propose: Callable[[LeverGrid, Sequence[int], int], Proposals]
    batch_trials: int
    patience: float
    plateau_weight: float = 0

    def until_it_stops(
        self, levels: Sequence[CountedLevel], grid: LeverGrid, salts: Sequence[int]
    ) -> list[Choice]:
        """Leave each level at its first full reading in band, or at the search's own limit."""
        choices = []
        for run in replace(self, plateau_weight=0)._runs(levels, grid, salts):
            while run.can_go_on and not run.reads_in_band:
                run.play_a_batch()
            setting = run.setting if run.reads_in_band else run.best().setting
            choices.append(Choice(setting, run.reads_in_band))
        return choices

    def within(
        self, trials: float, levels: Sequence[CountedLevel], grid: LeverGrid, salts: Sequence[int]
    ) -> list[Choice]:
        """Share `trials` a level among all: a batch goes where most doubt is left for its cost."""
        runs, left = self._runs(levels, grid, salts), trials * len(levels)
        queue = [(-math.inf, index) for index in range(len(runs))]
        while queue and left > 0:
            _, index = heapq.heappop(queue)
            run, before = runs[index], levels[index].trials
            run.play_a_batch()
            left -= levels[index].trials - before
            if run.can_go_on:
                heapq.heappush(queue, (-run.doubt / max(1, levels[index].trials), index))
        return [run.best() for run in runs]

    def _runs(
        self, levels: Sequence[CountedLevel], grid: LeverGrid, salts: Sequence[int]
    ) -> list["_LevelRun"]:
        return [
            _LevelRun(self, level, grid, self.propose(grid, salts, seed))
            for seed, level in enumerate(levels)
        ]


class _LevelRun:
    """One rival's work on one level."""

    def __init__(
        self, rival: Rival, level: CountedLevel, grid: LeverGrid, proposals: Proposals
    ) -> None:
        self._rival, self._level, self._grid, self._proposals = rival, level, grid, proposals
        self._trials: Counter[Setting] = Counter()
        self._chances_in_band: dict[Setting, float] = {}
        self._merits: dict[Setting, float] = {}
        self.setting: Setting | None = next(proposals)
        self.reads_in_band = False

    @property
    def can_go_on(self) -> bool:
        return self.setting is not None and self._level.trials < BUDGET_TRIALS

    @property
    def doubt(self) -> float:
        return 1 - max(self._merits.values(), default=0)

    def best(self) -> Choice:
        """The setting of most merit, of those that pass the guards in full."""
        for setting in sorted(self._merits, key=self._merits.__getitem__, reverse=True):
            if not self._level.final_rejection(setting):
                return Choice(setting, self._chance(setting) >= CLAIM_CHANCE)
        return Choice(None, claims_band=False)

    def play_a_batch(self) -> None:
        setting, level, band = self.setting, self._level, self._level.band
        assert setting is not None
        is_full = self._trials[setting] + self._rival.batch_trials >= FULL_READING_TRIALS
        if level.final_rejection(setting) if is_full else level.rejection(setting):
            self._merits.pop(setting, None)
            self._move_on(None)
            return
        played = setting
        if self._rival.plateau_weight and self._chance(setting) >= CLAIM_CHANCE:
            played = min(setting, *self._nudged(setting), key=self._chance)
        rate = self._read_further(played)
        self._merits[setting] = self._merit(setting)
        aim = band.inner_half if played == setting else band
        error = math.sqrt(band.middle * (1 - band.middle) / self._trials[played])
        if abs(aim.miss(rate)) > self._rival.patience * error:
            self._move_on(rate - band.middle)
        else:
            self.reads_in_band = is_full and not band.miss(rate)

    def _read_further(self, setting: Setting) -> float:
        self._trials[setting] += self._rival.batch_trials
        trials = self._trials[setting]
        clears = self._level.explore(setting, trials)
        below_low, below_high = betainc(clears + 1, trials - clears + 1, self._level.band)
        self._chances_in_band[setting] = float(below_high - below_low)
        return clears / trials

    def _chance(self, setting: Setting) -> float:
        """The chance that it is in band, from a flat prior."""
        return self._chances_in_band.get(setting, self._level.band.high - self._level.band.low)

    def _merit(self, setting: Setting) -> float:
        nudges_hold = math.prod(map(self._chance, self._nudged(setting)))
        return self._chance(setting) * (1 - self._rival.plateau_weight * (1 - nudges_hold))

    def _nudged(self, setting: Setting) -> list[Setting]:
        values = (self._grid.nearest(setting.value * nudge) for nudge in self._grid.nudges())
        return [Setting(value, setting.salt) for value in values]

    def _move_on(self, offset: float | None) -> None:
        self.reads_in_band = False
        try:
            self.setting = self._proposals.send(offset)
        except StopIteration:
            self.setting = None
