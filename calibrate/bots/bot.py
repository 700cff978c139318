"""The bot of one deal."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from calibrate.bots import results
from calibrate.bots.exploration import Exploration
from calibrate.bots.graph import Routine, StateGraph, run_together
from calibrate.bots.player import PendingTurn, SimulatedPlayer, start_seed
from calibrate.bots.profiles import Skill, skill_of
from calibrate.bots.results import Playthrough, Solution, Turn
from calibrate.bots.simulator import Position, Simulator
from calibrate.bots.solver import prove
from calibrate.bots.state_map import StateMap

MOST_STATES = 30_000
# Where the dice choose the first state, every trial may need a map of its own.
SHARE_FOR_A_RANDOM_START = 0.1
# Trials may add this many times `most_states` to the maps before everything is dropped.
SPARE_MEMORY = 4


class RulesBot:
    """Plays and solves one deal. Keep it while that deal is in use: its trials share their work.

    A trial is a pure function of the deal, profile, parameters and seed, and of `most_states`.
    That bounds the search, and so time and memory. Lower it for a slow or large game.

    `trials_at_once` changes no result. Raise it where each call is slow, as over a pipe.
    After any exception, throw away both the bot and its simulator.
    """

    def __init__(
        self,
        simulator: Simulator,
        *,
        most_states: int = MOST_STATES,
        trials_at_once: int = 1,
    ) -> None:
        self.simulator, self.graph = simulator, StateGraph(simulator)
        self._most_states = most_states
        self._trials_at_once = trials_at_once
        self._maps: dict[int, StateMap] = {}
        self._first_map_size = 0
        self._maps_help: bool | None = None

    @property
    def states_held(self) -> int:
        return self.graph.size

    def play(
        self,
        profile: str,
        seeds: Sequence[int],
        parameters: Mapping[str, float] | None = None,
        *,
        record: bool = False,
    ) -> list[Playthrough]:
        """One trial a seed. `parameters` override the profile's, and `record` adds each line.

        `perfect` plays the solver's line. Where it is proved that there is none, it has `died` of
        `UNSOLVABLE`. Otherwise it plays as well as it can without peeking, and if that fails in a
        game with no chance, it has `stalled` with `OUT_OF_BUDGET`.
        """
        skill = skill_of(profile, parameters or {})
        played: list[Playthrough] = []
        for first in range(0, len(seeds), self._trials_at_once):
            self._bound_memory()
            group = seeds[first : first + self._trials_at_once]
            starts = self.graph.start([start_seed(seed) for seed in group])
            trials = zip(starts, group, strict=True)
            played += run_together([self._trial(profile, skill, *one, record) for one in trials])
        return played

    def solve(self, seed: int = 1) -> Solution:
        """Search for a win. `seed` is a trial's, and matters where the dice choose the start."""
        self._bound_memory()
        (start,) = self.graph.start([start_seed(seed)])
        state_map = self._map(start)
        verdict, shortest = prove(state_map, self.graph.simulator.move_limit)
        states = len(state_map.exploration.positions) if state_map else 0
        line = None
        if verdict in ("solved", "out_of_budget"):
            (trial,) = self.play("perfect", [seed], record=True)
            # Playing on may meet chance that the search did not reach.
            if any(turn.seed for turn in (trial.line or ())[1:]):
                verdict = "uncertain"
            elif trial.outcome == "cleared":
                verdict, line = "solved", trial.line
        return Solution(verdict, line, shortest, states, start.chance)

    def _trial(
        self, profile: str, skill: Skill, start: Position, seed: int, record: bool
    ) -> Routine[Playthrough]:
        wants_map = profile == "perfect" or (profile != "idle" and self._is_worth_mapping(start))
        state_map = self._map(start) if wants_map else None
        player = SimulatedPlayer(self.graph, state_map, start, seed, skill, record=record)
        if profile == "perfect":
            trial = yield from self._play_perfectly(player, state_map)
        else:
            trial = player.wait() if profile == "idle" else (yield from player.play())
        return replace(trial, line=self._line(player.turns)) if record else trial

    def _play_perfectly(
        self, player: SimulatedPlayer, state_map: StateMap | None
    ) -> Routine[Playthrough]:
        verdict = prove(state_map, self.graph.simulator.move_limit).verdict
        if verdict == "solved":
            return (yield from player.follow_map())
        if verdict == "unsolvable":
            return player.end("died", results.UNSOLVABLE)
        trial = yield from player.play()
        if verdict == "out_of_budget" and trial.outcome != "cleared":
            return player.end("stalled", results.OUT_OF_BUDGET)
        return trial

    def _map(self, start: Position) -> StateMap | None:
        if self.graph.simulator.hides:
            return None
        if start.state not in self._maps:
            share = SHARE_FOR_A_RANDOM_START if start.chance else 1
            search = Exploration(self.graph, start, int(share * self._most_states))
            self._maps[start.state] = StateMap(search)
            if len(self._maps) == 1:
                self._first_map_size = len(search.positions) + self.graph.size
        return self._maps[start.state]

    def _is_worth_mapping(self, start: Position) -> bool:
        """Among random starts, one on fixed dice decides for all, whichever trial comes first."""
        if not start.chance:
            return True
        if self._maps_help is None:
            (sample,) = self.graph.start([start_seed(0)])
            found = self._map(sample)
            self._maps_help = bool(
                found and (found.exploration.met_win or found.is_lost(sample.state))
            )
        return self._maps_help

    def _bound_memory(self) -> None:
        if self.graph.size > self._first_map_size + SPARE_MEMORY * self._most_states:
            self.graph.forget()
            self._maps, self._first_map_size = {}, 0

    def _line(self, turns: list[PendingTurn]) -> tuple[Turn, ...]:
        simulator = self.graph.simulator
        pictures = simulator.show([turn.position.state for turn in turns])
        moves = [(a.position.state, b.move) for a, b in pairwise(turns) if b.move is not None]
        names = iter(simulator.name_moves(moves) if moves else ())
        return tuple(
            Turn(
                turn.action,
                turn.move,
                None if turn.move is None else next(names),
                turn.seed,
                picture,
                turn.position.progress,
                turn.position.score,
                turn.seconds,
            )
            for turn, picture in zip(turns, pictures, strict=True)
        )
