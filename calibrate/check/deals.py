"""The tuner's guards, held against the deals that really ship."""

from collections.abc import Callable
from functools import partial

from calibrate.check.subject import Examined, Subject, finding
from calibrate.games import Deal
from calibrate.measure.catalogue import Listing
from calibrate.measure.guards import GUARD_TRIALS, IDLE_PROFILE, PERFECT_PROFILE, Guards
from calibrate.measure.sampler import Sampler
from calibrate.measure.worker import Result

Guard = Callable[[Guards, Sampler, Deal], Result]


def needs_input(subject: Subject) -> Examined:
    """The levels that clear themselves are exactly those that the ledger names."""
    subject.needs(profile=IDLE_PROFILE)
    seeds = _guard_each(subject, "Leaving levels alone", Guards.self_clearing_seed)
    findings = []
    for level, seed in seeds.items():
        listing = subject.by_level[level]
        if seed and not listing.may_self_clear:
            problem = "it clears itself with no input"
            cause = (
                f"nothing is in the way. Run `calibrate tune --fresh --levels {level}`, "
                "or name it in ledger.may_self_clear"
            )
            findings.append(finding(listing, problem, cause, seed=seed, profile=IDLE_PROFILE))
        elif listing.may_self_clear and not seed:
            problem = "the ledger says that it clears itself, and it does not"
            cause = "it was mended or re-dealt. Remove it from ledger.may_self_clear"
            findings.append(finding(listing, problem, cause))
    return Examined(seeds, findings)


def clearable(subject: Subject) -> Examined:
    """The perfect bot clears every level."""
    subject.needs(profile=PERFECT_PROFILE)
    seeds = _guard_each(subject, "Playing perfectly", Guards.unclearable_seed)
    problem = f"the perfect bot loses all {GUARD_TRIALS} of its trials"
    cause = "the deal is impossible, or the bot cannot handle something in it"
    findings = [
        finding(subject.by_level[level], problem, cause, seed=seed, profile=PERFECT_PROFILE)
        for level, seed in seeds.items()
        if seed
    ]
    return Examined(seeds, findings)


def assertions(subject: Subject) -> Examined:
    """The game's own assertions hold on every deal."""
    subject.needs(capability="inspect")
    problems = _guard_each(subject, "Inspecting", Guards.problems)
    cause = "the recipe places one thing without looking at another"
    findings = [
        finding(subject.by_level[level], problem, cause)
        for level in problems
        for problem in problems[level]
    ]
    return Examined(problems, findings)


def _guard_each(subject: Subject, label: str, guard: Guard[Result]) -> dict[int, Result]:
    return subject.each(label, partial(_guard, guard, Guards.of(subject.runner.description)))


def _guard(guard: Guard[Result], guards: Guards, listing: Listing, sampler: Sampler) -> Result:
    return guard(guards, sampler, listing.deal)
