"""The trial store: every trial played, so that none is paid for twice.

It is only a cache. Whatever goes wrong with it costs time, and never changes a result.
"""

import logging
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

log = logging.getLogger(__name__)

# A new layout, or a new rule for seeds, takes a new file name.
STORE_FILE = "trials-1.sqlite"
VERSIONS_KEPT = 3
MOST_BYTES = 500 * 2**20
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS series (
        level INTEGER, fingerprint TEXT, request TEXT, saved REAL, trials BLOB,
        PRIMARY KEY (level, fingerprint, request));
    CREATE TABLE IF NOT EXISTS doubted (level INTEGER PRIMARY KEY);
"""
_SAVE = "INSERT OR REPLACE INTO series VALUES (?, ?, ?, ?, ?)"
_DROP_OLD_VERSIONS = """
    DELETE FROM series WHERE (level, fingerprint) IN (
        SELECT level, fingerprint FROM (
            SELECT level, fingerprint,
                   row_number() OVER (PARTITION BY level ORDER BY max(saved) DESC) AS age
            FROM series GROUP BY level, fingerprint)
        WHERE age > ?)
"""
_DROP_OLDEST = """
    DELETE FROM series WHERE rowid IN (
        SELECT rowid FROM (
            SELECT rowid, sum(length(trials) + length(request)) OVER (ORDER BY saved DESC) AS bytes
            FROM series)
        WHERE bytes > ?)
"""


class CacheKey(NamedTuple):
    """Where the trials of one version of one level are kept."""

    level: int
    fingerprint: str


class TrialStore:
    """Packed trials by cache key and series."""

    def __init__(self, path: Path | None) -> None:
        """With no path, the trials last as long as the object."""
        self.path = path
        try:
            self._database = _connect(path or ":memory:")
        except sqlite3.Error as error:
            self._recover(error)

    @classmethod
    def copy_of(cls, path: Path) -> Self:
        """A store that starts with the file's trials, and leaves the file and its folder alone."""
        store = cls(None)
        # Merely read-only, SQLite would still create its journal files.
        uri = f"{path.as_uri()}?mode=ro&immutable=1"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as original:
            original.backup(store._database)
        return store

    def load(self, cache_key: CacheKey) -> dict[str, bytes]:
        query = "SELECT request, trials FROM series WHERE level = ? AND fingerprint = ?"
        return dict(self._execute(query, cache_key))

    def save(self, cache_key: CacheKey, packed: Mapping[str, bytes]) -> None:
        self._execute(_SAVE, *_rows(cache_key, packed))

    def cache_keys(self) -> set[CacheKey]:
        query = "SELECT DISTINCT level, fingerprint FROM series"
        return {CacheKey(*row) for row in self._execute(query, ())}

    def forget(self, cache_keys: Iterable[CacheKey]) -> None:
        self._execute("DELETE FROM series WHERE level = ? AND fingerprint = ?", *cache_keys)

    def forget_series(self, cache_key: CacheKey, keys: Iterable[str]) -> None:
        statement = "DELETE FROM series WHERE level = ? AND fingerprint = ? AND request = ?"
        self._execute(statement, *((*cache_key, key) for key in keys))

    def doubted(self) -> set[int]:
        """Levels whose fingerprint missed a change, and which no tune has measured since."""
        return {level for (level,) in self._execute("SELECT level FROM doubted", ())}

    def doubt(self, levels: Iterable[int]) -> None:
        self._execute("INSERT OR IGNORE INTO doubted VALUES (?)", *((level,) for level in levels))
        self._execute("DELETE FROM series", ())

    def trust(self, levels: Iterable[int]) -> None:
        self._execute("DELETE FROM doubted WHERE level = ?", *((level,) for level in levels))

    def close(self) -> None:
        if self._database.total_changes:
            self._execute(_DROP_OLD_VERSIONS, (VERSIONS_KEPT,))
            self._execute(_DROP_OLDEST, (MOST_BYTES,))
        self._database.close()

    def _execute(self, statement: str, *parameters: Sequence[object]) -> list[Any]:
        """Run a statement once for each set of parameters, in one transaction."""
        try:
            with self._database as database:
                return [row for each in parameters for row in database.execute(statement, each)]
        except sqlite3.Error as error:
            self._database.close()
            self._recover(error)
            return []

    def _recover(self, error: sqlite3.Error) -> None:
        path, self.path = self.path, None
        # SQLite reports a full disk or a read-only folder as operational, and damage as not.
        if path and not isinstance(error, sqlite3.OperationalError):
            with suppress(OSError, sqlite3.Error):
                aside = path.replace(path.with_suffix(".damaged"))
                for journal in path.parent.glob(f"{path.name}-*"):
                    journal.unlink()
                self._database, self.path = _connect(path), path
                log.warning(
                    "The trial store was damaged (%s) and is set aside as %s.", error, aside
                )
                return
        log.warning("The trial store %s cannot be used (%s). Going on without it.", path, error)
        self._database = _connect(":memory:")


def checkpoint(path: Path, cache_key: CacheKey, packed: Mapping[str, bytes]) -> None:
    """Save from a worker in the middle of a long job. The job's end saves all of it again."""
    with suppress(sqlite3.Error), closing(_connect(path)) as database, database:
        database.executemany(_SAVE, _rows(cache_key, packed))


def _rows(cache_key: CacheKey, packed: Mapping[str, bytes]) -> list[tuple[object, ...]]:
    return [(*cache_key, request, time.time(), trials) for request, trials in packed.items()]


def _connect(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=30)
    try:
        database.executescript(_SCHEMA)
    except sqlite3.Error:
        database.close()
        raise
    return database
