"""What players' data says needs attention."""

from collections.abc import Iterator
from dataclasses import replace

from calibrate.audit.result import Audit
from calibrate.phrases import count, figure
from calibrate.project.corrections import LEAST_GAIN
from calibrate.report.alert import Alert, NextStep, Severity
from calibrate.report.data import ReportData, compared_rate
from calibrate.report.words import figures

BLOCKER, DOUBT, ADVICE = Severity
CORRECT = NextStep("Save corrections from this data, then tune again", "calibrate audit --write")


def correcting(audit: Audit) -> NextStep:
    """The audit may refuse to correct clear rates from this data, and then says what it needs."""
    return NextStep(audit.withheld.removesuffix(".")) if audit.withheld else CORRECT


def player_alerts(data: ReportData) -> Iterator[Alert]:
    """Simulated players say nothing of people, so nothing that ships should change for them."""
    for section, result, find in (
        ("audit", data.audit, _audit),
        ("players", data.population, _leaks),
        ("forecast", data.forecast, _forecast),
    ):
        since = " The tuned levels have changed since." * (section in data.older_than_table)
        for found in find(data):
            alert = replace(found, detail=found.detail + since, section=section)
            if result and result.simulated:
                step = NextStep("Change nothing for this. See whether real players agree")
                alert = replace(alert, severity=ADVICE, step=step, simulated=True)
            yield alert


def _leaks(data: ReportData) -> Iterator[Alert]:
    leaks = [one for one in data.costly_levels if one.cause == "leak"]
    if leaks and data.population and not data.population.rows.doubt:
        worst = leaks[0]
        yield Alert(
            ADVICE,
            f"{count(len(leaks), 'level')} losing more players than difficulty explains",
            f"Level {worst.level} lost {count(worst.players, 'player')}, where about "
            f"{worst.expected_players:,.0f} were to be expected.",
            NextStep("Play them yourself, and look for what is dull or broken"),
            [one.level for one in leaks],
        )


def _forecast(data: ReportData) -> Iterator[Alert]:
    change = data.forecast.change if data.forecast else None
    if change and change.levels.interval[1] < 0:
        most, least = change.levels.interval
        yield Alert(
            ADVICE,
            "Players are forecast to quit sooner with today's table",
            f"Each would play {figure(-change.levels.value)} levels fewer than with the table they "
            f"had (95% interval {figures((-least, -most))}). That is a prediction, not a test.",
            NextStep("Unless you meant that, raise the bands where the forecast falls away"),
        )


def _audit(data: ReportData) -> Iterator[Alert]:
    if (audit := data.audit) is None:
        return
    if audit.rows.doubt:
        step = NextStep("Fix the export or how it is read, then audit again", "calibrate audit")
        yield Alert(DOUBT, "The telemetry may be misread", audit.trust, step)
        return
    if (gain := audit.prediction.gain) is not None and gain < LEAST_GAIN:
        step = NextStep("Make the bot play more like people, then audit again", "calibrate audit")
        yield Alert(DOUBT, "The bot does not predict players", audit.trust, step)
    yield from _bad_layouts(data, audit)
    yield from _misjudged(data, audit)


def _bad_layouts(data: ReportData, audit: Audit) -> Iterator[Alert]:
    replay = NextStep("Play them yourself, and look for a bug")
    ban = NextStep("Ban those layouts, then tune again", "calibrate audit --write")
    for deals, what, why, step in (
        (audit.unplayable, "that may be unplayable", "Nobody made any progress", replay),
        (audit.walls, "where players get stuck", "They failed too often for bad luck", ban),
    ):
        if shipping := [one for one in deals if data.still_ships(one)]:
            worst = min(shipping, key=lambda one: (one.clears / one.attempts, -one.attempts))
            levels = list(dict.fromkeys(one.level for one in (worst, *shipping)))
            yield Alert(
                BLOCKER,
                f"{count(len(levels), 'level')} {what}",
                f"{why}. On level {worst.level} they cleared {worst.clears:,} of "
                f"{count(worst.attempts, 'attempt')}.",
                step,
                levels,
            )


def _misjudged(data: ReportData, audit: Audit) -> Iterator[Alert]:
    corrections = data.plan.corrections
    has_cohort = any(one.cohort_rate is not None for one in audit.verbs)
    cohort = " (allowing for those who quit)" * has_cohort
    for tag in audit.blind_spots:
        is_corrected = tag.tag in corrections.tags
        yield Alert(
            ADVICE if is_corrected else DOUBT,
            f"The bot misjudges levels tagged {tag.tag}",
            f"Players found them much {'easier' if tag.effect > 0 else 'harder'} than the bot did: "
            f"they cleared {tag.rate:.0%} of attempts on {count(tag.levels, 'level')}{cohort}, "
            f"and the bot {tag.bot_rate:.0%}." + " Tuning already allows for it." * is_corrected,
            NextStep("Teach the bot what players do there") if is_corrected else correcting(audit),
            data.audited_with(tag),
        )
    if verbs := [
        one for one in audit.verbs if one.correction and one.verb not in corrections.verbs
    ]:
        worst, *others = sorted(verbs, key=lambda one: -abs(one.correction or 0))
        also = f" The others: {', '.join(one.verb for one in others)}." * bool(others)
        yield Alert(
            DOUBT,
            f"The bot misjudges {count(len(verbs), 'level type')}",
            f"Players found {worst.verb} {'easier' if (worst.correction or 0) > 0 else 'harder'} "
            f"than the bot did: they cleared {compared_rate(worst):.0%} of "
            f"{count(worst.attempts, 'attempt')}{cohort}, and the bot {worst.bot_rate:.0%}.{also}",
            correcting(audit),
        )
    moved = (one for one in audit.metrics if one.correction is not None)
    if names := {one.metric for one in moved if one.verb not in (corrections.targets or {})}:
        title = f"The bot misjudges players' median {', '.join(sorted(names))}"
        detail = "So players may miss a target that the bot meets."
        yield Alert(DOUBT, title, detail, CORRECT)
