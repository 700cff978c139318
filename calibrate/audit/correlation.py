"""How closely players follow the bot from level to level, as seen and with the noise taken out."""

import math
from dataclasses import replace

import numpy as np
from scipy import stats
from scipy.special import expit, softmax

from calibrate.audit.counts import Counts, Floats
from calibrate.audit.model import VERB_DEVIATION, denoised
from calibrate.audit.regression import Regression, regress
from calibrate.audit.result import Correlation, RateCorrelation

CONFIDENCE = 0.95
LEAST_LEVELS = 4
# The correlation counts as settled once the noise in the counts moves it by no more than this.
SETTLED_WITHIN = 0.1
DRAWS = 1500
BATCHES = 15
CANDIDATES = 12_000
SPREAD_STEPS = 120
# Fieller, Hartley and Pearson's widening of Fisher's variance, for a correlation of ranks.
RANK_VARIANCE = 1.06


def correlate(bot: Floats, players: Floats) -> Correlation:
    """Over the levels that have both figures."""
    both = np.isfinite(bot) & np.isfinite(players)
    bot, players, levels = bot[both], players[both], int(both.sum())
    if levels < LEAST_LEVELS - 1 or min(np.ptp(bot), np.ptp(players)) < 1e-9:
        return Correlation(levels=levels)
    pearson = float(stats.pearsonr(bot, players).statistic)
    spearman = float(stats.spearmanr(bot, players).statistic)
    return Correlation(
        levels=levels,
        r=pearson,
        interval=_fisher_interval(pearson, levels, 1),
        spearman=spearman,
        spearman_interval=_rank_interval(spearman, levels),
    )


def correlate_rates(counts: Counts) -> RateCorrelation:
    """The corrected figure is Pearson's r between the true rates, which it nears as data grows."""
    levels = counts.by_level()
    seen = RateCorrelation(**dict(correlate(levels.bot_rate, levels.rate)))
    if seen.interval is None:
        return seen
    random = np.random.default_rng(0)
    on_these_levels = _true_correlations(levels, random)
    # The levels are themselves a sample, as they are for the interval of the plain r.
    angles = np.arctanh(np.clip(on_these_levels, -1 + 1e-9, 1 - 1e-9))
    angles += random.normal(0, 1 / math.sqrt(len(levels) - 3), DRAWS)
    low, high = _shortest_interval(on_these_levels, CONFIDENCE)
    times_the_attempts = ((high - low) / 2 / SETTLED_WITHIN) ** 2
    more = max(0, times_the_attempts - 1) * levels.attempts.sum()
    corrected = float(np.median(on_these_levels))
    # The noise in the bot's rates moves r by about this much, however many attempts players make.
    kept = max(denoised(levels, np.ones((len(levels), 1)))[1], 1 / len(levels))
    bot_reach = 2 * math.sqrt(max(0, 1 - corrected**2) * (1 - kept) / kept / len(levels))
    can_settle = not more or bot_reach < SETTLED_WITHIN
    return RateCorrelation(
        **seen.model_dump(exclude_none=True),
        corrected=corrected,
        corrected_interval=_shortest_interval(np.tanh(angles), CONFIDENCE),
        more_attempts_to_settle=round(float(f"{more:.2g}")) if can_settle else None,
    )


