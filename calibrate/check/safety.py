"""The tuner's guards, held against the deals that really ship."""

from collections.abc import Callable
from functools import partial

from calibrate.bots import OUT_OF_BUDGET, UNSOLVABLE
from calibrate.check.context import CheckContext, CheckOutput, finding
from calibrate.check.result import Figures
from calibrate.games import Deal
from calibrate.games.interface import IDLE_PROFILE, PERFECT_PROFILE, RULES
from calibrate.measure.guards import GUARD_TRIALS, Guards
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.measure.worker import Result
from calibrate.plan import LevelPlan
from calibrate.project.level_set import name_levels

Guard = Callable[[Guards, Sampler, Deal], Result]
SOLVER_CAUSES = {
    UNSOLVABLE: "proved to have no solution",
    OUT_OF_BUDGET: "unknown: too many states to search",
}
LOST_TO_CHANCE = "unknown: lost a game of chance or hidden state"


def needs_input(context: CheckContext) -> CheckOutput:
    """The levels that clear themselves are exactly those that the ledger names."""
    context.needs(profile=IDLE_PROFILE)
    seeds = _guard_each(context, "Playing with no input", Guards.self_clearing_seed)
    findings = []
    for number, seed in seeds.items():
        level = context.plan.by_level[number]
        if seed and not level.may_self_clear:
            problem = "it clears itself with no input"
            cause = (
                f"nothing is in the way. Run `calibrate tune --fresh --levels {number}`, "
                "or list it in `may_self_clear` under [ledger] in calibrate.toml"
            )
            findings.append(finding(level, problem, cause, seed=seed, profile=IDLE_PROFILE))
        elif level.may_self_clear and not seed:
            problem = "calibrate.toml says that it clears itself, and it does not"
            cause = "it has changed since. Remove it from `may_self_clear` under [ledger]"
            findings.append(finding(level, problem, cause))
    return CheckOutput(seeds, findings)


def clearable(context: CheckContext) -> CheckOutput:
    """The perfect bot clears every level."""
    context.needs(profile=PERFECT_PROFILE)
    seeds = _guard_each(context, "Playing with the perfect bot", Guards.unclearable_seed)
    problem = f"the perfect bot loses all {GUARD_TRIALS} of its trials"
    cause = "the level is impossible, or the bot cannot handle something in it"
    figures = []
    if context.can(RULES) and not context.plan.game.tick_seconds:
        problem = "it has no solution: the solver tried every line of play"
        cause = "the generator can build a level that cannot be won, or the move limit is too low"
        figures.append(_solver_verdicts(context))
    findings = [
        finding(level, problem, cause + _tuning_may_help(level), seed=seed, profile=PERFECT_PROFILE)
        for level in context.levels
        if (seed := seeds.get(level.number))
    ]
    return CheckOutput(seeds, findings, figures)


def _tuning_may_help(level: LevelPlan) -> str:
    if not level.row.untuned or level.locked or level.spec.fixed:
        return ""
    return ". It is not tuned yet: `calibrate tune` looks for a version that can be won"


def _solver_verdicts(context: CheckContext) -> Figures:
    """A level that the solver could not settle passes, and must not be taken for a solved one."""
    verdicts = context.each("Solving", _solver_verdict)
    rows = [
        [words, str(len(levels)), name_levels(levels, most_spans=6)]
        for words in ("won", *SOLVER_CAUSES.values(), LOST_TO_CHANCE)
        if (levels := [number for number in verdicts if verdicts[number] == words])
    ]
    return Figures(title="What the solver found", header=["", "count", "where"], rows=rows)


def _solver_verdict(level: LevelPlan, sampler: Sampler) -> str:
    trial = sampler.trials(Series.of(level.deal, Purpose.GUARD, PERFECT_PROFILE), 1)
    [cause] = trial.causes or [None]
    return "won" if trial.clears else SOLVER_CAUSES.get(str(cause), LOST_TO_CHANCE)


def assertions(context: CheckContext) -> CheckOutput:
    """The game's own assertions hold on every deal."""
    context.needs(capability="inspect")
    problems = _guard_each(context, "Inspecting", Guards.problems)
    cause = "the level generator places one thing without looking at another"
    findings = [
        finding(context.plan.by_level[number], problem, cause)
        for number in problems
        for problem in problems[number]
    ]
    return CheckOutput(problems, findings)


def _guard_each(context: CheckContext, label: str, guard: Guard[Result]) -> dict[int, Result]:
    return context.each(label, partial(_guard, guard, context.guards))


def _guard(guard: Guard[Result], guards: Guards, level: LevelPlan, sampler: Sampler) -> Result:
    return guard(guards, sampler, level.deal)
