"""What needs a designer's attention, the most serious first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import product

from calibrate.phrases import count, figure, why_out_of_date
from calibrate.plan.coherence import repeated_layouts, stale_rules
from calibrate.plan.stars import stale_stars
from calibrate.project.corrections import LEAST_GAIN
from calibrate.report.data import ReportData
from calibrate.report.levels import STATUS_LABELS, LevelView
from calibrate.report.words import figures, seconds_note, target_name
from calibrate.telemetry import LevelName


@dataclass(frozen=True)
class Alert:
    """`output` is what the game or the tool said. The next step is a `command` or a `section`."""

    title: str
    detail: str
    levels: Sequence[LevelName] = ()
    command: str | None = None
    _: KW_ONLY
    section: str | None = None
    output: str | None = None
    simulated: bool = False


def alerts(data: ReportData) -> list[Alert]:
    sources = (_game, _check, _table, _bands, _corrections, _players, _curve)
    return [alert for source in sources for alert in source(data)]


def _game(data: ReportData) -> Iterator[Alert]:
    survey = data.survey
    if survey.game is None:
        yield Alert(
            "The game could not be started"
            if survey.trouble
            else "The game was not checked for changes",
            "If it has changed since these figures were measured, they are wrong.",
            command="calibrate report",
            output=survey.trouble,
        )
    elif survey.failures or survey.trouble:
        failed = [failure.level for failure in survey.failures]
        yield Alert(
            "The game keeps failing" + (f" on {count(len(failed), 'level')}" if failed else ""),
            "The bots could not finish measuring it.",
            failed,
            "calibrate check",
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
            f"{count(len(unprovable), 'level')} may have changed since last measured",
            "The game gives them no fingerprint (a checksum of each level) to show a change.",
            unprovable,
            "calibrate report --minutes 10",
        )


def _check(data: ReportData) -> Iterator[Alert]:
    if data.check is None or data.check.passed:
        return
    failed = [check for check in data.check.checks if check.findings]
    findings = [finding for check in failed for finding in check.findings]
    since = " The tuned levels have changed since." if "check" in data.older_than_table else ""
    first = f"{findings[0].problem}. " if findings else ""
    yield Alert(
        "The last check failed" + (f": {', '.join(one.name for one in failed)}" if failed else ""),
        f"{first[:1].upper()}{first[1:]}It ran on {data.saved_on['check']:%d %b %Y}.{since}",
        sorted({finding.level for finding in findings if finding.level is not None}),
        "calibrate check",
    )


def _table(data: ReportData) -> Iterator[Alert]:
    if data.plan.table is None:
        detail = "These are the levels as the game generates them, with no adjustment."
        yield Alert("Nothing is tuned yet", detail, command="calibrate tune")
        return
    stale = defaultdict(list)
    for level in data.levels:
        for cause in level.stale if level.needs_tuning else ():
            stale[why_out_of_date(cause)].append(level.number)
    for why, levels in stale.items():
        yield Alert(
            f"{count(len(levels), 'level')} to tune: {why}",
            "Their clear rates from the last tune are out of date, so they are not shown.",
            levels,
            "calibrate tune",
        )
    for levels in stale_stars(data.plan.levels).values():
        title = f"{count(len(levels), 'level')} whose stars are out of date"
        yield Alert(title, "They do not match the level, or [stars].", levels, "calibrate tune")
    for why, levels in stale_rules(data.plan.levels).items():
        title = f"{count(len(levels), 'level')} to tune: {why.replace('`', '')}"
        yield Alert(title, "The rule is in calibrate.toml.", levels, "calibrate tune")
    if repeats := repeated_layouts(data.plan.levels):
        title = f"{count(len(repeats), 'level')} with the same layout as another"
        detail = "Unlock any that are locked, raise `max_salts`, or give the game more layouts."
        yield Alert(title, detail, repeats, "calibrate tune")
    if gone := sorted(data.plan.orphan_rows):
        title = f"{count(len(gone), 'tuned level')} no longer in the game"
        yield Alert(title, "Tuning removes them from levels.json.", gone, "calibrate tune")


def _bands(data: ReportData) -> Iterator[Alert]:
    out = [level for level in data.levels if level.is_out and not level.plan.reason_to_miss]
    out.sort(key=lambda level: -abs(level.miss))
    for status, side in (("too_hard", "below"), ("too_easy", "above")):
        if levels := [level for level in out if level.status == status]:
            worst = levels[0]
            yield Alert(
                f"{count(len(levels), 'level')} {STATUS_LABELS[worst.status]}",
                f"Furthest {side} its band is level {worst.number}, which the bot clears "
                f"{worst.rate:.0%} of the time against a target of {worst.band}.",
                [level.number for level in levels],
            )
    yield from _targets(data, [level for level in out if level.status == "off_target"])
    in_band = data.status_labels["in_band"]
    if data.plan.table and (unproven := [one.number for one in data.levels if _is_unproven(one)]):
        title = f"{count(len(unproven), 'level')} not shown to be {in_band}"
        detail = "Tuning has not confirmed these, and they have not been measured since."
        yield Alert(title, detail, unproven, "calibrate verify")
    allowed = (one for one in data.levels if one.plan.reason_to_miss)
    if needless := [one.number for one in allowed if one.status == "in_band"]:
        title = f"{count(len(needless), 'level')} allowed to miss the band, yet {in_band}"
        detail = "Remove each from `may_miss_band` under [ledger] in calibrate.toml."
        yield Alert(title, detail, needless)
    if mistimed := [one.number for one in data.levels if one.verdict and one.verdict.duration]:
        title = f"{count(len(mistimed), 'level')} too long or too short"
        time = f"The time to clear{seconds_note(data.estimated)}"
        yield Alert(title, f"{time} is outside `seconds` in curves/bands.toml.", mistimed)


def _targets(data: ReportData, off_target: list[LevelView]) -> Iterator[Alert]:
    for metric, side in product(data.target_metrics, ("too_low", "too_high")):
        found = ((one.number, one.medians[metric]) for one in off_target if metric in one.medians)
        missed = {number: median for number, median in found if median.verdict == side}
        if levels := sorted(missed, key=lambda number: -abs(missed[number].miss)):
            worst, name = missed[levels[0]], target_name(metric.name, metric.of, data.estimated)
            yield Alert(
                f"{count(len(levels), 'level')} off target: {name} {side.replace('_', ' ')}",
                f"Furthest off is level {levels[0]}, with a median of {figure(worst.median or 0)} "
                f"against a target of {figures(worst.range)}.",
                levels,
                section="targets",
            )


def _is_unproven(level: LevelView) -> bool:
    is_open = level.verdict is None and level.status in ("undecided", "unmeasured")
    return is_open and not level.plan.reason_to_miss and not level.needs_tuning


def _corrections(data: ReportData) -> Iterator[Alert]:
    if data.plan.corrections.simulated and data.plan.corrections.digest():
        yield Alert(
            "The corrections from player data are from simulated players",
            "No person played those attempts. Audit real ones before you ship, "
            "or delete generated_tables/corrections.json and tune again.",
            section="audit",
        )


def _players(data: ReportData) -> Iterator[Alert]:
    if (audit := data.audit) is None:
        return
    alert = partial(Alert, section="audit", simulated=audit.simulated)
    corrections = data.plan.corrections
    if audit.rows.doubt:
        yield alert("The telemetry may be misread", audit.trust)
        return
    if (gain := audit.prediction.gain) is not None and gain < LEAST_GAIN:
        yield alert("The bot does not predict players", audit.trust)
    for deals, what, detail in (
        (audit.unplayable, "that may be unplayable", "No player made any progress: likely a bug."),
        (audit.walls, "where players get stuck", "They failed for too long for it to be bad luck."),
    ):
        if levels := list(dict.fromkeys(one.level for one in deals if data.still_ships(one))):
            yield alert(f"{count(len(levels), 'level')} {what}", detail, levels)
    for tag in audit.blind_spots:
        corrected = " Tuning already allows for it." * (tag.tag in corrections.tags)
        yield alert(
            f"The bot misjudges levels tagged {tag.tag}",
            f"Players found them much {'easier' if tag.effect > 0 else 'harder'} than the bot did: "
            f"they cleared {tag.rate:.0%} of attempts on {count(tag.levels, 'level')}, "
            f"and the bot {tag.bot_rate:.0%}.{corrected}",
            tag.driven_by,
        )
    if gaps := [
        f"{one.verb} {'easier' if one.correction > 0 else 'harder'}"
        for one in audit.verbs
        if one.correction and one.verb not in corrections.verbs
    ]:
        yield alert(
            f"The bot misjudges {count(len(gaps), 'level type')}",
            f"Players found {', '.join(gaps)} than the bot did. Tuning does not allow for it yet.",
            command="calibrate audit --write",
        )


def _curve(data: ReportData) -> Iterator[Alert]:
    leans = data.tuning.leans if data.tuning else []
    if verbs := [*dict.fromkeys(lean.verb for lean in leans if lean.stretches)]:
        yield Alert(
            f"The game's own curve is off for {count(len(verbs), 'level type')}",
            f"Tuning adjusted most levels in the same direction in {', '.join(verbs)}.",
            section="tune",
        )
