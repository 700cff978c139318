"""`calibrate send`."""

import json
import sys
from typing import Annotated

import typer


def send(
    request: Annotated[
        str, typer.Argument(metavar="REQUEST", help="""JSON, such as '{"op": "describe"}'.""")
    ],
    _: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Send one request to a fresh copy of the game, and print its reply as JSON."""
    from calibrate.games.launch import send
    from calibrate.project.folder import Project

    reply, log_tail = send(Project.find(), request)
    if log_tail:
        print(log_tail, file=sys.stderr)
    print(json.dumps(reply))
