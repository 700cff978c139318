"""`accept`: take locked and imported levels as they now play."""

from pathlib import Path

from pydantic import BaseModel

from calibrate.export.files import check_destinations
from calibrate.export.signatures import changes, is_live
from calibrate.measure.runner import Failure, Runner, Workers
from calibrate.plan import LevelPlan, resolve
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.project.table import Row, with_rows
from calibrate.tune.locked import check_locked_rows, with_signatures
from calibrate.tune.run import ship


class Acceptance(BaseModel):
    """`accepted` had changed. `recorded` had no signature, or no row."""

    accepted: list[int]
    recorded: list[int]
    unchanged: list[int]
    exports: list[Path]
    failures: list[Failure]


def accept(
    project: Project, *, levels: LevelSet | str | None = None, workers: Workers | None = None
) -> Acceptance:
    """Record how each locked or imported level plays, in place of how it did. No setting moves.

    A locked level with no row gets the untuned one, but only if `levels` names it.
    """
    with project.writing_tables():
        check_destinations(project)
        with Runner(project, workers) as runner:
            plan = resolve(project, runner.description)
            live = [*filter(is_live, plan.select(levels))]
            if levels is None:
                check_locked_rows(project, plan)
            found = changes(runner, live)
            changed = {one.number for one in live if found.get(one.number) or one.row.was_edited}
            due = [one for one in live if one.number in changed or not one.row.plays]
            rows = with_signatures(runner, [level.with_row(_as_chosen(level)) for level in due])
            exports = ship(project, with_rows(plan.table, rows), plan.table) if rows else []
            # No tune will ever measure these.
            runner.store.trust(level.number for level in live if level.locked)
    return Acceptance(
        accepted=sorted(rows.keys() & changed),
        recorded=sorted(rows.keys() - changed),
        unchanged=sorted(found.keys() - changed),
        exports=exports,
        failures=runner.failures,
    )


def _as_chosen(level: LevelPlan) -> Row:
    """An edited row becomes the designer's own setting, of which nothing has been measured."""
    row = level.row
    if not row.was_edited:
        return row
    setting = row.model_dump(include={"level", "verb", "intensity", "salt", "knobs"})
    return Row(**setting, **(row.model_extra or {}), imported=True).with_stars_of(row)
