"""From files to tallies, with an account of every row."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow as pa

from calibrate.errors import InputError
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.table import Table
from calibrate.telemetry import names
from calibrate.telemetry.deals import join_deals
from calibrate.telemetry.doubts import note_doubts
from calibrate.telemetry.drop import Drop, read_drop
from calibrate.telemetry.events import pair_events
from calibrate.telemetry.filters import Passing
from calibrate.telemetry.folder import files_in
from calibrate.telemetry.layout import NO_COLUMN
from calibrate.telemetry.measures import ANY_LEVER, lever_column
from calibrate.telemetry.names import KnownLevel, LevelName, UnknownName
from calibrate.telemetry.options import ReadOptions
from calibrate.telemetry.overlap import skip_overlaps
from calibrate.telemetry.reasons import Reason, skip
from calibrate.telemetry.result import (
    Example,
    Origin,
    ReadingReport,
    Span,
    Telemetry,
)
from calibrate.telemetry.rows import Rows, stack
from calibrate.telemetry.sheet import is_among
from calibrate.telemetry.tally import tally
from calibrate.telemetry.vocabulary import COLUMNS, Kind

LONGEST_EXAMPLE = 300
_SPENT = ("line", "time", "from_end", "subject", "abandoned")


def read_telemetry(
    paths: Sequence[Path],
    options: ReadOptions,
    known: Mapping[LevelName, KnownLevel] | None,
    table: Table | None = None,
    *,
    deals_from: Project | None = None,
    played: Path | None = None,
) -> Telemetry:
    """Read files, or folders of them. A level that is not `known` is reported, and skipped.

    With no game to know them, `table` names the levers. If the tallies are empty, the report
    says why.
    """
    game = {names.level_name(str(level)): one for level, one in (known or {}).items()}
    levers = {level: one.lever for level, one in game.items() if one.lever}
    if table:
        levers |= {str(row.level): name for row in table.levels for name in row.knobs or ()}
    report = ReadingReport()
    drops = _read_drops(paths, options, sorted(set(levers.values())), report)
    report.warnings += skip_overlaps(drops)
    for drop in drops:
        drop.gist = None  # Its memory is wanted for the tallies.
    ends = list(accumulate(len(one.reasons) for one in drops))
    spans = [
        Span(one.path, slice(end - len(one.reasons), end), one.identity)
        for one, end in zip(drops, ends, strict=True)
    ]
    rows = stack([Rows(one.names, one.values) for one in drops])

    _spell_levels(rows, game, report)
    pair_events(rows)
    passing = np.minimum(rows.values.pop("passing"), rows.values.pop("in_period"))
    skip(rows.reasons, passing == Passing.NO, Reason.FILTERED_OUT)
    skip(rows.reasons, passing == Passing.BLANK, Reason.NO_VALUE_TO_FILTER_ON)
    levels = rows.names["level"]
    if game:
        report.unknown += names.check_levels(levels, rows.reasons, game)
    rows.names["verb"], strange = names.check_verbs(levels, rows.names["verb"], rows.reasons, game)
    report.unknown += strange
    _choose_levers(rows, levers, has_game=bool(game))
    _settle_abandoned(rows, options, report)
    note_doubts(rows, report, has_events=any(drop.has_events for drop in drops))

    _account(rows, drops, spans, report)
    for name in _SPENT:
        rows.values.pop(name, None)
    origin = Origin(rows, spans, levers)
    telemetry = Telemetry(
        origin if (origin.lacks_deal() & rows.used()).any() else tally(rows), report
    )
    return join_deals(telemetry, deals_from, played) if deals_from else telemetry


def _read_drops(
    paths: Sequence[Path], options: ReadOptions, levers: Collection[str], report: ReadingReport
) -> list[Drop]:
    for ours in options.settings.columns.keys() - {*COLUMNS, *levers}:
        # A bot file, or an audit with no game, knows no levers.
        if levers or ours in options.typed_columns:
            raise InputError(
                f"`{ours}` is not a column of ours. {suggest(ours, [*COLUMNS, *levers])}"
            )
    files = files_in(paths)
    drops = []
    for path in files:
        drop = read_drop(path, options, levers, is_alone=len(files) == 1)
        # Arrow would keep the memory of the file's text, which numpy cannot use.
        pa.default_memory_pool().release_unused()
        if drop:
            drops.append(drop)
            report.files.append(str(path))
            report.warnings += drop.warnings
            report.simulated |= drop.simulated
        else:
            report.warnings.append(f"{path.name}: has no rows.")
    if not drops:
        where = ", ".join(map(str, paths)) or "The list of files"
        raise InputError(f"{where}: has no rows. Give a file with a header and one row an attempt.")
    if report.simulated and not all(one.simulated for one in drops):
        name = next(one.path.name for one in drops if one.simulated)
        report.warnings.append(
            f"{name} is simulated, and is counted together with files that are not. "
            "Remove it, or name the files to read."
        )
    for ours in sorted(options.typed_columns - {ours for one in drops for ours in one.mapped}):
        if (theirs := options.settings.columns[ours]) != NO_COLUMN:
            raise InputError(
                f"--column {ours}={theirs}: {drops[0].path} has no column `{theirs}`. "
                + suggest(theirs, drops[0].columns)
            )
    report.unknown += _merge(unknown for one in drops for unknown in one.unknown)
    return drops


def _merge(unknown: Iterator[UnknownName]) -> list[UnknownName]:
    merged: dict[tuple[str, str], UnknownName] = {}
    for one in unknown:
        if (first := merged.setdefault((one.kind, one.name), one)) is not one:
            first.rows += one.rows
    return list(merged.values())


def _spell_levels(rows: Rows, game: Mapping[str, KnownLevel], report: ReadingReport) -> None:
    levels = names.one_case(rows.names["level"], game)
    if numbers := names.numbers_in_paths(levels.categories, game):
        path, number = next(iter(numbers.items()))
        report.warnings.append(f"Levels are matched by their last part: `{path}` is {number}.")
    rows.names["level"] = names.respell(levels, numbers)


def _choose_levers(rows: Rows, levers: Mapping[str, str], *, has_game: bool) -> None:
    """Gather each row's own lever into one column."""
    any_lever = rows.values.pop(lever_column(ANY_LEVER), None)
    if any_lever is not None and not (has_game or levers):
        rows.values["lever"] = any_lever
    for lever in set(levers.values()):
        if (values := rows.values.pop(lever_column(lever), any_lever)) is not None:
            levels = (level for level, name in levers.items() if name == lever)
            has_it = is_among(rows.names["level"], levels)
            rows.values["lever"] = np.where(has_it, values, rows.numbers("lever"))
            # A level that is tuned by a lever is always played at intensity 1.
            intensity = rows.numbers("intensity")
            rows.values["intensity"] = np.where(has_it & np.isnan(intensity), 1.0, intensity)
    skip(rows.reasons, np.isinf(rows.numbers("lever")), Reason.UNREADABLE_DEAL)


