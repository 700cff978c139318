"""In log-odds, players = verb offset + gain × bot + tag effects + level effect, all shrunk."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, stats
from scipy.special import expit

from calibrate.audit.counts import Counts, Floats, Indices, Mask
from calibrate.audit.regression import Regression, regress

GATE_ERRORS = 2
SHRINK_ERRORS = 1
# From this many players on, Student's t is as good as normal.
ENOUGH_PLAYERS = 20
# Fewer attempts correct no verb, however unlike the bot's they are: one may have been a slip.
LEAST_ATTEMPTS = 5
# A rate this near to all, or to none, has log-odds that are mostly an accident of the counts.
EXTREME_WITHIN = 0.01
# In log-odds: a rate of 95%, or of 5%.
END_OF_THE_SCALE = 3
# In log-odds. Levels that stray from the model by less are not worth a word.
LEAST_STRAY = 0.2
# Standard deviations of the priors. A verb's is all but flat, since its gate does the shrinking.
VERB_DEVIATION = 20.0
GAIN_DEVIATION = 0.35
WIDE_GAIN_DEVIATION = 1.0
KEPT_GAIN_DEVIATION = 1e-4
TAG_DEVIATION = 1.0
# In log-odds. Levels tuned to one ramp of bands spread by about 0.4. A gain that is fitted over so
# narrow a range gets used far outside it, and must be surer.
NARROW_SPREAD = 0.6
NARROW_GATE_ERRORS = 3
# A tag on one level cannot be told from that level.
LEAST_TAGGED_LEVELS = 2


@dataclass(frozen=True)
class VerbOffsets:
    """Players' log-odds less the bot's, for each of `verbs`, with no other term in the model.

    `margin` is the largest offset that is put down to chance.
    """

    verbs: Indices
    offset: Floats
    error: Floats
    margin: Floats
    fit: Regression

    @property
    def correction(self) -> Floats:
        shrunk = self.offset - np.sign(self.offset) * SHRINK_ERRORS * self.error
        return np.where(np.abs(self.offset) > self.margin, shrunk, 0)

    def predict(self, counts: Counts) -> Floats:
        return counts.bot_log_odds + _membership(counts, self.verbs) @ self.correction


@dataclass(frozen=True)
class ClearRateModel:
    """The terms beyond the verb: the gain less 1, then each of `tags`, then any other predictors.

    Each is measured from its mean in the verb, `centres`, so it leaves the verb's offset as it is.
    If `gain_differs` surely from 1, it has the wide prior and is not shrunk.
    """

    offsets: VerbOffsets
    tags: Indices
    centres: Floats
    fit: Regression
    gain_is_kept: bool
    gain_differs: bool

    @property
    def estimates(self) -> Floats:
        return self.fit.coefficients[len(self.offsets.verbs) :]

    def standard_errors(self) -> Floats:
        return self.fit.standard_errors()[len(self.offsets.verbs) :]

    @property
    def slopes(self) -> Floats:
        """The estimates, each times the share of its square that is not noise (James and Stein)."""
        noise = np.diag(self.fit.covariance)[len(self.offsets.verbs) :]
        kept = 1 - noise / np.maximum(self.estimates**2, noise)
        if self.gain_differs:
            kept[0] = 1
        return self.estimates * kept

    @property
    def gain_prior_share(self) -> float:
        """The weight of the prior in the gain's estimate, against that of the data."""
        term = len(self.offsets.verbs)
        prior = WIDE_GAIN_DEVIATION if self.gain_differs else GAIN_DEVIATION
        return float(self.fit.covariance[term, term] / prior**2)

    @property
    def levels_stray(self) -> bool:
        """Whether levels have effects of their own, beyond chance and large enough to matter."""
        fit = self.fit
        by_chance = np.sqrt(2 / np.sum((fit.observed.variance + fit.noise) ** -2))
        return bool(fit.spread > max(GATE_ERRORS * by_chance, LEAST_STRAY**2))

    @property
    def verb_terms(self) -> Floats:
        """The gate asks whether the bot is right as it is. With another gain, it surely is not.

        An offset of 0 is then no likelier than any other, and shrinking towards it only adds error.
        """
        if not self.gain_differs:
            return self.offsets.correction
        fitted = self.fit.coefficients[: len(self.offsets.verbs)]
        return np.where(np.isfinite(self.offsets.margin) & (self.offsets.offset != 0), fitted, 0)

    @property
    def gain(self) -> float:
        return 1 + float(self.slopes[0])

    def runs_backwards(self) -> bool:
        """Whether players surely do worse where the bot does better."""
        return bool(self.gain + GATE_ERRORS * self.standard_errors()[0] < 0)

    @property
    def intercepts(self) -> Floats:
        """Each verb's term when the others are measured from 0."""
        return self.verb_terms - self.centres @ self.slopes

    def predict(self, counts: Counts, others: Floats | None = None) -> Floats:
        """Players' log-odds without the level effect. For a verb not seen it is the bot's."""
        in_verb = _membership(counts, self.offsets.verbs)
        beyond = _predictors(counts, self.tags, others) @ self.slopes
        seen = np.isin(counts.verb, self.offsets.verbs)
        return counts.bot_log_odds + np.where(seen, in_verb @ self.intercepts + beyond, 0)

    def level_effects(self) -> Floats:
        """What is left for each fitted deal once the other terms are gated and shrunk."""
        applied = np.concatenate([self.verb_terms, self.slopes])
        return self.fit.effects(
            self.fit.expected + self.fit.design @ (applied - self.fit.coefficients)
        )


