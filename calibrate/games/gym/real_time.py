"""One level of an environment, as rules for the built-in bot to play in real time."""

import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal
from weakref import finalize

import numpy as np

from calibrate.games.gym.actions import real_time_actions
from calibrate.games.gym.episode import Episode, Transition, picture_of
from calibrate.games.gym.probe import Probe

if TYPE_CHECKING:
    from calibrate.games.gym.game import GymLevel

# Doing this many steps again costs about as much as a copy.
MOST_CHANGES_REDONE = 3


@dataclass(slots=True, eq=False)
class GymMoment:
    """A state is a `copy`, or else one `change` to an `earlier` state.

    A copy costs many steps and most states are never returned to, so only those that are get one.
    `history` is a hash of all the changes, and stands for the state.
    """

    earlier: "GymMoment | None" = None
    change: Callable[[], object] | None = None
    copy: tuple[Any, bytes] | None = None
    history: int = 0
    outcome: Literal["cleared", "died"] | None = None
    progress: float | None = None
    total_reward: float = 0.0
    steps: int = 0


class RealTimeGymRules:
    """There is one live environment, and each call first brings it to the state in question.

    The generators are a part of the state, so the luck to come is a secret for `imagine` to redraw.
    """

    def __init__(self, level: "GymLevel") -> None:
        self._level, game = level, level.game
        self._game, self._inner = game, level.environment.unwrapped
        self._episode = Episode(level.environment, level.layout_seed)
        finalize(self, level.environment.close)
        space = getattr(level.environment, "action_space", None)
        self._actions = real_time_actions(space, game.actions, game.rest)
        self._moves = tuple(self._actions)
        self._probe = probe = Probe(self._episode, list(self._actions.values()))
        if not probe.can_copy:
            _say_that_it_is_replayed()
        self._start = GymMoment(copy=(probe.start, probe.chance))
        self._live: GymMoment | None = None
        self._enter(self._start)
        self._start.progress = self._progress()
        self.progress = (lambda state: state.progress) if game.progress else None
        self.score = None if game.progress else (lambda state: state.total_reward)
        self.blur = self._blur if game.blur else None

    def start(self, deal: object, dice: random.Random) -> GymMoment:
        if not self._game.chance_varies:
            return self._start
        seed = dice.getrandbits(32)
        return self._redrawn(self._start, (seed,), partial(self._episode.set_chance, seed))

    def moves(self, state: GymMoment) -> Sequence[str]:
        return self._moves

    def outcome(self, state: GymMoment) -> str | None:
        return state.outcome

    def move_limit(self, deal: object) -> int | None:
        return self._level.move_limit

    def key(self, state: GymMoment) -> int:
        return state.history

    def step(self, state: GymMoment, move: str, dice: random.Random) -> GymMoment:
        if state is not self._live:
            self._enter(state)
        change = partial(self._act, move)
        transition = change()
        total_reward, steps = state.total_reward + float(transition.reward), state.steps + 1
        outcome: Literal["cleared", "died"] | None = None
        if self._level.is_cleared(transition, total_reward, self._level.seconds(steps)):
            outcome = "cleared"
        elif transition.terminated or transition.truncated:
            outcome = "died"
        history, progress = hash((state.history, move)), self._progress()
        self._live = GymMoment(state, change, None, history, outcome, progress, total_reward, steps)
        return self._live

    def imagine(self, state: GymMoment, dice: random.Random) -> GymMoment:
        seed = dice.getrandbits(32)

        def draw_again() -> None:
            self._episode.set_chance(seed)
            if self._game.imagine:
                self._game.imagine(self._inner, random.Random(seed))

        return self._redrawn(state, (seed,), draw_again)

    def show(self, state: GymMoment) -> str:
        self._enter(state)
        return picture_of(self._episode, self._game.show, hides=bool(self._game.imagine))

    def _blur(self, state: GymMoment, error: float, dice: random.Random) -> GymMoment:
        blur, seed = self._game.blur, dice.getrandbits(32)
        return self._redrawn(
            state, (seed, error), lambda: blur and blur(self._inner, error, random.Random(seed))
        )

    def _redrawn(self, state: GymMoment, name: object, change: Callable[[], object]) -> GymMoment:
        self._enter(state)
        change()
        history, progress = hash((state.history, name)), self._progress()
        self._live = replace(
            state, earlier=state, change=change, copy=None, history=history, progress=progress
        )
        return self._live

    def _enter(self, state: GymMoment) -> None:
        changes, base = [], state
        while base is not self._live and base.earlier and base.change:
            changes.append(base.change)
            base = base.earlier
        if base is not self._live and base.copy:
            self._load(*base.copy)
        for change in reversed(changes):
            change()
        self._live = state
        if len(changes) > MOST_CHANGES_REDONE and self._probe.can_copy:
            state.copy, state.earlier = (self._probe.copies.save(), self._episode.chance()), None

    def _load(self, copy: Any, chance: bytes) -> None:
        if self._probe.can_copy:
            self._probe.copies.load(copy)
            self._episode.set_chance(chance)
        else:
            self._episode.reset()

    def _act(self, move: str) -> Transition:
        action = self._actions[move]
        return self._episode.step(action.copy() if isinstance(action, np.ndarray) else action)

    def _progress(self) -> float | None:
        return self._game.progress(self._inner) if self._game.progress else None


@cache
def _say_that_it_is_replayed() -> None:
    logging.getLogger("calibrate").warning(
        "The environment cannot be copied, so the bot plays it again from `reset` for every plan "
        "that it tries. A run of 10 seconds costs several times as much that way, and a longer one "
        "more in proportion. If that is too slow, give GymGame a `policy`."
    )
