"""Set players and the bot side by side, from a running game or from a file."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from calibrate.audit import cautions
from calibrate.audit.bot import with_bot_from_file, with_measured_bot
from calibrate.audit.drop import Drop
from calibrate.errors import InputError
from calibrate.measure.runner import Failure, Runner
from calibrate.plan import LevelPlan, resolve
from calibrate.project.config import AuditSettings
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.project.table import Table
from calibrate.telemetry import (
    KnownLevel,
    LevelName,
    ReadingReport,
    ReadOptions,
    Telemetry,
    read_telemetry,
)
from calibrate.telemetry.names import spelled_like

MOST_NAMES_IN_AN_ERROR = 3


@dataclass(frozen=True)
class Source:
    """Which attempts to read. `table` is the one that was played, for rows that name no deal."""

    files: Sequence[Path]
    reading: ReadOptions
    table: Path | None = None
    levels: LevelSet | None = None

    def read(
        self,
        known: Mapping[LevelName, KnownLevel] | None = None,
        levers_from: Table | None = None,
        deals_from: Project | None = None,
    ) -> Telemetry:
        telemetry = read_telemetry(
            self.files, self.reading, known, levers_from, deals_from=deals_from, played=self.table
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
class Comparison:
    """`bot` names the game or the file. Only a running game gives `level_plans`."""

    drop: Drop
    rows: ReadingReport
    bot: str | None
    warnings: list[str]
    level_plans: Mapping[int, LevelPlan] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    trials_played: int = 0


def compare_with_game(
    project: Project, runner: Runner, source: Source, settings: AuditSettings
) -> Comparison:
    game = runner.description
    level_plans = resolve(project, game).by_level
    if slips := _unknown_exclusions(settings, {level.verb for level in game.levels}):
        raise InputError(slips[0])
    known: dict[LevelName, KnownLevel] = {
        level.level: KnownLevel(level.verb, level.lever.name if level.lever else None)
        for level in game.levels
    }
    telemetry = source.read(known, deals_from=project)
    verbs = {name: level.verb for name, level in known.items()}
    drop = Drop.of(telemetry.tallies, verbs, game.design_width or project.config.game.ship_width)
    drop = with_measured_bot(drop.excluding(settings), runner, level_plans, settings.trials)
    failed = drop.deals["level"].isin([failure.level for failure in runner.failures])
    warnings = list(cautions.about_the_game(drop.deals[~failed & ~drop.excluded], game))
    rows = telemetry.report
    return Comparison(drop, rows, game.name, warnings, level_plans, runner.failures, runner.played)


def compare_with_file(
    project: Project | None,
    source: Source,
    bot_file: Path | None,
    settings: AuditSettings,
    *,
    needs_deals: bool,
) -> Comparison:
    """With no `bot_file`, only the players' side is filled in."""
    table = project.table() if project else None
    width = project.config.game.ship_width if project else None
    verbs: dict[LevelName, str] = {row.level: row.verb for row in table.levels} if table else {}
    bot = Source([bot_file], source.reading.for_bot()).read(None, table) if bot_file else None
    if bot and bot.tallies[["intensity", "salt", "lever"]].notna().any(axis=None):
        needs_deals = True
    players = source.read(None, table, deals_from=project if needs_deals else None)
    if bot is None:
        compared = Comparison(Drop.of(players.tallies, verbs, width), players.report, None, [])
    else:
        compared = _with_the_bots_file(players, bot, verbs, width)
    # Without the game, a verb that nobody played cannot be told from a slip.
    warnings = compared.warnings + _unknown_exclusions(settings, {*compared.drop.verbs})
    return replace(compared, drop=compared.drop.excluding(settings), warnings=warnings)


def _with_the_bots_file(
    telemetry: Telemetry, bot: Telemetry, verbs: Mapping[LevelName, str], width: float | None
) -> Comparison:
    name = Path(bot.report.files[0]).name
    bot_tallies = spelled_like(bot.tallies, "verb", verbs.values())
    tallies = spelled_like(telemetry.tallies, "level", bot_tallies["level"].dropna())
    tallies = spelled_like(tallies, "verb", {*verbs.values(), *bot_tallies["verb"].dropna()})
    drop = Drop.of(tallies, {**verbs, **_verbs_of(bot_tallies)}, width)
    if bot_tallies["level"].isna().all():
        # The bot has only a total for each verb, so the players are summed the same way.
        verb = tallies["verb"].fillna(tallies["level"].map(_verbs_of(drop.deals)))
        no_deal = dict.fromkeys(("intensity", "salt", "lever"), math.nan)
        drop = Drop.of(tallies.assign(level=None, verb=verb, **no_deal), {}, width)
    bot_deals = Drop.of(bot_tallies, {**verbs, **_verbs_of(drop.deals)}, width).deals
    drop = with_bot_from_file(drop, bot_deals)
    warnings = [f"{name}: {n:,} rows were skipped: {why}." for why, n in bot.report.skipped.items()]
    if bot.report.files == telemetry.report.files:
        warnings.append(f"{name} is both the players' file and the bot's, so they must agree.")
    warnings += [f"{name}: {unknown}" for unknown in bot.report.unknown]
    warnings += [*bot.report.warnings, *cautions.about_the_file(drop.deals, bot_deals)]
    return Comparison(drop, telemetry.report, name, warnings)


def _verbs_of(rows: pd.DataFrame) -> dict[LevelName, str]:
    named = rows[["level", "verb"]].dropna()
    return dict(zip(named["level"], named["verb"], strict=True))


def _unknown_exclusions(settings: AuditSettings, verbs: set[str]) -> list[str]:
    """A misspelt verb would stay in the fit, and nobody would know."""
    return [
        f"There is no verb `{verb}` to exclude. {suggest(verb, sorted(verbs))}"
        for verb in settings.exclude_verbs
        if verb not in verbs
    ]
