"""`check`: every conformance check that a game's capabilities allow, on the table as it ships."""

from collections.abc import Callable
from typing import NamedTuple

from calibrate.check import (
    caps,
    content,
    determinism,
    endings,
    first_timer,
    must_lose,
    rules,
    safety,
    skill,
    symptoms,
    unchanged,
    variety,
    width,
)
from calibrate.check.context import CheckContext, CheckOutput, CheckSkipped, finding
from calibrate.check.result import Check, Conformance
from calibrate.errors import InputError
from calibrate.games.launch import NoLevels
from calibrate.measure.runner import Runner, Workers
from calibrate.plan import resolve, stale_levels
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet


class CheckSpec(NamedTuple):
    """A check that does not apply to a game is left out of the result, unlike a skipped one."""

    run: Callable[[CheckContext], CheckOutput]
    meaning: str
    applies: Callable[[CheckContext], bool] = lambda _: True


CHECKS = {
    "rules": CheckSpec(rules.rules, "the rules keep their promises", rules.has_rules),
    "builds": CheckSpec(determinism.builds, "it can be played to an end"),
    "reproduces": CheckSpec(determinism.reproduces, "a seed always plays the same"),
    "depends_on_input": CheckSpec(determinism.depends_on_input, "the bot's input matters"),
    "depends_on_seed": CheckSpec(determinism.depends_on_seed, "seeds play differently"),
    "observing": CheckSpec(determinism.observing, "recording changes nothing"),
    "needs_input": CheckSpec(safety.needs_input, "it does not clear itself"),
    "clearable": CheckSpec(safety.clearable, "it can be won"),
    "assertions": CheckSpec(safety.assertions, "your own assertions hold"),
    "dealt": CheckSpec(content.dealt, "every type and tag is used"),
    "skill_order": CheckSpec(skill.skill_order, "better players do better"),
    "width": CheckSpec(width.width, "it is built at the right width"),
    "stuck": CheckSpec(endings.stuck, "no run gets stuck"),
    "stalls": CheckSpec(symptoms.stalls, "losses are not just timeouts"),
    "fair": CheckSpec(symptoms.fair, "no attempt is decided by luck alone"),
    "distinct": CheckSpec(variety.distinct, "no two levels are the same"),
    "responds": CheckSpec(variety.responds, "each setting changes the level"),
    "must_lose": CheckSpec(must_lose.must_lose, "thoughtless play loses"),
    "par": CheckSpec(symptoms.par, "its par can be met", symptoms.has_marks),
    "first_timer": CheckSpec(first_timer.first_timer, "a newcomer scores soon"),
    "unchanged": CheckSpec(unchanged.unchanged, "locked and imported levels play as they did"),
    "caps": CheckSpec(caps.caps, "a limit only ends runs", caps.has_any),
}


def check(
    project: Project,
    *,
    levels: LevelSet | str | None = None,
    strict: bool = False,
    workers: Workers | None = None,
) -> Conformance:
    """Prove that the game is fit to be measured. No stored trial is taken on trust.

    With `strict`, a warning fails too.
    """
    try:
        runner = Runner(project, workers, use_store=False)
    except NoLevels:
        return Conformance(game="", levels={}, checks=[])
    with runner:
        plan = resolve(project, runner.description)
        chosen = plan.select(levels)
        context = CheckContext(runner, plan, chosen, project.config.check)
        checks = _run_all(context)
    result = Conformance(
        game=plan.game.name,
        levels=context.count(level.number for level in chosen),
        checks=checks,
        stale=stale_levels(chosen) if plan.table else {},
        locked=[level.number for level in chosen if level.locked],
        failures=runner.failures,
    )
    # A pass on some levels must not hide from the report a failure on others.
    if not result.passed or len(chosen) == len(plan.levels):
        project.save_result("check", result)
    return result.model_copy(update={"strict": strict})


def _run_all(context: CheckContext) -> list[Check]:
    """The built-in bot refuses to play broken rules, so nothing else can be checked on them."""
    for allowed in context.settings.allow:
        if allowed.check not in CHECKS:
            problem = f"there is no check `{allowed.check}`. {suggest(allowed.check, CHECKS)}"
            raise InputError(f"calibrate.toml: check.allow: {problem}")
    checks: list[Check] = []
    for name, spec in CHECKS.items():
        if not spec.applies(context):
            continue
        if checks and checks[0].name == "rules" and checks[0].findings:
            checks.append(Check(name=name, skipped="mend the rules first"))
        else:
            checks.append(_run(name, spec.run, context))
    return checks


def _run(name: str, one: Callable[[CheckContext], CheckOutput], context: CheckContext) -> Check:
    """A level on which the game fails is a finding of the check that it failed in."""
    before = context.runner.failures
    try:
        done = one(context)
    except CheckSkipped as reason:
        return Check(name=name, skipped=str(reason))
    failed = [failure.level for failure in context.runner.failures if failure not in before]
    problem, cause = "the game fails on it", "its error is given at the end"
    findings = [finding(context.plan.by_level[number], problem, cause) for number in failed]
    return Check(
        name=name,
        note=done.note,
        checked=context.count({*done.levels, *failed}),
        findings=[*done.findings, *findings],
        warnings=[one for one in done.warnings if not context.settings.allows(name, one.level)],
        figures=list(done.figures),
    )
