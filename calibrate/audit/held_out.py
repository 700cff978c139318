"""How well each way of predicting players does on levels that it was not fitted to."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from calibrate.audit.evidence import Evidence, Floats, Mask
from calibrate.audit.model import VERB_DEVIATION, fit_model, fit_verb_offsets
from calibrate.audit.regression import regress
from calibrate.audit.result import HeldOutError

LEAST_LEVELS = 4
MOST_LEFT_OUT_SINGLY = 30
FOLDS = 10

# From a mask of the deals to learn from, to the rates of the other deals, by predictor's name.
Predictor = Callable[[Mask], dict[str, Floats]]


def held_out_errors(evidence: Evidence, predict: Predictor) -> dict[str, float]:
    """Each predictor's mean absolute error in clear rate. A level's deals are held out together."""
    levels = evidence.level_count
    if levels < LEAST_LEVELS:
        return {}
    # A shuffle keeps a verb that comes every tenth level from falling wholly into one fold.
    order = np.random.default_rng(0).permutation(levels)
    fold = order[evidence.group] % (levels if levels <= MOST_LEFT_OUT_SINGLY else FOLDS)
    misses: dict[str, Floats] = {}
    for held in np.unique(fold):
        for name, rate in predict(fold != held).items():
            miss = misses.setdefault(name, np.zeros(len(evidence)))
            miss[fold == held] = np.abs(rate - evidence.rate[fold == held])
    share = evidence.attempts / evidence.level_sums(evidence.attempts)[evidence.group]
    return {name: float(share @ miss / levels) for name, miss in misses.items()}


def compare_predictors(evidence: Evidence, walls: Mask, progress: Floats | None) -> HeldOutError:
    """Walls are not learned from, but must be predicted. `progress` has a column a measure."""

    def predict(training: Mask) -> dict[str, Floats]:
        learned = training & ~walls if (training & ~walls).any() else training
        known, unseen = evidence.only(learned), evidence.only(~training)
        offsets = fit_verb_offsets(known)
        log_odds = {
            "constant": np.full(len(unseen), _constant(known)),
            "verb_offset": offsets.predict(unseen),
            "model": fit_model(offsets).predict(unseen),
        }
        if progress is not None:
            model = fit_model(offsets, progress[learned])
            log_odds["model_with_progress"] = model.predict(unseen, progress[~training])
        return {"bot": unseen.bot_rate} | {name: expit(one) for name, one in log_odds.items()}

    return HeldOutError(**held_out_errors(evidence, predict))


def _constant(evidence: Evidence) -> float:
    ones, zeros = np.ones((len(evidence), 1)), np.zeros(len(evidence))
    return float(regress(evidence, ones, np.array([VERB_DEVIATION]), zeros, zeros).coefficients[0])
