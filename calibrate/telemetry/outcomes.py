"""What each row says happened: one attempt's outcome, an event, or counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.project.telemetry_settings import Meaning, TelemetrySettings
from calibrate.telemetry.layout import Layout
from calibrate.telemetry.marks import Marks, hash_names, hash_numbers, mix
from calibrate.telemetry.names import UnknownName, respell, unknown_names
from calibrate.telemetry.numbers import Numbers
from calibrate.telemetry.reasons import Reason, skip
from calibrate.telemetry.sheet import Column, Flags, Floats, key, per_row
from calibrate.telemetry.vocabulary import (
    CLEARS_OR_OUTCOME,
    WEIGHTS,
    Kind,
    flag_meanings,
    kind_of,
    usual_kind,
    usual_words,
)

LARGEST_COUNT = 10**12
Kinds = NDArray[np.int8]


@dataclass
class Outcomes:
    """`counts` has `attempts`, `clears` and `abandoned`, where a row is not just one attempt.

    `from_end` marks events such as `level_end`, whose outcome a `level_fail` may repeat.
    """

    kinds: Kinds
    marks: Marks
    from_end: Flags | None = None
    counts: dict[str, Floats] = field(default_factory=dict)
    unknown: list[UnknownName] = field(default_factory=list)


def read_outcomes(layout: Layout, numbers: Numbers, settings: TelemetrySettings) -> Outcomes:
    if clears := layout.clears():
        outcomes = _totals(layout, numbers, clears)
    else:
        outcomes = _words(layout, {word.casefold(): one for word, one in settings.outcomes.items()})
        _weigh(layout, numbers, outcomes)
    if counts := outcomes.counts:
        skip(
            layout.sheet.reasons, counts["attempts"] + counts["abandoned"] == 0, Reason.NO_ATTEMPTS
        )
        if settings.abandoned == "fail":
            counts["attempts"] = counts["attempts"] + counts["abandoned"]
    return outcomes


def _totals(layout: Layout, numbers: Numbers, clears_column: Column) -> Outcomes:
    """Starts beyond the clears and fails were abandoned. With no fails given, they failed."""
    sheet = layout.sheet
    marks = np.zeros(len(sheet), np.uint64)

    def counts(ours: str, column: Column) -> Floats:
        values = _counts(layout, numbers, column)
        mix(marks, ours, hash_numbers(values))
        return values

    clears, abandoned = counts("clears", clears_column), np.zeros(len(sheet))
    tried = layout.sole("attempts")
    fails, starts = (None, None) if tried else (layout.sole("fails"), layout.sole("starts"))
    if fails:
        attempts = clears + counts("fails", fails)
        if starts:
            abandoned = counts("starts", starts) - attempts
            skip(sheet.reasons, abandoned < 0, Reason.MORE_OUTCOMES_THAN_STARTS)
    elif column := tried or starts:
        attempts = counts("attempts", column)
        # `attempts` beside a `success` of 0 or 1 may number a player's attempts, not count them.
        is_flag = key(clears_column.name) in CLEARS_OR_OUTCOME and not (clears > 1).any()
        if tried and is_flag and (attempts > 1).any():
            _warn_of_weight(layout, tried)
    else:
        raise layout.missing("attempts", "the number of attempts")
    skip(sheet.reasons, clears > attempts, Reason.MORE_CLEARS_THAN_ATTEMPTS)
    kinds = np.full(len(sheet), Kind.TOTAL, np.int8)
    totals = {"attempts": attempts, "clears": clears, "abandoned": abandoned}
    return Outcomes(kinds, marks, counts=totals)


def _counts(layout: Layout, numbers: Numbers, column: Column) -> Floats:
    values = numbers.read(column, "whole")
    is_count = (values >= 0) & (values <= LARGEST_COUNT) & (values == np.round(values))
    skip(layout.sheet.reasons, ~is_count, Reason.UNREADABLE_COUNT)
    return values


def _words(layout: Layout, meanings: Mapping[str, Meaning]) -> Outcomes:
    """An event says whether a row is an attempt at all. Its outcome, if it has one, says which."""
    sheet = layout.sheet
    event, outcome = layout.optional("event"), _outcome_column(layout, meanings)
    if not (event or outcome):
        if layout.candidates("attempts"):
            raise layout.missing("clears", "the number of clears, nor for each attempt's outcome")
        raise layout.missing("outcome", "the outcome, nor for attempts and clears")
    result = Outcomes(np.full(len(sheet), Kind.ENDED, np.int8), np.zeros(len(sheet), np.uint64))
    choices = [*meanings, *usual_words()]
    if event:
        words = event.names(str)
        mix(result.marks, "event", _hash_meanings(words))
        # A log of one event with an outcome on every row is a list of attempts, whatever its name.
        if not (outcome and len(words.categories) == 1 and outcome.filled().all()):
            result.kinds = _kinds(words, meanings)
        strange = (result.kinds == Kind.UNKNOWN) & (sheet.reasons == Reason.USED)
        result.unknown += unknown_names("event", words[strange], meanings)
        skip(sheet.reasons, strange, Reason.UNKNOWN_EVENT)
        skip(sheet.reasons, result.kinds == Kind.IGNORED, Reason.NOT_AN_ATTEMPT)
    if outcome:
        words = outcome.names(str)
        mix(result.marks, "outcome", _hash_meanings(words))
        said = _kinds(words, {**flag_meanings(outcome.name), **meanings})
        is_open = np.isin(result.kinds, (Kind.BLANK, Kind.ENDED))
        overrules = (result.kinds > Kind.ENDED) & (said > Kind.ENDED)
        strange = is_open & (said == Kind.UNKNOWN) & (sheet.reasons == Reason.USED)
        result.unknown += unknown_names("outcome", words[strange], choices)
        skip(sheet.reasons, strange, Reason.UNKNOWN_OUTCOME)
        skip(sheet.reasons, is_open & (said == Kind.IGNORED), Reason.NOT_AN_ATTEMPT)
        result.from_end = is_open if event else None
        result.kinds = np.where(is_open | overrules, said, result.kinds)
    skip(sheet.reasons, np.isin(result.kinds, (Kind.BLANK, Kind.ENDED)), Reason.NO_OUTCOME)
    return result


def _outcome_column(layout: Layout, meanings: Mapping[str, Meaning]) -> Column | None:
    """`result` and `success` may both be there. That matters only if they disagree."""
    found = [one for one in layout.candidates("outcome") if one.filled().any()]
    if len(found) < 2 or layout.is_chosen("outcome") or found[0].name.casefold() == "outcome":
        return layout.sole("outcome")
    kinds = [_kinds(one.names(str), meanings) for one in found]
    telling = [
        (one, said) for one, said in zip(found, kinds, strict=True) if said.max() > Kind.ENDED
    ]
    if not telling:
        return layout.sole("outcome")
    merged, merged_kinds = telling[0]
    for column, said in telling[1:]:
        if ((said != merged_kinds) & (said != Kind.BLANK) & (merged_kinds != Kind.BLANK)).any():
            return layout.sole("outcome")
        merged, merged_kinds = merged.filled_from(column), np.maximum(merged_kinds, said)
    return merged


def _weigh(layout: Layout, numbers: Numbers, outcomes: Outcomes) -> None:
    """A query that groups by level and outcome gives each row a count."""
    sheet, kinds = layout.sheet, outcomes.kinds
    weights = layout.candidates("attempts", WEIGHTS)
    if not weights or not weights[0].filled().all():
        if unused := layout.optional("attempts"):
            sheet.warnings.append(
                f"each row counts as one attempt, and `{unused.name}` is not used. If it says how "
                f"many attempts a row stands for, pass --column 'attempts={unused.name}'."
            )
        return
    _warn_of_weight(layout, weights[0])
    skip(sheet.reasons, kinds == Kind.STARTED, Reason.NOT_AN_ATTEMPT)
    counts = _counts(layout, numbers, weights[0])
    mix(outcomes.marks, "attempts", hash_numbers(counts))
    outcomes.counts = {
        "attempts": counts * (kinds != Kind.ABANDONED),
        "clears": counts * (kinds == Kind.CLEARED),
        "abandoned": counts * (kinds == Kind.ABANDONED),
    }
    kinds[:] = Kind.TOTAL


def _warn_of_weight(layout: Layout, column: Column) -> None:
    if not layout.is_chosen("attempts"):
        layout.sheet.warnings.append(
            f"`{column.name}` is read as the number of attempts that a row stands for. "
            "If each row is one attempt, pass --column attempts=none."
        )


def _kinds(words: pd.Categorical, meanings: Mapping[str, Meaning]) -> Kinds:
    kinds = [kind_of(word, meanings) for word in words.categories]
    return per_row(words, np.array(kinds, np.int8), Kind.BLANK)


def _hash_meanings(words: pd.Categorical) -> Marks:
    """`True` and `1` hash alike. The user's meanings play no part, since they may change."""
    usual = {word: usual_kind(word) for word in words.categories}
    spelling = {
        word: word.casefold() if kind == Kind.UNKNOWN else kind.name for word, kind in usual.items()
    }
    return hash_names(respell(words, spelling))
