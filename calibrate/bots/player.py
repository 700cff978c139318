"""One player's attempt at a deal."""

import math
from typing import Literal, NamedTuple

from calibrate.bots import appeal, results
from calibrate.bots.appeal import promise, trend
from calibrate.bots.draws import Draws
from calibrate.bots.graph import Routine, StateGraph
from calibrate.bots.lookahead import Lookahead
from calibrate.bots.profiles import Skill
from calibrate.bots.results import Playthrough
from calibrate.bots.simulator import Position
from calibrate.bots.state_map import Option, StateMap, View

MOST_MOVES = 2000
# How players of one profile differ, as standard deviations of the logarithm.
TALENT_SPREAD, PATIENCE_SPREAD = 0.2, 0.8

# The odds of seeing a best move are (foresight / distance) ** NEARNESS × (best moves) ** PLENTY.
NEARNESS, PLENTY = 1.8, 1.6

# People hardly ever walk away from an attempt that cannot be started again.
COMMITTED_PATIENCE = 20.0

# The patience that a move uses if it is seen to be right, or follows through, or sets a record.
ROUTINE_EFFORT = 0.015
RESTART_EFFORT = 1.5
CHANCE_TO_NOTICE_A_LOSS = 0.2

Ending = Literal["cleared", "died", "stalled", "stuck"]


class Manner(NamedTuple):
    """How a player goes about a game.

    Foresight grows over a line's first `warm_up_moves`. The odds of seeing a best move are
    multiplied by `follow_through` if one goes on as the last move went, up or down in progress.
    They fall where there are more than `easy_choices`.
    """

    warm_up_moves: int
    follow_through: float
    easy_choices: int
    seconds_per_move: float


# People try things out where they can start again, and plan where a mistake is final.
CASUAL = Manner(warm_up_moves=30, follow_through=80, easy_choices=16, seconds_per_move=1)
CAREFUL = Manner(warm_up_moves=1, follow_through=4, easy_choices=4, seconds_per_move=2)


class PendingTurn(NamedTuple):
    """A `Turn` whose state is still a handle."""

    action: Literal["start", "move", "restart"]
    move: int | None
    seed: int | None
    position: Position
    seconds: float


def start_seed(seed: int) -> int:
    return Draws(3 * seed).seed()


