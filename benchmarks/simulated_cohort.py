"""Simulated players with a known truth, for the benchmarks and tests of `players` and `forecast`.

They are synthetic: each outcome is drawn from a stated chance, and no game is played.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

Floats = NDArray[np.float64]
Draw = Callable[[np.random.Generator, int], Floats]

OPENING = pd.Timestamp("2026-03-01")
PLAYERS_FOR_THE_TRUTH = 100_000


@dataclass(frozen=True)
class People:
    """`temper` multiplies a player's chances of quitting. `dull` levels lose more after a clear."""

    skill: Draw = lambda dice, size: dice.normal(0, 0.9, size)
    temper: Draw = lambda _, size: np.ones(size)
    break_days: Draw = lambda dice, size: dice.uniform(0.3, 2, size)
    practice: float = 0.1
    quit_per_failure: float = 0.01
    quit_after_clear: float = 0.004
    dull: tuple[int, ...] = ()
    quit_after_dull: float = 0.08
    share_of_breaks: float = 0.07
    days: float = 30

    def attempts(self, ease: Floats, players: int, seed: int) -> pd.DataFrame:
        """An export of `days`. Players join throughout, so it cuts off many who have not quit."""
        dice = np.random.default_rng(seed)
        day, parts = dice.uniform(0, self.days, players), []
        for who, level, cleared in self._play(ease, players, dice):
            rests = dice.random(len(who)) < self.share_of_breaks
            day[who] += np.where(rests, self.break_days(dice, len(who)), 0.001)
            parts.append((who, day[who], level + 1, cleared))
        columns = map(np.concatenate, zip(*parts, strict=True))
        rows = pd.DataFrame(dict(zip(("player", "day", "level", "outcome"), columns, strict=True)))
        rows = rows[rows["day"] <= self.days].reset_index(drop=True)
        when = OPENING + pd.to_timedelta((rows.pop("day") * 86_400).round().astype(int), unit="s")
        return rows.assign(time=when, outcome=rows["outcome"].astype(int))

    def truth(self, ease: Floats) -> dict[str, Floats]:
        """By level, under the names that `players` gives them."""
        dice, size = np.random.default_rng(0), len(ease)
        clears, tries_of_clears = np.zeros((2, size))
        here = np.zeros(PLAYERS_FOR_THE_TRUTH)
        furthest = np.zeros(PLAYERS_FOR_THE_TRUTH, int)
        for who, level, cleared in self._play(ease, PLAYERS_FOR_THE_TRUTH, dice):
            here[who], furthest[who] = here[who] + 1, level
            clears += np.bincount(level, cleared, size)
            tries_of_clears += np.bincount(level, here[who] * cleared, size)
            here[who[cleared]] = 0
        came = np.bincount(furthest, minlength=size)[::-1].cumsum()[::-1]
        skill = self.skill(dice, PLAYERS_FOR_THE_TRUTH)
        exported = self.attempts(ease, PLAYERS_FOR_THE_TRUTH, 0)
        return {
            # The raw rate is that of an export, which cuts off the slow players soonest.
            "rate": exported.groupby("level")["outcome"].mean().to_numpy(),
            "cohort_rate": np.array([expit(one + skill).mean() for one in ease]),
            "attempts_to_clear": tries_of_clears / clears,
            "never_clear": 1 - clears / came,
            "reach": came / PLAYERS_FOR_THE_TRUTH,
        }

    def _play(
        self, ease: Floats, players: int, dice: np.random.Generator
    ) -> Iterator[tuple[NDArray[np.int_], NDArray[np.int_], NDArray[np.bool_]]]:
        """Round by round: who made an attempt, on which level from 0, and whether it cleared."""
        skill, temper = self.skill(dice, players), self.temper(dice, players)
        who, (level, failures) = np.arange(players), np.zeros((2, players), int)
        is_dull = np.isin(np.arange(len(ease)) + 1, self.dull)
        after_clear = np.where(is_dull, self.quit_after_dull, self.quit_after_clear)
        while len(who):
            log_odds = ease[level] + skill[who] + self.practice * np.minimum(failures, 4)
            cleared = dice.random(len(who)) < expit(log_odds)
            yield who, level, cleared
            failures = np.where(cleared, 0, failures + 1)
            after_failure = self.quit_per_failure * np.minimum(failures, 12)
            quits = np.where(cleared, after_clear[level], after_failure)
            level = level + cleared
            stays = (dice.random(len(who)) >= quits * temper[who]) & (level < len(ease))
            who, level, failures = who[stays], level[stays], failures[stays]


SHAPES = {
    "normal skill": People(),
    "two kinds of player": People(
        skill=lambda dice, size: (
            dice.normal(0, 0.4, size) + np.where(dice.random(size) < 0.3, 1.4, -0.6)
        )
    ),
    "a tail of experts, and more practice": People(
        skill=lambda dice, size: dice.exponential(1, size) - 1, practice=0.3
    ),
    "tempers differ, and long breaks": People(
        temper=lambda dice, size: dice.gamma(1, 1, size),
        break_days=lambda dice, size: dice.lognormal(-0.5, 0.8, size),
    ),
}


def some_levels(count: int, seed: int) -> Floats:
    """Log-odds that fall along the game, with some scatter."""
    return np.linspace(1.3, -0.2, count) + np.random.default_rng(seed).normal(0, 0.5, count)
