"""`calibrate send`."""

import json
import sys
from typing import Annotated

import typer


def send(
    request: Annotated[
        list[str],
        typer.Argument(
            metavar="REQUEST...",
            help="Words such as `describe` or `play level=3 seeds=1,2 knobs.moves=20`, a JSON "
            "object, or - to read one from standard input.",
        ),
    ],
    _: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Send one request to a fresh copy of the game, and print its reply as JSON.

    The table is not read. Words that you leave out are intensity=1 salt=0 profile=median seeds=1.
    """
    from calibrate.games.launch import send
    from calibrate.project.folder import Project

    if request == ["-"]:
        request = [sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")]
    reply, log_tail = send(Project.find(), *request)
    if log_tail:
        print(log_tail, file=sys.stderr)
    print(json.dumps(reply))