def _settle_abandoned(rows: Rows, options: ReadOptions, report: ReadingReport) -> None:
    used, gave_up = rows.used(), rows.values["kind"] == Kind.ABANDONED
    in_totals = (
        np.nansum(rows.numbers("abandoned"), where=used) if "abandoned" in rows.values else 0
    )
    report.abandoned = int((used & gave_up).sum() + in_totals)
    report.abandoned_are_failures = options.settings.abandoned == "fail"
    if not report.abandoned_are_failures:
        skip(rows.reasons, gave_up | (rows.numbers("attempts") == 0), Reason.ABANDONED)
        failed = (rows.values["kind"] == Kind.FAILED) | (
            rows.numbers("attempts") > rows.numbers("clears")
        )
        if report.abandoned and not (used & failed).any():
            report.warnings.append(
                "No attempt failed. If the game logs no failures, pass --abandoned fail."
            )


def _account(rows: Rows, drops: list[Drop], spans: list[Span], report: ReadingReport) -> None:
    counts = np.bincount(rows.reasons, minlength=len(Reason))
    report.read, report.used = len(rows), int(counts[Reason.USED])
    skipped = [reason for reason in Reason if reason != Reason.USED and counts[reason]]
    report.skipped = {reason.words: int(counts[reason]) for reason in skipped}
    firsts = {reason: int((rows.reasons == reason).argmax()) for reason in skipped}
    for drop, span in zip(drops, spans, strict=True):
        lines = {
            reason: int(rows.values["line"][row])
            for reason, row in firsts.items()
            if span.rows.start <= row < span.rows.stop
        }
        quotes = drop.source.quote(lines.values()) if lines else {}
        for reason, line in lines.items():
            text = quotes[line][:LONGEST_EXAMPLE]
            report.examples[reason.words] = Example(file=str(drop.path), line=line, text=text)
