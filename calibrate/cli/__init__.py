"""The command line: each command parses, calls the library and prints.

A command imports the library inside its function, so that `--help` answers at once.
"""

import json
import signal
import sys
from typing import Annotated

import typer

from calibrate import __version__
from calibrate.cli.commands import COMMANDS
from calibrate.cli.output import exit_with, log_to_stderr
from calibrate.cli.streams import standard_streams
from calibrate.errors import CalibrateError
from calibrate.garbage import collect_seldom

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in COMMANDS:
    app.command(command.__name__.removesuffix("_"))(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"calibrate {__version__}")
        raise typer.Exit


@app.callback()
def _start(
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Also show restarts and what the game prints.")
    ] = False,
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Tune a game's levels into a difficulty band, with bots that play like people.

    A band is the range of clear rates that you want for a level, such as 60% to 80%. Start with
    `calibrate init`, then `tune`, `check` and `verify`. Commands work on the nearest
    calibrate.toml. Exit status: 0 done, 1 a check failed, 2 bad usage or input, 3 the game failed.
    """
    log_to_stderr(verbose=verbose)


def main() -> None:
    collect_seldom()
    # Leave by an exception, so that the game and the workers are ended on the way out.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with standard_streams():
        try:
            app(prog_name="calibrate")
        except CalibrateError as error:
            if "--json" in sys.argv:
                print(json.dumps({"error": str(error)}))
            exit_with(error)
