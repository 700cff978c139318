"""The rows that `verify` has shown to be wrong, remembered until `tune` measures them again."""

from collections.abc import Iterable

from pydantic import BaseModel

from calibrate.project.folder import Project
from calibrate.project.table import Row

RESULT = "refuted"


class RefutedRows(BaseModel):
    """Each row is kept whole, so that a newer one of the same level is not taken for it."""

    rows: dict[int, Row] = {}

    def __contains__(self, row: Row) -> bool:
        known = self.rows.get(row.level)
        return known is not None and _claim(known) == _claim(row)


def _claim(row: Row) -> tuple[object, ...]:
    return row.setting, row.status, row.rate, row.tuned_for


def read_refuted(project: Project) -> RefutedRows:
    return project.saved_result(RESULT, RefutedRows) or RefutedRows()


def update_refuted(project: Project, measured: Iterable[int], refuted: Iterable[Row] = ()) -> None:
    """Replace what is remembered of the `measured` levels."""
    before = read_refuted(project).rows
    kept = {level: before[level] for level in before.keys() - measured}
    if (rows := kept | {row.level: row for row in refuted}) != before:
        project.save_result(RESULT, RefutedRows(rows=rows))
