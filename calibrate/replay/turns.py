"""A trial or a solution of a game that gives its rules, turn by turn and in words."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel

from calibrate.bots import Turn
from calibrate.bots.results import Tick
from calibrate.phrases import count
from calibrate.replay.text import safe_name, safe_picture

HOW_TO_SHOW = (
    "give the game a `show(state)` method that returns the board as text. Over the protocol, "
    "that is `picture` in the reply to `show`."
)


class ShownTurn(BaseModel):
    """What the player did, and the state after it. `moves` counts those taken back too.

    In real time a turn is a tick, and has `events`.
    """

    action: Literal["start", "move", "restart"]
    move: str | None
    moves: int
    picture: str | None
    progress: float | None
    score: float | None
    seconds: float
    events: list[str] | None = None

    @property
    def headline(self) -> str:
        if self.action == "move" and self.events is not None:
            return "; ".join((f"{self.seconds:.2f} s: {self.move}", *self.events))
        if self.action == "move":
            return f"Move {self.moves}: {self.move}"
        return self.action.capitalize()


class Verdict(BaseModel):
    """What the solver knows. `shortest` is given only where it is proved."""

    verdict: Literal["solved", "unsolvable", "out_of_budget", "uncertain"]
    shortest: int | None
    states: int
    start_varies: bool
    hidden_state: bool
    real_time: bool = False

    def in_words(self, moves: int | None, move_limit: int | None) -> str:
        if self.real_time and self.verdict == "solved":
            return f"The perfect bot cleared it in {count(moves or 0, 'tick')}."
        if self.real_time and self.verdict == "out_of_budget":
            return (
                "The perfect bot did not clear it, which in real time does not prove that nobody "
                "can. To watch its try, use --profile perfect in place of --solution."
            )
        match self.verdict:
            case "solved":
                return self._solved(moves or 0)
            case "unsolvable":
                return self._unsolvable(move_limit)
            case "out_of_budget":
                return (
                    f"Out of budget: the solver searched {count(self.states, 'state')} and found "
                    "no solution, but one may exist. To search more, raise `search_states` in the "
                    "game's `describe`."
                )
        why = "hides part of its state from the player" if self.hidden_state else "has chance in it"
        return (
            f"Uncertain: this level {why}, so the solver cannot prove that a line wins, or that "
            "none does. To watch its best try, use --profile perfect in place of --solution."
        )

    def _solved(self, moves: int) -> str:
        proof = (
            "It is proved that no solution is shorter."
            if moves == self.shortest
            else "This line is not proved to be the shortest."
        )
        return f"Solved in {count(moves, 'move')}. {proof}"

    def _unsolvable(self, move_limit: int | None) -> str:
        if move_limit is None:
            return "Unsolvable: it is proved that no line of moves clears this level."
        if self.shortest is None:
            proof = "it is proved that no line that short clears this level"
        else:
            proof = f"the level can be cleared, but that takes {count(self.shortest, 'move')}"
        return f"Unsolvable within the limit of {count(move_limit, 'move')}: {proof}."


def shown_turns(line: Iterable[Turn]) -> list[ShownTurn]:
    shown, moves = [], 0
    for turn in line:
        moves += turn.action == "move"
        shown.append(
            ShownTurn(
                action=turn.action,
                move=turn.name and safe_name(turn.name),
                moves=moves,
                picture=turn.picture and safe_picture(turn.picture),
                progress=turn.progress,
                score=turn.score,
                seconds=round(turn.seconds, 3),
                events=[*map(safe_name, turn.events)] if isinstance(turn, Tick) else None,
            )
        )
    return shown


def worth_listing(turns: Sequence[ShownTurn]) -> list[ShownTurn]:
    """Every turn, or in real time the last tick and those at which the input changes."""
    return [
        turn
        for index, turn in enumerate(turns)
        if turn.events is None or index in (0, len(turns) - 1) or turn.move != turns[index - 1].move
    ]


def standing(progress: float | None, score: float | None) -> list[str]:
    """Whichever of the two the game has."""
    words = [] if progress is None else [f"progress {progress:.0%}"]
    return words if score is None else [*words, f"score {score:,.10g}"]
