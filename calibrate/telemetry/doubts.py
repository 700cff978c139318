"""Signs that reading has lost one side of the outcomes, which would falsify every clear rate."""

import numpy as np

from calibrate.phrases import count
from calibrate.telemetry.reasons import Reason
from calibrate.telemetry.result import ReadingReport
from calibrate.telemetry.rows import Rows
from calibrate.telemetry.vocabulary import Kind

# A few odd rows cannot move a rate far, and a short playtest may really have no failure.
FEWEST_ROWS = 30
FEWEST_LEVELS = 5
LEAST_SHARE_LOST = 0.1
_FIXES = {
    Reason.UNKNOWN_OUTCOME: "an unknown outcome. Give each word a meaning with --outcome",
    Reason.UNREADABLE_COUNT: "a blank or unreadable count. Write 0 for none, or delete the row",
}
_MAY_BE_THE_OTHER_SIDE = (Reason.ABANDONED, Reason.NO_OUTCOME, Reason.UNKNOWN_OUTCOME)


def note_doubts(rows: Rows, report: ReadingReport, *, has_events: bool) -> None:
    """A doubt withholds the verdict. It is a sentence without its capital, and names the fix."""
    report.doubt = _many_rows_lost(rows)
    if report.doubt is None and (one_sided := _one_side_only(rows)):
        if has_events or np.isin(rows.reasons, _MAY_BE_THE_OTHER_SIDE).any():
            report.doubt = " ".join(one_sided)
        else:
            # Every row states its outcome, so it may be true, and no option could mend it.
            report.warnings.append(f"Check that the export is whole: {one_sided[0]}")


def _many_rows_lost(rows: Rows) -> str | None:
    counted = int(rows.used().sum())
    for reason, fix in _FIXES.items():
        lost = int((rows.reasons == reason).sum())
        if lost >= max(FEWEST_ROWS, LEAST_SHARE_LOST * (lost + counted)):
            return f"{count(lost, 'row')} are left out for {fix}."
    return None


def _one_side_only(rows: Rows) -> tuple[str, str] | None:
    """What was seen, and the likely fix."""
    used = rows.used()
    kinds, levels = rows.values["kind"][used], rows.names["level"].codes[used]
    if len(kinds) < FEWEST_ROWS or len(np.unique(levels)) < FEWEST_LEVELS:
        return None
    if (kinds == Kind.CLEARED).all():
        return (
            f"all {count(len(kinds), 'attempt')} are clears.",
            "If the game logs starts and no failures, pass --abandoned fail. "
            "Otherwise see --outcome and --column outcome=NAME.",
        )
    if np.isin(kinds, (Kind.FAILED, Kind.ABANDONED)).all():
        return (
            f"none of the {count(len(kinds), 'attempt')} is a clear.",
            "Name the word or event for one, as in --outcome boss_down=cleared.",
        )
    return None
