"""A play session in the terminal, for a game that gives its rules."""

import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from calibrate.bots import Simulator
from calibrate.games import Play
from calibrate.measure.supervisor import Supervisor
from calibrate.phrases import count
from calibrate.plan import LevelPlan
from calibrate.replay.live.log import AttemptLog
from calibrate.replay.live.menu import COMMANDS, Menu
from calibrate.replay.live.turn_attempt import TurnAttempt
from calibrate.replay.recording import Ending, Player
from calibrate.replay.text import for_terminal, safe_name
from calibrate.replay.turns import HOW_TO_SHOW, standing

Next = Literal["same level", "next level", "quit"]

MEANINGS = {
    "undo": "Take back the last move.",
    "restart": "Go back to the start. It is still the same attempt.",
    "give up": "Count this attempt as a loss. Use it when the level has beaten you.",
    "skip": "Go to the next level. The attempt counts as neither a clear nor a loss.",
    "quit": "Stop playing, with the attempt counted as for skip. So do Ctrl-C and Ctrl-D.",
    "moves": "List the legal moves. Add some text to list only those that contain it.",
    "help": "Show this.",
}
RESTART_AS_A_LOSS = "Start a new attempt. This one counts as a loss."
NO_UNDO = (
    "This level has a move limit, chance or something hidden, so moves cannot be taken back.\n"
    "The bot plays by the same rule."
)


class TerminalSession:
    """Reads standard input, and prints to standard output."""

    def __init__(self, game: Supervisor, player: Player, log: AttemptLog) -> None:
        self._game, self._player, self._log = game, player, log
        self._has_asked_for_show = False

    def run(self, levels: Sequence[LevelPlan]) -> None:
        """Until the player quits or passes the last level. However it ends, all is saved."""
        if sys.stdin.isatty():
            # Importing it gives `input` its arrow keys. Windows has no need of it.
            with suppress(ImportError):
                import readline  # noqa: F401
        try:
            if all(self._play_level(level) == "next level" for level in levels):
                print("\nThat was the last level.")
        except (KeyboardInterrupt, EOFError):
            print()
        finally:
            # An interruption may have cut the last write short.
            self._log.save()

    def _play_level(self, level: LevelPlan) -> Next:
        simulator, can_go_back = self._open(level)
        then: Next = "same level"
        while then == "same level":
            print(f"\nLevel {level.number} ({safe_name(level.verb)})")
            then = self._play_attempt(level, TurnAttempt(simulator, can_go_back=can_go_back))
        return then

    def _open(self, level: LevelPlan) -> tuple[Simulator, bool]:
        """The level's rules, and whether the bot may go back in it."""
        if "prepare" in self._game.describe().capabilities:
            self._game.prepare(level.verb)
        rules = self._game.rules(Play(**dict(level.deal), profile=level.profile, seeds=(1,)))
        simulator = rules.simulator(level.deal)
        if simulator.move_limit is not None or simulator.hides:
            return simulator, False
        # Only a search can tell whether some later move rolls the dice.
        has_chance = rules.solve(level.deal).verdict == "uncertain"
        return rules.simulator(level.deal), not has_chance

    def _play_attempt(self, level: LevelPlan, attempt: TurnAttempt) -> Next:
        if ending := attempt.ending():
            self._show(attempt)
            print(f"This level ends before its first move: {ending.headline}. Nothing is saved.")
            return "next level"
        try:
            left_by = self._take_turns(attempt)
            ending = attempt.ending()
            if left_by in ("give up", "restart"):
                ending = attempt.given_up()
        finally:
            # Looking at a level and leaving is no attempt.
            if ending or attempt.moves:
                kept, score = ending or attempt.left(), attempt.position.score
                self._log.add(
                    level.deal, level.verb, self._player, kept, moves=attempt.moves, score=score
                )
        if not ending:
            return "quit" if left_by == "quit" else "next level"
        if not left_by:
            self._show(attempt)
        print(_in_words(ending, attempt.moves))
        return "next level" if ending.outcome == "cleared" else "same level"

    def _take_turns(self, attempt: TurnAttempt) -> str | None:
        """The command with which the player left the attempt, or None if the rules ended it."""
        while not attempt.ending():
            menu = Menu(attempt.legal_moves())
            self._show(attempt)
            print(menu.offer() if menu.names else "No move is left. Undo, restart or give up.")
            if not attempt.moves:
                commands = ", ".join(map(menu.spell, _commands(attempt)))
                print(f"Type a move's number or name, or: {commands}.")
            match _ask(menu, attempt):
                case int(move):
                    attempt.move(move)
                case "undo":
                    attempt.undo()
                case "restart" if attempt.can_go_back:
                    attempt.restart()
                case command:
                    return command
        return None

    def _show(self, attempt: TurnAttempt) -> None:
        print()
        if (picture := attempt.picture()) is not None:
            print(for_terminal(picture), end="\n\n")
        elif not self._has_asked_for_show:
            print(textwrap.fill(f"There is no board to look at. To see one, {HOW_TO_SHOW}", 80))
            self._has_asked_for_show = True
        left, position = attempt.moves_left, attempt.position
        moves = f"{count(attempt.moves, 'move')} made"
        moves += "" if left is None else f", {left:,} left"
        print(", ".join((moves, *standing(position.progress, position.score))) + ".")


def _ask(menu: Menu, attempt: TurnAttempt) -> int | str:
    """A move's index, or a command that changes the game. Anything else is answered here."""
    while True:
        typed = safe_name(input("> "))
        if not sys.stdin.isatty():
            print(typed)
        if not typed:
            continue
        if len(moves := menu.moves_meant(typed)) == 1:
            return moves[0]
        if moves:
            print(f"Several moves have that name. Type a number:\n{menu.listing(moves)}")
            continue
        match menu.command_meant(typed):
            case None, _:
                print(menu.refusal(typed))
            case "moves", text:
                print(menu.search(text))
            case "help", _:
                print(_help(menu, attempt))
            case "undo", _ if not attempt.can_go_back:
                print(NO_UNDO)
            case "undo" | "restart", _ if attempt.is_at_start:
                print("You are already at the start.")
            case str(command), _:
                return command


def _commands(attempt: TurnAttempt) -> list[str]:
    return [command for command in COMMANDS if command != "undo" or attempt.can_go_back]


def _help(menu: Menu, attempt: TurnAttempt) -> str:
    meanings = MEANINGS if attempt.can_go_back else MEANINGS | {"restart": RESTART_AS_A_LOSS}
    rows = (f"  {menu.spell(one):<9} {meanings[one]}" for one in _commands(attempt))
    return "\n".join(("Type a move's number or its name, and press Enter. Or type:", *rows))


def _in_words(ending: Ending, moves: int) -> str:
    if ending.outcome == "cleared":
        return f"Cleared in {count(moves, 'move')}."
    return f"Not cleared: {ending.cause}. Try again, or skip to the next level."
