"""`audit`: read what players did, set the bot beside it, and say how far the two agree."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from calibrate.audit.abandoned import pair_both_ways
from calibrate.audit.analysis import analyse
from calibrate.audit.bot_file import pair_with_file
from calibrate.audit.bot_play import pair_with_game
from calibrate.audit.corrections import banned_deals, corrections_from, gain_to_keep
from calibrate.audit.findings import audit_of
from calibrate.audit.history import (
    History,
    about_the_history,
    history_of,
    read_history,
    write_history,
)
from calibrate.audit.metrics import Targets, corrections_for_targets, targets_by_verb
from calibrate.audit.pairing import Pairing
from calibrate.audit.result import Audit, LevelAudit
from calibrate.audit.source import TelemetrySource
from calibrate.errors import InputError
from calibrate.games.metrics import Metric
from calibrate.measure.runner import Runner, Workers
from calibrate.plan import resolve
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.bands import Bands
from calibrate.project.corrections import (
    Corrections,
    corrections_path,
    read_corrections,
    write_corrections,
)
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.project.table import Table
from calibrate.stats.band import ANY_RATE
from calibrate.telemetry import ReadOptions

# A bot whose clear rate is this near to all, or to none, confirms players who all end one way.
SAME_OUTCOME_WITHIN = 0.05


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
    """Compare the bot with the players in `files`, or else in the project's telemetry/.

    The bot is read from `bot`, or else played on the project's game, unless `players_only`.
    """
    if project is None and (write or table):
        flag = "--write" if write else "--table"
        raise InputError(f"{flag} needs a project. Go to the folder that has calibrate.toml.")
    if players_only and (bot or write):
        raise InputError("--players-only has no bot, so it cannot go with --bot or --write.")
    if write and (levels is not None or (reading and reading.level_names)):
        raise InputError(
            "--write replaces the corrections of every level, so it cannot go with --levels. "
            "To keep levels out of them, use --exclude-levels."
        )
    settings = settings or (project.config.audit if project else AuditSettings())
    source = TelemetrySource.of(project, files, reading, table, levels)
    with project.writing_tables() if project and write else nullcontext():
        if project and not (bot or players_only):
            with Runner(project, workers) as runner:
                plan = resolve(project, runner.description)
                shipped = plan.table
                paired = pair_both_ways(
                    partial(pair_with_game, runner, plan, settings=settings), source
                )
        else:
            shipped = project.table() if project else None
            metrics = {one.metric for one in project.bands.target} if project and bot else set()
            pair = partial(
                pair_with_file,
                bot_file=Path(bot) if bot else None,
                table=shipped,
                settings=settings,
                width=project.config.game.ship_width if project else None,
                metrics=metrics,
                needs_deals=write or bool(table),
            )
            paired = pair_both_ways(pair, source)
        targets = targets_by_verb(paired.totals, project.bands) if project and paired.bot else {}
        if project and targets:
            _allow_one_outcome(paired, project.bands)
        if project and (write or paired.plan):
            is_filtered = bool(files or source.reading.period() or source.reading.conditions())
            result = _with_targets(
                project, paired, shipped, settings, targets, write=write, is_filtered=is_filtered
            )
        else:
            result = audit_of(paired, analyse(paired.totals), targets, settings)
    if project:
        project.save_result("audit", result)
    return result


def _allow_one_outcome(paired: Pairing, bands: Bands) -> None:
    """Everyone finishes some puzzles, and nobody an endless run. Then no outcome was lost."""
    deals = paired.totals.deals.dropna(subset="bot_trials")
    if not paired.is_one_sided or deals.empty:
        return
    gap = deals["bot_clears"].sum() / deals["bot_trials"].sum() - deals["clears"].any()
    has_band = any(bands.at(one) != ANY_RATE for one in deals["level"] if isinstance(one, int))
    if abs(gap) > SAME_OUTCOME_WITHIN:
        if has_band:
            return
        paired.warnings.append(f"Check that the export is whole: {paired.rows.doubt}")
    paired.rows.doubt = None


def _with_targets(
    project: Project,
    paired: Pairing,
    table: Table | None,
    settings: AuditSettings,
    targets: Targets,
    *,
    write: bool,
    is_filtered: bool,
) -> Audit:
    """The audit with each level's corrected target. The corrections are saved if asked."""
    if write and paired.rows.doubt:
        raise InputError(f"Nothing was written: {paired.rows.doubt}")
    if write and paired.open_question:
        raise InputError(f"Nothing was written. {paired.open_question}")
    old = read_corrections(project).model_copy(update={"settings": settings})
    analysis = analyse(paired.totals)
    if gain := gain_to_keep(analysis, old, table):
        analysis = analyse(paired.totals, gain)
    if analysis.model and not paired.plan:
        paired.warnings.extend(_check_verbs(table, {*analysis.compared["verb"]}))
    result = audit_of(paired, analysis, targets, settings)
    # Corrections from the levels that happened to work would pass for the whole game's.
    write = write and not paired.failures
    if analysis.model is None:
        if write:
            raise InputError(" ".join(["Nothing was written.", result.trust, *result.warnings]))
        return result
    for_targets = corrections_for_targets(result.metrics)
    history: History = {}
    if result.withheld:
        # Walls and medians have tests of their own, and stand without the clear rates.
        write = write and bool(for_targets or result.walls)
        simulated = result.simulated or (old.simulated and bool(old.verbs))
        corrections = old.model_copy(update={"simulated": simulated})
        for_targets = for_targets or old.targets
    else:
        # One who names files or filters rows means to leave the rest out.
        recalls = old.simulated == result.simulated and not is_filtered
        earlier = read_history(project, old) if recalls else {}
        history = history_of(analysis, paired.plan, earlier) if paired.plan else {}
        corrections = corrections_from(
            analysis, analysis.model, old, history, simulated=result.simulated
        )
        result.warnings += about_the_history(history)
    update = {"walls": banned_deals(analysis, old), "targets": for_targets}
    corrections = corrections.model_copy(update=update)
    result.levels = [_with_target(level, project.bands, corrections) for level in result.levels]
    if write:
        write_corrections(project, corrections)
        if history:
            write_history(project, corrections, history)
        result.written = corrections_path(project).relative_to(project.root).as_posix()
    return result


def _check_verbs(table: Table | None, verbs: set[str]) -> list[str]:
    """A correction for a verb that the game does not have would move nothing. Gives warnings."""
    if table is None:
        return [
            "There is no levels.json yet to check the level types against. The corrections apply "
            f"only to levels of these types: {', '.join(sorted(verbs))}."
        ]
    known = {row.verb for row in table.levels}
    if strange := sorted(verbs - known):
        raise InputError(
            f"Nothing was written: levels.json has no level type `{strange[0]}`. "
            f"{suggest(strange[0], sorted(known))} Fix the `verb` column, or pass --exclude-verb."
        )
    return []


def _with_target(level: LevelAudit, bands: Bands, corrections: Corrections) -> LevelAudit:
    if not isinstance(level.level, int):
        return level
    band = bands.at(level.level)
    aim = corrections.aim(level.level, level.verb, level.tags, band)
    update = {"target": aim.band, "residual": aim.residual, "never_harder": aim.never_harder}
    authored = {str(Metric(*one)): span for one, span in bands.targets_at(level.level).items()}
    aims = {name: corrections.aim_target(level.verb, name, span) for name, span in authored.items()}
    moved = {name: span for name, span in aims.items() if span != authored[name]}
    return level.model_copy(update=update | {"band": band, "targets": moved})
