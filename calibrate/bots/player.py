"""One player's attempt at a deal."""

import math
from typing import Literal, NamedTuple

from calibrate.bots import results
from calibrate.bots.draws import Draws
from calibrate.bots.exploration import promise
from calibrate.bots.graph import Routine, StateGraph
from calibrate.bots.lookahead import FAMILIAR_APPEAL, Lookahead
from calibrate.bots.profiles import Skill
from calibrate.bots.results import Playthrough
from calibrate.bots.simulator import Position
from calibrate.bots.state_map import StateMap, View

MOST_MOVES = 2000
MOST_TICKS = 20_000
# How players of one profile differ, as standard deviations of the logarithm.
SKILL_SPREAD, PATIENCE_SPREAD = 0.3, 0.8
# People think this much farther ahead when a move cannot be taken back.
CARE = 5.0
NOTICE_LOSS = 0.16
SECONDS_PER_MOVE = 2.0


class Act(NamedTuple):
    """A `Turn` while its states are still handles."""

    action: Literal["start", "move", "undo", "restart"]
    move: int | None
    seed: int | None
    position: Position
    seconds: float


def start_seed(seed: int) -> int:
    return Draws(3 * seed).seed()


class SimulatedPlayer:
    """The game's dice and the player's own are separate streams, so neither foretells the other."""

    def __init__(
        self,
        graph: StateGraph,
        state_map: StateMap | None,
        start: Position,
        seed: int,
        skill: Skill,
        tick_seconds: float | None,
    ) -> None:
        self._graph, self._map, self._tick_seconds = graph, state_map, tick_seconds
        self._dice, self._draws = Draws(3 * seed + 1), Draws(3 * seed + 2)
        talent = self._draws.log_normal(SKILL_SPREAD)
        self._skill = Skill(
            foresight=skill.foresight * talent,
            attention=skill.attention * talent,
            misjudgement=skill.misjudgement / talent,
            patience=skill.patience * self._draws.log_normal(PATIENCE_SPREAD),
        )
        self._limit = graph.simulator.move_limit
        # Going back would undo a roll of the dice, a secret learned, or a move that was counted.
        self._can_go_back = not (
            self._limit is not None
            or tick_seconds
            or graph.simulator.hides
            or (state_map and state_map.exploration.met_chance)
        )
        self._path = [start]
        self._visits = {} if graph.simulator.hides else {start.state: 1.0}
        self._moves, self._effort, self._record = 0, 0.0, promise(start)
        self.acts = [Act("start", None, start_seed(seed) if start.chance else None, start, 0.0)]

    def play(self) -> Routine[Playthrough]:
        while not (ending := self._ending()):
            here = self._path[-1]
            view = self._map.view(here.state) if self._map else None
            (count,) = (
                [len(view.options)] if view else (yield self._graph.count_moves, [here.state])
            )
            if not count and not self._moves:
                return self.end("stuck", results.DEAD_END)
            if not count and not self._can_go_back:
                return self.end("died", results.DEAD_END)
            if self._effort > self._skill.patience and not self._tick_seconds:
                return self.end("died", results.GAVE_UP)
            if not count or (view and self._sees_that_it_is_lost(view)):
                self._go_back()
            elif view and (view.best or view.lost):
                yield from self._move(*self._choose(view))
            else:
                yield from self._move((yield from self._look_ahead(count)), None)
        return ending

    def wait(self) -> Routine[Playthrough]:
        """Do nothing. In real time the game goes on, with each state's first move."""
        while not (ending := self._ending()):
            if not self._tick_seconds:
                return self.end("stalled", results.NEVER_MOVED)
            if (yield self._graph.count_moves, [self._path[-1].state]) == [0]:
                return self.end("died", results.DEAD_END)
            yield from self._move(0, None)
        return ending

    def follow_map(self) -> Routine[Playthrough]:
        """Play the shortest line that the map knows."""
        while self._map and (view := self._map.view(self._path[-1].state)):
            yield from self._move(view.best[0].move, view.best[0].result)
        return self.end("cleared", None)

    def end(
        self, outcome: Literal["cleared", "died", "stalled", "stuck"], cause: str | None
    ) -> Playthrough:
        last = self._path[-1]
        progress = 1.0 if outcome == "cleared" and last.progress is not None else last.progress
        return Playthrough(outcome, cause, self._moves, progress, last.score, self.acts[-1].seconds)

    def _ending(self) -> Playthrough | None:
        if outcome := self._path[-1].outcome:
            return self.end(outcome, results.KILLED if outcome == "died" else None)
        if self._moves == self._limit:
            return self.end("died", results.OUT_OF_MOVES)
        if self._moves == (MOST_TICKS if self._tick_seconds else MOST_MOVES):
            return self.end("stalled", results.NEVER_ENDED)
        return None

    def _choose(self, view: View) -> tuple[int, Position | None]:
        careful = not self._can_go_back or (self._map and self._map.has_deaths)
        foresight = self._skill.foresight * (CARE if careful else 1)
        sees = self._draws.uniform() * (1 + view.distance / foresight) < 1
        noise, gumbel, visits = self._skill.misjudgement, self._draws.gumbel, self._visits
        top, chosen = -math.inf, view.options[0]
        for option in view.best if sees else view.options:
            appeal = option.appeal + noise * gumbel()
            if option.result and option.result.state in visits:
                appeal += FAMILIAR_APPEAL * math.log1p(visits[option.result.state])
            if appeal > top:
                top, chosen = appeal, option
        return chosen.move, chosen.result

    def _look_ahead(self, count: int) -> Routine[int]:
        if count == 1:
            return 0
        thought = Lookahead(self._graph, self._draws, self._skill.attention, self._visits)
        appeals = yield from thought.appeals(self._path[-1], count)
        # A real state is known by its secrets too, so the player remembers what it imagined.
        self._visits.update({state: self._visits.get(state, 0) + 1 for state in thought.worlds})
        self._effort += 1
        noise = self._skill.misjudgement / 2
        return max(appeals, key=lambda move: appeals[move] + noise * self._draws.gumbel())

    def _move(self, move: int, result: Position | None) -> Routine[None]:
        seed = self._dice.seed()
        if result is None:
            (result,) = yield self._graph.step, [(self._path[-1].state, move, seed)]
            assert result is not None
        self._can_go_back &= not result.chance
        self._path.append(result)
        self._moves += 1
        self._effort += 1
        if promise(result) > self._record and not self._can_go_back:
            self._record, self._effort = promise(result), 0.0
        if not self._graph.simulator.hides:
            self._visits[result.state] = self._visits.get(result.state, 0) + 1
        self._log("move", move, seed if result.chance else None)

    def _sees_that_it_is_lost(self, view: View) -> bool:
        can_go_back = self._can_go_back and len(self._path) > 1
        return view.lost and can_go_back and self._draws.uniform() < NOTICE_LOSS

    def _go_back(self) -> None:
        self._path.pop()
        while len(self._path) > 1 and self._map and self._map.is_lost(self._path[-1].state):
            self._path.pop()
        self._effort += 1
        self._log("undo" if len(self._path) > 1 else "restart", None, None)

    def _log(
        self, action: Literal["move", "undo", "restart"], move: int | None, seed: int | None
    ) -> None:
        seconds = len(self.acts) * (self._tick_seconds or SECONDS_PER_MOVE)
        self.acts.append(Act(action, move, seed, self._path[-1], seconds))
