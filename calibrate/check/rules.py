"""A game that brings only its rules must keep the promises that the built-in bot relies on."""

from calibrate.check.context import CheckContext, CheckOutput, finding, request
from calibrate.games.rules import RuleFault, find_faults
from calibrate.measure.sampler import Sampler
from calibrate.plan import LevelPlan

WALKS, MOVES = 8, 30


def rules(context: CheckContext) -> CheckOutput:
    faults = context.each("Checking the rules", _faults)
    findings = [
        finding(context.plan.by_level[number], *fault)
        for number in faults
        for fault in faults[number]
    ]
    return CheckOutput(faults, findings)


def _faults(level: LevelPlan, sampler: Sampler) -> list[RuleFault]:
    return find_faults(sampler.game.rules(request(level, 1)).simulator(level.deal), WALKS, MOVES)
