"""How runs end. A stuck run is a fault of the level or the bot, and no fair loss."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import get_args

from calibrate.check.result import Figures
from calibrate.check.subject import SAMPLE_TRIALS, Examined, Subject, finding
from calibrate.games import Outcome, Trials

Place = tuple[float, float] | None
SAME_PLACE_SHARE_OF_WIDTH = 0.05


def stuck(subject: Subject) -> Examined:
    """No run gets stuck. Runs that stick at one place are one finding."""
    radius = SAME_PLACE_SHARE_OF_WIDTH * (subject.runner.description.design_width or 0)
    findings = [
        finding(
            subject.by_level[level],
            f"{len(runs)} of {SAMPLE_TRIALS} runs get stuck"
            + (" near ({:.0f}, {:.0f})".format(*place) if place else ""),
            "the geometry traps the player there, or the bot pushes at a wall",
            trial=runs[0],
        )
        for level, trials in subject.sample.items()
        for place, runs in _stuck_by_place(trials, radius)
    ]
    rows = []
    for verb, listings in subject.by_verb(subject.sample).items():
        ends = Counter(end for one in listings for end in subject.sample[one.number].outcomes)
        rows.append([verb, *(str(ends[outcome]) for outcome in get_args(Outcome))])
    table = Figures(title="How runs end", header=["verb", *get_args(Outcome)], rows=rows)
    return Examined(subject.sample, findings, figures=[table])


def _stuck_by_place(trials: Trials, radius: float) -> Iterator[tuple[Place, list[int]]]:
    groups: dict[Place, list[int]] = {}
    for index, outcome in enumerate(trials.outcomes):
        if outcome == "stuck":
            place = trials.places[index] if trials.places else None
            near = (seen for seen in groups if seen and place and math.dist(seen, place) <= radius)
            groups.setdefault(next(near, place), []).append(index)
    yield from groups.items()
