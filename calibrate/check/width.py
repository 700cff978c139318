"""Levels are built at the width that they are asked for, and what a wrong one would cost."""

import math
from collections.abc import Sequence
from functools import partial

from calibrate.check.context import (
    CheckContext,
    CheckOutput,
    CheckSkipped,
    finding,
    play,
    plays_alike,
    rate_row,
    rate_table,
)
from calibrate.check.result import Finding
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import first_difference
from calibrate.plan import LevelPlan

TRIALS_PER_VERB = 600
RECORDED_TRIALS = 2
_IGNORED = "its builder has a width of its own, and ignores the one that it is given"


def width(context: CheckContext) -> CheckOutput:
    if not context.can("inspect"):
        context.needs(capability="width")
    design = context.plan.game.design_width
    if design is None:
        raise CheckSkipped("the game gives no `design_width`")
    widths = sorted({design, *context.settings.widths}) if context.can("width") else []
    probe = partial(
        _probe,
        design=design,
        widths=widths,
        inspect=context.can("inspect"),
        record=context.can("record"),
    )
    probed = context.each("Building at other widths", probe)
    findings = [found for found in probed.values() if found]
    if not widths:
        return CheckOutput(probed, findings, note="without `width`, only the design width is tried")
    rows = []
    for verb, levels in context.by_verb(probed).items():
        count = math.ceil(TRIALS_PER_VERB / len(levels))
        work = partial(_clears_by_width, widths=widths, count=count)
        results = context.each(f"Playing {verb} at other widths", work, levels).values()
        if not (trials := count * len(results)):
            continue
        totals = map(sum, zip(*(clears for clears, _ in results), strict=True))
        rows.append(rate_row(verb, (total / trials for total in totals), trials))
        # With no trajectories to compare, it takes a whole verb to be sure.
        if not context.can("record") and len(widths) > 1 and all(alike for _, alike in results):
            problem = "it plays the same at every width"
            findings.append(finding(levels[0], problem, _IGNORED, trial=0, of_whole_verb=True))
    names = (f"{one:g}{' (design)' * (one == design)}" for one in widths)
    table = rate_table("Clear rate by width", names, rows)
    return CheckOutput(probed, findings, figures=[table])


def _probe(
    level: LevelPlan,
    sampler: Sampler,
    design: float,
    widths: Sequence[float],
    inspect: bool,
    record: bool,
) -> Finding | None:
    for asked in (None, *widths) if inspect else ():
        built = sampler.game.inspect(level.deal.model_copy(update={"width": asked})).width
        if built not in (None, asked or design):
            request = f"width {asked:g}" if asked else f"the design width, {design:g},"
            return finding(level, f"asked for {request} it builds at {built:g}", _IGNORED)
    if record and len(widths) > 1:
        narrow, wide = {"width": widths[0]}, {"width": widths[-1]}
        if plays_alike(level, sampler, RECORDED_TRIALS, narrow, wide, record=True):
            problem = f"its trajectory is the same at widths {widths[0]:g} and {widths[-1]:g}"
            return finding(level, problem, _IGNORED, trial=0)
    return None


def _clears_by_width(
    level: LevelPlan, sampler: Sampler, widths: Sequence[float], count: int
) -> tuple[list[int], bool]:
    """The clears at each width, and whether all widths played alike."""
    played = [play(level, sampler, count, width=asked) for asked in widths]
    alike = all(first_difference(played[0], other) is None for other in played[1:])
    return [trials.clears for trials in played], alike
