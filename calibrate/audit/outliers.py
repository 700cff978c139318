"""What stands out from chance: deals where players are stuck or cannot play at all, and tags."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import betainc, expit, softmax

from calibrate.audit.counts import Counts, Floats, Mask
from calibrate.audit.model import ClearRateModel, fit_model, fit_verb_offsets

# The chance that an audit of players who match the bot names any wall. Blind spots get as much.
FALSE_ALARM_CHANCE = 0.02
TIMES_THE_ATTEMPTS = 3
# In log-odds: ten points at a rate of 50%. Enough data makes any smaller effect significant too.
LEAST_TAG_EFFECT = 0.4
_NORMAL = np.linspace(-8, 8, 321)
_NORMAL_MASS = softmax(-(_NORMAL**2) / 2)


class Walls(NamedTuple):
    """For each deal: whether it is a wall, the rate expected, and the chance of doing so badly."""

    found: Mask
    expected_rate: Floats
    chance: Floats


def find_walls(counts: Counts) -> Walls:
    """Suspects are judged by a model fitted without them, so that one wall cannot hide another."""
    model = fit_model(fit_verb_offsets(counts))
    suspects = _judge(counts, model, spread=0)
    if not suspects.found.any() or suspects.found.all():
        return suspects._replace(found=np.zeros_like(suspects.found))
    model = fit_model(fit_verb_offsets(counts.only(~suspects.found)))
    walls = _judge(counts, model, model.fit.spread)
    return walls._replace(found=walls.found & suspects.found)


def find_unplayable(counts: Counts, no_progress: Mask) -> Mask:
    """Deals on which no attempt got anywhere, where the bot's rate says that one should have.

    A whole verb with no progress is also tested as one, since each level may have few attempts.
    """
    failures = counts.bot_trials - counts.bot_clears
    independent, verbs = np.ceil(counts.attempts / counts.dispersion), np.unique(counts.verb)
    chance = np.array(
        stats.betabinom.logpmf(0, independent, counts.bot_clears + 0.5, failures + 0.5)
    )
    for verb in verbs:
        if no_progress[in_verb := counts.verb == verb].all():
            chance[in_verb] = chance[in_verb].sum()
    found: Mask = no_progress & (chance < np.log(FALSE_ALARM_CHANCE / (len(counts) + len(verbs))))
    return found


class TagTests(NamedTuple):
    """An entry for each of the model's tags. `adjusted_p` allows for how many were tested."""

    effect: Floats
    error: Floats
    adjusted_p: Floats
    blind: Mask


def judge_tags(model: ClearRateModel) -> TagTests:
    from statsmodels.stats.multitest import multipletests

    terms = slice(1, 1 + len(model.tags))
    effect, error = model.estimates[terms], model.standard_errors()[terms]
    # The spread of the levels is itself an estimate, and a rough one on few levels.
    chance = 2 * stats.t.sf(np.abs(effect / error), max(model.fit.freedom, 1))
    adjusted = multipletests(chance, method="bonferroni")[1] if len(chance) else chance
    blind = (adjusted < FALSE_ALARM_CHANCE) & (np.abs(effect) >= LEAST_TAG_EFFECT)
    return TagTests(effect, error, adjusted, blind)


def _judge(counts: Counts, model: ClearRateModel, spread: float) -> Walls:
    # A level is no wall for being as hard as the bot says, nor as hard as the rest of its kind.
    # The gate on a verb's offset guards the table, and has no place in what is expected here.
    offsets = model.offsets
    ungated = (counts.verb[:, None] == offsets.verbs) @ (offsets.offset - model.verb_terms)
    expected = np.minimum(model.predict(counts) + ungated, counts.bot_log_odds)
    attempts, chance = counts.attempts.copy(), np.ones(len(counts))
    slow = np.flatnonzero(TIMES_THE_ATTEMPTS * counts.rate <= expit(expected))
    if players := counts.players:
        # One player who leaves the game running does not make a wall for the rest.
        attempts[slow] -= [players.excess_failures(row) for row in counts.row[slow]]
    clears, failures = counts.clears[slow], (attempts - counts.clears)[slow]
    # Where the last attempt is always the clear, it is no evidence: this is the geometric tail.
    stops = players.stop_at_a_clear() if players else counts.clears.max() <= 1
    scale = counts.dispersion
    enough = np.maximum(clears / scale, 1) if stops else clears / scale + 1
    rates = expit(expected[slow] + _NORMAL[:, None] * np.sqrt(counts.bot_variance[slow] + spread))
    chance[slow] = _NORMAL_MASS @ betainc(failures / scale, enough, 1 - rates)
    matters = TIMES_THE_ATTEMPTS * counts.clears <= attempts * expit(expected)
    matters &= counts.bot_clears > 0
    return Walls(matters & (chance < FALSE_ALARM_CHANCE / len(counts)), expit(expected), chance)
