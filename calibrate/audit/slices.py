"""Players against the bot, pooled by verb, tag, range of levels and verdict."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from calibrate.audit.analysis import Analysis
from calibrate.audit.counts import Floats, Mask
from calibrate.audit.result import Slice, SliceKind
from calibrate.telemetry import LevelName

RANGES = 5
LEAST_LEVELS_A_RANGE = 4
# A gap is worth tracing from five points and two standard errors.
LEAST_GAP = 0.05
LEAST_ERRORS = 2
# "A few levels" is one in five, and seven at most, and they must leave under a third of the gap.
FEW_LEVELS_SHARE = 0.2
MOST_FEW_LEVELS = 7
SHARE_OF_GAP_LEFT = 1 / 3
# Even an evenly spread gap has its worst levels, so the levels must differ by more than chance.
UNEVEN_BY_CHANCE = 0.05
LEAST_VARIANCE = 0.1


def pooled_slices(analysis: Analysis) -> list[Slice]:
    return [
        pool(analysis, kind, name, inside, analysis.counts.bot_rate)
        for kind, name, inside in _cuts(analysis)
        if inside.any()
    ]


def pool(analysis: Analysis, kind: SliceKind, name: str, inside: Mask, expected: Floats) -> Slice:
    """The bot's rate is weighted as the players' attempts were. A gap is one from `expected`."""
    part = analysis.counts.only(inside)
    attempts, deals = part.attempts.sum(), analysis.compared[inside]
    names = deals.drop_duplicates("code")["level"].tolist()
    expected_clears = part.level_sums(part.attempts * expected[inside])
    few = driving_levels(
        part.level_sums(part.attempts),
        part.level_sums(part.clears) - expected_clears,
        part.dispersion * part.level_sums(part.attempts * (expected * (1 - expected))[inside]),
    )
    driven_by: list[LevelName] = [names[index] for index in few if names[index] is not None]
    return Slice(
        kind=kind,
        name=name,
        levels=part.level_count,
        attempts=int(attempts),
        clears=int(deals["clears"].sum()),
        rate=part.clears.sum() / attempts,
        bot_rate=part.attempts @ part.bot_rate / attempts,
        driven_by=driven_by,
    )


def driving_levels(attempts: Floats, surplus: Floats, variance: Floats) -> list[int]:
    """`surplus` is each level's clears beyond those expected, and `variance` is that of chance."""
    gap = surplus.sum() / attempts.sum()
    if abs(gap) < LEAST_GAP or abs(surplus.sum()) < LEAST_ERRORS * math.sqrt(variance.sum()):
        return []
    # A bot that never clears a level, or always does, would leave no room for chance.
    unevenness = np.sum((surplus - gap * attempts) ** 2 / np.maximum(variance, LEAST_VARIANCE))
    if stats.chi2.sf(unevenness, len(attempts) - 1) > UNEVEN_BY_CHANCE:
        return []
    worst_first = np.argsort(-np.sign(gap) * surplus, kind="stable")
    most = min(MOST_FEW_LEVELS, math.ceil(FEW_LEVELS_SHARE * len(attempts)), len(attempts) - 2)
    for count in range(1, most + 1):
        rest = worst_first[count:]
        if surplus[rest].sum() / attempts[rest].sum() / gap < SHARE_OF_GAP_LEFT:
            # Others that stand as far out belong with them, though the gap is already gone.
            stand_out = surplus[worst_first[:most]] / surplus[worst_first[count - 1]] > 0.5
            return sorted(worst_first[:most][stand_out].tolist())
    return []


def _cuts(analysis: Analysis) -> Iterator[tuple[SliceKind, str, Mask]]:
    deals, counts = analysis.compared, analysis.counts
    for code, verb in enumerate(analysis.totals.verbs):
        yield "verb", verb, counts.verb == code
    for code, tag in enumerate(analysis.totals.tags):
        yield "tag", tag, counts.tags[:, code]
    number = np.array([one if isinstance(one, int) else np.nan for one in deals["level"]], float)
    numbers = np.unique(number[~np.isnan(number)])
    if (ranges := min(RANGES, len(numbers) // LEAST_LEVELS_A_RANGE)) > 1:
        for first, *_, last in np.array_split(numbers, ranges):
            yield "levels", f"{first:.0f}-{last:.0f}", (first <= number) & (number <= last)
    for verdict in sorted(pd.unique(deals["verdict"].dropna())):
        yield "verdict", verdict, (deals["verdict"] == verdict).to_numpy()
