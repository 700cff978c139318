"""When in the run a bot loses, to what, and how near it came."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel

from calibrate.games import Trials
from calibrate.games.metrics import Metric

BINS = 16
PROGRESS_BINS = 20
MOST_CAUSES = 6


class Cause(BaseModel):
    """`when` counts its losses in equal slices of the run. Rare causes are pooled, unnamed."""

    name: str | None
    losses: int
    when: list[int]


class Endings(BaseModel):
    """The slices run from 0 to `longest` on `clock`, if the game reports either clock.

    `progress` counts the losses in equal slices of progress, if the game reports that.
    """

    clock: Literal["seconds", "progress"] | None
    longest: float
    causes: list[Cause]
    progress: list[int] = []


def endings(trials: Trials) -> Endings:
    timed = any(trials.seconds or ())
    moments = (trials.seconds if timed else trials.progress) or []
    longest = max(moments) if timed else 1.0
    causes = trials.causes or [None] * len(trials.outcomes)
    lost = {
        trial: cause or outcome
        for trial, (outcome, cause) in enumerate(zip(trials.outcomes, causes, strict=True))
        if outcome != "cleared"
    }
    common = [name for name, _ in Counter(lost.values()).most_common(MOST_CAUSES)]
    groups: dict[str | None, list[int]] = {name: [] for name in common}
    for trial, name in lost.items():
        groups.setdefault(name if name in common else None, []).append(trial)

    def when(group: list[int]) -> list[int]:
        return _counts([moments[trial] for trial in group], longest, BINS)

    progress = Metric("progress", "losses").values(trials)
    return Endings(
        clock="seconds" if timed else "progress" if moments else None,
        longest=longest,
        causes=[
            Cause(name=name, losses=len(group), when=when(group) if moments else [])
            for name, group in groups.items()
        ],
        progress=_counts(progress, 1, PROGRESS_BINS) if progress else [],
    )


def _counts(values: list[float], highest: float, bins: int) -> list[int]:
    # Rounded, or a game's 1 - 4 / 5 would fall just short of the slice that starts at 0.2.
    slices = Counter(min(bins - 1, int(round(bins * value / highest, 9))) for value in values)
    return [slices[index] for index in range(bins)]
