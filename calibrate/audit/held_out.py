"""How well each way of predicting players does on levels that it was not fitted to."""

from collections import defaultdict

import numpy as np
from scipy.special import expit

from calibrate.audit.counts import Counts, Floats, Mask
from calibrate.audit.model import VERB_DEVIATION, fit_model, fit_verb_offsets
from calibrate.audit.regression import regress
from calibrate.audit.result import HeldOutError

LEAST_LEVELS = 4
MOST_LEFT_OUT_SINGLY = 30
FOLDS = 10


def compare_predictors(counts: Counts, walls: Mask, progress: Floats | None) -> HeldOutError:
    """Each predictor's mean absolute error in clear rate. `progress` has a column a measure.

    A level's deals are held out together. Walls are not learned from, but must be predicted.
    """
    levels = counts.level_count
    if levels < LEAST_LEVELS:
        return HeldOutError()
    folds = counts.folds(levels if levels <= MOST_LEFT_OUT_SINGLY else FOLDS)
    share = counts.attempts / counts.level_sums(counts.attempts)[counts.group] / levels
    errors = defaultdict(float, bot=float(share @ np.abs(counts.bot_rate - counts.rate)))
    for held in np.unique(folds)[:, None] == folds:
        learned = ~held & ~walls if (~held & ~walls).any() else ~held
        known, unseen = counts.only(learned), counts.only(held)
        offsets = fit_verb_offsets(known)
        log_odds = {
            "constant": _constant(known),
            "verb_offset": offsets.predict(unseen),
            "model": fit_model(offsets).predict(unseen),
        }
        if progress is not None:
            model = fit_model(offsets, progress[learned])
            log_odds["model_with_progress"] = model.predict(unseen, progress[held])
        for name, predicted in log_odds.items():
            errors[name] += float(share[held] @ np.abs(expit(predicted) - unseen.rate))
    return HeldOutError(**errors)


def _constant(counts: Counts) -> Floats:
    ones, zeros = np.ones((len(counts), 1)), np.zeros(len(counts))
    return regress(counts, ones, np.array([VERB_DEVIATION]), zeros, zeros).coefficients
