"""Optuna as a tuner of several levers, with the same salts and trials as this tool's search.

It is given what a careful user would give it: each level starts from the last one's best setting,
a poor setting costs one batch, a repeated layout costs nothing, and trials go where doubt is left.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import optuna
from scipy.special import betainc

from benchmarks.levers_games import LeverGame
from benchmarks.rival_tuners import CLAIM_CHANCE
from calibrate.games import Deal, Trials
from calibrate.measure.series import NO_TRIALS, Purpose, Series, joined
from calibrate.plan import LevelPlan
from calibrate.tune.joint import Point
from calibrate.tune.searches import grid_of

RANDOM_SETTINGS = 6
WORST_LOSS = 20.0
# Settings that cost no trial, since they were tried or are taken, are proposed this often at most.
MOST_FREE_PROPOSALS = 200


class Pick(NamedTuple):
    """What a tuner ships for one level, and whether it says that every target is met."""

    deal: Deal
    is_claimed: bool


@dataclass(frozen=True)
class OptunaTuner:
    """A setting gets further batches while its chance of meeting everything is over `patience`."""

    batch_trials: int
    patience: float
    multivariate: bool

    def tune(self, game: LeverGame, levels: Sequence[LevelPlan], trials: float) -> list[Pick]:
        """Spend `trials` a level: half in order, and the rest on the levels still in doubt."""
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        studies: list[_LevelStudy] = []
        for level in levels:
            studies.append(study := _LevelStudy(self, game, level, studies))
            while study.is_open and study.played < trials / 2:
                study.play_a_batch()
        while sum(study.played for study in studies) < trials * len(levels):
            if not (doubtful := [study for study in studies if study.can_go_on]):
                break
            max(doubtful, key=lambda study: (1 - study.chance) / (1 + study.played)).play_a_batch()
        return [Pick(one.deal(one.best), one.chance >= CLAIM_CHANCE) for one in studies]


class _LevelStudy:
    def __init__(
        self, tuner: OptunaTuner, game: LeverGame, level: LevelPlan, all_: list["_LevelStudy"]
    ) -> None:
        self._tuner, self._game, self._level, self._all = tuner, game, level, all_
        sampler = optuna.samplers.TPESampler(
            seed=level.number, n_startup_trials=RANDOM_SETTINGS, multivariate=tuner.multivariate
        )
        self._study = optuna.create_study(sampler=sampler)
        self.best: Point = Point(all_[-1].best.values if all_ else level.values, 0)
        names = [lever.name for lever in level.levers]
        for salt in level.salts()[:3]:
            self._study.enqueue_trial(dict(zip(names, self.best.values, strict=True), salt=salt))
        self._trials: dict[Point, Trials] = {}
        self._merits: dict[Point, tuple[float, float]] = {}
        self._asked: tuple[optuna.Trial, Point] | None = None
        self._free_proposals = 0
        self.played, self.chance, self.layout = 0, 0.0, self._layout(self.best)

    @property
    def can_go_on(self) -> bool:
        return self._free_proposals < MOST_FREE_PROPOSALS

    @property
    def is_open(self) -> bool:
        return self.can_go_on and self.chance < CLAIM_CHANCE

    def deal(self, point: Point) -> Deal:
        return self._level.deal_at(*point)

    def play_a_batch(self) -> None:
        trial, point = self._asked = self._asked or self._ask()
        if self._is_taken(point):
            self._free_proposals += 1
            self._tell(trial, WORST_LOSS)
            return
        earlier = self._trials.get(point, NO_TRIALS)
        series = Series.of(self.deal(point), Purpose.SEARCH, self._level.profile)
        start = len(earlier.outcomes)
        batch = self._game.play(series.request(start, start + self._tuner.batch_trials))
        trials = self._trials[point] = joined(earlier, batch)
        self.played += len(batch.outcomes)
        chance, loss = _chance_of_all(self._level, trials), _loss(self._level, trials)
        self._merits[point] = chance, -loss
        ranked = sorted(self._merits, key=self._merits.__getitem__, reverse=True)
        self.best = next(one for one in ranked if not self._is_taken(one))
        self.chance, self.layout = self._merits[self.best][0], self._layout(self.best)
        # A setting that stays doubtful for long is near an edge, so ever more is asked of it.
        if chance < min(self._tuner.patience + start / 1000, CLAIM_CHANCE):
            self._tell(trial, loss)

    def _ask(self) -> tuple[optuna.Trial, Point]:
        trial, values = self._study.ask(), []
        for lever in self._level.levers:
            low, high = lever.span
            values.append(
                grid_of(lever).nearest(trial.suggest_float(lever.name, low, high, log=low > 0))
            )
        return trial, Point(tuple(values), trial.suggest_categorical("salt", self._level.salts()))

    def _tell(self, trial: optuna.Trial, loss: float) -> None:
        self._study.tell(trial, loss)
        self._asked = None

    def _layout(self, point: Point) -> str | None:
        return self._game.inspect(self.deal(point)).layout

    def _is_taken(self, point: Point) -> bool:
        return self._layout(point) in {other.layout for other in self._all if other is not self}


def _chance_of_all(level: LevelPlan, trials: Trials) -> float:
    """From flat priors on the clear rate, and on the share of runs beyond each edge."""
    clears, count = trials.clears, len(trials.outcomes)
    chance = float(np.diff(betainc(clears + 1, count - clears + 1, level.band))[0])
    for target in level.targets:
        values = np.array(target.metric.values(trials))
        beyond = np.array([sum(values < target.range[0]), sum(values > target.range[1])])
        chance *= max(0, betainc(beyond + 1, len(values) - beyond + 1, 0.5).sum() - 1)
    return chance


def _loss(level: LevelPlan, trials: Trials) -> float:
    """The distances from the middle half of each range, in widths. Progress breaks a tie at 0%."""
    band, rate = level.band, trials.clears / len(trials.outcomes)
    loss = 0.0
    if band.high - band.low < 1:
        loss += abs(band.inner_half.miss(rate)) / (band.high - band.low)
        loss += 0 if rate else 1 - float(np.mean(trials.progress or 0))
    for target in level.targets:
        (low, high), values = target.range, target.metric.values(trials)
        off = abs(np.median(values) - (low + high) / 2) / (high - low) if values else 2
        loss += math.log1p(max(0, off - 0.25))
    return loss
