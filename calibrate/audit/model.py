"""In log-odds, players = verb offset + gain × bot + tag effects + level effect, all shrunk."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from calibrate.audit.counts import Counts, Floats, Indices
from calibrate.audit.regression import Regression, regress

GATE_ERRORS = 2
SHRINK_ERRORS = 1
# Standard deviations of the priors. A verb's is all but flat, since its gate does the shrinking.
VERB_DEVIATION = 20.0
GAIN_DEVIATION = 0.35
KEPT_GAIN_DEVIATION = 1e-4
TAG_DEVIATION = 1.0
# A tag on one level cannot be told from that level.
LEAST_TAGGED_LEVELS = 2


@dataclass(frozen=True)
class VerbOffsets:
    """Players' log-odds less the bot's, for each of `verbs`, with no other term in the model."""

    verbs: Indices
    offset: Floats
    error: Floats
    fit: Regression

    @property
    def correction(self) -> Floats:
        shrunk = self.offset - np.sign(self.offset) * SHRINK_ERRORS * self.error
        return np.where(np.abs(self.offset) > GATE_ERRORS * self.error, shrunk, 0)

    def predict(self, counts: Counts) -> Floats:
        return counts.bot_log_odds + _membership(counts, self.verbs) @ self.correction


@dataclass(frozen=True)
class ClearRateModel:
    """The terms beyond the verb: the gain less 1, then each of `tags`, then any other predictors.

    Each is measured from its mean in the verb, `centres`, so it leaves the verb's offset as it is.
    """

    offsets: VerbOffsets
    tags: Indices
    centres: Floats
    fit: Regression
    gain_is_kept: bool

    @property
    def estimates(self) -> Floats:
        return self.fit.coefficients[len(self.offsets.verbs) :]

    def standard_errors(self) -> Floats:
        return self.fit.standard_errors()[len(self.offsets.verbs) :]

    @property
    def slopes(self) -> Floats:
        """The estimates, each times the share of its square that is not noise (James and Stein)."""
        noise = np.diag(self.fit.covariance)[len(self.offsets.verbs) :]
        return self.estimates * (1 - noise / np.maximum(self.estimates**2, noise))

    @property
    def gain(self) -> float:
        return 1 + float(self.slopes[0])

    def runs_backwards(self) -> bool:
        """Whether players surely do worse where the bot does better."""
        return bool(self.gain + GATE_ERRORS * self.standard_errors()[0] < 0)

    @property
    def intercepts(self) -> Floats:
        """Each verb's term when the others are measured from 0."""
        return self.offsets.correction - self.centres @ self.slopes

    def predict(self, counts: Counts, others: Floats | None = None) -> Floats:
        """Players' log-odds without the level effect. For a verb not seen it is the bot's."""
        in_verb = _membership(counts, self.offsets.verbs)
        beyond = _predictors(counts, self.tags, others) @ self.slopes
        seen = np.isin(counts.verb, self.offsets.verbs)
        return counts.bot_log_odds + np.where(seen, in_verb @ self.intercepts + beyond, 0)

    def level_effects(self) -> Floats:
        """What is left for each fitted deal once the other terms are gated and shrunk."""
        applied = np.concatenate([self.offsets.correction, self.slopes])
        return self.fit.effects(
            self.fit.expected + self.fit.design @ (applied - self.fit.coefficients)
        )


def fit_verb_offsets(counts: Counts) -> VerbOffsets:
    verbs = np.unique(counts.verb)
    in_verb = _membership(counts, verbs)
    fit = regress(
        _with_both_outcomes(counts, in_verb),
        in_verb,
        np.full(len(verbs), VERB_DEVIATION),
        counts.bot_log_odds,
        counts.bot_variance,
    )
    return VerbOffsets(verbs, fit.coefficients, fit.standard_errors(), fit)


def fit_model(
    offsets: VerbOffsets, others: Floats | None = None, kept_gain: float | None = None
) -> ClearRateModel:
    """Add the terms beyond the verb. `others` has a column for each further predictor.

    A `kept_gain` is taken as known.
    """
    counts, in_verb, weight = (
        offsets.fit.counts,
        offsets.fit.design,
        offsets.fit.weight,
    )
    tags = np.flatnonzero(counts.by_level().tags.sum(axis=0) >= LEAST_TAGGED_LEVELS)
    predictors = _predictors(counts, tags, others)
    predictors[:, 0] = bot = denoised(counts, np.hstack([in_verb, predictors[:, 1:]]))[0]
    centres = (in_verb.T * weight) @ predictors / (weight @ in_verb)[:, None]
    deviations = [VERB_DEVIATION] * len(offsets.verbs) + [GAIN_DEVIATION]
    deviations += [TAG_DEVIATION] * (predictors.shape[1] - 1)
    design = np.hstack([in_verb, predictors - in_verb @ centres])
    known = np.zeros(len(deviations))
    if kept_gain is not None:
        known[len(offsets.verbs)] = kept_gain - 1
        deviations[len(offsets.verbs)] = KEPT_GAIN_DEVIATION
    fit = regress(counts, design, np.array(deviations), bot + design @ known, counts.bot_variance)
    fit = replace(fit, coefficients=fit.coefficients + known)
    return ClearRateModel(offsets, tags, centres, fit, gain_is_kept=kept_gain is not None)


def denoised(counts: Counts, explained_by: Floats) -> tuple[Floats, float]:
    """The bot's log-odds, drawn in by the share of their spread that is noise, and what is kept.

    A slope fitted to noisy rates comes out too flat. One fitted to these does not.
    """
    from statsmodels.regression.linear_model import WLS

    # A tag may cover just the levels of one verb, or of another tag.
    basis = linalg.orth(explained_by)
    if len(counts) <= basis.shape[1]:
        return counts.bot_log_odds, 1.0
    # A rate of 0 or 1 counts for less. Sharper weights would favour rates that erred inwards.
    weight = 1 / (1 + counts.bot_variance**2)
    solved = WLS(counts.bot_log_odds, basis, weight, hasconst=True).fit()
    noise = weight @ counts.bot_variance * solved.df_resid / len(counts)
    kept = float(1 - noise / max(solved.ssr, noise))
    return solved.fittedvalues + kept * solved.resid, kept


def _membership(counts: Counts, verbs: Indices) -> Floats:
    return np.equal.outer(counts.verb, verbs).astype(float)


def _predictors(counts: Counts, tags: Indices, others: Floats | None) -> Floats:
    extra = [] if others is None else [others]
    return np.column_stack([counts.bot_log_odds, counts.tags[:, tags], *extra])


def _with_both_outcomes(counts: Counts, in_verb: Floats) -> Counts:
    """A verb with no clear or no failure has an infinite offset, so it is given half of each."""
    attempts, clears = (in_verb @ (n @ in_verb) for n in (counts.attempts, counts.clears))
    one_sided = (clears == 0) | (clears == attempts)
    half = one_sided * counts.dispersion * counts.attempts / attempts / 2
    return replace(counts, attempts=counts.attempts + 2 * half, clears=counts.clears + half)
