"""Levels must differ from each other, and each must answer to its settings."""

from collections.abc import Iterator, Sequence
from functools import partial

from calibrate.check.context import CheckContext, CheckOutput, finding, symptom_finding
from calibrate.check.result import Finding
from calibrate.measure.dead_settings import (
    SALT,
    dead_settings,
    dead_symptom,
    suspect_settings,
)
from calibrate.measure.guards import Guards
from calibrate.measure.sameness import equal_groups, identical_groups
from calibrate.measure.sampler import Sampler
from calibrate.plan import LevelPlan
from calibrate.project.level_set import name_levels

_SAME_SEED = "the generator gets the same seed for them, or does not use the level's number"
_AS_TUNED = (
    "the generator gives up and returns a stock layout, or has few layouts. "
    "Run `calibrate tune --fresh --levels` with these levels"
)


def distinct(context: CheckContext) -> CheckOutput:
    """No two levels ship the same, or are built alike and then kept apart only by the table."""
    levels = context.playable
    layouts = {}
    if context.can("inspect"):
        layouts = context.each("Comparing layouts", partial(_layout, context.guards), levels)
    named = {number: layout for number, layout in layouts.items() if layout is not None}
    unnamed = [level for level in levels if level.number not in named]
    shipped = identical_groups(context.runner, unnamed)
    twins = identical_groups(context.runner, [level.untuned() for level in unnamed])
    problems = [(group, "have the same layout", _AS_TUNED) for group in equal_groups(named)]
    for group in shipped:
        are_twins = any({*group} <= {*one} for one in twins)
        problems.append((group, "play identically", _SAME_SEED if are_twins else _AS_TUNED))
    problems += [
        (group, "play identically when given the same settings", _SAME_SEED)
        for group in twins
        if group not in shipped and not _is_a_whole_verb(context, group)
    ]
    warnings = [
        finding(context.plan.by_level[number], f"{name_levels(group)} {problem}", cause)
        for group, problem, cause in problems
        for number in group
    ]
    note = None
    if unnamed and not context.can("record"):
        note = "without `layout` or `record`, levels are compared only by their results"
    return CheckOutput([level.number for level in levels], note=note, warnings=warnings)


def _layout(guards: Guards, level: LevelPlan, sampler: Sampler) -> str | None:
    return guards.layout(sampler, level.deal)


def _is_a_whole_verb(context: CheckContext, group: Sequence[int]) -> bool:
    """Then the table is meant to make the levels, as in an endless game."""
    verb = context.plan.by_level[group[0]].verb
    return all(level.number in group for level in context.playable if level.verb == verb)


def responds(context: CheckContext) -> CheckOutput:
    """The intensity, each lever and the salt change how the level plays."""
    work = partial(suspect_settings, context.guards)
    suspects = context.each("Trying other settings", work, context.playable)
    dead = dead_settings(context.runner, context.playable, suspects)
    findings: list[Finding] = []
    warnings: list[Finding] = []
    for own in context.by_verb(suspects).values():
        for name in dict.fromkeys(name for one in own for name in dead.get(one.number, ())):
            levels = [one for one in own if name in dead.get(one.number, ())]
            # Hand-made levels ignore everything, and an untuned table claims nothing yet.
            is_fault = (
                name == "intensity"
                and 2 * len(levels) > len(own)
                and all(not one.row.untuned and SALT not in dead[one.number] for one in levels)
            )
            (findings if is_fault else warnings).extend(_dead_on(levels, name))
    return CheckOutput(suspects, findings, warnings=warnings)


def _dead_on(levels: Sequence[LevelPlan], name: str) -> Iterator[Finding]:
    return (symptom_finding(level, dead_symptom(level, name)) for level in levels)
