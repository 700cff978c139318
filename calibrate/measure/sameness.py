"""Whether deals play alike: by trajectories where the game records, and else by results.

Every deal is played on the same seeds, a few at first, since most differ at once.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from calibrate.errors import GameError
from calibrate.games import Deal, Trials
from calibrate.measure.guards import Guards
from calibrate.measure.runner import Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.measure.subject import Subject

Runs = tuple[Hashable, ...]
LADDER = (1, 2, 4, 8, 16, 32, 128, 512, 1024)
# Runs that all end alike would agree whatever the deal, so this many must end otherwise.
LEAST_UNUSUAL_RUNS = 5


class Depth(NamedTuple):
    """The equal trials that raise a suspicion, and those that settle it."""

    suspicious: int
    convincing: int

    @classmethod
    def of(cls, guards: Guards) -> "Depth":
        return cls(8, 128) if guards.record else cls(32, 1024)


def runs_of(trials: Trials) -> Runs:
    """Each trial as one value, which is equal for two that the game reports alike."""
    columns = sorted(trials.columns().items())
    return tuple(zip(*(column for name, column in columns if name != "events"), strict=True))


def unusual_runs(runs: Runs) -> int:
    return len(runs) - max(Counter(runs).values())


def up_to(most: int) -> list[int]:
    return [count for count in LADDER if count <= most]


def shared_series(guards: Guards, deal: Deal, profile: str) -> Series:
    return Series(**dict(deal), purpose=Purpose.COMPARE, profile=profile, record=guards.record)


def shared_runs(guards: Guards, deal: Deal, profile: str, count: int, sampler: Sampler) -> Runs:
    return runs_of(sampler.trials(shared_series(guards, deal, profile), count))


def plays_as(guards: Guards, deal: Deal, profile: str, runs: Runs, sampler: Sampler) -> bool:
    own = partial(shared_runs, guards, deal, profile, sampler=sampler)
    return all(own(count) == runs[:count] for count in up_to(len(runs)))


def identical_groups(runner: Runner, levels: Iterable[Subject]) -> list[list[int]]:
    """The levels that play identically, in groups of two or more."""
    guards = Guards.of(runner.description)
    depth, by_level = Depth.of(guards), {one.spec.level: one for one in levels}

    def play(groups: Iterable[Sequence[int]], count: int) -> dict[int, Runs]:
        chosen = (by_level[level] for group in groups for level in group)
        played = runner.run_each("Comparing levels", chosen, partial(_runs_if_any, guards, count))
        return {level: runs for level, runs in played.items() if runs}

    groups = [sorted(by_level)] * (len(by_level) > 1)
    for count in up_to(depth.suspicious):
        runs = play(groups, count)
        groups = [*equal_groups(runs)]
    groups = [group for group in groups if guards.record or unusual_runs(runs[group[0]])]
    for count in (one for one in up_to(depth.convincing) if one > depth.suspicious):
        runs = play(((group[0], group[-1]) for group in groups), count)
        still = [group for group in groups if runs.get(group[0], 0) == runs.get(group[-1], 1)]
        # Where results can agree so long and then part, they show only equal difficulty. Such
        # near misses are about thirty times as common as a match by chance.
        if len(still) < len(groups) and not guards.record:
            return []
        groups = still
    return [group for group in groups if unusual_runs(runs[group[0]]) >= LEAST_UNUSUAL_RUNS]


def _runs_if_any(guards: Guards, count: int, level: Subject, sampler: Sampler) -> Runs:
    """The game may fail on a deal that never ships, and that is no failure of the level."""
    try:
        return shared_runs(guards, level.deal, level.profile, count, sampler)
    except GameError:
        return ()


def equal_groups(values: Mapping[int, Hashable]) -> Iterator[list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for level in sorted(values):
        groups.setdefault(values[level], []).append(level)
    return (group for group in groups.values() if len(group) > 1)
