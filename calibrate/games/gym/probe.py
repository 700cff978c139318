"""Learn how an environment behaves from a few short random walks, before the bot relies on it."""

import pickle
import random
from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from calibrate.bots import contents
from calibrate.errors import GameError
from calibrate.games.gym.copies import Copies, EpisodeEdit, Replays, Snapshots
from calibrate.games.gym.episode import Episode, Transition
from calibrate.games.gym.history import StepCounter

WALKS, WALK_STEPS = 4, 10
# No trial of the bot is longer, so a later limit is no limit.
LONGEST_RUN = 20_000


class Probe:
    """`walks` are lists of indexes into the actions, none of which goes on past its episode's end.

    `start` is the copy of the first state, and `chance` the state of its generators.
    """

    def __init__(self, episode: Episode, actions: Sequence[Any]) -> None:
        self._episode, self._actions = episode, actions
        draw = random.Random(0)
        self.walks = [draw.choices(range(len(actions)), k=WALK_STEPS) for _ in range(WALKS)]
        self.rolls = False
        self._counts: list[list[dict[tuple[int, str], int]]] = []
        self._seen = [self._walk(walk) for walk in self.walks]
        self.walks = [walk[: len(seen)] for walk, seen in zip(self.walks, self._seen, strict=True)]
        self.counters = list(self._find_counters())
        if self._seen != [self._walk(walk) for walk in self.walks]:
            raise GameError(
                "The environment plays differently after the same `reset(seed=...)` and the same "
                "actions, so no level could be measured or shipped. Take all of its chance from "
                "`self.np_random`, call `super().reset(seed=seed)`, and reset all that it changes."
            )
        self.chance_shows = self.rolls and any(
            self._walk(walk, chance=seed) != seen
            for seed in range(3)
            for walk, seen in zip(self.walks, self._seen, strict=True)
        )
        episode.reset()
        self.chance = episode.chance()
        self.copies: Copies = Snapshots(episode)
        try:
            self.start: Any = self.copies.save()
            self.can_copy = self._copies_replay()
        except Exception:
            # Pickling runs the environment's own code, which may raise anything.
            self.can_copy = False
        if not self.can_copy:
            self.copies, self.start = Replays(episode), ()

    def step_limit(self, counters: Sequence[StepCounter]) -> int | None:
        """The step at which these counters end an episode."""
        going_on = (walk[0] for walk in self.walks if len(walk) > 1)
        if not counters or (move := next(going_on, None)) is None:
            return None

        def ends_after(steps: int) -> bool:
            self.copies.load(self.start)
            self._episode.set_chance(self.chance)
            for counter in counters:
                counter.set(steps)
            try:
                return _is_over(self._episode.step(self._actions[move]))
            except Exception:
                # Such as an index out of range. The walks then show that the counter is read.
                return True

        last = bisect_left(range(LONGEST_RUN), True, key=ends_after)
        return last + 1 if last < LONGEST_RUN else None

    def _walk(self, walk: list[int], chance: int | None = None) -> list[Hashable]:
        episode = self._episode
        episode.reset()
        if chance is not None:
            episode.set_chance(chance)
        before, shared_before = episode.chance(), _global_chance()
        seen, counts = [], [self._whole_numbers()]
        for move in walk:
            transition = episode.step(self._actions[move])
            seen.append(_visible(transition))
            counts.append(self._whole_numbers())
            if _is_over(transition):
                break
        if _global_chance() != shared_before:
            raise GameError(
                "The environment's `step` draws from the global `random` or `numpy.random`, so the "
                "bot cannot try a move without seeing or spoiling its luck. Draw from "
                "`self.np_random`, or give GymGame a `policy`."
            )
        self.rolls |= episode.chance() != before
        self._counts.append(counts)
        return seen

    def _whole_numbers(self) -> dict[tuple[int, str], int]:
        return {
            (index, name): value
            for index, layer in enumerate(self._episode.layers)
            for name, value in vars(layer).items()
            if type(value) is int
        }

    def _find_counters(self) -> Iterator[StepCounter]:
        first, second, *_ = self._counts[0]
        for (index, name), start in first.items():
            stride = second.get((index, name), start) - start
            if stride and all(
                numbers.get((index, name)) == start + steps * stride
                for walk in self._counts
                for steps, numbers in enumerate(walk)
            ):
                yield StepCounter(self._episode.layers[index], name, start, stride)

    def _copies_replay(self) -> bool:
        """Whether each step from a copy gives what it gave with no copying.

        The walks take turns, so that whatever a copy leaves out is left over from another walk.
        """
        episode, copies = self._episode, self.copies
        reached = [(self.start, self.chance)] * WALKS
        for steps in range(WALK_STEPS):
            for index, walk in enumerate(self.walks):
                if steps < len(walk):
                    copy, chance = reached[index]
                    copies.load(copy)
                    episode.set_chance(chance)
                    step = partial(episode.step, self._actions[walk[steps]])
                    if _visible(step()) != self._seen[index][steps]:
                        return False
                    reached[index] = copies.save(EpisodeEdit(walk[steps], step)), episode.chance()
        return True


def _visible(transition: Transition) -> Hashable:
    """Without `info`, which may hold timings."""
    return contents(transition[:4])


def _is_over(transition: Transition) -> bool:
    return bool(transition.terminated or transition.truncated)


def _global_chance() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))
