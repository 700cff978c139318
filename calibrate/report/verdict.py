"""Whether the table is safe to ship, why, and what to do first."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from calibrate.phrases import count
from calibrate.report.alert import Alert, NextStep, Severity
from calibrate.report.data import ReportData
from calibrate.report.evidence import conformance, measurement, playtesting
from calibrate.report.words import sentence
from calibrate.telemetry import LevelName

ShipStatus = Literal["unsafe", "unproven", "safe_for_bots", "safe"]
HEADLINES: dict[ShipStatus, str] = {
    "unsafe": "Not safe to ship",
    "unproven": "Not yet shown to be safe to ship",
    "safe_for_bots": "Safe to ship, as far as a bot can tell",
    "safe": "Safe to ship",
}


class ShipVerdict(BaseModel):
    """`levels` are those that the `reason` is about. `command` carries out the `first_step`."""

    status: ShipStatus
    headline: str
    reason: str
    levels: list[LevelName]
    first_step: str | None
    command: str | None
    undecided: list[int]


# For a `Report` that a program makes, or reads from older JSON, without a verdict.
NOT_JUDGED = ShipVerdict(
    status="unproven",
    headline=HEADLINES["unproven"],
    reason="The table has not been judged.",
    levels=[],
    first_step="Have the report judge it",
    command="calibrate report",
    undecided=[],
)


def ship_verdict(data: ReportData, alerts: Sequence[Alert]) -> ShipVerdict:
    """`alerts` are in order of severity. Evidence that is lacking never counts as good news."""

    def verdict(
        status: ShipStatus, reason: str, step: NextStep | None, levels: Sequence[LevelName] = ()
    ) -> ShipVerdict:
        return ShipVerdict(
            status=status,
            headline=HEADLINES[status],
            reason=sentence(reason),
            levels=list(levels),
            first_step=step.words if step else None,
            command=step.command if step else None,
            undecided=[level.number for level in data.undecided],
        )

    if serious := [alert for alert in alerts if alert.severity < Severity.ADVICE]:
        worst = serious[0]
        status: ShipStatus = "unsafe" if worst.severity == Severity.BLOCKER else "unproven"
        return verdict(status, worst.title, worst.step, worst.levels)
    people = playtesting(data)
    for evidence in (measurement(data), conformance(data), *[people] * people.is_contrary):
        if evidence.step:
            return verdict("unproven", evidence.words, evidence.step, evidence.levels)
    good = f"{_tally(data)} for the bot, and the safety checks passed. {sentence(people.words)}"
    return verdict("safe_for_bots" if people.step else "safe", good, people.step)


def _tally(data: ReportData) -> str:
    total, in_band = count(len(data.levels), "level"), data.status_labels["in_band"]
    allowed = sum(level.is_out for level in data.levels)
    others = f" ({allowed:,} more allowed to miss)" * bool(allowed)
    return f"{data.overall.counts['in_band']:,} of {total}{others} {in_band}"
