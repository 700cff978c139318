"""Deals on which players are stuck, and deals that nobody could play at all."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import betainc, expit

from calibrate.audit.evidence import Evidence, Floats, Mask
from calibrate.audit.model import Model, fit_model, fit_verb_offsets

# The chance that an audit of players who match the bot names any wall. Blind spots get as much.
FALSE_ALARM_CHANCE = 0.02
TIMES_THE_ATTEMPTS = 3
_NORMAL = np.linspace(-8, 8, 321)
_NORMAL_MASS = np.exp(-(_NORMAL**2) / 2) / np.sum(np.exp(-(_NORMAL**2) / 2))


class Walls(NamedTuple):
    """For each deal: whether it is a wall, the rate expected, and the chance of doing so badly."""

    found: Mask
    expected_rate: Floats
    chance: Floats


def find_walls(evidence: Evidence) -> Walls:
    """Suspects are judged by a model fitted without them, so that one wall cannot hide another."""
    model = fit_model(fit_verb_offsets(evidence))
    suspects = _judge(evidence, model, spread=0)
    if not suspects.found.any() or suspects.found.all():
        return suspects._replace(found=np.zeros_like(suspects.found))
    model = fit_model(fit_verb_offsets(evidence.only(~suspects.found)))
    walls = _judge(evidence, model, model.fit.spread)
    return walls._replace(found=walls.found & suspects.found)


def find_unplayable(evidence: Evidence, no_progress: Mask) -> Mask:
    """Deals on which no attempt got anywhere, where the bot's rate says that one should have.

    A whole verb with no progress is also tested as one, since each level may have few attempts.
    """
    failures = evidence.bot_trials - evidence.bot_clears
    chance = stats.betabinom.logpmf(
        0,
        np.ceil(evidence.attempts / evidence.dispersion),
        evidence.bot_clears + 0.5,
        failures + 0.5,
    )
    chance, verbs = np.asarray(chance), np.unique(evidence.verb)
    for verb in verbs:
        if no_progress[in_verb := evidence.verb == verb].all():
            chance[in_verb] = chance[in_verb].sum()
    found: Mask = no_progress & (chance < np.log(FALSE_ALARM_CHANCE / (len(evidence) + len(verbs))))
    return found


def _judge(evidence: Evidence, model: Model, spread: float) -> Walls:
    # A level is no wall for being as hard as the bot says, nor as hard as the rest of its kind.
    # The gate on a verb's offset guards the table, and has no place in what is expected here.
    offsets = model.offsets
    ungated = (evidence.verb[:, None] == offsets.verbs) @ (offsets.offset - offsets.correction)
    expected = np.minimum(model.predict(evidence) + ungated, evidence.bot_log_odds)
    attempts, chance = evidence.attempts.copy(), np.ones(len(evidence))
    slow = np.flatnonzero(TIMES_THE_ATTEMPTS * evidence.rate <= expit(expected))
    if players := evidence.players:
        # One player who leaves the game running does not make a wall for the rest.
        attempts[slow] -= [players.excess_failures(row) for row in evidence.row[slow]]
    clears, failures = evidence.clears[slow], (attempts - evidence.clears)[slow]
    # Where the last attempt is always the clear, it is no evidence: this is the geometric tail.
    stops = players.stop_at_a_clear() if players else evidence.clears.max() <= 1
    scale = evidence.dispersion
    enough = np.maximum(clears / scale, 1) if stops else clears / scale + 1
    rates = expit(expected[slow] + _NORMAL[:, None] * np.sqrt(evidence.bot_variance[slow] + spread))
    chance[slow] = _NORMAL_MASS @ betainc(failures / scale, enough, 1 - rates)
    matters = TIMES_THE_ATTEMPTS * evidence.clears <= attempts * expit(expected)
    return Walls(matters & (chance < FALSE_ALARM_CHANCE / len(evidence)), expit(expected), chance)
