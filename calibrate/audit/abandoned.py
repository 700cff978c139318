"""Whether the verdict turns on how abandoned attempts are counted, which only the user can say."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from calibrate.audit.analysis import Analysis, analyse
from calibrate.audit.pairing import Pairing, name_any_levels
from calibrate.audit.source import TelemetrySource
from calibrate.phrases import count

# Fewer are not worth reading the files a second time for.
LEAST_SHARE_ABANDONED = 0.005
# In log-odds: five points at a rate of 50%.
LEAST_DIFFERENCE = 0.2


def pair_both_ways(pair: Callable[[TelemetrySource], Pairing], source: TelemetrySource) -> Pairing:
    """Leave abandoned attempts out, and give an `open_question` if counting them would matter."""
    paired, settings = pair(source), source.reading.settings
    abandoned, finished = paired.rows.abandoned, paired.totals.deals["attempts"].sum()
    is_settled = settings.abandoned or not paired.bot or paired.failures
    if is_settled or abandoned < LEAST_SHARE_ABANDONED * finished:
        return paired
    reading = replace(source.reading, settings=settings.model_copy(update={"abandoned": "fail"}))
    as_failures = analyse(pair(replace(source, reading=reading)).totals)
    if not (difference := _difference(analyse(paired.totals), as_failures)):
        return paired
    question = (
        f"The verdict turns on how {count(abandoned, 'abandoned attempt')} "
        f"({abandoned / (abandoned + finished):.0%} of all) are counted. {difference} If players "
        "quit or restart when they are about to lose, pass `--abandoned fail`. If they leave for "
        "other reasons, pass `--abandoned skip`. Or set `abandoned` under [telemetry] in "
        "calibrate.toml."
    )
    return replace(paired, open_question=question)


def _difference(left_out: Analysis, as_failures: Analysis) -> str | None:
    """The largest change in a level type's correction, or else in where players get stuck."""
    before, after = _by_verb(left_out), _by_verb(as_failures)
    moved = {
        verb: abs(before[verb][0] - after[verb][0])
        for verb in sorted(before.keys() & after.keys())
        if before[verb][1] or after[verb][1]
    }
    if moved and moved[verb := max(moved, key=moved.__getitem__)] >= LEAST_DIFFERENCE:
        where = f" on `{verb}` levels" * (len(before) > 1)
        return (
            f"Players clear {before[verb][2]:.0%}{where} with them left out, and "
            f"{after[verb][2]:.0%} with them as failures."
        )
    walls = [{*one.compared.query("wall")["level"]} for one in (left_out, as_failures)]
    if levels := sorted(walls[1] - walls[0], key=str):
        return f"As failures, they show players getting stuck on {name_any_levels(levels)}."
    return None


def _by_verb(analysis: Analysis) -> dict[str, tuple[float, float, float]]:
    """Each verb's offset, its correction and its players' clear rate."""
    if analysis.model is None:
        return {}
    offsets, counts = analysis.model.offsets, analysis.counts
    clears, attempts = (np.bincount(counts.verb, n) for n in (counts.clears, counts.attempts))
    return {
        analysis.totals.verbs[code]: (offset, correction, clears[code] / attempts[code])
        for code, offset, correction in zip(
            offsets.verbs, offsets.offset, offsets.correction, strict=True
        )
    }
