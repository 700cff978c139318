"""Test the promise of `caps` on every level that makes it."""

import statistics
from collections.abc import Iterator

from calibrate.check.context import CheckContext, CheckOutput, finding, request
from calibrate.check.result import Finding
from calibrate.games.interface import Number, Trials
from calibrate.games.metrics import metrics_in
from calibrate.measure.caps import REPLAYED_TRIALS, first_breach
from calibrate.measure.sampler import Sampler
from calibrate.plan import LevelPlan, LeverPlan
from calibrate.project.files import suggest


def has_caps(level: LevelPlan) -> bool:
    return any(lever.caps for lever in level.levers)


def has_any(context: CheckContext) -> bool:
    return any(map(has_caps, context.levels))


def caps(context: CheckContext) -> CheckOutput:
    found = context.each("Trying other limits", _findings, filter(has_caps, context.levels))
    return CheckOutput(found, [one for findings in found.values() for one in findings])


def _findings(level: LevelPlan, sampler: Sampler) -> list[Finding]:
    capping = (lever for lever in level.levers if lever.caps)
    return [one for lever in capping if (one := next(_broken(level, lever, sampler), None))]


def _broken(level: LevelPlan, lever: LeverPlan, sampler: Sampler) -> Iterator[Finding]:
    """The same seeds at the highest limit, and then at two that should cut some of them short."""
    shipped, name, highest = request(level, REPLAYED_TRIALS), str(lever.caps), lever.limits[1]

    def play_at(limit: Number) -> Trials:
        return sampler.play_afresh(lever.set_in(shipped, limit))

    free = metrics_in(trials := play_at(highest))
    if name not in free:
        problem = f"`{lever.name}` caps the metric `{name}`, which the game does not report"
        yield finding(level, problem, f"it is misnamed. {suggest(name, free)}".removesuffix("."))
        return
    limits = sorted({lever.value_in(shipped), lever.nearest(statistics.median(free[name]))})
    if run := first_breach(trials, name, limits, play_at):
        yield finding(
            level,
            f"with `{lever.name}` at {highest:g} this run is {_ending(run.cleared)} with "
            f"`{name}` at {run.used:g}, yet at {run.limit:g} it is {_ending(run.still_cleared)}",
            "the limit changes the level or how the bot plays, or the game stops a step "
            f"early or late. Mend that, or remove `caps` from `{lever.name}`",
            trial=run.trial,
        )


def _ending(cleared: bool) -> str:
    return "won" if cleared else "lost"
