"""The order of a tune's work: what is learned first, and who is served first on a budget."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from calibrate.measure.catalogue import Listing, by_verb, untuned_row
from calibrate.measure.guards import Guards
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.worker import Result
from calibrate.tune import options
from calibrate.tune.level import LevelTuner, Tuned
from calibrate.tune.search import PILOT_LEVELS, Axis, Prior, Reading, generic_prior, learn

# With fewer levels to search, learning a verb's shape would cost more trials than it saved.
WORTH_A_PILOT = 2 * PILOT_LEVELS
GLANCING_SHARE_OF_BUDGET = 0.25
# A level that there was no budget to glance at ranks as one just outside its band.
UNSEEN_DISTANCE = 0.2


def tune_levels(
    runner: Runner, listings: Sequence[Listing], due: Sequence[Listing], chosen: Sequence[Listing]
) -> dict[int, Tuned]:
    """Tune the `chosen` levels, which are some of those that are `due`, out of all `listings`."""
    priors: dict[int, Prior] = {}
    if runner.budget:
        chosen = _worst_first(runner, chosen)
    else:
        priors = _learned_priors(runner, listings, _verbs_worth_a_pilot(runner, due, chosen))
    generic = generic_prior()
    jobs = {
        listing.number: _job(
            runner, listing, partial(LevelTuner.tune, prior=priors.get(listing.number, generic))
        )
        for listing in chosen
    }
    return runner.run("Tuning", jobs)


def _worst_first(runner: Runner, listings: Sequence[Listing]) -> list[Listing]:
    """Rows that are measured again only for want of a fingerprint go last."""
    changed = [listing for listing in listings if not options.is_current(listing)]
    with runner.spending_at_most(GLANCING_SHARE_OF_BUDGET):
        distances = _for_each(runner, "Finding the worst levels", changed, LevelTuner.glance)
    changed.sort(key=lambda listing: -distances.get(listing.number, UNSEEN_DISTANCE))
    return [*changed, *filter(options.is_current, listings)]


def _verbs_worth_a_pilot(
    runner: Runner, due: Sequence[Listing], chosen: Sequence[Listing]
) -> set[str]:
    """Levels that are due but not chosen count too, so that `--levels` moves no result."""
    due_by_verb = by_verb(listing for listing in due if not listing.level.fixed)
    common = {verb for verb, listings in due_by_verb.items() if len(listings) >= WORTH_A_PILOT}
    candidates = [listing for listing in chosen if listing.level.verb in common]
    shipped = [listing for listing in candidates if not listing.row.untuned]
    rechecks = _for_each(runner, "Measuring the table", shipped, LevelTuner.without_search)
    return {
        verb
        for verb in {one.level.verb for one in candidates if not rechecks.get(one.number)}
        if sum(not rechecks.get(one.number) for one in due_by_verb[verb]) >= WORTH_A_PILOT
    }


def _learned_priors(
    runner: Runner, listings: Sequence[Listing], verbs: set[str]
) -> dict[int, Prior]:
    """Learn each verb's shape from its first levels, which appended levels cannot displace.

    They keep the generic prior themselves, so their own tuning finds these trials in the store.
    """
    tunable = [one for one in listings if not (one.locked or one.level.fixed)]
    levels_of = by_verb(listing for listing in tunable if listing.level.verb in verbs)
    pilots = [
        replace(listing, row=untuned_row(listing.level))
        for own in levels_of.values()
        for listing in own[:PILOT_LEVELS]
    ]
    search = partial(LevelTuner.search, prior=generic_prior())
    findings = _for_each(runner, "Learning each verb", pilots, search)
    lessons = {}
    for verb, own in by_verb(pilot for pilot in pilots if pilot.number in findings).items():
        scans = [(options.axis(pilot), findings[pilot.number].readings) for pilot in own]
        lessons[verb] = Job(own[0].level, partial(_learn, scans))
    learned = runner.run("Fitting each verb", lessons)
    return {one.number: learned[verb] for verb in learned for one in levels_of[verb][PILOT_LEVELS:]}


def _learn(scans: Sequence[tuple[Axis, Sequence[Reading]]], _: Sampler) -> Prior:
    return learn(scans)


def _for_each(
    runner: Runner, label: str, listings: Sequence[Listing], step: Callable[[LevelTuner], Result]
) -> dict[int, Result]:
    return runner.run(label, {one.number: _job(runner, one, step) for one in listings})


def _job(runner: Runner, listing: Listing, step: Callable[[LevelTuner], Result]) -> Job[Result]:
    return Job(listing.level, partial(_take_step, step, listing, Guards.of(runner.description)))


def _take_step(
    step: Callable[[LevelTuner], Result], listing: Listing, guards: Guards, sampler: Sampler
) -> Result:
    return step(LevelTuner(listing, guards, sampler))
