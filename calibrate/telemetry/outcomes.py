"""What each row says happened: one attempt's outcome, an event, or counts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.project.telemetry_settings import Meaning
from calibrate.shell import quoted
from calibrate.tabular import Column, Floats, Hashes, hash_numbers, key, plain_text
from calibrate.telemetry.columns import FileColumns
from calibrate.telemetry.measures import as_shares
from calibrate.telemetry.names import skip_unknown
from calibrate.telemetry.report import UnknownName
from calibrate.telemetry.rows import Reason, Rows, add_field, hash_names, per_row, respell
from calibrate.telemetry.vocabulary import (
    CLEARS_OR_OUTCOME,
    USUAL_WORDS,
    WEIGHTS,
    Kind,
    flag_meanings,
    usual_kind,
)

LARGEST_COUNT = 10**12
# For a rate with no count. It keeps a whole percentage exact.
ASSUMED_ATTEMPTS = 100


def read_outcomes(columns: FileColumns, rows: Rows) -> list[UnknownName]:
    """Give the rows their `kind`, and return the words that have no meaning.

    Rows that are not just one attempt also get `attempts`, `clears` and `abandoned`.
    """
    settings, values, unknown = columns.settings, rows.values, []
    if clears := columns.clears():
        _totals(columns, rows, clears)
    elif rate := columns.rate():
        _rates(columns, rows, rate)
    elif not columns.has_outcomes():
        values["kind"] = np.full(len(rows), Kind.CLEARED, np.int8)
        columns.doubt = (
            "no column says how attempts ended, so each row counts as a clear, and only the "
            "durations mean anything. For clear rates, log the outcome of every attempt."
        )
    else:
        meanings = {plain_text(word).casefold(): one for word, one in settings.outcomes.items()}
        unknown = _words(columns, rows, meanings)
        _weigh(columns, rows)
    if rows.has_totals:
        values["kind"] = np.full(len(rows), Kind.TOTAL, np.int8)
        rows.skip(values["attempts"] + values["abandoned"] == 0, Reason.NO_ATTEMPTS)
        if settings.abandoned == "fail":
            values["attempts"] = values["attempts"] + values["abandoned"]
    return unknown


def _totals(columns: FileColumns, rows: Rows, clears_column: Column) -> None:
    """Starts beyond the clears and fails were abandoned. With no fails given, they failed."""
    clears, abandoned = _counts(columns, rows, "clears", clears_column), np.zeros(len(rows))
    tried = columns.sole("attempts")
    fails, starts = (None, None) if tried else (columns.sole("fails"), columns.sole("starts"))
    if fails:
        attempts = clears + _counts(columns, rows, "fails", fails)
        if starts:
            abandoned = _counts(columns, rows, "starts", starts) - attempts
            rows.skip(abandoned < 0, Reason.MORE_OUTCOMES_THAN_STARTS)
    elif column := tried or starts:
        attempts = _counts(columns, rows, "attempts", column)
        # `attempts` beside a `success` of 0 or 1 may number a player's attempts, not count them.
        is_flag = key(clears_column.name) in CLEARS_OR_OUTCOME and not (clears > 1).any()
        if tried and is_flag and (attempts > 1).any():
            _warn_of_weight(columns, tried)
    else:
        raise columns.missing({"attempts": "the number of attempts"})
    rows.skip(clears > attempts, Reason.MORE_CLEARS_THAN_ATTEMPTS)
    rows.values |= {"attempts": attempts, "clears": clears, "abandoned": abandoned}


def _rates(columns: FileColumns, rows: Rows, column: Column) -> None:
    rates = as_shares(column, columns.numbers.read(column, "small"))
    rows.skip(~((rates >= 0) & (rates <= 1)), Reason.UNREADABLE_RATE)
    weights = columns.candidates("attempts", WEIGHTS)[:1]
    if tried := columns.sole("attempts") or columns.sole("starts") or next(iter(weights), None):
        attempts = _counts(columns, rows, "attempts", tried)
    else:
        attempts = np.full(len(rows), float(ASSUMED_ATTEMPTS))
        columns.doubt = (
            f"`{column.name}` has no number of attempts beside it, so each rate is taken as one "
            f"of {ASSUMED_ATTEMPTS}, and the intervals mean nothing. Name the column with --column "
            "attempts=NAME, or give one number for every row, as in --column attempts=250."
        )
    clears = (rates * attempts).round()
    add_field(rows.values["hash"], "clears", hash_numbers(clears))
    rows.values |= {"attempts": attempts, "clears": clears, "abandoned": np.zeros(len(rows))}


def _counts(columns: FileColumns, rows: Rows, ours: str, column: Column) -> Floats:
    values = columns.numbers.read(column, "whole")
    is_count = (values >= 0) & (values <= LARGEST_COUNT) & (values == np.round(values))
    rows.skip(~is_count, Reason.UNREADABLE_COUNT)
    add_field(rows.values["hash"], ours, hash_numbers(values))
    return values


def _words(columns: FileColumns, rows: Rows, meanings: Mapping[str, Meaning]) -> list[UnknownName]:
    """An event says whether a row is an attempt at all. Its outcome, if it has one, says which."""
    event, outcome = columns.optional("event"), _outcome_column(columns, meanings)
    kinds, unknown = np.full(len(rows), Kind.ENDED, np.int8), []
    if event:
        words = event.names(str)
        add_field(rows.values["hash"], "event", _hash_meanings(words))
        # A log of one event with an outcome on every row is a list of attempts, whatever its name.
        if not (outcome and len(words.categories) == 1 and outcome.filled().all()):
            kinds = _kinds(words, meanings)
        unknown += skip_unknown(rows, "event", words, kinds == Kind.UNKNOWN, meanings)
        rows.skip(kinds == Kind.IGNORED, Reason.NOT_AN_ATTEMPT)
    if outcome:
        words = outcome.names(str)
        add_field(rows.values["hash"], "outcome", _hash_meanings(words))
        said = _kinds(words, {**flag_meanings(outcome.name), **meanings})
        is_open = np.isin(kinds, (Kind.BLANK, Kind.ENDED))
        overrules = (kinds > Kind.ENDED) & (said > Kind.ENDED)
        strange = is_open & (said == Kind.UNKNOWN)
        unknown += skip_unknown(rows, "outcome", words, strange, [*meanings, *USUAL_WORDS])
        rows.skip(is_open & (said == Kind.IGNORED), Reason.NOT_AN_ATTEMPT)
        if event:
            # Such as `level_end`, whose outcome a `level_fail` may repeat.
            rows.values["from_end"] = is_open
        kinds = np.where(is_open | overrules, said, kinds)
    rows.skip(np.isin(kinds, (Kind.BLANK, Kind.ENDED)), Reason.NO_OUTCOME)
    rows.values["kind"] = kinds
    return unknown


def _outcome_column(columns: FileColumns, meanings: Mapping[str, Meaning]) -> Column | None:
    """`result` and `success` may both be there. That matters only if they disagree."""
    found = columns.filled("outcome")
    if len(found) < 2 or columns.is_chosen("outcome") or found[0].name.casefold() == "outcome":
        return columns.sole("outcome")
    kinds = [_kinds(one.names(str), meanings) for one in found]
    telling = [
        (one, said) for one, said in zip(found, kinds, strict=True) if said.max() > Kind.ENDED
    ]
    if not telling:
        return columns.sole("outcome")
    merged, merged_kinds = telling[0]
    for column, said in telling[1:]:
        if ((said != merged_kinds) & (said != Kind.BLANK) & (merged_kinds != Kind.BLANK)).any():
            return columns.sole("outcome")
        merged, merged_kinds = merged.filled_from(column), np.maximum(merged_kinds, said)
    return merged


def _weigh(columns: FileColumns, rows: Rows) -> None:
    """A query that groups by level and outcome gives each row a count."""
    kinds = rows.kinds
    weights = columns.candidates("attempts", WEIGHTS)
    if not weights or not weights[0].filled().all():
        if unused := columns.optional("attempts"):
            columns.warnings.append(
                f"each row counts as one attempt, and `{unused.name}` is not used. If it says how "
                f"many attempts a row stands for, pass "
                f"--column {quoted(f'attempts={unused.name}')}."
            )
        return
    _warn_of_weight(columns, weights[0])
    rows.skip(kinds == Kind.STARTED, Reason.NOT_AN_ATTEMPT)
    counts = _counts(columns, rows, "attempts", weights[0])
    rows.values |= {
        "attempts": counts * (kinds != Kind.ABANDONED),
        "clears": counts * (kinds == Kind.CLEARED),
        "abandoned": counts * (kinds == Kind.ABANDONED),
    }


def _warn_of_weight(columns: FileColumns, column: Column) -> None:
    if not columns.is_chosen("attempts"):
        columns.warnings.append(
            f"`{column.name}` is read as the number of attempts that a row stands for. "
            "If each row is one attempt, pass --column attempts=none."
        )


def _kinds(words: pd.Categorical, meanings: Mapping[str, Meaning]) -> NDArray[np.int8]:
    """`meanings` are the user's, by their casefolded words."""
    theirs = {word: Kind[meaning.upper()] for word, meaning in meanings.items()}
    kinds = [theirs.get(plain_text(one).casefold()) or usual_kind(one) for one in words.categories]
    return per_row(words, np.array(kinds, np.int8), Kind.BLANK)


def _hash_meanings(words: pd.Categorical) -> Hashes:
    """`True` and `1` hash alike. The user's meanings play no part, since they may change."""
    usual = {word: usual_kind(word) for word in words.categories}
    spelling = {
        word: word.casefold() if kind == Kind.UNKNOWN else kind.name for word, kind in usual.items()
    }
    return hash_names(respell(words, spelling))
