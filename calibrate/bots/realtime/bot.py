"""The real-time bot of one deal."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from calibrate.bots import profiles
from calibrate.bots.appeal import trend
from calibrate.bots.graph import run_together
from calibrate.bots.player import start_seed
from calibrate.bots.realtime.futures import GameCalls
from calibrate.bots.realtime.inputs import Controls, guess_no_input, index_of
from calibrate.bots.realtime.player import RealTimePlayer
from calibrate.bots.results import Playthrough, Solution, Tick
from calibrate.bots.simulator import CheckableSimulator, Leg, Position
from calibrate.errors import GameError
from calibrate.project.files import suggest

# Every trial of a group holds thousands of states at once.
MOST_TRIALS_AT_ONCE = 25


class RealTimeBot:
    """Plays one deal, as `RulesBot` does. A trial is a pure function of its arguments and seed.

    `no_input` is the name of a move. `trials_at_once` changes no result.
    """

    # It keeps no states between calls.
    states_held = 0

    def __init__(
        self,
        simulator: CheckableSimulator,
        tick_seconds: float,
        *,
        no_input: str | None = None,
        taps: bool = False,
        trials_at_once: int = 1,
    ) -> None:
        self.simulator, self._game = simulator, GameCalls(simulator)
        self._trials_at_once = min(trials_at_once, MOST_TRIALS_AT_ONCE)
        (start,) = self._starts([0])
        self._controls = Controls(tick_seconds, _resting_move(start.moves, no_input), taps)

    def play(
        self,
        profile: str,
        seeds: Sequence[int],
        parameters: Mapping[str, float] | None = None,
        *,
        record: bool = False,
    ) -> list[Playthrough]:
        """One trial a seed. `parameters` override the profile's, and `record` adds each line."""
        reflexes, limit = profiles.reflexes_of(profile, parameters or {}), self.simulator.move_limit
        played: dict[int, Playthrough] = {}
        for first in range(0, len(seeds), self._trials_at_once):
            playing = {
                seed: RealTimePlayer(self._game, self._controls, reflexes, seed, limit)
                for seed in seeds[first : first + self._trials_at_once]
            }
            while playing:
                trials = zip(playing.values(), self._starts([*playing]), strict=True)
                ends = run_together([player.play(start, profile) for player, start in trials])
                for seed, trial in zip([*playing], ends, strict=True):
                    if trial:
                        player = playing.pop(seed)
                        line = self._line(player, seed) if record else None
                        played[seed] = replace(trial, line=line)
                self.simulator.forget()
        return [played[seed] for seed in seeds]

    def solve(self, seed: int = 1) -> Solution:
        """Nothing is proved in real time. A win by `perfect` that met no chance is a solution."""
        (trial,) = self.play("perfect", [seed], record=True)
        start, *turns = trial.line or ()
        is_sure = not (self.simulator.hides or any(turn.seed for turn in turns))
        if is_sure and trial.outcome == "cleared":
            return Solution("solved", trial.line, None, 0, bool(start.seed))
        return Solution(
            "out_of_budget" if is_sure else "uncertain", None, None, 0, bool(start.seed)
        )

    def _starts(self, seeds: Sequence[int]) -> list[Leg]:
        starts = self.simulator.start([start_seed(seed) for seed in seeds])
        return [Leg(start, 0, self._legal(start)) for start in starts]

    def _legal(self, position: Position) -> Sequence[str]:
        return () if position.outcome else self.simulator.move_names([position.state])[0]

    def _line(self, player: RealTimePlayer, seed: int) -> tuple[Tick, ...]:
        """The trial's moves, played again a tick at a time."""
        simulator, controls = self.simulator, self._controls
        positions = list(simulator.start([start_seed(seed)]))
        made: list[tuple[int | None, str | None, int]] = [(None, None, start_seed(seed))]
        for dice, move in enumerate(player.moves, player.dice_seed):
            if not (legal := self._legal(positions[-1])):
                break
            index = index_of(move, legal, controls.no_input)
            positions += simulator.step([(positions[-1].state, index, dice)])
            made.append((index, legal[index], dice))
        states = [position.state for position in positions]
        pictures, named = simulator.show(states), simulator.events(states)
        return tuple(
            Tick(
                "move" if tick else "start",
                index,
                name,
                dice if here.chance else None,
                pictures[tick],
                here.progress,
                here.score,
                tick * controls.tick_seconds,
                _events(named[tick], positions[max(tick - 1, 0)], here),
            )
            for tick, ((index, name, dice), here) in enumerate(zip(made, positions, strict=True))
        )


def _events(named: Sequence[str] | None, before: Position, after: Position) -> tuple[str, ...]:
    """A game that names none has `score`: a rise in its score, or failing that in its progress."""
    if named is not None:
        return tuple(named)
    was, now = ((one.progress if one.score is None else one.score) or 0 for one in (before, after))
    return ("score",) * (trend(now - was) > 0)


def _resting_move(legal: Sequence[str], stated: str | None) -> str:
    if stated is not None and legal and stated not in legal:
        raise GameError(
            f"`describe` says that `no_input` is {stated!r}, which is not among the moves at the "
            f"start of the level. {suggest(stated, legal)}"
        )
    if stated is not None or not legal:
        return stated or ""
    guess = guess_no_input(legal)
    if guess is None and len(legal) > 1:
        _say_what_is_assumed(legal[0])
    return legal[0] if guess is None else guess


@cache
def _say_what_is_assumed(move: str) -> None:
    logging.getLogger("calibrate").warning(
        "The bot takes the first move, %.60r, to be what happens when the player touches nothing. "
        "Name the right one as `no_input` in `describe`.",
        move,
    )
