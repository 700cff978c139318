"""A level that players already know plays as it did."""

from calibrate.check.context import CheckContext, CheckOutput, CheckSkipped, finding
from calibrate.check.result import Finding
from calibrate.export.signatures import changes, is_live
from calibrate.plan import Staleness
from calibrate.project.level_set import name_levels

_CAUSE = (
    "the level generator, the rules or the bot changed. Undo that or, if players are meant to get "
    "it, run `calibrate accept`"
)


def unchanged(context: CheckContext) -> CheckOutput:
    """A locked level that changed fails. One that is only imported may be re-tuned, so it warns."""
    if not (live := [*filter(is_live, context.levels)]):
        raise CheckSkipped("no level is locked or imported")
    found = changes(context.runner, live)
    findings: list[Finding] = []
    warnings: list[Finding] = []
    for level in live:
        if change := found.get(level.number):
            kind, into = ("locked", findings) if level.locked else ("imported", warnings)
            problem = f"it is {kind}, and no longer plays as it did: {change}"
            into.append(finding(level, problem, _CAUSE))
        elif level.locked and not level.row.plays and Staleness.GAME in level.staleness():
            problem = "it is locked, the game has changed, and nothing records how it played"
            cause = "its row is from an older calibrate. Check it, then run `calibrate accept`"
            warnings.append(finding(level, problem, cause))
    unsigned = [level.number for level in live if not level.row.plays]
    note = f"nothing records how {name_levels(unsigned)} played: run `calibrate accept`"
    looked_at = {*found, *(one.level for one in warnings if one.level is not None)}
    return CheckOutput(looked_at, findings, note=note if unsigned else None, warnings=warnings)
