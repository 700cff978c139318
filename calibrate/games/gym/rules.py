"""One level of an environment, as rules for the built-in bot."""

import logging
import random
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal
from weakref import WeakValueDictionary, finalize

import numpy as np
from gymnasium.wrappers import TimeLimit

from calibrate.bots import contents
from calibrate.bots.checkable_simulator import CheckablePythonSimulator
from calibrate.errors import GameError
from calibrate.fingerprints import digest_of
from calibrate.games.gym.actions import named_actions
from calibrate.games.gym.copies import EpisodeEdit
from calibrate.games.gym.episode import Chance, Episode, Transition, picture_of
from calibrate.games.gym.history import SECONDS, TOTAL_REWARD, HistoryMatters, StepCounter, Unknown
from calibrate.games.gym.probe import LONGEST_RUN, Probe

if TYPE_CHECKING:
    from calibrate.games.gym.game import GymLevel

# A move that ends the same way this many times more, on other random numbers, counts as certain.
IDLE_ROLL_TESTS = 10


@dataclass(frozen=True)
class GymState:
    """`total_reward` and `steps` stay at 0 unless play depends on them.

    `chance` is the luck to come where the level's seed fixes it, and None where dice decide.
    `rolled` has, for each move that is known to use chance, the state that it first led to.
    """

    identity: Hashable
    copy: Any = field(default=None, compare=False)
    outcome: Literal["cleared", "died"] | None = None
    progress: float | None = field(default=None, compare=False)
    total_reward: float = 0.0
    steps: int = 0
    chance: bytes | None = None
    rolled: dict[str, Hashable] = field(default_factory=dict, compare=False)


