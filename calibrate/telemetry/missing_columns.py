"""Name all that a file lacks at once, and the columns that may hold it under other names."""

import re
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from calibrate.tabular import Column, key, read_first_rows
from calibrate.telemetry.columns import NO_COLUMN, ChoiceNeeded, FileColumns
from calibrate.telemetry.vocabulary import Kind, usual_kind

_WHAT = {
    "level": "the level",
    "outcome": "the outcome (or for attempts and clears)",
    "clears": "the number of clears (or for each attempt's outcome)",
    "attempts": "the number of attempts",
}
# Parts of names, which are enough for a suggestion and not for reading unasked.
_HINTS = {
    "level": "level|lvl|stage|map|puzzle|problem|trial|task|board|scene|mission|song|track",
    "outcome": "succe|outcome|result|w[io]n|solv|clear|complet|pass|correct|beat|finish|died|fail",
    "attempts": "attempt|tri|play|run|game|start|total|count",
    "clears": "succe|w[io]n|solv|clear|complet|pass|correct|beat|finish",
    "player": "player|user|subj|partic|person|tester|worker|account|^[a-z]?id$",
}


def refuse_if_incomplete(columns: FileColumns) -> None:
    if not (lacking := list(_lacking(columns))):
        return
    sample = read_first_rows(columns.table)
    unread = [one for name, one in sample.items() if name not in columns.table.columns]
    guesses = _guesses(columns, lacking, unread)
    error = columns.missing({ours: _WHAT[ours] for ours in lacking})
    if not guesses:
        raise error
    chosen = [f"{ours}={found[0]}" for ours, found in guesses.items()]
    likely = [
        f"{ours} may be " + " or ".join(f"`{name}`" for name in found[:3])
        for ours, found in guesses.items()
        if found != [NO_COLUMN]
    ]
    if guesses.get("outcome") == [NO_COLUMN]:
        likely.append("the file may hold durations alone")
    options = [word for one in chosen for word in ("--column", one)]
    raise ChoiceNeeded(f"{error} By the look of it, {'; '.join(likely)}.", options)


def _lacking(columns: FileColumns) -> Iterator[str]:
    if not (columns.level() or columns.optional("verb")):
        yield "level"
    has_count = any(map(columns.candidates, ("attempts", "starts", "fails")))
    if columns.clears():
        yield from () if has_count else ["attempts"]
    elif not (columns.has_outcomes() or columns.rate() or columns.has_durations_alone()):
        yield "clears" if has_count else "attempts" if columns.candidates("clears") else "outcome"


def _guesses(
    columns: FileColumns, lacking: list[str], unread: list[Column]
) -> dict[str, list[str]]:
    """The likeliest columns first. It is empty unless they would supply all that is lacking."""
    flags = [one for one in unread if _holds_outcomes(one)]
    # Beside each attempt's outcome there may be whether the player ever won, which is true oftener.
    flags = _hinted("outcome", sorted(flags, key=_share_cleared))
    others = [one for one in unread if one.filled().any() and not _holds_outcomes(one)]
    counts = [one for one in others if one.matches(r"\d+|").all()]
    labels = [one for one in others if one.matches(r"[^\n]{0,60}").all()]
    labels = [one for one in labels if not one.matches(r"-?\d+\.\d*[1-9]\d*").any()]
    labels.sort(key=lambda one: len(one.name))

    found: dict[str, list[Column]] = {}
    if flags and {"outcome", "clears"} & {*lacking}:
        found["outcome"] = flags
    elif lacking[-1] in ("attempts", "clears"):
        found[lacking[-1]] = _hinted(lacking[-1], counts, or_any=len(counts) == 1)
    elif "outcome" in lacking:
        tried, won = (_hinted(ours, counts, or_any=False) for ours in ("attempts", "clears"))
        pairs = [pair for pair in permutations(counts, 2) if _named(pair[1], won)]
        pairs.sort(key=lambda pair: not _named(pair[0], tried))
        for attempts, clears in pairs[::-1]:
            if not (columns.numbers.read(attempts) < columns.numbers.read(clears)).any():
                found |= {"attempts": [attempts], "clears": [clears]}
    labels = [one for one in labels if not any(_named(one, own) for own in found.values())]
    people = _hinted("player", [one for one in labels if _repeats(one)], or_any=False)
    if "level" in lacking:
        labels = [one for one in labels if not _named(one, people)]
        found = {"level": _hinted("level", labels, or_any=len(labels) == 1)} | found
    guesses = {ours: [one.name for one in own] for ours, own in found.items()}
    if "outcome" in lacking and not found.keys() - {"level"}:
        guesses["outcome"] = [NO_COLUMN] if columns.optional("seconds") else []
    if people and not columns.candidates("player") and "player" not in columns.settings.columns:
        guesses["player"] = [one.name for one in people]
    return guesses if all(guesses.values()) else {}


def _hinted(ours: str, columns: list[Column], *, or_any: bool = True) -> list[Column]:
    hinted = [one for one in columns if re.search(_HINTS[ours], key(one.name))]
    return hinted or (columns if or_any else [])


def _named(column: Column, among: list[Column]) -> bool:
    return column.name in (one.name for one in among)


def _holds_outcomes(column: Column) -> bool:
    kinds = [usual_kind(word) for word in column.texts.head(20)]
    return {Kind.CLEARED, Kind.FAILED} <= {*kinds} and kinds.count(Kind.UNKNOWN) <= (
        0 if column.matches(r"[\d.]*").all() else 3
    )


def _share_cleared(column: Column) -> float:
    return float(np.mean(column.names(lambda word: usual_kind(word).name) == Kind.CLEARED.name))


def _repeats(column: Column) -> bool:
    return len(np.unique(column.distinct_codes())) < len(column.codes)
