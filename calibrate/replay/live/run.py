"""`play`: a person plays the shipped levels, and every attempt is kept."""

import os
import re
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.project.folder import Project
from calibrate.replay.live.session import AttemptLog, PlayedAttempt, PlaySession
from calibrate.replay.loaded_game import LoadedGame, isolating_game_code
from calibrate.replay.recording import Player


class Played(BaseModel):
    """`telemetry` is the file that has the attempts, and is null if there were none."""

    attempts: list[PlayedAttempt]
    telemetry: Path | None


def play(project: Project, level: int, *, player: str = "player") -> Played:
    """Open a window at `level`, and return when it is closed."""
    # A name that starts with a sign would be a formula in a spreadsheet.
    if not re.fullmatch(r"\w[\w .'@-]{0,39}", player):
        raise InputError(
            f"--player: should be up to 40 letters, digits and spaces, not {player!r:.60}."
        )
    log = AttemptLog(project.root)
    with isolating_game_code():
        # The game comes first: nobody should install pygame only to hear that it is of no use.
        loaded = LoadedGame.require(project, "Playing")
        if not find_spec("pygame"):
            raise InputError("Playing needs pygame to open a window. Run `pip install pygame-ce`.")
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        from calibrate.replay.live.window import GameWindow

        first = loaded.plan.level(level)
        deals = [one.deal for one in loaded.plan.levels if one.number >= level]
        with closing(GameWindow(loaded.game.name, loaded.game.stage(first.deal).setup)) as window:
            who = Player(kind="script" if window.is_headless else "person", name=player)
            window.run(PlaySession(loaded.game, deals, who, log))
    return Played(attempts=log.attempts, telemetry=log.path if log.attempts else None)
