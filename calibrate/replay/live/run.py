"""`play`: a person plays the shipped levels, and every attempt is kept."""

import os
import re
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.project.folder import Project
from calibrate.replay.live.logbook import Entry, Logbook
from calibrate.replay.live.sitting import Sitting
from calibrate.replay.recording import Player
from calibrate.replay.workshop import Workshop, running_the_game


class Played(BaseModel):
    """`telemetry` is the file that has the attempts, and is null if there were none."""

    attempts: list[Entry]
    telemetry: Path | None


def play(project: Project, level: int, *, player: str = "player") -> Played:
    """Open a window at `level`, and return when it is closed."""
    # A name that starts with a sign would be a formula in a spreadsheet.
    if not re.fullmatch(r"\w[\w .'@-]{0,39}", player):
        raise InputError(
            f"--player: should be up to 40 letters, digits and spaces, not {player!r:.60}."
        )
    logbook = Logbook(project.root)
    with running_the_game():
        # The game comes first: nobody should install pygame only to hear that it is of no use.
        workshop = Workshop.open(project, "Playing")
        if not find_spec("pygame"):
            raise InputError("Playing needs the `play` extra. Run `pip install pygame-ce`.")
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        from calibrate.replay.live.window import Window

        first = workshop.plan.level(level)
        deals = [one.deal for one in workshop.plan.levels if one.number >= level]
        with closing(Window(workshop.game.name, workshop.game.stage(first.deal).setup)) as window:
            who = Player(kind="script" if window.is_unseen else "person", name=player)
            window.run(Sitting(workshop, deals, who, logbook))
    return Played(attempts=logbook.entries, telemetry=logbook.path if logbook.entries else None)
