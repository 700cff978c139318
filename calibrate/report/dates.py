"""When files were written: all that orders a saved result and a table that it does not cite."""

from datetime import datetime
from pathlib import Path

from calibrate.project.folder import Project


def saved_on(project: Project, result: str) -> datetime | None:
    return _written_on(project.scratch(f"results/{result}.json"))


def predates_the_table(project: Project, result: str) -> bool:
    saved, tuned = saved_on(project, result), _written_on(project.table_path)
    return saved is not None and tuned is not None and saved < tuned


def _written_on(path: Path) -> datetime | None:
    return datetime.fromtimestamp(path.stat().st_mtime).astimezone() if path.exists() else None
