"""A trial must be a pure function of its request and its seed, and must depend on both."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from calibrate.check.context import (
    SAMPLE_TRIALS,
    CheckContext,
    CheckOutput,
    finding,
    play,
    plays_alike,
)
from calibrate.check.result import Figures
from calibrate.check.symptoms import few_runs
from calibrate.games import Trials
from calibrate.games.interface import IDLE_PROFILE
from calibrate.measure.guards import Guards
from calibrate.measure.sameness import shared_series
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import NO_TRIALS, first_difference, joined
from calibrate.plan import LevelPlan

# A digest shows any difference at once. A bare outcome shows one only half the time.
RECORDED_TRIALS = 4
BARE_TRIALS = 16
WATCHED_TRIALS = 8
# Bare results agree by chance: at a clear rate of 90%, 24 in a row do so one time in twelve.
CONVINCING_TRIALS = 400
_UNSEEDED = "an unseeded random generator, the clock, or state that outlives a request"
_LEAKS = "a generator seeded once a batch, or state that is not reset between trials"
_PER_PROCESS = (
    "the order of a hash table (as when moves are listed from a set), an address, or state left "
    "behind by an earlier level"
)


def builds(context: CheckContext) -> CheckOutput:
    """Every level builds and can be played to an end, or else the game has failed on it."""
    return CheckOutput(context.sample)


def reproduces(context: CheckContext) -> CheckOutput:
    """The same request gives the same trials: repeated, reversed, and in a fresh process."""
    record = context.can("record")
    count = RECORDED_TRIALS if record else BARE_TRIALS
    # Each of two copies plays every level, so what one level leaves behind can reach any other.
    twice = partial(_play_twice, context.guards, count)
    finish = context.runner.begin_in_fresh_copy("Replaying afresh", reversed(context.levels), twice)
    context.runner.game.close()  # What it has played so far depends on the number of workers.
    replays = context.each("Replaying", partial(_replay, context.guards, count), here=True)
    fresh = finish()
    findings = []
    for number, replay in replays.items():
        own, (afresh, repeated) = replay.original, fresh.get(number, (NO_TRIALS, NO_TRIALS))
        comparisons = {
            ("the same request twice plays differently", _UNSEEDED): (afresh, repeated),
            ("it plays differently when the seeds are reordered", _LEAKS): (own, replay.reordered),
            ("it plays differently in a fresh process", _PER_PROCESS): (own, afresh),
        }
        for (problem, cause), pair in comparisons.items():
            if (trial := first_difference(*pair)) is not None:
                level = context.plan.by_level[number]
                findings.append(finding(level, problem, cause, seed=replay.seeds[trial]))
                break
    note = None if record else "without `record`, only results are compared, not trajectories"
    return CheckOutput(fresh, findings, note=note)


class _Repeats(NamedTuple):
    seeds: tuple[int, ...]
    original: Trials
    reordered: Trials


def _play_twice(
    guards: Guards, count: int, level: LevelPlan, sampler: Sampler
) -> tuple[Trials, Trials]:
    request = shared_series(guards, level.deal, level.profile).request(0, count)
    return sampler.play_afresh(request), sampler.play_afresh(request)


def _replay(guards: Guards, count: int, level: LevelPlan, sampler: Sampler) -> _Repeats:
    """On the seeds that all deals share, so that later checks can compare these trials."""
    series = shared_series(guards, level.deal, level.profile)
    forwards = series.request(0, count)
    original = sampler.trials(series, count)
    backwards = sampler.play_afresh(forwards.model_copy(update={"seeds": forwards.seeds[::-1]}))
    columns = {name: column[::-1] for name, column in backwards.columns().items()}
    return _Repeats(forwards.seeds, original, Trials.of_columns(columns))


def depends_on_input(context: CheckContext) -> CheckOutput:
    """A bot's run differs from one with no input."""
    context.needs(profile=IDLE_PROFILE)
    record, label = context.can("record"), "Playing with no input"
    test = partial(_plays_as_idle, record=record)
    alike = context.each(label, partial(test, count=RECORDED_TRIALS if record else SAMPLE_TRIALS))
    if record:
        failed = [context.plan.by_level[number] for number in alike if alike[number]]
    else:
        failed = list(_verbs_alike(context, label, test, alike))
    problem = "the bot's run is the same as one with no input"
    cause = "the input never reaches the simulation, or `profile` is ignored"
    findings = [finding(one, problem, cause, trial=0, of_whole_verb=not record) for one in failed]
    return CheckOutput(alike, findings)


