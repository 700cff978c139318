"""`check`: every conformance check that a game's capabilities allow, on the table as it ships."""

from collections.abc import Callable

from calibrate.check import content, deals, determinism, endings, first_timer, skill, width
from calibrate.check.result import Check, Conformance
from calibrate.check.subject import Examined, Skipped, Subject, finding
from calibrate.games.launch import NoLevels
from calibrate.measure.catalogue import catalogue, select, stale_levels
from calibrate.measure.runner import Runner, Workers
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet

CHECKS: dict[str, Callable[[Subject], Examined]] = {
    "builds": determinism.builds,
    "reproduces": determinism.reproduces,
    "depends_on_input": determinism.depends_on_input,
    "depends_on_seed": determinism.depends_on_seed,
    "observing": determinism.observing,
    "needs_input": deals.needs_input,
    "clearable": deals.clearable,
    "assertions": deals.assertions,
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
    table = project.table()
    try:
        runner = Runner(project, workers, use_store=False)
    except NoLevels:
        return Conformance(game="", levels={}, checks=[])
    with runner:
        whole = catalogue(project, runner.description, table)
        listings = select(whole, levels)
        subject = Subject(runner, whole, listings, project.config.check)
        checks = [_run(name, subject) for name in CHECKS]
    result = Conformance(
        game=runner.description.name,
        levels=subject.count(listing.number for listing in listings),
        checks=checks,
        stale=stale_levels(listings) if table else {},
        failures=runner.failures,
    )
    # A pass on some levels must not hide from the report a failure on others.
    if not result.passed or len(listings) == len(whole):
        project.save_result("check", result)
    return result


def _run(name: str, subject: Subject) -> Check:
    """A level on which the game fails is a finding of the check that it failed in."""
    before = subject.runner.failures
    try:
        done = CHECKS[name](subject)
    except Skipped as reason:
        return Check(name=name, skipped=str(reason))
    failed = [one.level for one in subject.runner.failures if one not in before]
    problem, cause = "the game fails on it", "its error is given at the end"
    findings = [finding(subject.by_level[level], problem, cause) for level in failed]
    return Check(
        name=name,
        note=done.note,
        checked=subject.count({*done.levels, *failed}),
        findings=[*done.findings, *findings],
        figures=list(done.figures),
    )
