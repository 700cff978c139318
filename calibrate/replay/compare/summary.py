"""From two sides' runs to windows, endings and ranked differences."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from calibrate.replay.compare.measures import MEASURES, SAMPLES_A_SECOND, Trace, mean_of
from calibrate.replay.compare.result import Difference, Effect, Side, Window
from calibrate.replay.compare.statistics import between
from calibrate.replay.compare.surroundings import Floats

RUN_MEASURES = (*MEASURES, "clear_rate", "run_seconds")


def side_of(name: str, traces: Sequence[Trace]) -> Side:
    endings = [trace.ending for trace in traces]
    deaths = [ending for ending in endings if ending.outcome == "died"]
    seconds = [death.seconds or 0 for death in deaths]
    return Side(
        name=name,
        runs=len(traces),
        outcomes=dict(Counter(ending.outcome for ending in endings).most_common()),
        death_seconds=tuple(np.percentile(seconds, (25, 50, 75)).tolist()) if deaths else None,
        causes=dict(Counter(death.cause or "unknown" for death in deaths).most_common()),
    )


def windows_of(name: str, traces: Sequence[Trace], samples_a_window: int) -> Iterator[Window]:
    """Each measure is a mean over the time that the runs spent in the window."""
    for start in range(0, max(len(trace.samples) for trace in traces), samples_a_window):
        stop = start + samples_a_window
        reached = [trace.samples[start:stop] for trace in traces if len(trace.samples) > start]
        means = zip(MEASURES, mean_of(np.concatenate(reached)).tolist(), strict=True)
        yield Window(
            side=name,
            start_seconds=start / SAMPLES_A_SECOND,
            end_seconds=stop / SAMPLES_A_SECOND,
            runs=len(reached),
            survivors_only=len(reached) < len(traces),
            measures={measure: None if math.isnan(mean) else mean for measure, mean in means},
        )


def shared_samples(*sides: Sequence[Trace]) -> int:
    """How far half of each side's runs get. Beyond it, a difference could be the level's own."""
    medians = (np.median([len(trace.samples) for trace in traces]) for traces in sides)
    return max(int(min(medians)), 1)


def run_values(traces: Sequence[Trace], samples: int, unfinished: ArrayLike = False) -> Floats:
    """A row for each of RUN_MEASURES, and a column for each run. The `unfinished` have no ending.

    A run that ends early has seen only the level's opening. So each run is measured against what
    is usual for its side at the same moments, and dying early is not mistaken for moving slowly.
    """
    moments = np.full((len(traces), samples, len(MEASURES)), np.nan)
    for own, trace in zip(moments, traces, strict=True):
        own[: len(trace.samples)] = trace.samples[:samples]
    usual = mean_of(moments)
    movement = mean_of(usual) + mean_of((moments - usual).swapaxes(0, 1))
    endings = [(trace.ending.outcome == "cleared", trace.ending.seconds) for trace in traces]
    return np.vstack([movement.T, np.where(unfinished, np.nan, np.array(endings, float).T)])


def ranked(bot: Floats, other: Floats, effects: Sequence[Effect]) -> list[Difference]:
    """The clear differences and then the rest, each from the largest down."""
    differences = []
    for measure, ours, theirs in zip(RUN_MEASURES, bot, other, strict=True):
        if contrast := between(ours, theirs, len(RUN_MEASURES)):
            own = [effect for effect in effects if effect.measure == measure]
            movers = sorted((one for one in own if one.is_clear), key=lambda one: -abs(one.size))
            difference = Difference(
                measure=measure,
                values=(contrast.one, contrast.other),
                runs=(int(np.isfinite(ours).sum()), int(np.isfinite(theirs).sum())),
                size=contrast.size,
                is_clear=contrast.is_clear,
                moved_by=movers if own else None,
            )
            differences.append(difference)
    return sorted(differences, key=lambda one: (not one.is_clear, -abs(one.size)))
