"""What needs a designer's attention, the gravest first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from calibrate.audit.result import Audit
from calibrate.phrases import count, why_out_of_date
from calibrate.project.corrections import LEAST_GAIN
from calibrate.report.dossier import Dossier
from calibrate.report.levels import LevelView
from calibrate.telemetry import LevelName


@dataclass(frozen=True)
class Concern:
    """`output` is what the game or the tool said. The next step is a `command` or a `section`."""

    title: str
    detail: str
    levels: Sequence[LevelName] = ()
    command: str | None = None
    _: KW_ONLY
    section: str | None = None
    output: str | None = None
    simulated: bool = False


def concerns(dossier: Dossier) -> list[Concern]:
    return [
        *_game(dossier),
        *_check(dossier),
        *_table(dossier),
        *_bands(dossier),
        *_corrections(dossier),
        *(_players(dossier, dossier.audit) if dossier.audit else ()),
        *_curve(dossier),
    ]


def _game(dossier: Dossier) -> Iterator[Concern]:
    survey = dossier.survey
    if survey.game is None:
        yield Concern(
            "The game could not be started" if survey.trouble else "The game was not asked",
            "If it has changed since these figures were measured, they are wrong.",
            command="calibrate report",
            output=survey.trouble,
        )
    elif survey.failures or survey.trouble:
        failed = [failure.level for failure in survey.failures]
        yield Concern(
            "The game keeps failing" + (f" on {count(len(failed), 'level')}" if failed else ""),
            "The bots could not finish measuring it.",
            failed,
            "calibrate check",
            output=survey.trouble or survey.failures[0].message,
        )
    unprovable = [
        level.number
        for level in dossier.levels
        if level.rate is not None
        and not level.plan.tuned_for.fingerprint
        and level.number not in survey.measured
    ]
    if survey.game and unprovable:
        yield Concern(
            f"{count(len(unprovable), 'level')} may have changed unseen",
            "They were measured earlier, and have no fingerprint that would show a change.",
            unprovable,
            "calibrate report --minutes 10",
        )


def _check(dossier: Dossier) -> Iterator[Concern]:
    if dossier.check is None or dossier.check.passed:
        return
    failed = [check for check in dossier.check.checks if check.findings]
    findings = [finding for check in failed for finding in check.findings]
    since = " The table has changed since." if "check" in dossier.dated else ""
    first = f"{findings[0].problem}. " if findings else ""
    yield Concern(
        "The last check failed" + (f": {', '.join(one.name for one in failed)}" if failed else ""),
        f"{first[:1].upper()}{first[1:]}It ran on {dossier.saved['check']:%d %b %Y}.{since}",
        sorted({finding.level for finding in findings if finding.level is not None}),
        "calibrate check",
    )


def _table(dossier: Dossier) -> Iterator[Concern]:
    if dossier.table is None:
        detail = "There is no table yet, so these are the levels as the game deals them."
        yield Concern("Nothing is tuned yet", detail, command="calibrate tune")
        return
    stale = defaultdict(list)
    for level in dossier.levels:
        for cause in level.stale if level.needs_tuning else ():
            stale[why_out_of_date(cause)].append(level.number)
    for why, levels in stale.items():
        yield Concern(
            f"{count(len(levels), 'level')} to tune: {why}",
            "The table's figures for these are left out. Only a new measurement is shown.",
            levels,
            "calibrate tune",
        )
    if gone := sorted(dossier.table.by_level().keys() - dossier.by_level.keys()):
        title = f"{count(len(gone), 'row')} for levels that the game no longer has"
        yield Concern(title, "Tuning drops them from the table.", gone, "calibrate tune")


def _bands(dossier: Dossier) -> Iterator[Concern]:
    out = [level for level in dossier.levels if level.is_out and not level.excuse]
    out.sort(key=lambda level: -abs(level.miss))
    for standing, words, side in (("too_hard", "hard", "below"), ("too_easy", "easy", "above")):
        if levels := [level for level in out if level.standing == standing]:
            worst = levels[0]
            yield Concern(
                f"{count(len(levels), 'level')} too {words}",
                f"Furthest {side} its band is level {worst.number}, which the bot clears "
                f"{worst.rate:.0%} of the time against a target of {worst.band}.",
                [level.number for level in levels],
            )
    if dossier.table and (unproven := [one.number for one in dossier.levels if _is_unproven(one)]):
        title = f"{count(len(unproven), 'level')} not shown to be in band"
        detail = "The table does not vouch for these, and they have not been measured since."
        yield Concern(title, detail, unproven, "calibrate verify")
    if needless := [
        one.number for one in dossier.levels if one.excuse and one.standing == "in_band"
    ]:
        title = f"{count(len(needless), 'level')} excused, yet in band"
        yield Concern(title, "Remove each from ledger.may_miss_band in calibrate.toml.", needless)
    if mistimed := [one.number for one in dossier.levels if one.verdict and one.verdict.duration]:
        title = f"{count(len(mistimed), 'level')} too long or too short"
        yield Concern(title, "A clear takes a time outside the band's seconds.", mistimed)


def _is_unproven(level: LevelView) -> bool:
    is_open = level.verdict is None and level.standing in ("undecided", "unmeasured")
    return is_open and not level.excuse and not level.needs_tuning


def _corrections(dossier: Dossier) -> Iterator[Concern]:
    if dossier.corrections.simulated and dossier.corrections.digest():
        yield Concern(
            "The bands are corrected to simulated players",
            "No person played those attempts. Audit real ones before you ship, "
            "or delete generated_tables/corrections.json and tune again.",
            section="audit",
        )


def _players(dossier: Dossier, audit: Audit) -> Iterator[Concern]:
    if audit.rows.doubt:
        title = "The telemetry may be misread"
        yield Concern(title, audit.trust, section="audit", simulated=audit.simulated)
        return
    if (gain := audit.prediction.gain) is not None and gain < LEAST_GAIN:
        title = "The bot does not predict players"
        yield Concern(title, audit.trust, section="audit", simulated=audit.simulated)
    kinds = (
        (audit.unplayable, "unplayable level", "No player made any progress: likely a bug."),
        (audit.walls, "wall", "Players were stuck on these layouts for too long to be chance."),
    )
    for deals, noun, detail in kinds:
        levels = list(dict.fromkeys(one.level for one in deals if dossier.still_ships(one)))
        if levels:
            yield Concern(
                count(len(levels), noun), detail, levels, section="audit", simulated=audit.simulated
            )
    for tag in audit.blind_spots:
        corrected = " The corrections allow for it." * (tag.tag in dossier.corrections.tags)
        yield Concern(
            f"Blind spot: {tag.tag}",
            f"Players found it much {'easier' if tag.effect > 0 else 'harder'} than the bot did: "
            f"they cleared {tag.rate:.0%} of attempts on its {count(tag.levels, 'level')}, "
            f"and the bot {tag.bot_rate:.0%}.{corrected}",
            tag.driven_by,
            section="audit",
            simulated=audit.simulated,
        )
    if gaps := [
        f"{one.verb} {'easier' if one.correction > 0 else 'harder'}"
        for one in audit.verbs
        if one.correction and one.verb not in dossier.corrections.verbs
    ]:
        yield Concern(
            f"The bot misjudges {count(len(gaps), 'verb')}",
            f"Players found {', '.join(gaps)} than the bot did, and no correction allows for it.",
            command="calibrate audit --write",
            section="audit",
            simulated=audit.simulated,
        )


def _curve(dossier: Dossier) -> Iterator[Concern]:
    leans = dossier.tuning.leans if dossier.tuning else []
    if verbs := [lean.verb for lean in leans if lean.stretches]:
        yield Concern(
            f"The curve is biased for {count(len(verbs), 'verb')}",
            f"The tuner moved most levels the same way in {', '.join(verbs)}.",
            section="tune",
        )
