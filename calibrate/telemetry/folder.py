"""The telemetry/ folder."""

import logging
from collections.abc import Iterable
from pathlib import Path

log = logging.getLogger(__name__)

TELEMETRY_FOLDER = "telemetry"
MEMORY_FOLDER = "played_deals"
DATA_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".log", ".json", ".jsonl", ".ndjson"),
    *(".parquet", ".xlsx", ".xlsm", ".xls", ".ods", ".gz"),
)
_OTHER_SUFFIXES = (".md", ".py", ".pyc", ".sql", ".toml", ".ini", ".db")
_HIDDEN = (".", "~$", "__")


def files_in(paths: Iterable[Path]) -> list[Path]:
    """`paths`, with each folder replaced by its data files."""
    return [one for path in paths for one in (find_files(path) if path.is_dir() else [path])]


def find_files(folder: Path) -> list[Path]:
    """The data files in `folder` and below it, by name."""
    drops = []
    for path in sorted(folder.rglob("*")):
        parts, name = path.relative_to(folder).parts, path.name.lower()
        if path.is_dir() or parts[0] == MEMORY_FOLDER or any(p.startswith(_HIDDEN) for p in parts):
            continue
        # A copy of the table that a drop was played on belongs beside that drop.
        if name.startswith("readme") or Path(name).match("levels*.json"):
            continue
        if name.endswith(DATA_SUFFIXES):
            drops.append(path)
        elif not name.endswith(_OTHER_SUFFIXES):
            log.warning("%s is not read: its name does not end as a data file's does.", path)
    return drops
