"""`calibrate play`."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.options import Json
from calibrate.phrases import count

if TYPE_CHECKING:
    from calibrate.replay.live.run import Played


def play(
    level: Annotated[int, typer.Argument(metavar="LEVEL", help="The level to start at.")],
    player: Annotated[
        str, typer.Option(metavar="NAME", help="Your name, so `audit` can tell people apart.")
    ] = "player",
    json: Json = False,
) -> None:
    """Play the levels yourself. Each attempt is saved for `audit` and `compare`."""
    from calibrate.project.folder import Project
    from calibrate.replay.live.run import play

    project = Project.find()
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
    if attempts[0].simulated:
        yield "No window was visible, so the attempts are labelled as simulated."
    yield f"Saved {result.telemetry}, which `calibrate audit` reads."
    last = shlex.quote(os.path.relpath(root / attempts[-1].recording))
    yield f"To see the last attempt: calibrate replay {last} --gif run.gif"
