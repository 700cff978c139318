"""What the fitted parameters leave unexplained: the audit's tests, run on the fitted bot."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from calibrate.audit.analysis import Analysis, analyse
from calibrate.audit.drop import Drop
from calibrate.audit.evidence import Floats, Mask, log_odds
from calibrate.audit.fitting.result import Gap
from calibrate.audit.model import Model, fit_verb_offsets
from calibrate.audit.tags import weigh_tags
from calibrate.audit.walls import FALSE_ALARM_CHANCE

# In log-odds. A huge drop makes any smaller gap significant too.
LEAST_VERB_GAP = 0.2
LEAST_LEVEL_GAP = 1.0


def unexplained(drop: Drop, fitted_clears: Floats) -> list[Gap]:
    """`fitted_clears` has an entry for each of the drop's deals, and NaN where none was fitted."""
    trials = drop.deals["bot_trials"].where(~np.isnan(fitted_clears))
    analysis = analyse(
        drop.having(pd.DataFrame({"bot_trials": trials, "bot_clears": fitted_clears}))
    )
    if analysis.model is None:
        return []
    evidence = analysis.evidence
    unfitted = drop.deals["bot_clears"].to_numpy(float)[evidence.row] / evidence.bot_trials
    gaps = [
        Gap(
            kind=kind,
            name=name,
            rate=np.average(evidence.rate, weights=evidence.attempts * inside),
            bot_rate=np.average(unfitted, weights=evidence.attempts * inside),
            fitted_rate=np.average(evidence.bot_rate, weights=evidence.attempts * inside),
            log_odds=gap,
        )
        for kind, name, inside, gap in _remaining(analysis, analysis.model)
    ]
    # A blind spot pulls its verb's parameters past the other levels. That gap is the fit's own.
    return [gap for gap in gaps if gap.kind != "verb" or _is_left_over(gap)]


def _is_left_over(gap: Gap) -> bool:
    """Whether the present bot is off the same way, and by at least half as much."""
    after = gap.rate - gap.fitted_rate
    return (gap.rate - gap.bot_rate) * after >= after**2 / 2


def _remaining(
    analysis: Analysis, model: Model
) -> Iterator[tuple[Literal["verb", "tag", "level"], str, Mask, float]]:
    drop, evidence, tags = analysis.drop, analysis.evidence, weigh_tags(model)
    walls = analysis.compared["wall"].to_numpy()
    # A verb is judged without its blind spots, or their gap would be named twice.
    plain = ~walls & ~evidence.tags[:, model.tags[tags.blind]].any(axis=1)
    if plain.any():
        offsets = fit_verb_offsets(evidence.only(plain))
        found = _stand_out(offsets.offset, offsets.error, LEAST_VERB_GAP)
        for code, offset in zip(offsets.verbs[found], offsets.offset[found], strict=True):
            yield "verb", drop.verbs[code], plain & (evidence.verb == code), offset
    for code, effect in zip(model.tags[tags.blind], tags.effect[tags.blind], strict=True):
        yield "tag", drop.tags[code], evidence.tags[:, code], effect

    # A wall is too hard. The same question is put of the levels that are too easy.
    fit, odd = model.fit, walls.copy()
    surprise = fit.readings.value - fit.expected
    odd[~walls] = _stand_out(surprise, fit.weight**-0.5, LEAST_LEVEL_GAP)
    levels = analysis.compared["level"].to_numpy()
    gaps = log_odds(evidence.clears, evidence.attempts) - evidence.bot_log_odds
    for level in dict.fromkeys(levels[odd]):
        inside = odd & (levels == level)
        yield "level", str(level), inside, float(gaps[inside].mean())


def _stand_out(gap: Floats, error: Floats, least: float) -> Mask:
    errors = stats.norm.isf(FALSE_ALARM_CHANCE / (2 * len(gap)))
    return np.abs(gap) > np.maximum(errors * error, least)
