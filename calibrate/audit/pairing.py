"""The players' side of an audit, and what it becomes once a bot is set beside it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from calibrate.audit.metric_values import Medians, MetricValues
from calibrate.audit.totals import DealTotals
from calibrate.errors import InputError
from calibrate.measure.runner import Failure
from calibrate.plan import ProjectPlan
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet, chosen_levels, name_levels
from calibrate.project.table import Table
from calibrate.telemetry import (
    KnownLevel,
    LevelName,
    ReadingReport,
    ReadOptions,
    Telemetry,
    read_telemetry,
)
from calibrate.telemetry.folder import TELEMETRY_FOLDER, find_files

MOST_NAMES_IN_AN_ERROR = 3
MOST_NAMES_SHOWN = 8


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
                raise InputError("Name a file of players' attempts: calibrate audit FILE.")
            if not (paths := find_files(folder := project.root / TELEMETRY_FOLDER)):
                raise InputError(
                    f"{folder}: holds no telemetry. Put your players' attempts there, with the "
                    "columns `level` and `outcome`, or name a file: calibrate audit FILE."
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
        if not telemetry.tallies["attempts"].any():
            skipped = "".join(f" Skipped for {why}: {n:,}." for why, n in report.skipped.items())
            fix = " ".join(map(str, report.unknown[:MOST_NAMES_IN_AN_ERROR]))
            raise InputError(
                f"{', '.join(map(str, self.files))}: no attempt is left to audit, of "
                f"{report.read:,} rows.{skipped} "
                + (fix or "Check the columns, the filters and --levels.")
            )
        return telemetry


@dataclass(frozen=True)
class Pairing:
    """Players' totals with the bot's. `bot` names the game or the file, and a game gives `plan`.

    `bot_medians` are by row of the totals, and `values` has the players' side of those metrics.
    `open_question` is a choice that the user must make before anything is written.
    """

    totals: DealTotals
    rows: ReadingReport
    bot: str | None
    warnings: list[str]
    plan: ProjectPlan | None = None
    failures: list[Failure] = field(default_factory=list)
    trials_played: int = 0
    values: MetricValues | None = None
    bot_medians: Medians = field(default_factory=dict)
    is_one_sided: bool = False
    open_question: str | None = None


def unknown_exclusions(settings: AuditSettings, verbs: set[str]) -> list[str]:
    """A misspelt verb would stay in the fit, and nobody would know."""
    return [
        f"There is no level type `{verb}` to exclude. {suggest(verb, sorted(verbs))}"
        for verb in settings.exclude_verbs
        if verb not in verbs
    ]


def name_any_levels(levels: Iterable[LevelName]) -> str:
    """As `name_levels`, for levels that may have names."""
    distinct = list(dict.fromkeys(levels))
    numbers = [level for level in distinct if isinstance(level, int)]
    if len(numbers) == len(distinct):
        return name_levels(numbers)
    rest = f" and {len(distinct) - MOST_NAMES_SHOWN} more" * (len(distinct) > MOST_NAMES_SHOWN)
    shown = ", ".join(map(str, distinct[:MOST_NAMES_SHOWN]))
    return f"level{'s' * (len(distinct) != 1)} {shown}{rest}"
