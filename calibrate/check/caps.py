"""A lever that `caps` a metric promises only to end a run, as lost, when the metric would pass it.

The tuner reads the clear rate of every lower limit from one batch, which is wrong if it does more.
"""

import statistics
from collections.abc import Iterator

from calibrate.check.context import CheckContext, CheckOutput, finding, request
from calibrate.check.result import Finding
from calibrate.games.metrics import metrics_in
from calibrate.measure.sampler import Sampler
from calibrate.plan import LevelPlan, LeverPlan
from calibrate.project.files import suggest

TRIALS = 40


def has_caps(level: LevelPlan) -> bool:
    return any(lever.caps for lever in level.levers)


def caps(context: CheckContext) -> CheckOutput:
    found = context.each("Trying other limits", _findings, filter(has_caps, context.levels))
    return CheckOutput(found, [one for findings in found.values() for one in findings])


def _findings(level: LevelPlan, sampler: Sampler) -> list[Finding]:
    capping = (lever for lever in level.levers if lever.caps)
    return [one for lever in capping if (one := next(_broken(level, lever, sampler), None))]


def _broken(level: LevelPlan, lever: LeverPlan, sampler: Sampler) -> Iterator[Finding]:
    """The same seeds at the highest limit, and then at two that should cut some of them short."""
    shipped, name, highest = request(level, TRIALS), str(lever.caps), lever.limits[1]
    free = metrics_in(sampler.play_afresh(lever.set_in(shipped, highest)))
    if name not in free:
        problem = f"`{lever.name}` caps the metric `{name}`, which the game does not report"
        yield finding(level, problem, f"it is misnamed. {suggest(name, free)}".removesuffix("."))
        return
    for limit in sorted({lever.value_in(shipped), lever.nearest(statistics.median(free[name]))}):
        capped = sampler.play_afresh(lever.set_in(shipped, limit))
        runs = zip(free["cleared"], free[name], metrics_in(capped)["cleared"], strict=True)
        for trial, (cleared, used, still_cleared) in enumerate(runs):
            if still_cleared != (cleared and used <= limit):
                yield finding(
                    level,
                    f"with `{lever.name}` at {highest:g} this run is {_ending(cleared)} with "
                    f"`{name}` at {used:g}, yet at {limit:g} it is {_ending(still_cleared)}",
                    "the limit changes the level or how the bot plays, or the game stops a step "
                    f"early or late. Mend that, or remove `caps` from `{lever.name}`",
                    trial=trial,
                )


def _ending(cleared: float) -> str:
    return "won" if cleared else "lost"
