"""`audit`: read what players did, set the bot beside it, and say how far the two agree."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from calibrate.audit import cautions, findings
from calibrate.audit.analysis import Analysis, analyse
from calibrate.audit.comparison import Comparison, Source, compare_with_file, compare_with_game
from calibrate.audit.correct import correct, gain_to_keep
from calibrate.audit.result import Audit, LevelAudit, PlayedDeal, Prediction, Wall
from calibrate.audit.slices import pooled_slices
from calibrate.audit.trust import trust
from calibrate.errors import InputError
from calibrate.measure.runner import Runner, Workers
from calibrate.project.config import AuditSettings
from calibrate.project.corrections import (
    Corrections,
    corrections_path,
    read_corrections,
    write_corrections,
)
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet, chosen_levels
from calibrate.telemetry import ReadOptions, find_files
from calibrate.telemetry.folder import TELEMETRY_FOLDER, files_in


def audit(
    project: Project | None,
    files: Sequence[Path | str] = (),
    *,
    bot: Path | str | None = None,
    players_only: bool = False,
    table: Path | str | None = None,
    levels: LevelSet | str | None = None,
    reading: ReadOptions | None = None,
    settings: AuditSettings | None = None,
    write: bool = False,
    workers: Workers | None = None,
) -> Audit:
    """Hold the bot against the players in `files`, or else in the project's telemetry/.

    The bot is read from `bot`, or else played on the project's game, unless `players_only`.
    """
    if project is None and (write or table):
        flag = "--write" if write else "--table"
        raise InputError(f"{flag} needs a project. Go to the folder that has calibrate.toml.")
    if players_only and (bot or write):
        raise InputError("--players-only has no bot, so it cannot go with --bot or --write.")
    if write and levels is not None:
        raise InputError(
            "--write replaces the corrections of every level, so it cannot go with --levels. "
            "To keep levels out of them, use --exclude-levels."
        )
    settings = settings or (project.config.audit if project else AuditSettings())
    reading = reading or ReadOptions.of(project)
    bot_file = Path(bot) if bot else None
    drops = _players_files([*map(Path, files)] or project_drops(project), bot_file)
    source = Source(drops, reading, Path(table) if table else None, chosen_levels(levels))
    with project.writing_tables() if project and write else nullcontext():
        if project and not (bot or players_only):
            with Runner(project, workers) as runner:
                compared = compare_with_game(project, runner, source, settings)
        else:
            needs_deals = write or table is not None
            compared = compare_with_file(
                project, source, bot_file, settings, needs_deals=needs_deals
            )
        if write and compared.rows.doubt:
            raise InputError(f"Nothing was written: {compared.rows.doubt}")
        analysis = analyse(compared.drop)
        has_targets = write or bool(compared.level_plans)
        if project and has_targets:
            gain = gain_to_keep(analysis, read_corrections(project), project.table())
            analysis = analyse(compared.drop, gain) if gain else analysis
        if project and bot and write and analysis.model:
            compared.warnings.extend(_check_verbs(project, {*analysis.compared["verb"]}))
        result = _result(compared, analysis)
        if project and has_targets:
            # Corrections from the levels that happened to work would pass for the whole game's.
            _correct(project, analysis, settings, result, write=write and not compared.failures)
    if project:
        project.save_result("audit", result)
    return result


def project_drops(project: Project | None) -> list[Path]:
    if project is None:
        raise InputError("Name a file of telemetry, or a project whose telemetry/ holds some.")
    if drops := find_files(project.root / TELEMETRY_FOLDER):
        return drops
    raise InputError(
        f"{project.root / TELEMETRY_FOLDER}: holds no telemetry. Put your players' attempts there, "
        "with the columns `level` and `outcome`, or name a file: calibrate audit FILE."
    )


def _players_files(paths: Sequence[Path], bot: Path | None) -> Sequence[Path]:
    """The bot's file may lie among the players', and must not be counted as theirs."""
    if bot is None:
        return paths
    others = [path for path in files_in(paths) if path.resolve() != bot.resolve()]
    return others or paths


def _check_verbs(project: Project, verbs: set[str]) -> list[str]:
    """A correction for a verb that the game does not have would move nothing. Gives warnings."""
    table = project.table()
    if table is None:
        return [
            "There is no table to check the verbs against, and the corrections apply only to "
            f"levels whose verb is one of: {', '.join(sorted(verbs))}."
        ]
    known = {row.verb for row in table.levels}
    if strange := sorted(verbs - known):
        raise InputError(
            f"Nothing was written: {project.table_path.name} has no verb `{strange[0]}`. "
            f"{suggest(strange[0], sorted(known))} Mend the files, or pass --exclude-verb."
        )
    return []


def _correct(
    project: Project, analysis: Analysis, settings: AuditSettings, result: Audit, *, write: bool
) -> None:
    """Give each level of `result` its corrected target, and save the corrections if asked."""
    if analysis.model is None:
        if write:
            raise InputError(" ".join(["Nothing was written.", result.trust, *result.warnings]))
        return
    old = read_corrections(project).model_copy(update={"settings": settings})
    corrections = correct(analysis, analysis.model, old, simulated=result.simulated)
    result.levels = [_aimed(level, project, corrections) for level in result.levels]
    if write:
        write_corrections(project, corrections)
        result.written = corrections_path(project).relative_to(project.root).as_posix()


def _result(compared: Comparison, analysis: Analysis) -> Audit:
    model, players = analysis.model, analysis.drop.players
    deals = analysis.drop.deals.dropna(subset="level")
    correlation, verbs = findings.correlations(analysis), findings.verbs(analysis)
    prediction = findings.prediction(analysis, model) if model else Prediction()
    tags = findings.tags(analysis, model) if model else []
    blind_spots = [tag for tag in tags if tag.blind_spot]
    knows_the_width = bool(compared.level_plans or deals["width"].isna().any())
    return Audit(
        trust=trust(compared.rows.doubt, correlation, prediction, verbs, blind_spots),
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
            PlayedDeal.model_validate(row)
            for row in findings.records(deals)
            if cautions.was_replaced(row, compared.level_plans)
        ],
        warnings=[*compared.warnings, *cautions.about_the_fit(analysis, prediction)],
        written=None,
        failures=compared.failures,
        trials_played=compared.trials_played,
    )


def _played(deals: pd.DataFrame) -> list[PlayedDeal]:
    return [PlayedDeal.model_validate(row) for row in findings.records(deals)]


def _aimed(level: LevelAudit, project: Project, corrections: Corrections) -> LevelAudit:
    if not isinstance(level.level, int):
        return level
    band = project.bands.at(level.level)
    aim = corrections.aim(level.level, level.verb, level.tags, band)
    update = {"target": aim.band, "residual": aim.residual, "never_harder": aim.never_harder}
    return level.model_copy(update=update | {"band": band})
