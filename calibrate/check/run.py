"""`check`: every conformance check that a game's capabilities allow, on the table as it ships."""

from collections.abc import Callable

from calibrate.check import (
    caps,
    content,
    determinism,
    endings,
    first_timer,
    rules,
    safety,
    skill,
    width,
)
from calibrate.check.context import CheckContext, CheckOutput, CheckSkipped, finding
from calibrate.check.result import Check, Conformance
from calibrate.games.interface import RULES
from calibrate.games.launch import NoLevels
from calibrate.measure.runner import Runner, Workers
from calibrate.plan import resolve, stale_levels
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet

CHECKS: dict[str, Callable[[CheckContext], CheckOutput]] = {
    "builds": determinism.builds,
    "reproduces": determinism.reproduces,
    "depends_on_input": determinism.depends_on_input,
    "depends_on_seed": determinism.depends_on_seed,
    "observing": determinism.observing,
    "needs_input": safety.needs_input,
    "clearable": safety.clearable,
    "assertions": safety.assertions,
    "dealt": content.dealt,
    "skill_order": skill.skill_order,
    "width": width.width,
    "stuck": endings.stuck,
    "first_timer": first_timer.first_timer,
}


def check(
    project: Project, *, levels: LevelSet | str | None = None, workers: Workers | None = None
) -> Conformance:
    """Prove that the game is fit to be measured. No stored trial is taken on trust."""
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
        failures=runner.failures,
    )
    # A pass on some levels must not hide from the report a failure on others.
    if not result.passed or len(chosen) == len(plan.levels):
        project.save_result("check", result)
    return result


def _run_all(context: CheckContext) -> list[Check]:
    """The built-in bot refuses to play broken rules, so nothing else can be checked on them."""
    checks = [_run("rules", rules.rules, context)] if context.can(RULES) else []
    if checks and checks[0].findings:
        return checks + [Check(name=name, skipped="mend the rules first") for name in CHECKS]
    chosen = CHECKS | ({"caps": caps.caps} if any(map(caps.has_caps, context.levels)) else {})
    return checks + [_run(name, one, context) for name, one in chosen.items()]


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
        figures=list(done.figures),
    )
