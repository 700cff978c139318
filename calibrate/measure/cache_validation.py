"""Replay a few stored trials, to catch a game that changed while its fingerprints did not."""

import logging
import random
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence, Set
from functools import partial
from itertools import islice

from pydantic import ValidationError

from calibrate.games import Level, Trials
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series, first, first_difference, unpack

log = logging.getLogger(__name__)

TRIALS_PER_REPLAY = 16
MOST_REPLAYS_HERE = 50
# At this rate validation costs about a thousandth of a fresh tune.
LEVELS_PER_REPLAY = 25
MOST_SHARE_OF_BUDGET = 0.1
LEVELS_REPEATED = 16


def validate_cache(
    runner: Runner, levels: Iterable[Level], purpose: Purpose, next_verbs: Set[str] = frozenset()
) -> set[int]:
    """The levels whose fingerprints prove nothing, once stored trials of `levels` are replayed.

    A command replays its own purpose's trials or, having none, those that confirmed the table.
    The game prepares `next_verbs` meanwhile.
    """
    jobs = {}
    for level in levels:
        stored = runner.store.load(runner.cache_key(level))
        if job := _replay(level, stored, purpose) or _replay(level, stored, Purpose.CONFIRM):
            jobs[level.level] = job
    here = len(jobs) <= MOST_REPLAYS_HERE
    replayed = runner.run("Replaying stored trials", jobs, here=here, next_verbs=next_verbs)
    if changed := {level: seed for level, seed in replayed.items() if seed}:
        log.warning(
            "Level %d, seed %d, no longer plays as it did, though its fingerprint (the game's "
            "version of the level) is the same. Either a file changed that `game.sources` does "
            "not name, or the game uses chance that does not come from the seed. All stored "
            "trials are dropped, and `tune` will measure every level again.",
            *min(changed.items()),
        )
        runner.store.doubt(level.level for level in runner.description.levels)
    return runner.store.doubted()


def validation_sample(runner: Runner, levels: Iterable[Level]) -> list[Level]:
    """Some levels of every verb, and other ones on each run."""
    cache_keys = runner.store.cache_keys()
    by_verb = defaultdict(list)
    for level in levels:
        if runner.cache_key(level) in cache_keys:
            by_verb[level.verb].append(level)
    sample = [
        level
        for stored in by_verb.values()
        for level in random.sample(stored, max(1, len(stored) // LEVELS_PER_REPLAY))
    ]
    if runner.budget.trials is None:
        return sample
    random.shuffle(sample)
    return sample[: int(runner.budget.trials * MOST_SHARE_OF_BUDGET / TRIALS_PER_REPLAY)]


def forget_trials(runner: Runner, level: Level, purposes: Container[Purpose | None]) -> None:
    cache_key = runner.cache_key(level)
    stored = runner.store.load(cache_key)
    runner.store.forget_series(cache_key, [key for key in stored if _purpose_of(key) in purposes])


def unrepeatable_trials(runner: Runner, levels: Sequence[Level]) -> dict[int, int]:
    """Replay trials that this run has stored, backwards and in a new process.

    Gives a seed that plays differently, for each level of the sample that has one.
    """
    of_each_verb = {level.verb: level for level in levels}.values()
    spread = levels[:: 1 + len(levels) // LEVELS_REPEATED]
    jobs = {}
    for level in (*of_each_verb, *spread):
        stored = runner.store.load(runner.cache_key(level))
        if job := _replay(level, stored, Purpose.CONFIRM, backwards=True):
            jobs[level.level] = job
    if runner.budget.trials is not None:
        affordable = max(0, runner.budget.trials - runner.played) // TRIALS_PER_REPLAY
        jobs = dict(islice(jobs.items(), affordable))
    if jobs:
        runner.game.close()
    replayed = runner.run("Playing trials again", jobs, here=True)
    return {level: seed for level, seed in sorted(replayed.items()) if seed}


def _replay(
    level: Level, stored: Mapping[str, bytes], purpose: Purpose, *, backwards: bool = False
) -> Job[int | None] | None:
    longest_first = sorted(stored, key=lambda key: -len(stored[key]))
    if not (key := next((key for key in longest_first if _purpose_of(key) == purpose), None)):
        return None
    expected = first(unpack(stored[key]), TRIALS_PER_REPLAY)
    return Job(level, partial(_changed_seed, key, expected, backwards))


def _purpose_of(key: str) -> Purpose | None:
    """SQLite has no checksums, so a key may be damaged. No job will ever ask for that one."""
    try:
        return Series.model_validate_json(key).purpose
    except ValidationError:
        return None


def _changed_seed(key: str, expected: Trials, backwards: bool, sampler: Sampler) -> int | None:
    """The first seed that plays differently now."""
    request = Series.model_validate_json(key).request(0, len(expected.outcomes))
    if backwards:
        request = request.model_copy(update={"seeds": request.seeds[::-1]})
        expected = Trials.of_columns({name: one[::-1] for name, one in expected.columns().items()})
    index = first_difference(expected, sampler.play_afresh(request))
    return None if index is None else request.seeds[index]
