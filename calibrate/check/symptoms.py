"""A clear rate must come from play: not from luck, a time limit or a handful of runs."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

from calibrate.check.context import SAMPLE_TRIALS, CheckContext, CheckOutput, symptom_finding
from calibrate.check.result import Finding
from calibrate.games.interface import PERFECT_PROFILE
from calibrate.measure.guards import Guards
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.measure.subject import Symptom
from calibrate.measure.symptoms import COUNTS, SEED_COUNTS, Examination, marks_of
from calibrate.plan import LevelPlan

Test = Callable[[Examination, LevelPlan], Iterable[Symptom]]
# A verb's levels share these, with at least one each.
TRIALS_A_VERB, PROBES_A_VERB = 200, 20


def fair(context: CheckContext) -> CheckOutput:
    """No share of attempts is won or lost whoever plays."""
    warnings: list[Finding] = []
    for own in context.by_verb(context.sample).values():
        test = partial(_unfair, probes=math.ceil(PROBES_A_VERB / len(own)))
        count = max(SAMPLE_TRIALS, TRIALS_A_VERB // len(own))
        found = _examine(context, "Looking for luck", test, own, count)
        # What one level shows, the small samples of the others may have missed.
        if any(found.values()):
            rest = [level for level in own if not found.get(level.number)]
            test = partial(_unfair, probes=PROBES_A_VERB // 2)
            found |= _examine(context, "Looking for luck", test, rest, COUNTS[-1])
        is_whole_verb = len(own) > 1 and all(found.values())
        each = _warnings(context, found)
        warnings += [one.model_copy(update={"of_whole_verb": is_whole_verb}) for one in each]
    return CheckOutput(context.sample, warnings=warnings)


def _unfair(examination: Examination, level: LevelPlan, probes: int) -> Iterator[Symptom]:
    free_wins = () if level.may_self_clear else examination.free_wins(probes)
    return chain(free_wins, examination.sure_losses(probes))


def stalls(context: CheckContext) -> CheckOutput:
    """Losses come from the rules, and not from the harness's time limit."""
    stalling = (n for n, trials in context.sample.items() if "stalled" in trials.outcomes)
    levels = [context.plan.by_level[number] for number in stalling]
    found = _examine(context, "Counting timeouts", _stalls, levels)
    return CheckOutput(context.sample, warnings=_warnings(context, found))


def _stalls(examination: Examination, _: LevelPlan) -> Iterator[Symptom]:
    return examination.stalls()


def few_runs(context: CheckContext) -> list[Finding]:
    """A verb's levels use their seeds alike, so the one nearest an even chance stands for all."""
    levels = [
        min(own, key=lambda level: abs(2 * context.sample[level.number].clears - SAMPLE_TRIALS))
        for own in context.by_verb(context.sample).values()
        if not context.guards.solver
    ]
    found = _examine(context, "Counting different runs", _few_runs, levels, SEED_COUNTS[-1])
    return [one.model_copy(update={"of_whole_verb": True}) for one in _warnings(context, found)]


def _few_runs(examination: Examination, _: LevelPlan) -> Iterator[Symptom]:
    return examination.few_runs()


def has_marks(context: CheckContext) -> bool:
    return any(map(marks_of, context.levels))


def par(context: CheckContext) -> CheckOutput:
    """The perfect bot can meet each level's par, its last star and the top of its `seconds`."""
    context.needs(profile=PERFECT_PROFILE)
    found = _examine(context, "Playing for par", _unmet, filter(marks_of, context.playable))
    return CheckOutput(found, warnings=_warnings(context, found))


def _unmet(examination: Examination, level: LevelPlan) -> Iterator[Symptom]:
    return examination.unmet(marks_of(level))


def _examine(
    context: CheckContext,
    label: str,
    test: Test,
    levels: Iterable[LevelPlan],
    count: int = SAMPLE_TRIALS,
) -> dict[int, list[Symptom]]:
    return context.each(label, partial(_symptoms, context.guards, test, count), levels)


def _symptoms(
    guards: Guards, test: Test, count: int, level: LevelPlan, sampler: Sampler
) -> list[Symptom]:
    series = Series.of(level.deal, Purpose.CHECK, level.profile)
    return [*test(Examination(guards, sampler, series, count), level)]


def _warnings(context: CheckContext, found: Mapping[int, Sequence[Symptom]]) -> list[Finding]:
    levels = context.plan.by_level
    return [symptom_finding(levels[n], symptom) for n in sorted(found) for symptom in found[n]]
