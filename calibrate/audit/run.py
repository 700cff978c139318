"""`audit`: read what players did, set the bot beside it, and say how far the two agree."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from calibrate.audit import cautions, findings
from calibrate.audit.analysis import Analysis, analyse
from calibrate.audit.bot import with_bot_from_file, with_measured_bot
from calibrate.audit.correct import correct
from calibrate.audit.drop import Drop
from calibrate.audit.result import Audit, LevelAudit, PlayedDeal, Prediction, Wall
from calibrate.audit.slices import pooled_slices
from calibrate.audit.trust import trust
from calibrate.errors import InputError
from calibrate.measure.catalogue import Listing, catalogue
from calibrate.measure.runner import Failure, Runner, Workers
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.corrections import (
    Corrections,
    corrections_path,
    read_corrections,
    write_corrections,
)
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.telemetry import (
    KnownLevel,
    LevelName,
    ReadingReport,
    ReadOptions,
    Telemetry,
    find_drops,
    join_deals,
    read_telemetry,
)

TELEMETRY_FOLDER = "telemetry"


@dataclass(frozen=True)
class _Comparison:
    """Players and the bot, side by side. Only a running game gives `listings`."""

    drop: Drop
    rows: ReadingReport
    bot: str | None
    warnings: list[str]
    listings: Mapping[int, Listing] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    trials_played: int = 0


def audit(
    project: Project | None,
    files: Sequence[Path] = (),
    *,
    bot: Path | None = None,
    players_only: bool = False,
    table: Path | None = None,
    reading: ReadOptions | None = None,
    settings: AuditSettings | None = None,
    write: bool = False,
    workers: Workers | None = None,
) -> Audit:
    """Hold the bot against the players in `files`, or else in the project's telemetry/.

    The bot is read from `bot`, or else played on the project's game, unless `players_only`.
    """
    if project is None and (write or table or not files):
        needing = "--write" if write else "--table" if table else "An audit of telemetry/"
        raise InputError(f"{needing} needs a project. Go to the folder with your calibrate.toml.")
    if players_only and (bot or write):
        raise InputError(
            "--players-only leaves no bot for --bot or --write. Leave one of them out."
        )
    settings = settings or (project.config.audit if project else AuditSettings())
    reading = reading or ReadOptions.of(project)
    files = files or (_drops(project) if project else ())
    with project.writing_tables() if project and write else nullcontext():
        if project and not (bot or players_only):
            compared = _with_the_game(project, files, reading, table, settings.trials, workers)
        else:
            telemetry = _read(files, reading, None)
            if project and (write or table):
                telemetry = join_deals(telemetry, project, table)
            compared = _with_a_file(project, telemetry, bot, reading)
        _check_excluded_verbs(settings, compared)
        analysis = analyse(compared.drop, settings)
        result = _result(compared, analysis)
        if project and analysis.model and (write or compared.listings):
            old = read_corrections(project).model_copy(update={"settings": settings})
            corrections = correct(analysis, analysis.model, old, simulated=result.simulated)
            result.levels = [_aimed(one, project, corrections) for one in result.levels]
            # Corrections from the levels that happened to work would pass for the whole game's.
            if write and not compared.failures:
                write_corrections(project, corrections)
                result.written = corrections_path(project).relative_to(project.root).as_posix()
        elif write and not compared.failures:
            raise InputError(
                " ".join(["There is nothing to write.", result.trust, *result.warnings])
            )
    if project:
        project.save_result("audit", result)
    return result


def _drops(project: Project) -> list[Path]:
    if drops := find_drops(project.root / TELEMETRY_FOLDER):
        return drops
    raise InputError(
        f"{project.root / TELEMETRY_FOLDER}: holds no telemetry. Put your players' attempts there, "
        "with the columns `level` and `outcome`, or name a file: calibrate audit FILE."
    )


def _read(
    files: Sequence[Path], reading: ReadOptions, known: Mapping[LevelName, KnownLevel] | None
) -> Telemetry:
    telemetry = read_telemetry(files, reading, known)
    if not telemetry.tallies["attempts"].any():
        skipped = "".join(f" {why}: {n:,}." for why, n in telemetry.report.skipped.items())
        raise InputError(
            f"{', '.join(map(str, files))}: no attempt is left to audit, of "
            f"{telemetry.report.read:,} rows.{skipped} Check the columns and the filters."
        )
    return telemetry


def _with_the_game(
    project: Project,
    files: Sequence[Path],
    reading: ReadOptions,
    table: Path | None,
    trials: int,
    workers: Workers | None,
) -> _Comparison:
    with Runner(project, workers) as runner:
        game = runner.description
        listings = {one.number: one for one in catalogue(project, game, project.table())}
        known: dict[LevelName, KnownLevel] = {
            level.level: KnownLevel(level.verb, level.lever.name if level.lever else None)
            for level in game.levels
        }
        telemetry = join_deals(_read(files, reading, known), project, table)
        verbs = {name: level.verb for name, level in known.items()}
        drop = Drop.of(
            telemetry.tallies, verbs, game.design_width or project.config.game.ship_width
        )
        drop = with_measured_bot(drop, runner, listings, trials)
    failed = drop.deals["level"].isin([failure.level for failure in runner.failures])
    warnings = list(cautions.about_the_game(drop.deals[~failed], game))
    rows = telemetry.report
    return _Comparison(drop, rows, game.name, warnings, listings, runner.failures, runner.played)


def _with_a_file(
    project: Project | None, telemetry: Telemetry, bot: Path | None, reading: ReadOptions
) -> _Comparison:
    table = project.table() if project else None
    width = project.config.game.ship_width if project else None
    verbs: dict[LevelName, str | None] = (
        {row.level: row.verb for row in table.levels} if table else {}
    )
    if bot is None:
        return _Comparison(Drop.of(telemetry.tallies, verbs, width), telemetry.report, None, [])
    read = _read([bot], reading.for_bot(), None)
    named = read.tallies.dropna(subset=["level", "verb"])
    verbs |= dict(zip(named["level"], named["verb"], strict=True))
    drop = Drop.of(telemetry.tallies, verbs, width)
    if read.tallies["level"].isna().all():
        # The bot has only a total for each verb, so the players are summed the same way.
        by_level = drop.deals.dropna(subset="level").set_index("level")["verb"].to_dict()
        own = telemetry.tallies["verb"].fillna(telemetry.tallies["level"].map(by_level))
        unknown = dict.fromkeys(("intensity", "salt", "lever"), float("nan"))
        drop = Drop.of(telemetry.tallies.assign(level=None, verb=own, **unknown), verbs, width)
    played = dict(zip(drop.deals["level"], drop.deals["verb"], strict=True))
    bot_deals = Drop.of(read.tallies, played, width).deals
    drop = with_bot_from_file(drop, bot_deals)
    warnings = [f"{bot}: {n:,} rows were skipped: {why}." for why, n in read.report.skipped.items()]
    warnings += [*read.report.warnings, *cautions.about_the_file(drop.deals, bot_deals)]
    return _Comparison(drop, telemetry.report, bot.name, warnings)


def _check_excluded_verbs(settings: AuditSettings, compared: _Comparison) -> None:
    """A misspelt verb would stay in the fit, and nobody would know."""
    verbs = sorted({*compared.drop.verbs, *(one.level.verb for one in compared.listings.values())})
    for verb in settings.exclude_verbs:
        if verb not in verbs:
            problem = f"There is no verb `{verb}` to exclude. {suggest(verb, verbs)}"
            if compared.listings:
                raise InputError(problem)
            compared.warnings.append(problem)


def _result(compared: _Comparison, analysis: Analysis) -> Audit:
    model, players = analysis.model, analysis.drop.players
    deals = analysis.drop.deals.dropna(subset="level")
    correlation, verbs = findings.correlations(analysis), findings.verbs(analysis)
    prediction = findings.prediction(analysis, model) if model else Prediction()
    tags = findings.tags(analysis, model) if model else []
    blind_spots = [tag for tag in tags if tag.blind_spot]
    knows_the_width = bool(compared.listings or deals["width"].isna().any())
    return Audit(
        trust=trust(correlation, prediction, verbs, blind_spots),
        simulated=compared.rows.simulated,
        bot=compared.bot,
        rows=compared.rows,
        players=players.attempts.shape[0] if players else None,
        levels=findings.levels(analysis),
        correlation=correlation,
        verbs=verbs,
        prediction=prediction,
        tags=tags,
        blind_spots=blind_spots,
        walls=[Wall.model_validate(row) for row in findings.records(deals[deals["wall"]])],
        unplayable=_played(deals[deals["set_apart"] == "unplayable"]),
        slices=pooled_slices(analysis),
        other_widths=_played(deals[deals["width"].notna() & knows_the_width]),
        no_longer_shipped=[
            deal for deal in _played(deals) if _was_replaced(deal, compared.listings)
        ],
        warnings=[*compared.warnings, *cautions.about_the_fit(analysis, prediction)],
        written=None,
        failures=compared.failures,
        trials_played=compared.trials_played,
    )


def _played(deals: pd.DataFrame) -> list[PlayedDeal]:
    return [PlayedDeal.model_validate(row) for row in findings.records(deals)]


def _was_replaced(played: PlayedDeal, listings: Mapping[int, Listing]) -> bool:
    if not isinstance(played.level, int) or played.level not in listings:
        return False
    shipped = listings[played.level].deal
    same_lever = played.lever is None or all(played.lever == one for one in shipped.knobs.values())
    return not (same_lever and (played.intensity, played.salt) == (shipped.intensity, shipped.salt))


def _aimed(level: LevelAudit, project: Project, corrections: Corrections) -> LevelAudit:
    if not isinstance(level.level, int):
        return level
    band = project.bands.at(level.level)
    aim = corrections.aim(level.level, level.verb, level.tags, band)
    update = {"target": aim.band, "residual": aim.residual, "never_harder": aim.never_harder}
    return level.model_copy(update=update | {"band": band})
