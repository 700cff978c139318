"""How good the fitted bot is: its error on held-out levels, and what it leaves unexplained."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

from calibrate.audit.analysis import Analysis, analyse
from calibrate.audit.correlation import CONFIDENCE
from calibrate.audit.counts import Counts, Floats, Mask, log_odds
from calibrate.audit.model import ClearRateModel, fit_verb_offsets
from calibrate.audit.outliers import FALSE_ALARM_CHANCE, judge_tags
from calibrate.audit.totals import DealTotals
from calibrate.fit.result import Discrepancy, ErrorReduction, HeldOut

FOLDS = 5
# In log-odds. Enough data makes any smaller gap significant too.
LEAST_VERB_GAP = 0.2
LEAST_LEVEL_GAP = 1.0


class SquaredErrors(NamedTuple):
    """For each level, its attempts and each predictor's squared error times those attempts.

    So weighted, the error is a Brier score, which players who retry until they clear cannot bias.
    """

    attempts: Floats
    bot: Floats
    verb_offset: Floats
    fitted: Floats

    def root_mean(self, squares: Floats) -> float:
        return float(np.sqrt(squares.sum() / self.attempts.sum()))


def squared_errors(counts: Counts, fitted_rate: Floats, moved: Sequence[bool]) -> SquaredErrors:
    """`fitted_rate` has each of one verb's deals, played with parameters from the other folds.

    `moved` says for each fold whether those differ from the profile's.
    """
    folds, offset = counts.folds(FOLDS), np.zeros(len(counts))
    for fold in range(FOLDS):
        rival = fit_verb_offsets(counts.only(folds != fold))
        # The offset would be too easy to beat if it were shrunk, or if it alone chased noise.
        if moved[fold] or rival.correction[0]:
            offset[folds == fold] = rival.offset[0]
    rates = counts.bot_rate, expit(counts.bot_log_odds + offset), fitted_rate
    squares = (counts.attempts * (rate - counts.rate) ** 2 for rate in rates)
    return SquaredErrors(*map(counts.level_sums, (counts.attempts, *squares)))


def held_out(*parts: SquaredErrors) -> HeldOut:
    errors = SquaredErrors(*map(np.concatenate, zip(*parts, strict=True)))
    return HeldOut(
        levels=len(errors.attempts),
        bot=errors.root_mean(errors.bot),
        verb_offset=errors.root_mean(errors.verb_offset),
        fitted=errors.root_mean(errors.fitted),
        over_bot=_reduction(errors, errors.bot),
        over_verb_offset=_reduction(errors, errors.verb_offset),
    )


def _reduction(errors: SquaredErrors, rival: Floats) -> ErrorReduction:
    """A paired t interval over levels on the squares, rescaled to the difference of their roots."""
    saved = (rival - errors.fitted) / errors.attempts.mean()
    saved /= (errors.root_mean(rival) + errors.root_mean(errors.fitted)) or 1
    reach = stats.t.ppf((1 + CONFIDENCE) / 2, len(saved) - 1) * stats.sem(saved)
    low, high = saved.mean() - reach, saved.mean() + reach
    return ErrorReduction(
        gain=saved.mean(),
        interval=(low, high),
        verdict="better" if low > 0 else "worse" if high < 0 else "undecided",
    )


def unexplained(totals: DealTotals, fitted_clears: Floats) -> list[Discrepancy]:
    """The audit's tests on the fitted bot. `fitted_clears` is by deal, and NaN where unfitted."""
    trials = totals.deals["bot_trials"].where(~np.isnan(fitted_clears))
    fitted = pd.DataFrame({"bot_trials": trials, "bot_clears": fitted_clears})
    analysis = analyse(totals.having(fitted))
    if analysis.model is None:
        return []
    counts = analysis.counts
    unfitted = totals.deals["bot_rate"].to_numpy(float)[counts.row]
    gaps = [
        Discrepancy(
            kind=kind,
            name=name,
            rate=np.average(counts.rate, weights=counts.attempts * inside),
            bot_rate=np.average(unfitted, weights=counts.attempts * inside),
            fitted_rate=np.average(counts.bot_rate, weights=counts.attempts * inside),
            log_odds=gap,
        )
        for kind, name, inside, gap in _remaining(analysis, analysis.model)
    ]
    # A blind spot pulls its verb's parameters past the other levels. That gap is the fit's own.
    return [gap for gap in gaps if gap.kind != "verb" or _is_left_over(gap)]


def _is_left_over(gap: Discrepancy) -> bool:
    """Whether the present bot is off the same way, and by at least half as much."""
    after = gap.rate - gap.fitted_rate
    return (gap.rate - gap.bot_rate) * after >= after**2 / 2


def _remaining(
    analysis: Analysis, model: ClearRateModel
) -> Iterator[tuple[Literal["verb", "tag", "level"], str, Mask, float]]:
    totals, counts, tags = analysis.totals, analysis.counts, judge_tags(model)
    walls = analysis.compared["wall"].to_numpy()
    # A verb is judged without its blind spots, or their gap would be named twice.
    plain = ~walls & ~counts.tags[:, model.tags[tags.blind]].any(axis=1)
    if plain.any():
        offsets = fit_verb_offsets(counts.only(plain))
        found = _stand_out(offsets.offset, offsets.error, LEAST_VERB_GAP)
        for code, offset in zip(offsets.verbs[found], offsets.offset[found], strict=True):
            yield "verb", totals.verbs[code], plain & (counts.verb == code), offset
    for code, effect in zip(model.tags[tags.blind], tags.effect[tags.blind], strict=True):
        yield "tag", totals.tags[code], counts.tags[:, code], effect

    # A wall is too hard. The same question is put of the levels that are too easy.
    fit, odd = model.fit, walls.copy()
    residual = fit.observed.value - fit.expected
    odd[~walls] = _stand_out(residual, fit.weight**-0.5, LEAST_LEVEL_GAP)
    levels = analysis.compared["level"].to_numpy()
    gaps = log_odds(counts.clears, counts.attempts) - counts.bot_log_odds
    for level in dict.fromkeys(levels[odd]):
        inside = odd & (levels == level)
        yield "level", str(level), inside, float(gaps[inside].mean())


def _stand_out(gap: Floats, error: Floats, least: float) -> Mask:
    errors = stats.norm.isf(FALSE_ALARM_CHANCE / (2 * len(gap)))
    return np.abs(gap) > np.maximum(errors * error, least)
