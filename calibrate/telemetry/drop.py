"""One file as rows of values, each with its mark and any reason to skip it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.telemetry import pooling
from calibrate.telemetry.filters import Condition, Passing
from calibrate.telemetry.formats import Source, open_source
from calibrate.telemetry.layout import Layout, wanted_keys
from calibrate.telemetry.marks import SHORTEST_RUN, Identity, Marks, hash_names, hash_numbers, mix
from calibrate.telemetry.measures import ANY_LEVER, SIZES, lever_column, read_measures
from calibrate.telemetry.names import UnknownName, level_name, plain_name, player_name, respell
from calibrate.telemetry.numbers import Numbers
from calibrate.telemetry.options import ReadOptions
from calibrate.telemetry.outcomes import Outcomes, read_outcomes
from calibrate.telemetry.reasons import Reason, Reasons, skip
from calibrate.telemetry.sheet import Floats, gather, is_among, key
from calibrate.telemetry.times import Times, holds_dates, read_times
from calibrate.telemetry.vocabulary import Kind, usual_kind

_SIMULATED = re.compile(r"(?<![a-z])(?<!not )(simulated|synthetic)", re.IGNORECASE)
_SUM = re.compile(r"(grand |sub)?totals?:?|sum|overall|all|all levels|average", re.IGNORECASE)
# Durations tell attempts apart if at most one pair in this many, of a level, is equal.
PAIRS_PER_TIE = 100
ROWS_SAMPLED = 100_000


class Gist(NamedTuple):
    """Who played what, when and to what end: all that two differently made exports must share.

    `extras` names the other fields in the file's marks. `tick` is its clock's step, in seconds.
    """

    marks: Marks
    seconds: Floats
    extras: frozenset[str]
    tick: int


@dataclass
class Drop:
    """`values` has one array a column, and leaves out those that the file does not have."""

    path: Path
    source: Source
    values: dict[str, NDArray[Any]]
    names: dict[str, pd.Categorical]
    identity: Identity
    gist: Gist | None
    columns: list[str]
    mapped: set[str]
    unknown: list[UnknownName]
    warnings: list[str]
    simulated: bool
    has_events: bool

    @property
    def reasons(self) -> Reasons:
        return self.values["reason"]

    @property
    def marks(self) -> Marks:
        return self.values["mark"]


def read_drop(
    path: Path, options: ReadOptions, levers: Collection[str], *, is_alone: bool
) -> Drop | None:
    """None for a file with no rows. One that `is_alone` will be compared with no other."""
    settings, conditions = options.settings, options.conditions()
    keys = wanted_keys((*settings.columns.values(), *levers, *(one.column for one in conditions)))
    source = open_source(path, lambda name: key(name) in keys, settings.sheet)
    others: set[str] = set()
    if options.is_bot:
        # Any other column may be a setting that the bot's runs differ in.
        others = {key(name) for one in islice(source.batches(), 1) for name, _ in one.cells} - keys
        source = open_source(path, lambda name: key(name) in keys | others, settings.sheet)
    sheet = gather(path, source.batches())
    if not len(sheet):
        return None
    layout = Layout(sheet, settings.columns)
    sized = [(one, size) for ours, size in SIZES.items() for one in layout.candidates(ours)[:1]]
    numbers = Numbers.of(sheet, sized, settings.decimal, has_points=source.has_points)

    names = _read_names(layout)
    outcomes = read_outcomes(layout, numbers, settings)
    has_starts = bool((outcomes.kinds == Kind.STARTED).any())
    has_events = has_starts or bool(layout.optional("event"))
    times = _read_times(layout, options, has_starts=has_starts)
    passing = _test_conditions(layout, numbers, conditions)
    # Times hardly repeat, so their text is most of a large file's memory.
    sheet.release(layout.keys_only_for("time"))
    measures = read_measures(layout, numbers, levers)
    counted = np.flatnonzero((sheet.reasons == Reason.USED) & (passing == Passing.YES))
    sheet.warnings += pooling.warnings(layout, counted, names | measures, outcomes, times, others)
    del counted
    gist = None if is_alone else _gist(layout, names, measures, outcomes, times)
    subjects = _subjects(layout, names, measures, times)
    if "seconds" in measures:
        mix(outcomes.marks, "seconds", hash_numbers(measures["seconds"]))
    values: dict[str, NDArray[Any]] = {
        "line": sheet.lines,
        "reason": sheet.reasons,
        "kind": outcomes.kinds,
        "mark": subjects + outcomes.marks,
        "passing": passing,
        "in_period": _test_period(times, options.period(), len(sheet)),
        **outcomes.counts,
        **measures,
    }
    if outcomes.counts:
        # A lever is read only where the game is known, so it stays out of the remembered marks.
        for field in measures.keys() & {"width", *map(lever_column, (ANY_LEVER, *levers))}:
            mix(subjects, field, hash_numbers(measures[field]))
        values["subject"] = subjects
    if outcomes.from_end is not None:
        values["from_end"] = outcomes.from_end
    if times and times.has_clock and has_events:
        values["time"] = times.seconds
    flag = layout.optional("simulated")
    is_flagged = bool(flag and Kind.CLEARED in map(usual_kind, flag.names(str).categories))
    return Drop(
        path=path,
        source=source,
        values=values,
        names=names,
        identity=_identity(names, measures, outcomes, times),
        gist=gist,
        columns=list(sheet.names.values()),
        mapped={ours for ours in settings.columns if layout.is_chosen(ours)},
        unknown=outcomes.unknown,
        warnings=[f"{path.name}: {warning}" for warning in sheet.warnings],
        simulated=is_flagged or bool(_SIMULATED.search(f"{path.name} {source.title}")),
        has_events=has_events,
    )


def _read_names(layout: Layout) -> dict[str, pd.Categorical]:
    names = {}
    if level := layout.level():
        names["level"] = level.names(level_name)
    if verb := layout.optional("verb"):
        names["verb"] = verb.names(plain_name)
    if not names:
        raise layout.missing("level", "the level")
    subject, reasons = names["level" if level else "verb"], layout.sheet.reasons
    skip(reasons, pd.isna(subject), Reason.NO_LEVEL if level else Reason.NO_VERB)
    if layout.clears():
        sums = filter(_SUM.fullmatch, subject.categories)
        skip(reasons, is_among(subject, sums), Reason.SUM_OF_OTHER_ROWS)
    if player := layout.optional("player"):
        names["player"] = player.names(player_name)
    return names


def _read_times(layout: Layout, options: ReadOptions, *, has_starts: bool) -> Times | None:
    sheet, is_filtered = layout.sheet, options.period() is not None
    candidates = [one for one in layout.candidates("time") if one.filled().any()]
    if not any(map(holds_dates, candidates)):
        if is_filtered:
            raise layout.missing("time", "the date, which --since and --until need")
        if not candidates:
            return None
        if key(candidates[0].name) == "time" and not layout.optional("seconds"):
            sheet.warnings.append(
                f"`{candidates[0].name}` holds no dates. If it is how many seconds each attempt "
                f"took, pass --column 'seconds={candidates[0].name}'."
            )
    order = options.settings.date_order
    return read_times(sheet, candidates, order, needed=is_filtered or has_starts)


def _subjects(
    layout: Layout,
    names: dict[str, pd.Categorical],
    measures: dict[str, Floats],
    times: Times | None,
) -> Marks:
    """The mark of who played what and when, whatever came of it."""
    marks = np.zeros(len(layout.sheet), np.uint64)
    for field, column in names.items():
        mix(marks, field, _hash_name(field, column))
    for field in measures.keys() & {"intensity", "salt"}:
        mix(marks, field, hash_numbers(measures[field]))
    if build := layout.optional("build"):
        mix(marks, "build", hash_names(build.names(player_name)))
    if times:
        mix(marks, "time", times.stamps)
    return marks


def _hash_name(field: str, column: pd.Categorical) -> Marks:
    folded = {name: name.casefold() for name in column.categories if field != "player"}
    return hash_names(respell(column, folded))


def _gist(
    layout: Layout,
    names: dict[str, pd.Categorical],
    measures: Collection[str],
    outcomes: Outcomes,
    times: Times | None,
) -> Gist | None:
    if outcomes.counts or not (times and times.has_clock and {"level", "player"} <= names.keys()):
        return None
    marks = hash_numbers(outcomes.kinds.astype(np.float64))
    for field in ("level", "player"):
        mix(marks, field, _hash_name(field, names[field]))
    extras = {*names, *measures, *filter(layout.optional, ("build", "event", "outcome"))}
    # A spreadsheet saves times as it shows them, which is often to the minute.
    tick = 1 if len(marks) < SHORTEST_RUN or (times.seconds % 60 > 0).any() else 60
    return Gist(marks, times.seconds, frozenset(extras), tick)


def _identity(
    names: dict[str, pd.Categorical],
    measures: dict[str, Floats],
    outcomes: Outcomes,
    times: Times | None,
) -> Identity:
    if times and (times.has_clock or outcomes.counts or "player" in names):
        return Identity.ATTEMPT
    if "player" not in names:
        return Identity.NONE
    if "seconds" in measures and "level" in names:
        columns = {"level": names["level"].codes, "kind": outcomes.kinds, **measures}
        sample = pd.DataFrame({name: column[:ROWS_SAMPLED] for name, column in columns.items()})
        if all(_seldom_tie(sample[sample["kind"] == kind]) for kind in (Kind.CLEARED, Kind.FAILED)):
            return Identity.DURATION
    return Identity.PLAYER


def _seldom_tie(rows: pd.DataFrame) -> bool:
    """Whole seconds, or a level of fixed length, make a player's second playtest like the first."""
    sizes = (rows.groupby(keys, dropna=False).size() for keys in (["level"], ["level", "seconds"]))
    pairs, ties = (int((size * (size - 1) // 2).sum()) for size in sizes)
    return pairs >= PAIRS_PER_TIE * (ties + 1)


def _test_conditions(
    layout: Layout, numbers: Numbers, conditions: list[Condition]
) -> NDArray[np.int8]:
    passing = np.full(len(layout.sheet), Passing.YES, np.int8)
    for condition in conditions:
        np.minimum(passing, condition.test(layout, numbers), out=passing)
    return passing


def _test_period(
    times: Times | None, period: tuple[float, float] | None, rows: int
) -> NDArray[np.int8]:
    passing = np.full(rows, Passing.YES, np.int8)
    if times and period:
        passing[np.isnan(times.seconds)] = Passing.BLANK
        passing[(times.seconds < period[0]) | (times.seconds > period[1])] = Passing.NO
    return passing
