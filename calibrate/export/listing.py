"""`table`: the rows that ship, and whether they are current."""

from pydantic import BaseModel, computed_field

from calibrate.errors import InputError
from calibrate.export.freshness import Freshness, freshness
from calibrate.plan.level import chosen_among
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.project.table import Row


class TableListing(BaseModel):
    """`freshness` is of the whole table, whichever `levels` are listed."""

    levels: list[Row]
    locked: list[int]
    freshness: Freshness
    untuned: list[int]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def current(self) -> bool:
        """Whether no row is known to be out of date, or still to be measured."""
        return not (self.freshness.stale or self.untuned)


def table(
    project: Project, *, levels: LevelSet | str | None = None, ask_game: bool | None = None
) -> TableListing:
    """Read the table. With no `ask_game`, it is checked against the game if that is installed."""
    if (shipped := project.table()) is None:
        raise InputError(
            f"{project.table_path}: is missing. Run `calibrate tune` or `calibrate import` first."
        )
    locked = project.config.ledger.locked
    rows = shipped.by_level()
    chosen = chosen_among(rows, levels, "table")
    waiting = (row.level for row in shipped.levels if row.status == "unmeasured")
    return TableListing(
        levels=[rows[level] for level in chosen],
        locked=[level for level in chosen if level in locked],
        freshness=freshness(project, shipped, ask_game=ask_game),
        untuned=[level for level in waiting if level not in locked],
    )