class SimulatedPlayer:
    """The game's dice and the player's own are separate streams, so neither foretells the other.

    A move limit makes the player careful, but its value does nothing except end the run.
    `turns` stays empty without `record`.
    """

    def __init__(
        self,
        graph: StateGraph,
        state_map: StateMap | None,
        start: Position,
        seed: int,
        skill: Skill,
        *,
        record: bool = False,
    ) -> None:
        self._graph, self._map = graph, state_map
        self._dice, self.draws = Draws(3 * seed + 1), Draws(3 * seed + 2)
        talent = self.draws.log_normal(TALENT_SPREAD)
        self._skill = skill._replace(
            foresight=skill.foresight * talent,
            misjudgement=skill.misjudgement / talent,
            patience=skill.patience * self.draws.log_normal(PATIENCE_SPREAD),
        )
        self._limit, self._hides = graph.simulator.move_limit, graph.simulator.hides
        self._adapt(has_chance=state_map is not None and state_map.exploration.met_chance)
        self._visits = {} if self._hides else {start.state: 1}
        self._lookahead = Lookahead(graph, self.draws, self._skill, self._visits)
        self._start, self._moves, self._effort = start, 0, 0.0
        self._begin_line()
        self._seconds = 0.0
        self.turns: list[PendingTurn] = []
        if record:
            rolled = start_seed(seed) if start.chance else None
            self.turns.append(PendingTurn("start", None, rolled, start, 0.0))

    def _begin_line(self) -> None:
        self._here = self._start
        self._looks = self._record = promise(self._start)
        self._line_moves = self._trend = 0

    def play(self) -> Routine[Playthrough]:
        while not (ending := self._ending()):
            state = self._here.state
            view = self._map.view(state) if self._map else None
            count = len(view.options) if view else (yield self._graph.count_moves, [state])[0]
            if not count and not (self._moves and self._can_restart):
                return self.end("died" if self._moves else "stuck", results.DEAD_END)
            if self._effort > self._patience:
                return self.end("died", results.GAVE_UP)
            if not count or (view and view.lost and self._notices_the_loss()):
                self._restart()
            elif view and (view.best or view.lost):
                sees = self._sees_the_way(view)
                move, result, _ = self._pick(view.best if sees else self._notice(view.options))
                effort = ROUTINE_EFFORT if sees else max(view.choices / CASUAL.easy_choices, 1)
                yield from self._move(move, result, effort)
            else:
                yield from self._move((yield from self.look_ahead(count)))
        return ending

    def wait(self) -> Playthrough:
        return self._ending() or self.end("stalled", results.NEVER_MOVED)

    def follow_map(self) -> Routine[Playthrough]:
        """Play the shortest win that the map knows."""
        while self._map and (view := self._map.view(self._here.state)):
            yield from self._move(view.best[0].move, view.best[0].result)
        return self.end("cleared", None)

    def look_ahead(self, count: int) -> Routine[int]:
        if count == 1:
            return 0
        move = yield from self._lookahead.choose(self._here, count, has_chance=self._has_chance)
        # A real state is known by its secrets too, so the player remembers what it imagined.
        for state in self._lookahead.imagined[:1]:
            self._remember(state)
        return move

    def end(self, outcome: Ending, cause: str | None) -> Playthrough:
        last, seconds = self._here, self._seconds
        progress = 1.0 if outcome == "cleared" and last.progress is not None else last.progress
        return Playthrough(outcome, cause, self._moves, progress, last.score, seconds)

    def _adapt(self, *, has_chance: bool) -> None:
        """Starting again would undo a roll of the dice, a secret learned, or moves that count."""
        self._has_chance = has_chance
        self._can_restart = not (has_chance or self._hides or self._limit is not None)
        is_casual = self._can_restart and not (self._map and self._map.has_deaths)
        self._manner = CASUAL if is_casual else CAREFUL
        self._patience = self._skill.patience * (1 if self._can_restart else COMMITTED_PATIENCE)

    def _ending(self) -> Playthrough | None:
        if outcome := self._here.outcome:
            return self.end(outcome, results.KILLED if outcome == "died" else None)
        if self._moves == self._limit:
            return self.end("died", results.OUT_OF_MOVES)
        if self._moves == MOST_MOVES:
            return self.end("stalled", results.NEVER_ENDED)
        return None

    def _notices_the_loss(self) -> bool:
        if not (self._can_restart and self._line_moves):
            return False
        return self.draws.uniform() < CHANCE_TO_NOTICE_A_LOSS

    def _sees_the_way(self, view: View) -> bool:
        # Only `perfect` has no misjudgement.
        if not view.best or not self._skill.misjudgement:
            return bool(view.best)
        manner = self._manner
        foresight = self._skill.foresight * min((self._line_moves + 1) / manner.warm_up_moves, 1)
        odds = (foresight / view.distance) ** NEARNESS * len(view.best) ** PLENTY
        odds /= max(view.choices / manner.easy_choices, 1)
        if self._trend in view.trends:
            odds *= manner.follow_through
        return bool(self.draws.uniform() * (1 + odds) < odds)

    def _notice(self, options: list[Option]) -> list[Option]:
        uniform, overlooking = self.draws.uniform, self._skill.overlooking
        return [option for option in options if uniform() >= overlooking] or options

    def _pick(self, options: list[Option]) -> Option:
        best, top = options[0], -math.inf
        if len(options) > 1:
            noise, gumbel, visits = self._skill.misjudgement, self.draws.gumbel, self._visits
            for option in options:
                _, result, looks = option
                if result and (seen := visits.get(result.state)):
                    looks += appeal.FAMILIAR * math.log1p(seen)
                if (looks := looks + noise * gumbel()) > top:
                    best, top = option, looks
        return best

    def _move(self, move: int, result: Position | None = None, effort: float = 1) -> Routine[None]:
        seed = self._dice.seed()
        after = result or (yield self._graph.step, [(self._here.state, move, seed)])[0]
        looks = promise(after)
        direction = trend(looks - self._looks)
        is_routine = direction * self._trend > 0 or looks - self._record > appeal.TOLERANCE
        self._effort += ROUTINE_EFFORT if is_routine else effort
        self._here, self._looks, self._trend = after, looks, direction
        self._record = max(self._record, looks)
        self._moves += 1
        self._line_moves += 1
        if after.chance and not self._has_chance:
            self._adapt(has_chance=True)
        if not self._hides:
            self._remember(after.state)
        self._log("move", move, seed if after.chance else None)

    def _remember(self, state: int) -> None:
        if self.draws.uniform() >= self._skill.forgetting:
            self._visits[state] = self._visits.get(state, 0) + 1

    def _restart(self) -> None:
        self._begin_line()
        self._effort += RESTART_EFFORT
        self._log("restart", None, None)

    def _log(self, action: Literal["move", "restart"], move: int | None, seed: int | None) -> None:
        self._seconds += self._manner.seconds_per_move
        if self.turns:
            self.turns.append(PendingTurn(action, move, seed, self._here, self._seconds))
