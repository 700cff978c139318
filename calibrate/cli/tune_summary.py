"""A tune's result in words, as plain text or as Markdown."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from calibrate.cli.output import columns, printable
from calibrate.cli.star_summary import star_changes
from calibrate.phrases import count, figure, what_to_multiply, why_out_of_date
from calibrate.project.level_set import name_levels
from calibrate.project.table import Row
from calibrate.tune.result import Action, LevelChange, Tuning

MOST_CHANGES_SHOWN = 30
ACTIONS: dict[Action, str] = {
    "new": "newly tuned",
    "kept": "kept without a trial",
    "held": "measured and left alone",
    "moved": "adjusted",
    "redealt": "given a new layout",
    "locked": "locked",
    "skipped": "not selected",
    "unreached": "not reached",
    "failed": "failed",
}


class Section(NamedTuple):
    text: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()


def summarise(result: Tuning, *, markdown: bool) -> str:
    return render(_sections(result), markdown=markdown)


def render(sections: Iterable[Section], *, markdown: bool) -> str:
    """A section whose table has no rows is left out."""
    shown = (section for section in sections if section.rows or not section.header)
    return "\n\n".join(map(_as_markdown if markdown else _as_text, shown))


def _as_text(section: Section) -> str:
    table = [columns(section.header, section.rows)] if section.header else []
    return "\n".join((printable(section.text), *table))


def _as_markdown(section: Section) -> str:
    if not section.header:
        return _escaped(section.text)
    rows = [map(_escaped, row) for row in (section.header, *section.rows)]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines.insert(1, "|" + "---|" * len(section.header))
    return "\n".join((_escaped(section.text), "", *lines))


def _escaped(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~@#$]", r"\\\g<0>", printable(text))


def _sections(result: Tuning) -> Iterator[Section]:
    yield _refused(result)
    yield _headline(result)
    yield from _cost_of_change(result)
    if result.table_changed:
        yield _lever_curves([change.row for change in result.levels])
    yield Section(
        "Not brought into band:",
        ("level", "type", "status", "setting", "band", "why"),
        [
            (
                one.level,
                one.verb,
                one.row.status.replace("_", " "),
                _setting(one.row),
                one.band,
                one.row.reason,
            )
            for one in result.levels
            if one.row.reason and one.row.status != "unmeasured"
        ],
    )
    if unfit := [change.level for change in result.levels if change.row.is_unfit]:
        yield Section(
            f"No version of {name_levels(unfit)} is fit to ship. The table has a row only because "
            "the game needs one. Mend the game, then tune again."
        )
    yield Section(
        "Most of these levels had to be adjusted the same way, so your own difficulty curve is "
        "off there. Change it in the game, then tune again:",
        ("type", "levels", "lowered", "raised", "suggestion"),
        [
            (
                lean.verb,
                f"{stretch.first}-{stretch.last}",
                stretch.lowered,
                stretch.raised,
                f"multiply {what_to_multiply(lean.knob)} by {stretch.factor:g}",
            )
            for lean in result.leans
            for stretch in lean.stretches
        ],
    )
    yield Section(
        "Left out of date:",
        ("rows", "why"),
        [(name_levels(levels), why_out_of_date(cause)) for cause, levels in result.stale.items()],
    )
    if unreached := [change.level for change in result.levels_that("unreached")]:
        advice = "" if result.dry_run else " Run again to go on."
        yield Section(f"The budget ran out before {name_levels(unreached)}.{advice}")
    if result.removed:
        yield Section(
            f"The game no longer has {name_levels(result.removed)}, so the table drops them."
        )
    yield from map(Section, star_changes(result))
    yield from map(Section, result.warnings)
    if held_back := [change.level for change in result.levels if change.residual]:
        yield Section(
            f"The corrections from player data for {name_levels(held_back)} are applied only in "
            "part: they would pass `floor` or `ceiling` under [audit] in calibrate.toml."
        )
    yield _ending(result)
    if result.exports:
        yield Section(f"Exported {', '.join(path.name for path in result.exports)}.")


def _refused(result: Tuning) -> Section:
    refused = [(one, one.refusal) for one in result.levels if one.refusal]
    return Section(
        f"The safety checks now refuse {name_levels(one.level for one, _ in refused)}, as shipped:",
        ("level", "type", "was", "rate then", "rate now", "why", "becomes"),
        [
            (
                one.level,
                one.verb,
                _setting(one.before or one.row),
                _rate(one.before.rate if one.before else None),
                _rate(one.rate_now),
                refusal.reason,
                "nothing fit to ship"
                if one.row.rate is None or one.row.status == "fixed"
                else _setting(one.row),
            )
            for one, refusal in refused
        ],
    )


def _headline(result: Tuning) -> Section:
    """A hand-made level is never tuned, and its status never says that it is in band."""
    tunable = [change for change in result.levels if change.row.status != "fixed"]
    actions = Counter(change.action for change in tunable)
    done = ", ".join(f"{actions[key]} {words}" for key, words in ACTIONS.items() if actions[key])
    sentences = []
    if tunable:
        in_band = result.in_band.after_tuning
        stale = {change.level for change in tunable} & set().union(*result.stale.values())
        unknown = f" and {len(stale)} out of date" if stale else ""
        sentences.append(f"{in_band} of {count(len(tunable), 'level')} in band{unknown}: {done}.")
    if fixed := len(result.levels) - len(tunable):
        sentences.append(f"{count(fixed, 'hand-made level')}, measured and never tuned.")
    return Section(" ".join((*sentences, f"Played {count(result.trials_played, 'trial')}.")))


def _cost_of_change(result: Tuning) -> Iterator[Section]:
    measured = result.levels_that("held", "moved", "redealt")
    counts = result.in_band
    if measured and counts.after_change is not None:
        rechecks = (one.recheck for one in measured if one.recheck and one.row.status != "fixed")
        undecided = sum(recheck.verdict == "undecided" for recheck in rechecks)
        near = f" (and {undecided} too near an edge to call)" if undecided else ""
        yield Section(
            f"In band: {counts.before_change} before the change, {counts.after_change} after it"
            f"{near}, {counts.after_tuning} after re-tuning.",
            ("type", "measured", "mean shift", "left alone", "adjusted", "new layout"),
            [_verb_row(verb, measured) for verb in sorted({change.verb for change in measured})],
        )
    is_first_table = not any(change.before for change in result.levels)
    new: tuple[Action, ...] = () if is_first_table and not result.dry_run else ("new",)
    changed = result.levels_that("moved", "redealt", *new)
    shown = changed if result.dry_run else changed[:MOST_CHANGES_SHOWN]
    part = f" (the first {len(shown)} of {len(changed)})" if len(shown) < len(changed) else ""
    has_medians = any(change.row.medians for change in shown)
    yield Section(
        f"Settings that {'would change' if result.dry_run else 'changed'}{part}:",
        ("level", "type", "band", "was", "rate then", "rate now", "becomes", "new rate")
        + ("new medians",) * has_medians,
        [
            (
                one.level,
                one.verb,
                one.band,
                _setting(one.before) if one.before else "new",
                _rate(one.before.rate if one.before else None),
                _rate(one.rate_now),
                _setting(one.row),
                _rate(one.row.rate),
                *[_medians(one.row)] * has_medians,
            )
            for one in shown
        ],
    )


def _lever_curves(rows: Sequence[Row]) -> Section:
    curves: dict[tuple[str, str], list[float]] = {}
    for row in rows:
        if row.knobs and len(row.knobs) > 1 and not row.untuned:
            for name, value in row.knobs.items():
                curves.setdefault((row.verb, name), []).append(value)
    lines = []
    for names, values in curves.items():
        step = max((abs(after - before) for before, after in pairwise(values)), default=0)
        figures = values[0], values[-1], min(values), max(values), round(step, 6)
        lines.append((*names, *(f"{one:.10g}" for one in figures)))
    header = "type", "setting", "first level", "last level", "lowest", "highest", "largest step"
    return Section("Settings across the levels:", header, lines)


def _verb_row(verb: str, measured: Sequence[LevelChange]) -> tuple[object, ...]:
    own = [change for change in measured if change.verb == verb]
    shifts = [
        one.rate_now - one.before.rate
        for one in own
        if one.rate_now is not None and one.before and one.before.rate is not None
    ]
    shift = "-"
    # A mean without the refused levels would hide the worst of a change.
    if shifts and not any(one.refusal and one.rate_now is None for one in own):
        part = f" (on {len(shifts)} of them)" if len(shifts) < len(own) else ""
        shift = f"{round(100 * statistics.fmean(shifts)):+d} points{part}"
    actions = Counter(change.action for change in own)
    return verb, len(own), shift, actions["held"], actions["moved"], actions["redealt"]


def _ending(result: Tuning) -> Section:
    if not result.table_changed:
        left = result.levels_that("skipped", "unreached", "failed")
        is_done = not (left or result.stale or result.stars.pending or result.play_differently)
        return Section("The table is up to date." if is_done else "No row changed.")
    if result.dry_run:
        return Section("This was a dry run: the table is as it was.")
    return Section("Wrote generated_tables/levels.json.")


def _setting(row: Row) -> str:
    return f"{row.value_in_words}, layout {row.salt}"


def _medians(row: Row) -> str:
    return ", ".join(f"{name} {figure(value)}" for name, value in (row.medians or {}).items())


def _rate(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.0%}"
