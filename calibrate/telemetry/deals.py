"""Give each row the deal that its player played, though the row does not name it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from calibrate.errors import InputError
from calibrate.project.folder import Project
from calibrate.project.table import read_table
from calibrate.telemetry.folder import MEMORY_FOLDER, TELEMETRY_FOLDER
from calibrate.telemetry.marks import Identity, Marks, find_repeats, shared_rows
from calibrate.telemetry.memory import Choices, Deals, Memory, Record, file_digests, shorten
from calibrate.telemetry.names import as_level
from calibrate.telemetry.reasons import Reason
from calibrate.telemetry.result import Origin, Span, Telemetry
from calibrate.telemetry.rows import Rows
from calibrate.telemetry.sheet import Flags, Indices
from calibrate.telemetry.tally import DEAL, tally

_UNSEEN = -1
_FILTERED = (Reason.FILTERED_OUT, Reason.NO_VALUE_TO_FILTER_ON)


def join_deals(telemetry: Telemetry, project: Project, table: Path | None) -> Telemetry:
    """Join rows to `table`, or to the table remembered for them, or else to the current one.

    The choice is remembered. A level that the table lacks is untuned, with a null lever.
    """
    named = table and Deals.of(read_table(table), table.name, assumed=False)
    origin, report = telemetry.source, telemetry.report.model_copy(deep=True)
    if not isinstance(origin, Origin):
        if table:
            report.warnings.append(f"--table {table} is not used, since every row names its deal.")
        return Telemetry(origin, report)
    rows, lacking = origin.rows, origin.lacks_deal() & origin.rows.used()
    memory = Memory(project.root / TELEMETRY_FOLDER / MEMORY_FOLDER)
    shipped = project.table()
    name = project.table_path.name if shipped else "the untuned levels"
    current = memory.choice_of(Deals.of(shipped, name, assumed=True))
    chosen = memory.choice_of(named) if named else None

    choices = np.full(len(rows), current, np.int16)
    for spans in _batches(origin):
        _choose(memory, rows, spans, choices, current, chosen)
    try:
        memory.save()
    except InputError as error:
        report.warnings.append(f"{error} Until it is, pass --table after the next `tune`.")

    parts = DEAL if origin.levers else DEAL[:2]
    joined = Rows(rows.names, rows.values | {name: rows.numbers(name).copy() for name in parts})
    for choice in np.unique(choices[lacking]):
        deals, theirs = memory.tables[choice], lacking & (choices == choice)
        report.warnings += _fill(joined, theirs, deals, origin.levers)
        if deals.assumed:
            report.warnings.append(_assumption(int(theirs.sum()), deals, memory.tables[current]))
    return Telemetry(tally(joined), report)


def _batches(origin: Origin) -> Iterator[list[Span]]:
    """The files to look up. Those whose rows can be told apart go together, in one pass."""
    lacking = origin.lacks_deal()
    spans = [span for span in origin.spans if lacking[span.rows].any()]
    yield from ([span] for span in spans if span.identity < Identity.ATTEMPT)
    if exact := [span for span in spans if span.identity == Identity.ATTEMPT]:
        yield exact


def _choose(
    memory: Memory,
    rows: Rows,
    spans: Sequence[Span],
    choices: Choices,
    current: int,
    chosen: int | None,
) -> None:
    """Fill in `choices` for the rows of `spans`, and bring the memory up to date."""
    is_exact = spans[0].identity == Identity.ATTEMPT
    counts = rows.named("level")
    if is_exact:
        counts &= rows.reasons != Reason.REPEATED_IN_ANOTHER_FILE
    places = np.concatenate([np.flatnonzero(counts[one.rows]) + one.rows.start for one in spans])
    marks = shorten(rows.values["mark"][places])
    # With a filter, --table speaks only for the rows that pass: one build, say.
    is_meant = ~np.isin(rows.reasons[places], _FILTERED)
    found = np.full(len(places), _UNSEEN, np.int16)
    records = [record for record in memory.records if record.is_exact == is_exact]
    for record, old, new in _recall(records, marks, spans[0].identity):
        if chosen is not None and (record.choices[old[is_meant[new]]] != chosen).any():
            record.choices[old[is_meant[new]]], record.is_saved = chosen, False
        found[new] = record.choices[old]
    if (is_new := found == _UNSEEN).any():
        files = {}
        for span, digest in zip(spans, file_digests([one.path for one in spans]), strict=True):
            start, stop = np.searchsorted(places, (span.rows.start, span.rows.stop))
            if is_new[start:stop].any():
                files[digest] = span.path.name
                found[start:stop][is_new[start:stop]] = _same_file(memory, digest, current)
        if chosen is not None:
            found[is_new & is_meant] = chosen
        memory.add(files, marks[is_new], found[is_new], is_exact=is_exact)
    choices[places] = found


def _recall(
    records: Sequence[Record], marks: Marks, identity: Identity
) -> Iterator[tuple[Record, Indices, Indices]]:
    """For each record, the places of the same rows in it and in `marks`."""
    if identity < Identity.ATTEMPT:
        left = np.arange(len(marks))
        for record in records:
            old, new = find_repeats(record.marks, marks[left], identity)
            yield record, old, left[new]
            left = np.delete(left, new)
    elif records:
        old, new = shared_rows(np.concatenate([record.marks for record in records]), marks)
        start = 0
        for record in records:
            inside = (old >= start) & (old < start + len(record.marks))
            yield record, old[inside] - start, new[inside]
            start += len(record.marks)


def _same_file(memory: Memory, digest: str, otherwise: int) -> int:
    """Rows get new marks when their file is read with other columns, yet were played as before."""
    for record in reversed(memory.records):
        if digest in record.files:
            return int(np.bincount(record.choices).argmax())
    return otherwise


def _fill(rows: Rows, theirs: Flags, deals: Deals, levers: dict[str, str]) -> Iterator[str]:
    """Fill in the blank parts of each deal, and warn of rows that speak against the table."""
    levels = rows.names["level"]
    settings = np.tile([1.0, 0.0, np.nan], (len(levels.categories), 1))
    for code, name in enumerate(levels.categories):
        if isinstance(level := as_level(name), int) and level in deals.levels:
            intensity, salt, knobs = deals.levels[level]
            settings[code] = intensity, salt, knobs.get(levers.get(name, ""), np.nan)
    codes = levels.codes[theirs]
    differs = np.zeros(len(codes), bool)
    for name, column in zip(DEAL, settings.T, strict=True):
        if name not in rows.values:
            continue
        own, tabled = rows.values[name][theirs], column[codes]
        is_named = ~np.isnan(own)
        differs |= is_named & (own != tabled) & ~np.isnan(tabled)
        tabled[is_named] = own[is_named]
        rows.values[name][theirs] = tabled
    if differs.any():
        yield (
            f"{differs.sum():,} of the rows name part of a deal that differs from {deals.table}, "
            f"first on level {levels.categories[codes[differs.argmax()]]}. The rest of that deal "
            "comes from the table and may be wrong. Pass --table with the one that was played."
        )


def _assumption(count: int, deals: Deals, current: Deals) -> str:
    if not deals.levels:
        table = "the untuned levels"
    elif deals.levels == current.levels:
        table = "the current table"
    else:
        table = "the table that was current when they were first read"
    return (
        f"The deal is missing from {count:,} of the rows, so they are joined to {table}. That is "
        f"remembered in {TELEMETRY_FOLDER}/{MEMORY_FOLDER}/, which you should commit. If these "
        "players played another table, pass it with --table."
    )
