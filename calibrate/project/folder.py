"""A project: a folder with a calibrate.toml, and where each of its files lies."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.project.bands import Bands
from calibrate.project.config import Config
from calibrate.project.files import Model, read_toml, write_atomically
from calibrate.project.location import CONFIG_FILE, nearest_config
from calibrate.project.table import Table, read_table

log = logging.getLogger(__name__)

BANDS_FILE = "curves/bands.toml"
TABLES_FOLDER = "generated_tables"
SCRATCH_FOLDER = ".calibrate"


@dataclass(frozen=True)
class Project:
    root: Path
    config: Config
    bands: Bands

    @classmethod
    def find(cls, start: Path | str = ".") -> Self:
        """Open the nearest project, in `start` or above it."""
        path = nearest_config(start)
        return cls(path.parent, read_toml(path, Config), _read_bands(path.parent))

    @property
    def config_path(self) -> Path:
        return self.root / CONFIG_FILE

    @property
    def bands_path(self) -> Path:
        return self.root / BANDS_FILE

    @property
    def table_path(self) -> Path:
        return self.root / TABLES_FOLDER / "levels.json"

    def table(self) -> Table | None:
        return read_table(self.table_path) if self.table_path.exists() else None

    def scratch(self, name: str) -> Path:
        """A path among the files that are safe to delete, in a folder that git ignores."""
        folder = self.root / SCRATCH_FOLDER
        # A read-only checkout can still be measured. Whoever writes here reports the failure.
        with suppress(InputError):
            write_atomically(folder / ".gitignore", "*\n")
        return folder / name

    def result_path(self, name: str) -> Path:
        return self.root / SCRATCH_FOLDER / "results" / f"{name}.json"

    def save_result(self, name: str, result: BaseModel) -> None:
        """Keep a command's latest result for the report. Failing to does not fail the command."""
        try:
            write_atomically(self.scratch(f"results/{name}.json"), result.model_dump_json())
        except InputError as error:
            log.warning("The result is not saved for `calibrate report`. %s", error)

    def saved_result(self, name: str, model: type[Model]) -> Model | None:
        """A saved result, if there is one that this version can read."""
        try:
            return model.model_validate_json(self.result_path(name).read_bytes())
        except (OSError, ValueError):
            return None

    @contextmanager
    def writing_tables(self) -> Iterator[None]:
        """Hold the project's lock, which the system releases however the process ends."""
        lock = FileLock(self.scratch("tables.lock"))
        try:
            lock.acquire(blocking=False)
        except Timeout as error:
            raise InputError(
                f"Another calibrate command is already writing the tables of {self.root}. "
                "Wait for it to finish, or stop it."
            ) from error
        except OSError as error:
            raise InputError(f"{lock.lock_file}: cannot be written: {error.strerror}.") from error
        try:
            yield
        finally:
            lock.release()


def _read_bands(root: Path) -> Bands:
    path = root / BANDS_FILE
    if not path.exists():
        raise InputError(
            f"{path}: is missing. Create it with at least one band, such as:\n"
            "  [[band]]\n  level = 1\n  low = 0.6\n  high = 0.85"
        )
    return read_toml(path, Bands)
