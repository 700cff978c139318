"""When in the run a bot loses, and to what."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel

from calibrate.games import Trials

BINS = 16
MOST_CAUSES = 6


class Cause(BaseModel):
    """`when` counts its losses in equal slices of the run. Rare causes are pooled, unnamed."""

    name: str | None
    losses: int
    when: list[int]


class Endings(BaseModel):
    """The slices run from 0 to `longest` on `clock`, if the game reports either clock."""

    clock: Literal["seconds", "progress"] | None
    longest: float
    causes: list[Cause]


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
        slices = Counter(min(BINS - 1, int(BINS * moments[trial] / longest)) for trial in group)
        return [slices[index] for index in range(BINS)]

    return Endings(
        clock="seconds" if timed else "progress" if moments else None,
        longest=longest,
        causes=[
            Cause(name=name, losses=len(group), when=when(group) if moments else [])
            for name, group in groups.items()
        ],
    )