def fit_verb_offsets(counts: Counts) -> VerbOffsets:
    verbs = np.unique(counts.verb)
    in_verb = _membership(counts, verbs)
    fit = regress(
        _with_finite_offsets(counts, in_verb),
        in_verb,
        np.full(len(verbs), VERB_DEVIATION),
        counts.bot_log_odds,
        counts.bot_variance,
    )
    errors = fit.standard_errors()
    margin = np.where(counts.attempts @ in_verb < LEAST_ATTEMPTS, np.inf, _margin(fit, errors))
    offset = np.where(_is_extreme(counts, in_verb), 0, fit.coefficients)
    return VerbOffsets(verbs, offset, errors, margin, fit)


def both_extreme(rate: Floats, bot_rate: Floats) -> Mask:
    """Where players and the bot both clear nearly always, or both hardly ever."""
    return (np.maximum(rate, bot_rate) <= EXTREME_WITHIN) | (
        np.minimum(rate, bot_rate) >= 1 - EXTREME_WITHIN
    )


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
    design, term = np.hstack([in_verb, predictors - in_verb @ centres]), len(offsets.verbs)

    def fitted(gain: float, gain_deviation: float) -> Regression:
        deviations = [*[VERB_DEVIATION] * term, gain_deviation]
        deviations += [TAG_DEVIATION] * (predictors.shape[1] - 1)
        known = (gain - 1) * np.eye(len(deviations))[term]
        offset = bot + design @ known
        fit = regress(counts, design, np.array(deviations), offset, counts.bot_variance)
        return replace(fit, coefficients=fit.coefficients + known)

    is_kept = kept_gain is not None
    fit = fitted(kept_gain or 0, KEPT_GAIN_DEVIATION) if is_kept else fitted(1, WIDE_GAIN_DEVIATION)
    gate = GATE_ERRORS if design[:, term].std() > NARROW_SPREAD else NARROW_GATE_ERRORS
    differs = bool(abs(fit.coefficients[term]) > gate * np.sqrt(fit.covariance[term, term]))
    if not (is_kept or differs):
        fit = fitted(1, GAIN_DEVIATION)
    return ClearRateModel(offsets, tags, centres, fit, is_kept, differs)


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
    # A verb at one end of the scale is nearly all noise, which says nothing of the other verbs'.
    if (is_inside := np.abs(solved.fittedvalues) < END_OF_THE_SCALE).sum() > basis.shape[1]:
        weight = weight * is_inside
    noise = weight @ counts.bot_variance * solved.df_resid / len(counts)
    kept = float(1 - noise / max(weight @ solved.resid**2, noise))
    return solved.fittedvalues + kept * solved.resid, kept


def _membership(counts: Counts, verbs: Indices) -> Floats:
    return np.equal.outer(counts.verb, verbs).astype(float)


def _predictors(counts: Counts, tags: Indices, others: Floats | None) -> Floats:
    extra = [] if others is None else [others]
    return np.column_stack([counts.bot_log_odds, counts.tags[:, tags], *extra])


def _margin(fit: Regression, errors: Floats) -> Floats:
    """A few players may be alike by luck, so their part of the error is held to Student's t.

    Each part of the variance gets its own multiple, as Banerjee proposed.
    """
    players = fit.counts.player_count
    if not 1 < players < ENOUGH_PLAYERS:
        return GATE_ERRORS * errors
    between_players, rest = fit.variance_parts()
    if fit.counts.players and fit.counts.players.stop_at_a_clear():
        # The weakest retry most, and a few players often lack them. This is Cox's term for that.
        skill_variance = players * np.maximum(between_players + rest - np.diag(fit.covariance), 0)
        between_players = between_players + skill_variance**2 / (2 * (players - 1))
    widened = stats.t.ppf(0.975, players - 1) ** 2 * between_players + GATE_ERRORS**2 * rest
    return np.asarray(np.maximum(np.sqrt(np.maximum(widened, 0)), GATE_ERRORS * errors))


def _is_extreme(counts: Counts, in_verb: Floats) -> Mask:
    attempts, bot_clears = counts.attempts @ in_verb, counts.attempts * counts.bot_rate
    return both_extreme(counts.clears @ in_verb / attempts, bot_clears @ in_verb / attempts)


def _with_finite_offsets(counts: Counts, in_verb: Floats) -> Counts:
    """Players agree with the bot where both are at the same extreme.

    Any other verb with no clear or no failure is given half of each.
    """
    attempts, clears = (in_verb @ (n @ in_verb) for n in (counts.attempts, counts.clears))
    agree = in_verb @ _is_extreme(counts, in_verb) > 0
    # A level with few attempts is all clears by chance, and those that are not would be left.
    agree |= both_extreme(counts.rate, counts.bot_rate) & (counts.attempts >= 1 / EXTREME_WITHIN)
    one_sided = ((clears == 0) | (clears == attempts)) & ~agree
    half = one_sided * counts.dispersion * counts.attempts / attempts / 2
    own = np.where(agree, counts.attempts * expit(counts.bot_log_odds), counts.clears)
    return replace(counts, attempts=counts.attempts + 2 * half, clears=own + half)
