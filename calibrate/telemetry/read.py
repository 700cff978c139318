"""From files to attempts, with an account of every row."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate.errors import InputError
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.table import Table
from calibrate.shell import quoted
from calibrate.tabular import (
    UTF_8,
    FileOptions,
    Times,
    column_keys,
    holds_dates,
    key,
    plain_label,
    plain_text,
    read_columns,
    read_times,
    spellings,
)
from calibrate.telemetry.attempts import Telemetry, ordered_attempts
from calibrate.telemetry.columns import NO_COLUMN, FileColumns
from calibrate.telemetry.data_quality import check_outcomes, mixing_warnings, surplus_outcomes
from calibrate.telemetry.events import pair_events
from calibrate.telemetry.filters import apply_filters, check_conditions
from calibrate.telemetry.folder import files_in
from calibrate.telemetry.game_columns import (
    KNOBS,
    METRICS,
    GameNames,
    WantedKeys,
    choose_levers,
    find_game_columns,
    lever_names,
)
from calibrate.telemetry.measures import read_measures
from calibrate.telemetry.missing_columns import refuse_if_incomplete
from calibrate.telemetry.names import (
    KnownLevel,
    LevelName,
    build_name,
    check_names,
    keep_levels,
    player_name,
    spell_levels,
)
from calibrate.telemetry.options import ReadOptions
from calibrate.telemetry.outcomes import read_outcomes
from calibrate.telemetry.overlap import FileRows, identify, skip_overlaps
from calibrate.telemetry.played_deals import fill_deals
from calibrate.telemetry.repeats import find_repeated_events, repeated_totals
from calibrate.telemetry.report import Example, ReadingReport
from calibrate.telemetry.rows import Reason, Rows, stack
from calibrate.telemetry.segments import compare_segments
from calibrate.telemetry.vendors import rearrange
from calibrate.telemetry.vocabulary import COLUMNS, FALLBACKS, USUAL_KEYS, Kind, usual_kind

LONGEST_EXAMPLE = 300
_SIMULATED = re.compile(r"(?<![a-z])(?<!not )(simulated|synthetic)", re.IGNORECASE)
_NAME_READERS = {
    "verb": plain_text,
    "player": player_name,
    "build": build_name,
    "platform": plain_text,
    "group": player_name,
}
_LESS_USUAL = {*COLUMNS["platform"], *COLUMNS["group"]}.union(*FALLBACKS.values())
_SUM = re.compile(r"(?i)(grand |sub)?totals?(:.*)?|sum|overall|all|all levels|average")


def read_telemetry(
    paths: Sequence[Path],
    options: ReadOptions,
    known: Mapping[LevelName, KnownLevel] | None,
    table: Table | None = None,
    *,
    metrics: Collection[str] = (),
    deals_from: Project | None = None,
    played: Path | None = None,
) -> Telemetry:
    """Read files, or folders of them. A level that is not `known` is reported, and skipped.

    With no game to know them, `table` names the levers. A column that is named for one of `metrics`
    needs no prefix. Rows that name no deal take it from the project `deals_from`, or from the table
    `played`. If no attempt is left, the report says why.
    """
    game = {plain_label(str(level)): one for level, one in (known or {}).items()}
    levers = {level: one.levers for level, one in game.items() if one.levers}
    if table:
        levers |= {str(row.level): (*row.knobs,) for row in table.levels if row.knobs}
    report = ReadingReport()
    files = _read_files(paths, options, GameNames(lever_names(levers), sorted(metrics)), report)
    report.warnings += skip_overlaps(files)
    start = 0
    for file in files:
        file.span = slice(start, start := start + len(file))
        file.core = None  # Its memory is wanted for the stack.
    rows = stack(files)

    report.warnings += spell_levels(rows, game)
    pair_events(rows)
    apply_filters(rows, options.period())
    if options.level_names:
        keep_levels(rows, options.level_names)
    report.unknown += check_names(rows, game)
    report.warnings += choose_levers(rows, levers, has_game=bool(game))
    _settle_abandoned(rows, options, report)
    is_one_sided = check_outcomes(rows, report, has_events=any(file.has_events for file in files))
    if unsure := next((file.columns for file in files if file.columns.doubt), None):
        report.doubt, is_one_sided = unsure.doubt, not rows.has_totals
    report.add_faults(surplus_outcomes(rows), options.settings.accept)
    _account(rows, files, report)
    if deals_from:
        report.warnings += fill_deals(rows, files, levers, deals_from, played)
    del rows.values["hash"]  # Its memory is wanted for the table.
    keys = frozenset(name for file in files for name in file.columns.table.names)
    attempts = ordered_attempts(rows)
    if not options.is_bot:
        report.add_faults(compare_segments(attempts), options.settings.accept)
    return Telemetry(attempts, report, keys, is_one_sided)


def _read_files(
    paths: Sequence[Path], options: ReadOptions, game: GameNames, report: ReadingReport
) -> list[FileRows]:
    known = [*COLUMNS, *game.levers, *game.metrics]
    for ours in options.settings.columns.keys() - known:
        # A bot file, or an audit with no game, knows no levers.
        if not ours.startswith((KNOBS, METRICS)) and (game.levers or ours in options.typed_columns):
            raise InputError(
                f"`{ours}`, before the = in --column or [telemetry.columns], is not something "
                f"that calibrate reads. {suggest(ours, known)} For a metric, write {METRICS}{ours}."
            )
    found = files_in(paths)
    read = [_read_file(path, options, game, report, is_alone=len(found) == 1) for path in found]
    files = [file for file in read if file is not None]
    if not files:
        where = ", ".join(map(str, paths)) or "The list of files"
        raise InputError(f"{where}: has no rows. Give a file with a header and a row per attempt.")
    simulated = [file.path.name for file in files if file.is_simulated]
    report.files, report.simulated = [str(file.path) for file in files], bool(simulated)
    if 0 < len(simulated) < len(files):
        report.warnings.append(
            f"{simulated[0]} is simulated, and is counted together with files that are not. "
            "Remove it, or name the files to read."
        )
    for ours in sorted(options.typed_columns):
        theirs = options.settings.columns[ours]
        if theirs != NO_COLUMN and not any(file.columns.is_chosen(ours) for file in files):
            raise InputError(
                f"--column {ours}={theirs}: {files[0].path} has no column `{theirs}`. "
                + suggest(theirs, files[0].columns.table.names.values())
            )
    return files


def _read_file(
    path: Path,
    options: ReadOptions,
    game: GameNames,
    report: ReadingReport,
    *,
    is_alone: bool,
) -> FileRows | None:
    """None for a file with no rows. One that `is_alone` will be compared with no other."""
    settings, conditions = options.settings, options.conditions()
    parts = (part for written in settings.columns.values() for part in written.split("+"))
    named = (*settings.columns.values(), *parts, *(one.column for one in conditions))
    how = FileOptions(settings.sheet, settings.encoding or UTF_8)
    keys = USUAL_KEYS.union(*map(spellings, (*named, *game.levers, *game.metrics))) - {""}
    # Any other column may be a setting that the bot's runs differ in.
    others = column_keys(path, keys, how) - (keys - _LESS_USUAL) if options.is_bot else set()
    wanted = WantedKeys(keys | others)
    table = read_columns(path, wanted, how)
    if not len(table):
        report.warnings.append(f"{path.name}: has no rows.")
        return None
    rearrange(table, settings, wanted)
    columns = FileColumns(table, settings)
    refuse_if_incomplete(columns)
    file = FileRows({}, {"reason": table.defects}, path, columns)
    file.values["hash"] = np.zeros(len(file), np.uint64)
    _read_names(columns, file)
    report.add_unknown(read_outcomes(columns, file))
    has_starts = bool((file.kinds == Kind.STARTED).any())
    file.has_events = has_starts or bool(columns.optional("event"))
    if times := _read_times(columns, options, has_starts=has_starts):
        file.values["time"] = times.seconds
        file.values["is_timed_event"] = np.full(len(file), times.has_clock and file.has_events)
    file.values["passing"] = check_conditions(columns, conditions)
    # Times hardly repeat, so their text is most of a large file's memory.
    table.release(columns.keys_only_for("time"))
    game_columns = find_game_columns(columns, game)
    file.values |= (measures := read_measures(columns, file, game_columns))
    # A metric is read only where it is asked for, so it has no say in which rows are alike.
    measures = {name: one for name, one in measures.items() if not name.startswith(METRICS)}
    others -= {key(one.name) for one in game_columns.values()}
    others -= {name for ours in FALLBACKS for name in columns.keys_only_for(ours)}
    repeated = list(repeated_totals(columns, file, measures))
    mixed = list(mixing_warnings(columns, file, measures, others))
    # Both tell of the same rows. In a bot's file, the second can name the column.
    columns.warnings += (mixed or repeated) if others else (repeated or mixed)
    identify(file, measures, times, is_alone=is_alone)
    find_repeated_events(columns, file, times)
    report.warnings += [f"{path.name}: {warning}" for warning in columns.warnings]
    flag = columns.optional("simulated")
    is_flagged = bool(flag and Kind.CLEARED in map(usual_kind, flag.names(str).categories))
    file.is_simulated = is_flagged or bool(_SIMULATED.search(f"{path.name} {table.file.title}"))
    table.release(list(table.columns))
    return file


def _read_names(columns: FileColumns, rows: Rows) -> None:
    if level := columns.level():
        rows.names["level"] = level.names(plain_label)
    for name, read in _NAME_READERS.items():
        if column := columns.player() if name == "player" else columns.optional(name):
            rows.names[name] = column.names(read)
    subject = rows.names["level" if level else "verb"]
    rows.skip(pd.isna(subject), Reason.NO_LEVEL if level else Reason.NO_VERB)
    if columns.clears() or columns.rate():
        sums = list(filter(_SUM.fullmatch, subject.categories))
        rows.skip(subject.isin(sums), Reason.SUM_OF_OTHER_ROWS)


def _read_times(columns: FileColumns, options: ReadOptions, *, has_starts: bool) -> Times | None:
    is_filtered = options.period() is not None
    candidates = columns.filled("time")
    if not any(map(holds_dates, candidates)):
        if is_filtered:
            raise columns.missing({"time": "the date, which --since and --until need"})
        if not candidates:
            return None
        if key(candidates[0].name) == "time" and not columns.optional("seconds"):
            columns.warnings.append(
                f"`{candidates[0].name}` holds no dates. If it is how many seconds each attempt "
                f"took, pass --column {quoted(f'seconds={candidates[0].name}')}."
            )
    order = options.settings.date_order
    return read_times(columns.table, candidates, order, needed=is_filtered or has_starts)


def _settle_abandoned(rows: Rows, options: ReadOptions, report: ReadingReport) -> None:
    used, gave_up = rows.used(), rows.kinds == Kind.ABANDONED
    in_totals = np.nansum(rows.values.pop("abandoned")[used]) if "abandoned" in rows.values else 0
    report.abandoned = int((used & gave_up).sum() + in_totals)
    report.abandoned_are_failures = options.settings.abandoned == "fail"
    if not report.abandoned_are_failures:
        rows.skip(gave_up | (rows.numbers("attempts") == 0), Reason.ABANDONED)


def _account(rows: Rows, files: list[FileRows], report: ReadingReport) -> None:
    counts = np.bincount(rows.reasons, minlength=len(Reason))
    report.read, report.used = len(rows), int(counts[Reason.USED])
    skipped = [reason for reason in Reason if reason != Reason.USED and counts[reason]]
    report.skipped = {reason.words: int(counts[reason]) for reason in skipped}
    firsts = {reason: int((rows.reasons == reason).argmax()) for reason in skipped}
    for file in files:
        table = file.columns.table
        places = {reason: row - file.span.start for reason, row in firsts.items()}
        lines = {why: int(table.lines[at]) for why, at in places.items() if 0 <= at < len(table)}
        quotes = table.file.quote(lines.values()) if lines else {}
        for reason, line in lines.items():
            text = quotes[line][:LONGEST_EXAMPLE]
            report.examples[reason.words] = Example(file=str(file.path), line=line, text=text)
