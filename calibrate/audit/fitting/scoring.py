"""Whether the fitted bot predicts levels that it was not fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import expit

from calibrate.audit.correlation import CONFIDENCE
from calibrate.audit.evidence import Evidence, Floats, Indices
from calibrate.audit.fitting.result import Gain, HeldOut
from calibrate.audit.model import fit_verb_offsets

FOLDS = 5


class Misses(NamedTuple):
    """For each level, its attempts and each predictor's squared error times those attempts.

    So weighted, the error is a Brier score, which players who retry until they clear cannot bias.
    """

    attempts: Floats
    bot: Floats
    verb_offset: Floats
    fitted: Floats


def folds_of(evidence: Evidence) -> Indices:
    """A level's deals are held out together."""
    return np.random.default_rng(0).permutation(evidence.level_count)[evidence.group] % FOLDS


def misses_of(evidence: Evidence, fitted_rate: Floats, moved: Sequence[bool]) -> Misses:
    """`fitted_rate` has each of one verb's deals, played with parameters from the other folds.

    `moved` says for each fold whether those differ from the profile's.
    """
    folds, offset = folds_of(evidence), np.zeros(len(evidence))
    for fold in range(FOLDS):
        rival = fit_verb_offsets(evidence.only(folds != fold))
        # The offset would be too easy to beat if it were shrunk, or if it alone chased noise.
        if moved[fold] or rival.correction[0]:
            offset[folds == fold] = rival.offset[0]
    rates = evidence.bot_rate, expit(evidence.bot_log_odds + offset), fitted_rate
    squares = (evidence.attempts * (rate - evidence.rate) ** 2 for rate in rates)
    return Misses(*map(evidence.level_sums, (evidence.attempts, *squares)))


def held_out(*parts: Misses) -> HeldOut:
    misses = Misses(*map(np.concatenate, zip(*parts, strict=True)))
    return HeldOut(
        levels=len(misses.attempts),
        bot=_error(misses, misses.bot),
        verb_offset=_error(misses, misses.verb_offset),
        fitted=_error(misses, misses.fitted),
        over_bot=_gain(misses, misses.bot),
        over_verb_offset=_gain(misses, misses.verb_offset),
    )


def _error(misses: Misses, squares: Floats) -> float:
    return float(np.sqrt(squares.sum() / misses.attempts.sum()))


def _gain(misses: Misses, rival: Floats) -> Gain:
    """A paired t interval over levels on the squares, rescaled to the difference of their roots."""
    saved = (rival - misses.fitted) / misses.attempts.mean()
    saved /= (_error(misses, rival) + _error(misses, misses.fitted)) or 1
    reach = stats.t.ppf((1 + CONFIDENCE) / 2, len(saved) - 1) * stats.sem(saved)
    low, high = saved.mean() - reach, saved.mean() + reach
    return Gain(
        gain=saved.mean(),
        interval=(low, high),
        verdict="better" if low > 0 else "worse" if high < 0 else "undecided",
    )
