"""What `calibrate compare` prints."""

from collections.abc import Iterator, Mapping

from calibrate.cli.output import columns, printable
from calibrate.phrases import count
from calibrate.project.level_set import name_levels
from calibrate.replay.compare.differences import LEAST_SHARE
from calibrate.replay.compare.measures import MEASURES
from calibrate.replay.compare.result import (
    Comparison,
    Decisions,
    Difference,
    GroupSummary,
    TimeWindow,
    VerbComparison,
)

MOST_EFFECTS_SHOWN = 3
MOST_SKIPPED_SHOWN = 3
FEW_RUNS = 10
# Each measure's heading, and how its values are written.
STYLES = {
    "speed": ("speed", "{:.0f}"),
    "input_rate": ("inputs/s", "{:.2f}"),
    "turn_rate": ("turn °/s", "{:.0f}"),
    "turn_steadiness": ("turns one way", "{:.2f}"),
    "nearest_hazard": ("nearest hazard", "{:.0f}"),
    "hazards_nearby": ("hazards nearby", "{:.2f}"),
    "open_sector": ("widest way out", "{:.0f}°"),
    "clear_rate": ("clear rate", "{:.0%}"),
    "run_seconds": ("length of run", "{:.1f} s"),
}


def paragraphs(result: Comparison) -> Iterator[str]:
    for verb in result.verbs:
        bot, other = verb.sides
        yield printable(
            f"{verb.verb}, {name_levels(verb.levels)}: {count(other.runs, 'run')} of {other.name} "
            f"against {bot.runs:,} of {bot.name}, on the same versions of the levels."
        )
        header = ("seconds", "who", "runs", *(STYLES[measure][0] for measure in MEASURES))
        table = columns(header, map(_window_row, verb.windows))
        is_marked = any(window.survivors_only for window in verb.windows)
        yield table + "\n  * Only the runs that lasted this long." * is_marked
        header = ("who", "outcomes", "time to death (middle half)", "causes")
        yield columns(header, map(_ending_row, verb.sides))
        yield _differences(verb)
        if verb.decisions:
            yield _decisions(verb.decisions, bot, other)
    if result.skipped:
        shown = (f"  {printable(reason)}" for reason in result.skipped[:MOST_SKIPPED_SHOWN])
        yield "\n".join((f"Skipped {count(len(result.skipped), 'file')}, such as:", *shown))


def _written(measure: str, value: float | None) -> str:
    return "-" if value is None else STYLES[measure][1].format(value)


def _window_row(window: TimeWindow) -> tuple[object, ...]:
    return (
        f"{window.start_seconds:g}–{window.end_seconds:g}",
        window.side,
        f"{window.runs}{'*' * window.survivors_only}",
        *(_written(measure, value) for measure, value in window.measures.items()),
    )


def _ending_row(group: GroupSummary) -> tuple[str, ...]:
    quartiles = group.death_seconds
    when = "{1:.1f} s ({0:.1f}–{2:.1f})".format(*quartiles) if quartiles else "-"
    return group.name, _tally(group.outcomes), when, _tally(group.causes)


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number} {name}" for name, number in counts.items()) or "-"


def _differences(verb: VerbComparison) -> str:
    bot, other = verb.sides
    header = ("measure", bot.name, other.name, "size", "stands out", "bot parameter to try")
    rows = [row for difference in verb.differences for row in _difference_rows(difference)]
    notes = [
        "Size is the difference, in standard deviations between runs.",
        f"A difference stands out if it is too large to be chance, and at least {LEAST_SHARE:.0%}.",
    ]
    if other.runs < FEW_RUNS:
        notes.append(f"With only {count(other.runs, 'run')}, even a large one may not stand out.")
    if verb.sensitivity:
        notes.append(
            f"Each parameter of the {printable(bot.name)} was halved and doubled, on "
            f"{count(verb.sensitivity_runs, 'run')} each way. To find smaller effects, raise "
            "--sensitivity-trials."
        )
    return "\n".join(
        (
            f"Differences, clearest first. Movement covers the first {verb.shared_seconds:g} s, "
            "which at least half of each group's runs reach.",
            columns(header, rows),
            *(f"  {note}" for note in notes),
        )
    )


def _difference_rows(difference: Difference) -> Iterator[tuple[str, ...]]:
    measure = difference.measure
    shown = (difference.moved_by or [])[: MOST_EFFECTS_SHOWN if difference.is_clear else 1]
    effects = [
        f"{one.parameter} {one.settings[0]:g} to {one.settings[1]:g}: "
        + " to ".join(_written(measure, value) for value in one.values)
        for one in shown
    ] or ["not measured" if difference.moved_by is None else "none found"]
    yield (
        STYLES[measure][0],
        *(_written(measure, value) for value in difference.values),
        f"{difference.size:+z.1f}",
        "yes" if difference.is_clear else "no",
        effects[0],
    )
    yield from (("", "", "", "", "", effect) for effect in effects[1:])


def _decisions(decisions: Decisions, bot: GroupSummary, other: GroupSummary) -> str:
    def share(differing: int) -> str:
        return f"{differing} ({differing / decisions.count:.0%})"

    why = ", since two profiles share one bot's code" if decisions.share_code else ""
    rows = (
        (
            group.name,
            "-" if one.planner_steps is None else f"{one.planner_steps:.1f}",
            round(one.lines_run),
        )
        for group, one in zip((bot, other), decisions.work, strict=True)
    )
    return (
        f"Of {count(decisions.count, 'decision')} in {count(decisions.runs, 'run')} of the "
        f"{printable(bot.name)}, the {printable(other.name)} would have differed in:\n"
        f"  {share(decisions.differ_on_identical_percepts)} when shown exactly the same view{why}\n"
        f"  {share(decisions.differ_through_own_eyes)} when seeing with its own eyesight\n"
        + columns(("work per decision", "planner steps", "lines of code run"), rows)
    )
