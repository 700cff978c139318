"""`calibrate play`."""

import io
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.options import Json
from calibrate.phrases import count
from calibrate.shell import command_line

if TYPE_CHECKING:
    from calibrate.replay.live.run import Played


def play(
    level: Annotated[int, typer.Argument(metavar="LEVEL", help="The level to start at.")],
    player: Annotated[
        str, typer.Option(metavar="NAME", help="Your name, so `audit` can tell people apart.")
    ] = "player",
    json: Json = False,
) -> None:
    """Play the levels yourself. Each attempt is saved as telemetry for `audit` and `fit`.

    A game that gives its rules is played in the terminal: type `help` there. A game built with
    calibrate.kit opens a window, and its attempts are also recorded for `compare`.
    """
    from calibrate.project.folder import Project
    from calibrate.replay.live.run import play

    project = Project.find()
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    # With --json, standard output holds the result alone.
    with redirect_stdout(sys.stderr if json else sys.stdout):
        result = play(project, level, player=player)
    print(result.model_dump_json() if json else "\n".join(_lines(result, project.root)))


def _lines(result: "Played", root: Path) -> Iterator[str]:
    if not (attempts := result.attempts):
        yield "No attempt was made, so nothing was saved."
        return
    outcomes = Counter(attempt.outcome for attempt in attempts).most_common()
    yield f"{count(len(attempts), 'attempt')}: {', '.join(f'{n} {word}' for word, n in outcomes)}."
    if slowed := [attempt.dropped_seconds for attempt in attempts if attempt.dropped_seconds]:
        yield (
            f"The game lagged by {sum(slowed):.2f} s in {count(len(slowed), 'attempt')}, "
            "and ran slow for that long. A smaller window draws faster."
        )
    recording = attempts[-1].recording
    if attempts[0].simulated:
        why = "No window was visible" if recording else "The moves did not come from a terminal"
        yield f"{why}, so the attempts are labelled as simulated."
    yield f"Saved {result.telemetry}, which `calibrate audit` reads."
    if recording:
        # `root` is resolved, which on Windows may put it on another drive than the folder's name.
        last = command_line(os.path.relpath(root / recording, Path.cwd().resolve()))
        yield f"To see the last attempt: calibrate replay {last} --gif run.gif"
