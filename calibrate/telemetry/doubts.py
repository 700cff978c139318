"""Signs that reading has lost one side of the outcomes, which would falsify every clear rate."""

import numpy as np

from calibrate.phrases import count
from calibrate.telemetry.reasons import Reason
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


def doubt(rows: Rows) -> str | None:
    """What is wrong and how to mend it, as a sentence without its capital."""
    used = rows.used()
    counted = int(used.sum())
    for reason, fix in _FIXES.items():
        lost = int((rows.reasons == reason).sum())
        if lost >= max(FEWEST_ROWS, LEAST_SHARE_LOST * (lost + counted)):
            return f"{count(lost, 'row')} are left out for {fix}."
    kinds, levels = rows.values["kind"][used], rows.names["level"].codes[used]
    if counted < FEWEST_ROWS or len(np.unique(levels)) < FEWEST_LEVELS:
        return None
    if (kinds == Kind.CLEARED).all():
        return (
            f"all {count(counted, 'attempt')} are clears. If the game logs starts and no failures, "
            "pass --abandoned fail. Otherwise see --outcome and --column outcome=NAME."
        )
    if np.isin(kinds, (Kind.FAILED, Kind.ABANDONED)).all():
        return (
            f"none of the {count(counted, 'attempt')} is a clear. "
            "Name the word or event for one, as in --outcome boss_down=cleared."
        )
    return None
