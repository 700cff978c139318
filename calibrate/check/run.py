"""`check`: every conformance check that a game's capabilities allow, on the table as it ships."""

from collections.abc import Callable

from calibrate.check import content, deals, determinism, endings, first_timer, skill, width
from calibrate.check.result import Check, Conformance
from calibrate.check.subject import Skipped, Subject
from calibrate.games.launch import NoLevels
from calibrate.measure.catalogue import catalogue, select, stale_levels
from calibrate.measure.runner import Runner, Workers
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet

CHECKS: dict[str, Callable[[Subject], Check]] = {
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
        listings = select(catalogue(project, runner.description, table), levels)
        subject = Subject(runner, listings, project.config.check)
        checks = [_run(name, subject) for name in CHECKS]
    result = Conformance(
        game=runner.description.name,
        levels=subject.count(subject.by_level),
        checks=checks,
        stale=stale_levels(listings) if table else {},
        failures=runner.failures,
    )
    project.save_result("check", result)
    return result


def _run(name: str, subject: Subject) -> Check:
    try:
        return CHECKS[name](subject).model_copy(update={"name": name})
    except Skipped as reason:
        return Check(name=name, skipped=str(reason))
