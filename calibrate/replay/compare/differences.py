"""Which measures differ by more than chance, and which of a profile's parameters move them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from calibrate.kit.geometry import clamp
from calibrate.kit.profiles import PARAMETERS, with_parameters
from calibrate.replay.compare.measures import MEASURES, RunTrace, mean_of
from calibrate.replay.compare.result import Difference, Effect
from calibrate.replay.compare.runs import Bot, SeededLevels
from calibrate.replay.compare.surroundings import Floats

FALSE_ALARM_RATE = 0.05
SHUFFLES = 3999
SHUFFLES_A_BATCH = 100
# A smaller change than this share of a measure is of no interest, however sure.
LEAST_SHARE = 0.02
RUN_MEASURES = (*MEASURES, "clear_rate", "run_seconds")
# Zero cannot be doubled, so it is raised to this share of the parameter's range.
SHARE_FROM_ZERO = 0.2


class Contrast(NamedTuple):
    """Two means. `size` is the second minus the first, in standard deviations of a run."""

    values: tuple[float, float]
    size: float
    is_clear: bool


def permutation_contrast(one: Floats, other: Floats, tests: int) -> Contrast | None:
    """A permutation test over whole runs, which holds for clears and for a single run alike.

    It is one of `tests`, which share the rate of false alarms. NaN is a run with no value.
    """
    one, other = one[~np.isnan(one)], other[~np.isnan(other)]
    if not (len(one) and len(other)):
        return None
    # Shuffling the pooled runs is the two-sample test, and SciPy takes a group of one run that way.
    pooled = np.concatenate([one, other])
    expected = pooled.mean() * len(one)
    test = stats.permutation_test(
        (pooled,),
        lambda runs, axis: abs(runs[..., : len(one)].sum(axis) - expected),
        permutation_type="pairings",
        alternative="greater",
        n_resamples=SHUFFLES,
        batch=SHUFFLES_A_BATCH,
        rng=0,
    )
    return _contrast(one, other, float(test.pvalue) * tests)


def paired_contrast(one: Floats, other: Floats, tests: int) -> Contrast | None:
    """A t-test, for runs that share their deals and seeds pair by pair."""
    is_known = ~np.isnan(one + other)
    one, other = one[is_known], other[is_known]
    if len(one) < 2:
        return None
    # If every pair changes alike there is no spread to test against, and no doubt.
    p_value = stats.ttest_rel(one, other).pvalue if np.ptp(other - one) > 1e-9 else 0
    return _contrast(one, other, float(p_value) * tests)


def _contrast(one: Floats, other: Floats, p_value: float) -> Contrast:
    means = float(one.mean()), float(other.mean())
    change, least = means[1] - means[0], max(LEAST_SHARE * max(map(abs, means)), 1e-9)
    spread = np.concatenate([one - means[0], other - means[1]]).std()
    is_clear = p_value <= FALSE_ALARM_RATE and abs(change) >= least
    return Contrast(means, float(change / max(spread, least)), bool(is_clear))


def shared_samples(*sides: Sequence[RunTrace]) -> int:
    """How far half of each group's runs get. Beyond it, a difference could be the level's own."""
    medians = (np.median([len(trace.samples) for trace in traces]) for traces in sides)
    return max(int(min(medians)), 1)


def run_values(traces: Sequence[RunTrace], samples: int, unfinished: ArrayLike = False) -> Floats:
    """A row for each of RUN_MEASURES, and a column for each run. The `unfinished` have no ending.

    A run that ends early has seen only the level's opening. So each run is measured against what
    is usual for its group at the same moments, and dying early is not mistaken for moving slowly.
    """
    moments = np.full((len(traces), samples, len(MEASURES)), np.nan)
    for own, trace in zip(moments, traces, strict=True):
        own[: len(trace.samples)] = trace.samples[:samples]
    usual = mean_of(moments)
    movement = mean_of(usual) + mean_of((moments - usual).swapaxes(0, 1))
    endings = [(trace.ending.outcome == "cleared", trace.ending.seconds) for trace in traces]
    return np.vstack([movement.T, np.where(unfinished, np.nan, np.array(endings, float).T)])


def ranked_differences(bot: Floats, other: Floats, effects: Sequence[Effect]) -> list[Difference]:
    """The clear differences and then the rest, each from the largest down."""
    differences = []
    for measure, ours, theirs in zip(RUN_MEASURES, bot, other, strict=True):
        if contrast := permutation_contrast(ours, theirs, len(RUN_MEASURES)):
            own = [effect for effect in effects if effect.measure == measure]
            clear = sorted((one for one in own if one.is_clear), key=lambda one: -abs(one.size))
            runs = int(np.isfinite(ours).sum()), int(np.isfinite(theirs).sum())
            found = contrast._asdict() | {"moved_by": clear if own else None}
            differences.append(Difference(measure=measure, runs=runs, **found))
    return sorted(differences, key=lambda one: (not one.is_clear, -abs(one.size)))


def effects_of(parameter: str, bot: Bot, trials: SeededLevels, samples: int) -> list[Effect]:
    """What halving and doubling a parameter does to each measure, on the same trials."""
    kind, span = PARAMETERS[parameter]
    usual = getattr(bot.profile.human, parameter)
    low = kind(clamp(usual / 2, *span))
    high = kind(clamp(usual * 2 or span.max * SHARE_FROM_ZERO, *span))
    bots = (replace(bot, profile=with_parameters(bot.profile, {parameter: v})) for v in (low, high))
    played = [one.play(trials, samples) for one in bots]
    at_low, at_high = (run_values(traces, shared_samples(*played)) for traces in played)
    return [
        Effect(parameter=parameter, measure=measure, settings=(low, high), **contrast._asdict())
        for measure, one, other in zip(RUN_MEASURES, at_low, at_high, strict=True)
        if (contrast := paired_contrast(one, other, len(PARAMETERS)))
    ]