def _plays_as_idle(level: LevelPlan, sampler: Sampler, count: int, record: bool) -> bool:
    return plays_alike(level, sampler, count, {"profile": IDLE_PROFILE}, {}, record=record)


def depends_on_seed(context: CheckContext) -> CheckOutput:
    """Trials differ from seed to seed. If not, a thousand of them say no more than one."""
    alike = {number: _all_alike(trials) for number, trials in context.sample.items()}
    problem = "every seed ends alike"
    cause = "the bot has no noise, `seeds` is ignored, or every level is far from its band"
    findings = [
        finding(one, problem, cause, trial=1, of_whole_verb=True)
        for one in _verbs_alike(context, "Playing more seeds", _ends_alike, alike)
    ]
    return CheckOutput(alike, findings, warnings=few_runs(context))


def _ends_alike(level: LevelPlan, sampler: Sampler, count: int) -> bool:
    return _all_alike(play(level, sampler, count))


def _all_alike(trials: Trials) -> bool:
    return all(column.count(column[0]) == len(column) for column in trials.columns().values())


def _verbs_alike(
    context: CheckContext, label: str, test: Callable[..., bool], alike: Mapping[int, bool]
) -> Iterator[LevelPlan]:
    """A level of each verb whose levels are all `alike`, and stay so over more trials."""
    for own in context.by_verb(alike).values():
        if all(alike[level.number] for level in own):
            count = max(math.ceil(CONVINCING_TRIALS / len(own)), SAMPLE_TRIALS)
            again = context.each(label, partial(test, count=count), own)
            if again and all(again.values()):
                yield context.plan.by_level[min(again)]


def observing(context: CheckContext) -> CheckOutput:
    """Recording a run does not change it."""
    context.needs(capability="record")
    watched = context.each("Recording", partial(_with_and_without_recording, context.guards))
    findings = [
        finding(
            context.plan.by_level[number],
            "it plays differently with `record` on",
            "the recorder draws from the game's random stream, or changes what it reads",
            seed=one.changed_seed,
        )
        for number, one in watched.items()
        if one.changed_seed is not None
    ]
    rows = []
    for verb, own in context.by_verb(watched).items():
        plain = sum(watched[level.number].plain_seconds for level in own)
        recorded = sum(watched[level.number].recorded_seconds for level in own)
        rows.append([verb, f"{recorded / plain:.1f}×"])
    cost = Figures(
        title="The recorder's cost", header=["level type", "time, against none"], rows=rows
    )
    return CheckOutput(watched, findings, figures=[cost])


class _RecorderEffect(NamedTuple):
    changed_seed: int | None
    plain_seconds: float
    recorded_seconds: float


def _with_and_without_recording(
    guards: Guards, level: LevelPlan, sampler: Sampler
) -> _RecorderEffect:
    """On the trials that `reproduces` has recorded, and on some more, which are timed."""
    series = shared_series(guards, level.deal, level.profile)
    unrecorded = series.model_copy(update={"record": False})
    # The first trial may load the level, which is no cost of either kind of run.
    play(level, sampler, 1)
    # Recording goes first, so that it cannot matter whether this copy has recorded before.
    started = time.perf_counter()
    recorded = sampler.play_afresh(series.request(RECORDED_TRIALS, WATCHED_TRIALS))
    between = time.perf_counter()
    plain = sampler.play_afresh(unrecorded.request(RECORDED_TRIALS, WATCHED_TRIALS))
    ended = time.perf_counter()
    first_plain = sampler.play_afresh(unrecorded.request(0, RECORDED_TRIALS))
    first_recorded = sampler.trials(series, RECORDED_TRIALS)
    if first_difference(first_plain, first_recorded) is not None:
        # Another process recorded them, so the recorder may not be to blame.
        first_recorded = sampler.play_afresh(series.request(0, RECORDED_TRIALS))
    trial = first_difference(joined(first_plain, plain), joined(first_recorded, recorded))
    seed = None if trial is None else series.seeds(trial, trial + 1)[0]
    return _RecorderEffect(seed, ended - between, between - started)
