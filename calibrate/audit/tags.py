"""Blind spots: tags that players find much harder or easier than the bot does."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from calibrate.audit.evidence import Floats, Mask
from calibrate.audit.model import Model
from calibrate.audit.walls import FALSE_ALARM_CHANCE

# In log-odds: ten points at a rate of 50%. A huge drop makes any smaller effect significant too.
LEAST_EFFECT = 0.4


class TagTests(NamedTuple):
    """An entry for each of the model's tags. `adjusted_p` allows for how many were tested."""

    effect: Floats
    error: Floats
    adjusted_p: Floats
    blind: Mask


def weigh_tags(model: Model) -> TagTests:
    from statsmodels.stats.multitest import multipletests

    terms = slice(1, 1 + len(model.tags))
    effect, error = model.estimates[terms], model.standard_errors()[terms]
    # The spread of the levels is itself an estimate, and a rough one on few levels.
    chance = 2 * stats.t.sf(np.abs(effect / error), max(model.fit.freedom, 1))
    adjusted = multipletests(chance, method="bonferroni")[1] if len(chance) else chance
    blind = (adjusted < FALSE_ALARM_CHANCE) & (np.abs(effect) >= LEAST_EFFECT)
    return TagTests(effect, error, adjusted, blind)
