"""Replay a few stored trials, to catch a game that changed while its fingerprints did not."""

import logging
import random
from collections import defaultdict
from collections.abc import Iterable, Set
from functools import partial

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


def validate_cache(
    runner: Runner, levels: Iterable[Level], purpose: Purpose, next_verbs: Set[str] = frozenset()
) -> set[int]:
    """The levels whose fingerprints prove nothing, once stored trials of `levels` are replayed.

    A command replays only its own purpose's trials, so it never plays another's seeds.
    The game prepares `next_verbs` meanwhile.
    """
    jobs = {}
    for level in levels:
        stored = runner.store.load(runner.cache_key(level))
        own = (key for key in stored if _purpose_of(key) == purpose)
        if key := max(own, key=lambda key: len(stored[key]), default=None):
            expected = first(unpack(stored[key]), TRIALS_PER_REPLAY)
            jobs[level.level] = Job(level, partial(_changed_seed, key, expected))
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


def _purpose_of(key: str) -> Purpose | None:
    """SQLite has no checksums, so a key may be damaged. No job will ever ask for that one."""
    try:
        return Series.model_validate_json(key).purpose
    except ValidationError:
        return None


def _changed_seed(key: str, expected: Trials, sampler: Sampler) -> int | None:
    """The first seed that plays differently now."""
    request = Series.model_validate_json(key).request(0, len(expected.outcomes))
    index = first_difference(expected, sampler.play_afresh(request))
    return None if index is None else request.seeds[index]
