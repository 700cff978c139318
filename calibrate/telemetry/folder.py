"""The telemetry/ folder."""

import logging
from collections.abc import Iterable
from pathlib import Path

log = logging.getLogger(__name__)

TELEMETRY_FOLDER = "telemetry"
DEALS_FOLDER = "played_deals"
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
    files = []
    for path in sorted(folder.rglob("*")):
        parts, name = path.relative_to(folder).parts, path.name.lower()
        if path.is_dir() or parts[0] == DEALS_FOLDER or any(p.startswith(_HIDDEN) for p in parts):
            continue
        # A copy of the table that was played belongs beside its telemetry.
        if name.startswith("readme") or Path(name).match("levels*.json"):
            continue
        if name.endswith(DATA_SUFFIXES):
            files.append(path)
        elif not name.endswith(_OTHER_SUFFIXES):
            log.warning("%s is not read. If it is telemetry, unpack it or save it as CSV.", path)
    return files
