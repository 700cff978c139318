"""Options of the commands that read telemetry."""

import inspect
import re
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypedDict

import typer

from calibrate.errors import InputError
from calibrate.shell import command_line


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="FILE", help="Files or folders of players' attempts. Default: telemetry/."
    ),
]
Table = Annotated[
    Path | None,
    _option(
        "FILE",
        "The levels.json that these players had, for rows that give no intensity and layout seed "
        "(`salt`).",
    ),
]


class ReadingFlags(TypedDict):
    """The keywords of `ReadOptions.of`."""

    column: Annotated[
        list[str] | None,
        _option(
            "WHAT=COLUMN",
            "Say which of your columns holds what, as in level=stage_id, level=world+stage, or "
            "player=file for the file's name.",
        ),
    ]
    outcome: Annotated[
        list[str] | None,
        _option(
            "WORD=MEANING",
            "Say what one of your outcomes or events means, as in boss_down=cleared. The meanings "
            "are cleared, failed, abandoned, started, ended and ignored.",
        ),
    ]
    where: Annotated[
        list[str] | None,
        _option("CONDITION", 'Use only rows that match, as in boosters=0 or "build>=1.4".'),
    ]
    since: Annotated[str | None, _option("YYYY-MM-DD", "Use only rows from this day on (UTC).")]
    until: Annotated[
        str | None, _option("YYYY-MM-DD", "Use only rows up to and including this day (UTC).")
    ]
    abandoned: Annotated[
        str | None,
        _option(
            "skip|fail",
            "Leave out attempts that players quit (the default), or count them as failures.",
        ),
    ]
    date_order: Annotated[
        str | None,
        _option("day-first|month-first", "Whether 01/02/2024 is 1 February or January 2."),
    ]
    decimal: Annotated[
        str | None, _option("point|comma", "Whether the file writes a half as 0.5 or as 0,5.")
    ]
    sheet: Annotated[
        str | None, _option("NAME", "The sheet to read, in an Excel or OpenDocument file.")
    ]
    encoding: Annotated[
        str | None, _option("NAME", "The text's encoding, if not UTF-8, such as cp1252 or utf-16.")
    ]
    unit: Annotated[
        str | None, _option("ms|s|min", "The unit of durations, if the column's name gives none.")
    ]
    accept: Annotated[
        list[str] | None,
        _option(
            "SIGN",
            "Use the data despite a sign that it is corrupt: builds, platforms, periods, starts "
            "or repeats.",
        ),
    ]


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer an option for each key of `ReadingFlags`, in place of `**reading`.

    `--levels` may then name levels too, and an error that options would mend ends in a command.
    """

    @wraps(command)
    def run(**given: Any) -> None:
        from calibrate.telemetry.columns import ChoiceNeeded

        if re.search(r"[^\d\s,.–-]", given.get("levels") or ""):
            names = [name.strip() for name in given["levels"].split(",") if name.strip()]
            given |= {"levels": None, "level_names": names}
        try:
            command(**given)
        except ChoiceNeeded as error:
            mended = command_line("calibrate", *sys.argv[1:], *error.options)
            raise InputError(f"{error}\nTo read it that way, run:\n  {mended}") from error

    signature = inspect.signature(command)
    *own, _ = signature.parameters.values()
    options = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in ReadingFlags.__annotations__.items()
    ]
    run.__signature__ = signature.replace(parameters=[*own, *options])  # type: ignore[attr-defined]
    return run
