"""What needs a designer's attention, the most serious first."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from calibrate.check.result import Finding
from calibrate.phrases import count, figure, what_to_multiply, why_out_of_date
from calibrate.plan.coherence import repeated_layouts, stale_rules
from calibrate.plan.stars import stale_stars
from calibrate.report.alert import Alert, NextStep, Severity
from calibrate.report.data import ReportData
from calibrate.report.levels import STATUS_LABELS, LevelView
from calibrate.report.player_alerts import player_alerts
from calibrate.report.words import figures, seconds_note, sentence, target_name

BLOCKER, DOUBT, ADVICE = Severity
TUNE = NextStep("Bring the table up to date", "calibrate tune")


def alerts(data: ReportData) -> list[Alert]:
    """Among equals, a cause comes before its effects: a broken game before the levels it spoils."""
    causes = _broken, _game, _check, _corrections, _table, _locked, _exports
    sources = *causes, _bands, player_alerts, _curve
    found = (alert for source in sources for alert in source(data))
    return sorted(found, key=lambda alert: alert.severity)


def _broken(data: ReportData) -> Iterator[Alert]:
    if broken := [level for level in data.levels if level.problems]:
        first, *others = broken
        several = f"{len(broken):,} levels are broken. Level {first.number}"
        subject = several if others else f"Level {first.number} is broken"
        yield Alert(
            BLOCKER,
            f"{subject}: {textwrap.shorten(first.problems[0], 120, placeholder='…')}",
            "A level that fails the game's assertions or a safety check must not ship, whatever "
            "its clear rate. Its panel lists all that is wrong.",
            NextStep(f"Fix level {first.number} in the game, then tune again", "calibrate tune"),
            [level.number for level in broken],
        )


def _game(data: ReportData) -> Iterator[Alert]:
    survey = data.survey
    if survey.game is None:
        severity, title, step = (
            (BLOCKER, "The game could not be started", "Make the game start, then report again")
            if survey.trouble
            else (DOUBT, "The game was not checked for changes", "Have the report ask the game")
        )
        detail = "If it has changed since these figures were measured, they are wrong."
        yield Alert(
            severity, title, detail, NextStep(step, "calibrate report"), output=survey.trouble
        )
    elif survey.failures or survey.trouble:
        failed = [failure.level for failure in survey.failures]
        yield Alert(
            BLOCKER,
            "The game keeps failing" + (f" on {count(len(failed), 'level')}" if failed else ""),
            "The bots could not finish measuring it.",
            NextStep("Fix the game's error, then check it", "calibrate check"),
            failed,
            output=survey.trouble or survey.failures[0].message,
        )
    unprovable = [
        level.number
        for level in data.levels
        if level.rate is not None
        and not level.plan.tuned_for.fingerprint
        and level.number not in survey.measured
    ]
    if survey.game and unprovable:
        yield Alert(
            DOUBT,
            f"{count(len(unprovable), 'level')} may have changed since last measured",
            "The game gives them no fingerprint (a checksum of each level) to show a change.",
            NextStep("Measure them again", "calibrate report --minutes 10"),
            unprovable,
        )


def _check(data: ReportData) -> Iterator[Alert]:
    if (check := data.check) is None:
        return
    is_old = "check" in data.older_than_table
    when = f"It ran on {data.saved_on['check']:%d %b %Y}."
    when += " The tuned levels have changed since." * is_old

    def alert(severity: Severity, title: str, found: dict[str, list[Finding]]) -> Alert:
        findings = [finding for own in found.values() for finding in own]
        names = ", ".join(name for name in found if found[name])
        first = findings and f"{findings[0].problem}. Likely cause: {findings[0].likely_cause}"
        step = "Check the levels as they are now" if is_old else "Fix it, then check again"
        return Alert(
            severity,
            f"{title}: {names}" if names else title,
            f"{sentence(first)} {when}" if first else when,
            NextStep(step, "calibrate check"),
            sorted({finding.level for finding in findings if finding.level is not None}),
        )

    if not check.passed:
        yield alert(BLOCKER, "The last check failed", {c.name: c.findings for c in check.checks})
    if any(one.warnings for one in check.checks):
        yield alert(DOUBT, "The last check warned", {c.name: c.warnings for c in check.checks})


def _corrections(data: ReportData) -> Iterator[Alert]:
    if data.plan.corrections.simulated and data.plan.corrections.digest():
        yield Alert(
            BLOCKER,
            "The corrections from player data are from simulated players",
            "No person played those attempts, yet they move the bot's targets.",
            NextStep("Delete generated_tables/corrections.json, then tune again", "calibrate tune"),
            section="audit",
        )


def _table(data: ReportData) -> Iterator[Alert]:
    if data.plan.table is None:
        detail = "These are the levels as the game generates them, with no adjustment."
        yield Alert(
            BLOCKER, "Nothing is tuned yet", detail, NextStep("Tune them", "calibrate tune")
        )
        return
    stale = defaultdict(list)
    for level in data.levels:
        for cause in level.stale if level.needs_tuning else ():
            stale[why_out_of_date(cause)].append(level.number)
    for why, levels in stale.items():
        title = f"{count(len(levels), 'level')} to tune: {why.replace('`', '')}"
        detail = "Their clear rates from the last tune are out of date, so they are not shown."
        yield Alert(BLOCKER, title, detail, TUNE, levels)
    for levels in stale_stars(data.plan.levels).values():
        title = f"{count(len(levels), 'level')} whose stars are out of date"
        yield Alert(BLOCKER, title, "They do not match the level, or [stars].", TUNE, levels)
    for why, levels in stale_rules(data.plan.levels).items():
        title = f"{count(len(levels), 'level')} to tune: {why.replace('`', '')}"
        yield Alert(BLOCKER, title, "The rule is in calibrate.toml.", TUNE, levels)
    if gone := sorted(data.plan.orphan_rows):
        title = f"{count(len(gone), 'tuned level')} no longer in the game"
        yield Alert(BLOCKER, title, "Tuning removes them from levels.json.", TUNE, gone)
    if repeats := repeated_layouts(data.plan.levels):
        title = f"{count(len(repeats), 'level')} with the same layout as another"
        cure = "Unlock any that are locked, raise `max_salts` or add layouts, then tune again"
        step = NextStep(cure, "calibrate tune")
        yield Alert(DOUBT, title, "Players would meet the same level twice.", step, repeats)


def _locked(data: ReportData) -> Iterator[Alert]:
    differing = set(data.verification.play_differently if data.verification else ())
    if levels := [one.number for one in data.levels if one.number in differing and one.plan.locked]:
        yield Alert(
            BLOCKER,
            f"{count(len(levels), 'locked level')} no longer playing as before",
            "The game has changed under them, so they are not the levels that players know.",
            NextStep("Undo that change, or accept them as they now are", "calibrate accept"),
            levels,
        )


def _exports(data: ReportData) -> Iterator[Alert]:
    if names := data.outdated_exports:
        yield Alert(
            BLOCKER,
            f"{count(len(names), 'export')} missing or out of date",
            f"The game would not get the levels on this page from {', '.join(names)}.",
            NextStep("Export the table again", "calibrate export"),
        )


def _bands(data: ReportData) -> Iterator[Alert]:
    out = [level for level in data.levels if level.is_out and not level.plan.reason_to_miss]
    out.sort(key=lambda level: -abs(level.miss))
    for status, side in (("too_hard", "below"), ("too_easy", "above")):
        if levels := [level for level in out if level.status == status]:
            worst, *others = levels
            furthest = f", the furthest {side} its band," * bool(others and worst.miss)
            yield Alert(
                BLOCKER,
                f"{count(len(levels), 'level')} {STATUS_LABELS[worst.status]}",
                f"On level {worst.number}{furthest} the bot clears {worst.clear_rate}, against a "
                f"target of {worst.band}.{_disagreement(worst)}",
                _cure(worst),
                [level.number for level in levels],
            )
    yield from _targets(data, [level for level in out if level.status == "off_target"])
    in_band = data.status_labels["in_band"]
    if data.plan.table and (unproven := [one.number for one in data.levels if _is_unproven(one)]):
        title = f"{count(len(unproven), 'level')} not shown to be {in_band}"
        detail = "Tuning has not confirmed these, and they have not been measured since."
        yield Alert(DOUBT, title, detail, NextStep("Measure them", "calibrate verify"), unproven)
    allowed = (one for one in data.levels if one.plan.reason_to_miss)
    if needless := [one.number for one in allowed if one.status == "in_band"]:
        title = f"{count(len(needless), 'level')} allowed to miss the band, yet {in_band}"
        step = NextStep("Remove each from `may_miss_band` under [ledger] in calibrate.toml")
        yield Alert(DOUBT, title, "`calibrate verify` fails on these.", step, needless)
    if mistimed := [one.verdict for one in data.levels if one.verdict and one.verdict.duration]:
        first = mistimed[0]
        yield Alert(
            ADVICE,
            f"{count(len(mistimed), 'level')} too long or too short",
            f"A clear of level {first.level} takes {figure(first.seconds or 0)} seconds"
            f"{seconds_note(data.estimated)}, against {figures(first.seconds_band or (0, 0))}.",
            NextStep("Change their length in the game, or `seconds` in curves/bands.toml"),
            [one.level for one in mistimed],
        )


def _disagreement(level: LevelView) -> str:
    """The best estimate may lie in the band, though the new trials alone were out of it."""
    if level.miss or level.verdict is None:
        return ""
    new = count(level.verdict.trials, "new trial")
    return f" The verdict is from the {new} among those, which gave {level.verdict.rate:.0%}."


def _targets(data: ReportData, off_target: list[LevelView]) -> Iterator[Alert]:
    for metric, side in product(data.target_metrics, ("too_low", "too_high")):
        found = ((one.number, one.medians[metric]) for one in off_target if metric in one.medians)
        missed = {number: median for number, median in found if median.verdict == side}
        if levels := sorted(missed, key=lambda number: -abs(missed[number].miss)):
            worst, name = missed[levels[0]], target_name(metric.name, metric.of, data.estimated)
            spread = f" (95% interval {figures(worst.interval)})" if worst.interval else ""
            yield Alert(
                BLOCKER,
                f"{count(len(levels), 'level')} off target: {name} {side.replace('_', ' ')}",
                f"Furthest off is level {levels[0]}, with a median of {figure(worst.median or 0)}"
                f"{spread} against a target of {figures(worst.range)}.",
                _cure(data.by_level[levels[0]]),
                levels,
                section="targets",
            )


def _cure(level: LevelView) -> NextStep:
    """Tuning again helps only where the tuner may act, and has not already given up."""
    allow = "or list it in `may_miss_band` under [ledger] in calibrate.toml"
    if level.plan.locked:
        return NextStep(f"Unlock level {level.number} and tune again, {allow}")
    if level.needs_tuning:
        return TUNE
    if level.plan.row.status in ("out_of_reach", "fixed"):
        return NextStep(f"Tuning cannot fix level {level.number}. Change it in the game, {allow}")
    return NextStep("Tune it afresh", f"calibrate tune --fresh --levels {level.number}")


def _is_unproven(level: LevelView) -> bool:
    is_open = level.verdict is None and level.status in ("undecided", "unmeasured")
    return is_open and not level.plan.reason_to_miss and not level.needs_tuning


def _curve(data: ReportData) -> Iterator[Alert]:
    leans = data.tuning.leans if data.tuning else []
    if stretches := [(lean, stretch) for lean in leans for stretch in lean.stretches]:
        lean, longest = max(stretches, key=lambda pair: pair[1].lowered + pair[1].raised)
        verbs = {lean.verb for lean, _ in stretches}
        moved = {"lowered": longest.lowered, "raised": longest.raised}
        moves = (f"{how} {lean.knob} on {count(n, 'level')}" for how, n in moved.items() if n)
        yield Alert(
            ADVICE,
            f"The game's own curve is off for {count(len(verbs), 'level type')}",
            f"In {lean.verb}, levels {longest.first}–{longest.last}, tuning {' and '.join(moves)}.",
            NextStep(
                f"On those levels, multiply {what_to_multiply(lean.knob)} by {longest.factor:.2f}"
            ),
            section="tune",
        )
