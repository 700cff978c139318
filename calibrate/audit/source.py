"""Where players' attempts are read from, for every command that reads them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from calibrate.errors import InputError
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet, chosen_levels
from calibrate.project.table import Table
from calibrate.telemetry import (
    KnownLevel,
    LevelName,
    ReadOptions,
    Telemetry,
    read_telemetry,
)
from calibrate.telemetry.folder import TELEMETRY_FOLDER, find_files

MOST_NAMES_IN_AN_ERROR = 3


@dataclass(frozen=True)
class TelemetrySource:
    """Which attempts to read. Rows that name no deal take it from `played_table` or `project`."""

    files: Sequence[Path]
    reading: ReadOptions
    project: Project | None = None
    played_table: Path | None = None
    levels: LevelSet | None = None

    @classmethod
    def of(
        cls,
        project: Project | None,
        files: Sequence[Path | str],
        reading: ReadOptions | None,
        table: Path | str | None,
        levels: LevelSet | str | None,
    ) -> Self:
        paths, reading = [*map(Path, files)], reading or ReadOptions.of(project)
        if not paths:
            if project is None:
                raise InputError("Name a file of players' attempts after the command.")
            if not (paths := find_files(folder := project.root / TELEMETRY_FOLDER)):
                raise InputError(
                    f"{folder}: holds no telemetry. Put your players' attempts there, with the "
                    "columns `level` and `outcome`, or name a file after the command."
                )
        return cls(paths, reading, project, Path(table) if table else None, chosen_levels(levels))

    def read(
        self,
        known: Mapping[LevelName, KnownLevel] | None,
        metrics: Collection[str],
        levers_from: Table | None = None,
    ) -> Telemetry:
        telemetry = read_telemetry(
            self.files,
            self.reading,
            known,
            levers_from,
            metrics=metrics,
            deals_from=self.project,
            played=self.played_table,
        )
        if self.levels is not None:
            telemetry = telemetry.on_levels(self.levels)
        report = telemetry.report
        if not telemetry.attempts["attempts"].any():
            skipped = "".join(f" Skipped for {why}: {n:,}." for why, n in report.skipped.items())
            fix = " ".join(map(str, report.unknown[:MOST_NAMES_IN_AN_ERROR]))
            raise InputError(
                f"{', '.join(map(str, self.files))}: no attempt is left, of "
                f"{report.read:,} rows.{skipped} "
                + (fix or "Check the columns, the filters and --levels.")
            )
        return telemetry
