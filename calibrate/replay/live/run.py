"""`play`: a person plays the shipped levels, and every attempt is kept."""

import os
import re
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.games.interface import RULES
from calibrate.games.launch import Launcher
from calibrate.measure.supervisor import Supervisor
from calibrate.plan import LevelPlan, ProjectPlan, resolve
from calibrate.project.folder import Project
from calibrate.replay.live.log import AttemptLog, PlayedAttempt
from calibrate.replay.live.session import PlaySession
from calibrate.replay.live.terminal import TerminalSession
from calibrate.replay.loaded_game import LoadedGame, isolating_game_code, needs_rules_or_kit
from calibrate.replay.recording import Player


class Played(BaseModel):
    """`telemetry` is the file that has the attempts, and is null if there were none."""

    attempts: list[PlayedAttempt]
    telemetry: Path | None


def play(project: Project, level: int, *, player: str = "player") -> Played:
    """Play from `level` on: a game of rules in the terminal, and a kit game in a window."""
    # A name that starts with a sign would be a formula in a spreadsheet.
    if not re.fullmatch(r"\w[\w .'@-]{0,39}", player):
        raise InputError(
            f"--player: should be up to 40 letters, digits and spaces, not {player!r:.60}."
        )
    log = AttemptLog(project.root)
    with isolating_game_code():
        if loaded := LoadedGame.find(project):
            _play_in_window(loaded, level, player, log)
    if not loaded:
        _play_in_terminal(project, level, player, log)
    return Played(attempts=log.attempts, telemetry=log.path if log.attempts else None)


def _play_in_terminal(project: Project, level: int, player: str, log: AttemptLog) -> None:
    with closing(Supervisor(Launcher.of(project))) as game:
        plan = resolve(project, game.describe())
        if RULES not in plan.game.capabilities:
            raise needs_rules_or_kit(project, "Playing")
        if plan.game.tick_seconds:
            raise InputError(
                "This game runs in real time, and the terminal could only play it a tick at a "
                "time, with no test of your reflexes. Play it in your own engine, or watch the bot "
                f"with `calibrate replay {level}`."
            )
        who = Player(kind="person" if sys.stdin.isatty() else "script", name=player)
        TerminalSession(game, who, log).run(_levels_from(plan, level))


def _play_in_window(loaded: LoadedGame, level: int, player: str, log: AttemptLog) -> None:
    if not find_spec("pygame"):
        raise InputError("Playing needs pygame to open a window. Run `pip install pygame-ce`.")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from calibrate.replay.live.window import GameWindow

    deals = [one.deal for one in _levels_from(loaded.plan, level)]
    with closing(GameWindow(loaded.game.name, loaded.game.stage(deals[0]).setup)) as window:
        who = Player(kind="script" if window.is_headless else "person", name=player)
        window.run(PlaySession(loaded.game, deals, who, log))


def _levels_from(plan: ProjectPlan, first: int) -> list[LevelPlan]:
    return [plan.level(first), *(level for level in plan.levels if level.number > first)]