class GymRules:
    """There is one live environment, and each call first brings it to the state in question."""

    def __init__(self, level: "GymLevel") -> None:
        self._level, game = level, level.game
        self._game = game
        self._episode = Episode(level.environment, level.layout_seed)
        self._inner = level.environment.unwrapped
        finalize(self, level.environment.close)
        self._actions = named_actions(
            getattr(level.environment, "action_space", None), game.actions
        )
        self._moves = tuple(self._actions)
        self._probe = probe = Probe(self._episode, list(self._actions.values()))
        self._copies = probe.copies
        self._known: WeakValueDictionary[GymState, GymState] = WeakValueDictionary()
        # Luck that is the same in every trial is a secret of the state, like a shuffled deck.
        uses_chance = probe.chance_shows or (probe.rolls and not probe.can_copy)
        self._fixes_chance = not game.chance_varies and bool(uses_chance or game.imagine)
        self._expects_no_chance = not (game.chance_varies or self._fixes_chance)
        self._test_dice = random.Random(0)
        if uses_chance and not (game.chance_varies or game.imagine):
            _say_that_chance_is_fixed()
        self._settle_what_matters()
        self.imagine = self._imagine if game.imagine or self._fixes_chance else None
        self.progress = (lambda state: state.progress) if game.progress else None
        self.score = (lambda state: state.total_reward) if TOTAL_REWARD in self._kept else None

    def start(self, deal: object, dice: random.Random) -> GymState:
        return self._start

    def moves(self, state: GymState) -> Sequence[str]:
        return self._moves

    def outcome(self, state: GymState) -> str | None:
        return state.outcome

    def move_limit(self, deal: object) -> int | None:
        return min(filter(None, (self._step_limit, self._level.move_limit)), default=None)

    def step(self, state: GymState, move: str, dice: random.Random) -> GymState:
        if state.chance is not None:
            return self._advance(state, move, state.chance)
        if move not in state.rolled:
            # Touching the dice tells the bot that a move is uncertain, so first see whether it is.
            reached = self._advance(state, move, self._probe.chance)
            if self._episode.chance() == self._probe.chance:
                return reached
            state.rolled[move] = reached.identity
            # Gymnasium's toy-text environments draw a number even to choose among one.
            if self._expects_no_chance and self._probe.rolls:
                for _ in range(IDLE_ROLL_TESTS):
                    self._roll(state, move, self._test_dice)
                del state.rolled[move]
                return reached
        return self._roll(state, move, dice)

    def show(self, state: GymState) -> str:
        self._copies.load(state.copy)
        return picture_of(self._episode, self._game.show, hides=bool(self._game.imagine))

    def _settle_what_matters(self) -> None:
        """Leave out of states all the history that the probe's walks can do without."""
        probe, game = self._probe, self._game
        time_limits = [one for one in probe.counters if isinstance(one.layer, TimeLimit)]
        choices = [probe.counters, time_limits, []]
        self._kept = {TOTAL_REWARD, SECONDS} if game.history_matters else set()
        if game.history_matters or not (probe.can_copy or game.key):
            del choices[0]
        while True:
            self._counters: list[StepCounter] = choices[0]
            if len(self._counters) < len(probe.counters):
                self._kept.add(SECONDS)
            self._step_limit = probe.step_limit(self._counters)
            self._known.clear()
            try:
                return self._try_walks()
            except HistoryMatters as error:
                if error.name in (TOTAL_REWARD, SECONDS):
                    self._kept.add(error.name)
                else:
                    del choices[0]

    def _try_walks(self) -> None:
        probe = self._probe
        self._copies.load(probe.start)
        first = GymState(self._identity(), progress=self._progress())
        chance = probe.chance if self._fixes_chance else None
        self._start = replace(first, copy=probe.start, chance=chance)
        for seed, walk in enumerate(probe.walks):
            state = self._start
            for move in (self._moves[index] for index in walk):
                reached = self._advance(state, move, seed)
                # The move limit stands in for the last step, so that must not win by being last.
                if self._step_limit:
                    last, _ = self._try(state, move, seed, self._step_limit - 1)
                    if last.outcome != (reached.outcome or "died"):
                        raise HistoryMatters(self._counters[0].name)
                if (state := reached).outcome:
                    break

    def _roll(self, state: GymState, move: str, dice: random.Random) -> GymState:
        reached = self._advance(state, move, dice.getrandbits(32))
        if self._expects_no_chance and reached.identity != state.rolled[move]:
            raise GameError(
                "The environment uses chance in a place that the bot's first test moves did not "
                "reach. Give GymGame `chance_varies=True` if that luck differs from one attempt to "
                "the next. If the level's seed fixes it, give `imagine=lambda env, dice: None`."
            )
        return reached

    def _advance(self, state: GymState, move: str, chance: Chance) -> GymState:
        try:
            return self._remember(*self._try(state, move, chance, None))
        except HistoryMatters as error:
            if error.name in (TOTAL_REWARD, SECONDS):
                raise
            counter_was_read = error
        # A reward for speed reads the counter. That is harmless if the run ends alike at any count.
        most = self._most_steps()
        counts = sorted({*range(min(most, 12)), *range(0, most, most // 8 + 1), most}, reverse=True)
        endings = set()
        for count in counts:
            try:
                reached, change = self._try(state, move, chance, count)
            except LookupError:
                raise counter_was_read from None
            endings.add((reached.outcome, reached.total_reward))
            if not reached.outcome or len(endings) > 1:
                raise counter_was_read
        return self._remember(reached, change)

    def _try(
        self, state: GymState, move: str, chance: Chance, count: int | None
    ) -> tuple[GymState, EpisodeEdit]:
        """One step, as if `count` had gone before it. None stands for any count but the last."""
        self._copies.load(state.copy)
        transition = self._act(move, chance, count)
        total_reward = state.total_reward + float(transition.reward)
        steps = state.steps + 1
        outcome: Literal["cleared", "died"] | None = None
        if self._level.is_cleared(
            transition,
            total_reward if TOTAL_REWARD in self._kept else Unknown(TOTAL_REWARD),
            self._level.seconds(steps) if SECONDS in self._kept else Unknown(SECONDS),
        ):
            outcome = "cleared"
        elif transition.terminated or transition.truncated:
            outcome = "died"
        progress = self._progress()
        for counter in self._counters:
            if count is None:
                counter.require_one_step(self._most_steps())
            counter.set(0)
        change = EpisodeEdit((move, chance), partial(self._redo, move, chance))
        reached = GymState(
            self._identity(change),
            outcome=outcome,
            progress=progress,
            total_reward=total_reward if TOTAL_REWARD in self._kept else 0.0,
            steps=steps if SECONDS in self._kept else 0,
            chance=state.chance and self._episode.chance(),
        )
        return reached, change

    def _act(self, move: str, chance: Chance, count: int | None) -> Transition:
        self._episode.set_chance(chance)
        for counter in self._counters:
            if count is None:
                counter.blur(self._most_steps())
            else:
                counter.set(count)
        action = self._actions[move]
        return self._episode.step(action.copy() if isinstance(action, np.ndarray) else action)

    def _redo(self, move: str, chance: Chance) -> None:
        self._act(move, chance, 0)
        for counter in self._counters:
            counter.set(0)

    def _imagine(self, state: GymState, dice: random.Random) -> GymState:
        if not (imagine := self._game.imagine):
            return replace(state, chance=None, rolled={})
        seed = dice.getrandbits(32)

        def draw_again() -> None:
            self._episode.set_chance(seed)
            imagine(self._inner, random.Random(seed))

        self._copies.load(state.copy)
        draw_again()
        change = EpisodeEdit(seed, draw_again)
        drawn = replace(state, identity=self._identity(change), progress=self._progress())
        return self._remember(replace(drawn, chance=None, rolled={}), change)

    def _remember(self, state: GymState, change: EpisodeEdit) -> GymState:
        """Only a state that is new needs a copy of the environment."""
        known = self._known.get(state)
        if known is None:
            known = self._known[state] = replace(state, copy=self._copies.save(change))
        return known

    def _identity(self, *changes: EpisodeEdit) -> Hashable:
        key = self._game.key
        return contents(key(self._inner)) if key else self._copies.identify(*changes)

    def _progress(self) -> float | None:
        return self._game.progress(self._inner) if self._game.progress else None

    def _most_steps(self) -> int:
        """The most that can have gone before a step that is not the last."""
        return max((self._step_limit or LONGEST_RUN) - 2, 0)


class GymSimulator(CheckablePythonSimulator):
    def keys(self, states: Sequence[int]) -> list[str]:
        return [digest_of(hash(self.state(state))) for state in states]


@cache
def _say_that_chance_is_fixed() -> None:
    logging.getLogger("calibrate").info(
        "Every trial of a level gets the same luck, so the bot plans only a move ahead. If luck "
        "differs from one attempt to the next, give GymGame `chance_varies=True`."
    )
