"""Choose a verb's parameters from its training levels.

A regression on the slopes gives the direction to move in. The bot is not linear in its parameters,
so how far to go is then found by playing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from calibrate.audit.evidence import Floats, Indices, Mask
from calibrate.audit.fitting.bench import Bench, Key, Setting, log_odds_of
from calibrate.audit.fitting.dials import Values, moved
from calibrate.audit.fitting.response import Response
from calibrate.audit.regression import regress

# The profile stays as it is unless the players are this many times likelier under another.
LEAST_BAYES_FACTOR = 3
# A parameter is told apart if the data fix it to a third of a step, with next to no prior.
MOST_ERROR_STEPS = 1 / 3
WIDE_PRIOR_STEPS = 10
# A parameter that does less than this share of what the chief one does is left as it is.
LEAST_SHARE = 0.1
ROUNDS = 4
MOST_REACH = 3
TOLERANCE = 0.05


@dataclass
class Choice:
    """`reached` maps each multiple of `steps` played to the share of the wanted change it made."""

    response: Response
    steps: Floats
    told_apart: Mask
    probed: Indices
    reached: dict[float, float] = field(default_factory=lambda: {0.0: 0.0})

    @property
    def values(self) -> Values:
        return self._at(min(self.reached, key=lambda reach: abs(self.reached[reach] - 1)))

    @property
    def is_settled(self) -> bool:
        near = any(abs(share - 1) < TOLERANCE for share in self.reached.values())
        return near or not self._wanted.any() or self._next_reach in self.reached

    def next_setting(self) -> Setting:
        return Setting(self.response.evidence.row[self.probed], self._at(self._next_reach))

    def learn(self, cleared: Mask) -> None:
        change = log_odds_of(cleared) - self.response.evidence.bot_log_odds[self.probed]
        wanted = self._wanted
        self.reached[self._next_reach] = float(change @ wanted / (wanted @ wanted))

    @property
    def _wanted(self) -> Floats:
        return self.response.slopes[self.probed] @ self.steps

    @property
    def _next_reach(self) -> float:
        shares, reaches = zip(*sorted((s, reach) for reach, s in self.reached.items()), strict=True)
        if shares[-1] >= 1:
            return round(float(np.interp(1, shares, reaches)), 2)
        furthest = max(reaches)
        further = furthest / max(self.reached[furthest], 0.5) if furthest else 1.0
        return round(min(further, MOST_REACH), 2)

    def _at(self, reach: float) -> Values:
        return moved(self.response.dials, reach * self.steps)


def choose(
    bench: Bench, lessons: Mapping[Key, tuple[Response, Mask]], trials: int
) -> dict[Key, Choice]:
    """One choice for each verb and mask of training deals. They share each round of play."""
    choices = {key: _direction(*lesson) for key, lesson in lessons.items()}
    for _ in range(ROUNDS):
        settings = {key: one.next_setting() for key, one in choices.items() if not one.is_settled}
        for key, cleared in bench.play("Fitting", settings, trials).items():
            choices[key].learn(cleared)
    return choices


def _direction(response: Response, training: Mask) -> Choice:
    known, prior = response.evidence.only(training), np.ones(len(response.dials))
    fit = regress(known, response.slopes[training], prior, known.bot_log_odds, known.bot_variance)
    steps, covariance = fit.coefficients, fit.covariance
    # Savage and Dickey: the prior's density at no change, over the posterior's.
    log_factor = (steps @ np.linalg.solve(covariance, steps) + np.linalg.slogdet(covariance)[1]) / 2
    differs = log_factor > np.log(LEAST_BAYES_FACTOR)
    work = np.abs(steps) * np.linalg.norm(response.slopes, axis=0)
    precision = np.linalg.inv(covariance) - np.diag(prior - WIDE_PRIOR_STEPS**-2)
    return Choice(
        response,
        steps=np.where(differs & (work > LEAST_SHARE * work.max()), steps, 0),
        told_apart=np.diag(np.linalg.inv(precision)) < MOST_ERROR_STEPS**2,
        probed=response.probed[training[response.probed]],
    )
