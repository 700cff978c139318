"""A game that brings only its rules must keep the promises that the built-in bot relies on."""

from calibrate.check.context import CheckContext, CheckOutput, finding, request
from calibrate.games.interface import PERFECT_PROFILE, RULES
from calibrate.games.rules.faults import RuleFault, find_faults, find_faults_along
from calibrate.measure.sampler import Sampler
from calibrate.plan import LevelPlan

WALKS, MOVES = 8, 30


def has_rules(context: CheckContext) -> bool:
    return context.can(RULES)


def rules(context: CheckContext) -> CheckOutput:
    faults = context.each("Checking the rules", _faults)
    findings = [
        finding(context.plan.by_level[number], *fault)
        for number in faults
        for fault in faults[number]
    ]
    return CheckOutput(faults, findings)


def _faults(level: LevelPlan, sampler: Sampler) -> list[RuleFault]:
    perfect = request(level, 1, PERFECT_PROFILE, record=True)
    game = sampler.game.rules(perfect)
    if faults := find_faults(game.simulator(level.deal), WALKS, MOVES):
        return faults
    [played] = game.playthroughs(perfect)
    return find_faults_along(game.simulator(level.deal), played)
