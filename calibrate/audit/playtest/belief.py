"""How unsure the audit's model is of each level, and how much an observation would settle."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from calibrate.audit.analysis import Analysis
from calibrate.audit.counts import Floats

# Standard deviations in log-odds, for what no telemetry has shown.
USUAL_VERB_GAP = 0.6
USUAL_GAIN_GAP = 0.25
USUAL_TAG_EFFECT = 0.4
USUAL_LEVEL_EFFECT = 0.4
USUAL_SKILL = 0.5
GAIN_TERM = 0
# A few levels, or a few attempts on each, often show no spread where there is some.
LEAST_LEVEL_EFFECT = 0.2
LEVELS_TO_MEASURE_SPREAD = 10


@dataclass
class LevelBelief:
    """Players' log-odds on a level = `mean` + `loading` × the shared terms + an error of its own.

    The terms are normal about 0 with `covariance`, and the errors have the variances `own`. The
    level effects never enter a matrix, so the cost of an observation is linear in the levels.
    """

    mean: Floats
    loading: Floats
    covariance: Floats
    own: Floats
    shared_at_first: Floats

    @classmethod
    def of(cls, levels: pd.DataFrame, analysis: Analysis | None) -> Self:
        """`levels` is indexed by number, and has `verb`, `tags` and `bot_log_odds` as they ship."""
        bot = levels["bot_log_odds"]
        tags = pd.get_dummies(levels["tags"].explode()).groupby(level=0, sort=False).max()
        loading = np.column_stack(
            [
                USUAL_GAIN_GAP * (bot - bot.groupby(levels["verb"]).transform("median")),
                USUAL_VERB_GAP * pd.get_dummies(levels["verb"]).to_numpy(float),
                USUAL_TAG_EFFECT * tags.to_numpy(float),
            ]
        )
        own = np.full(len(levels), USUAL_LEVEL_EFFECT**2)
        mean, shared = bot.to_numpy(float, copy=True), np.sum(loading**2, axis=1)
        belief = cls(mean, loading, np.eye(loading.shape[1]), own, shared)
        if analysis and analysis.model:
            fit = analysis.model.fit
            if fit.counts.level_count >= LEVELS_TO_MEASURE_SPREAD:
                own[:] = max(fit.spread, LEAST_LEVEL_EFFECT**2)
            played = pd.Index(analysis.totals.deals["level"].iloc[fit.counts.row])
            places = levels.index.get_indexer(played).tolist()
            gaps = fit.observed.value - fit.counts.bot_log_odds
            group = belief.add_group(fit.counts.player_count or fit.counts.attempts.max())
            for place, gap, noise in zip(
                places, gaps, fit.observed.variance + fit.noise, strict=True
            ):
                # A level on which the game failed has no place.
                if place >= 0:
                    belief.observe(place, group, noise, bot.iloc[place] + gap - belief.mean[place])
        return belief

    def add_group(self, people: float) -> int:
        """A term for the mean skill of some players, which all of their results share."""
        self.loading = np.pad(self.loading, ((0, 0), (0, 1)))
        self.covariance = np.pad(self.covariance, (0, 1))
        self.covariance[-1, -1] = USUAL_SKILL**2 / people
        return len(self.covariance) - 1

    @property
    def variance(self) -> Floats:
        return np.asarray(np.sum(self.loading @ self.covariance * self.loading, axis=1) + self.own)

    def error_once_corrected(self, move_squared: Floats) -> Floats:
        """The variance of players' log-odds about their aim, once a level has moved so far.

        An error in the gain grows with the move. And the audit shrinks what it learns of the
        shared terms by a standard error, which doubles that part of the variance.
        """
        shared = self.variance - self.own
        learned = np.clip(1 - shared / self.shared_at_first, 0, 1)
        gain = USUAL_GAIN_GAP**2 * self.covariance[GAIN_TERM, GAIN_TERM]
        return np.asarray(self.own + shared * (1 + learned) + gain * move_squared)

    def rates(self, nodes: Floats) -> Floats:
        """One player's clear rate, with a row for each of `nodes` of a standard normal."""
        return expit(self.mean + nodes[:, None] * np.sqrt(self.variance + USUAL_SKILL**2))

    def error_removed(
        self, group: int, noise: Floats, worth: Floats, move_squared: Floats
    ) -> Floats:
        """For each level that `group` might play, the fall in all errors, weighted by `worth`."""
        seen = self.loading.copy()
        seen[:, group] += 1
        pull = seen @ self.covariance
        of_terms = 2 * self.loading.T * worth @ self.loading
        of_terms[GAIN_TERM, GAIN_TERM] += USUAL_GAIN_GAP**2 * worth @ move_squared
        of_all = np.sum(pull @ of_terms * pull, axis=1)
        of_itself = worth * self.own * (self.own + 2 * np.sum(pull * self.loading, axis=1))
        return np.asarray((of_all + of_itself) / (np.sum(pull * seen, axis=1) + self.own + noise))

    def observe(self, level: int, group: int, noise: float, surprise: float = 0) -> None:
        """Kalman's update. The variances do not depend on the result, so they are known before.

        `mean` is for costs, and for those these players are taken to be typical.
        """
        seen = self.loading[level].copy()
        seen[group] += 1
        pull, alone = self.covariance @ seen, self.own[level] + noise
        total, kept = seen @ pull + alone, noise / alone
        self.mean += self.loading @ pull * surprise / total
        self.mean[level] += self.own[level] * surprise / total
        self.covariance -= np.outer(pull, pull) / total
        self.loading[level] -= (1 - kept) * seen
        self.own[level] *= kept