def _true_correlations(levels: Counts, random: np.random.Generator) -> Floats:
    """Draws from the posterior of every level's two true rates, and the r of each draw."""
    levels = replace(levels, verb=np.zeros_like(levels.verb))
    ones = np.ones((len(levels), 1))
    bot, kept = denoised(levels, ones)
    # Even a bot that reads alike everywhere has some true spread, of which nothing is known.
    bot_noise = max(kept, 1 / len(levels)) * levels.bot_variance
    design = np.column_stack([ones, bot - bot.mean()])
    bot_deviation = math.sqrt(bot.var() + np.median(bot_noise))
    deviations = np.array([VERB_DEVIATION, 2 / bot_deviation])
    fit = regress(levels, design, deviations, np.zeros(len(levels)), bot_noise)
    value, variance = fit.observed

    def draw(lines: Floats, spread: Floats) -> Floats:
        # A draw from the prior, moved by how far it misses the observations (Matheron's rule).
        error, own, chance = random.standard_normal((3, len(lines), len(levels)))
        error, gain = error * np.sqrt(bot_noise), lines[:, 1:]
        players = lines @ design.T + gain * error + own * np.sqrt(spread)
        unknown = gain**2 * bot_noise + spread
        miss = (value - players - chance * np.sqrt(variance)) / (unknown + variance)
        true_bot, true_players = bot + error + gain * bot_noise * miss, players + unknown * miss
        return np.asarray(stats.pearsonr(expit(true_bot), expit(true_players), axis=1).statistic)

    lines, spreads = _lines(fit, deviations, bot_deviation, random)
    batches = np.array_split(np.arange(DRAWS), BATCHES)
    return np.concatenate([draw(lines[batch], spreads[batch, None]) for batch in batches])


def _lines(
    fit: Regression, deviations: Floats, bot_deviation: float, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draws of the line from the bot to players, and of the variance about it."""
    value, variance = fit.observed
    noise = variance + fit.coefficients[1] ** 2 * fit.noise
    reach = 6 * math.sqrt(2 / np.sum(fit.weight**2))
    widest = math.sqrt(fit.spread + reach) * (1 + 10 / len(value))
    edges = np.linspace(math.sqrt(max(0, fit.spread - reach)), widest, SPREAD_STEPS + 1)
    scatter = (edges[1:] + edges[:-1]) / 2
    weight = 1 / (noise + scatter[:, None] ** 2)
    precision = np.einsum("sl,li,lj->sij", weight, fit.design, fit.design) + np.diag(deviations**-2)
    covariance, pull = np.linalg.inv(precision), weight * value @ fit.design
    best = np.einsum("sij,sj->si", covariance, pull)
    misfit = weight @ value**2 - np.sum(best * pull, axis=1)
    height = (np.log(weight).sum(axis=1) - np.linalg.slogdet(precision)[1] - misfit) / 2

    step = random.choice(SPREAD_STEPS, CANDIDATES, p=softmax(height))
    normal = random.standard_normal((CANDIDATES, 2))
    lines = best[step] + np.einsum("cij,cj->ci", np.linalg.cholesky(covariance)[step], normal)
    # This weight makes the prior flat in the correlation and in the players' whole variance.
    prior = scatter[step] / np.hypot(lines[:, 1] * bot_deviation, scatter[step])
    chosen = random.choice(CANDIDATES, DRAWS, p=prior / prior.sum())
    return lines[chosen], scatter[step][chosen] ** 2


def _shortest_interval(draws: Floats, confidence: float) -> tuple[float, float]:
    """Equal tails would shut out a true correlation near 1, against which the draws pile up."""
    ordered, inside = np.sort(draws), math.ceil(confidence * len(draws))
    start = int(np.argmin(ordered[inside:] - ordered[:-inside]))
    return float(ordered[start]), float(ordered[start + inside])


def _rank_interval(r: float, levels: int) -> tuple[float, float] | None:
    """A few levels fall in one order by chance, so that counts as one swap short of perfect."""
    one_swap = 1 - 12 / (levels**3 - levels)
    found = _fisher_interval(min(max(r, -one_swap), one_swap), levels, RANK_VARIANCE)
    return found and (min(found[0], r), max(found[1], r))


def _fisher_interval(r: float, levels: int, variance: float) -> tuple[float, float] | None:
    if levels < LEAST_LEVELS:
        return None
    reach = stats.norm.ppf((1 + CONFIDENCE) / 2) * math.sqrt(variance / (levels - 3))
    angle = math.atanh(min(max(r, -1 + 1e-12), 1 - 1e-12))
    return math.tanh(angle - reach), math.tanh(angle + reach)
