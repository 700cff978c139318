"""How runs end. A stuck run is a fault of the level or the bot, and no fair loss."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import get_args

from calibrate.check.context import SAMPLE_TRIALS, CheckContext, CheckOutput, finding
from calibrate.check.result import Figures
from calibrate.games import Outcome, Trials

Place = tuple[float, float] | None
SAME_PLACE_SHARE_OF_WIDTH = 0.05


def stuck(context: CheckContext) -> CheckOutput:
    """No run gets stuck. Runs that stick at one place are one finding."""
    radius = SAME_PLACE_SHARE_OF_WIDTH * (context.plan.game.design_width or 0)
    findings = [
        finding(
            context.plan.by_level[number],
            f"{len(runs)} of {SAMPLE_TRIALS} runs get stuck"
            + (" near ({:.0f}, {:.0f})".format(*place) if place else ""),
            "the geometry traps the player there, or the bot pushes at a wall",
            trial=runs[0],
        )
        for number, trials in context.sample.items()
        for place, runs in _stuck_by_place(trials, radius)
    ]
    rows = []
    for verb, levels in context.by_verb(context.sample).items():
        ends = Counter(end for one in levels for end in context.sample[one.number].outcomes)
        rows.append([verb, *(str(ends[outcome]) for outcome in get_args(Outcome))])
    table = Figures(title="How runs end", header=["level type", *get_args(Outcome)], rows=rows)
    return CheckOutput(context.sample, findings, figures=[table])


def _stuck_by_place(trials: Trials, radius: float) -> Iterator[tuple[Place, list[int]]]:
    groups: dict[Place, list[int]] = {}
    for index, outcome in enumerate(trials.outcomes):
        if outcome == "stuck":
            place = trials.places[index] if trials.places else None
            near = (seen for seen in groups if seen and place and math.dist(seen, place) <= radius)
            groups.setdefault(next(near, place), []).append(index)
    yield from groups.items()
