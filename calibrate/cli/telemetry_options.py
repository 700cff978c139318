"""Options of the commands that read telemetry."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypedDict

import typer


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE", help="Players' attempts; telemetry/ if none is named."),
]
Table = Annotated[Path | None, _option("FILE", "The levels.json that these players played.")]


class ReadingFlags(TypedDict):
    """The keywords of `ReadOptions.of`."""

    column: Annotated[
        list[str] | None, _option("OURS=THEIRS", "Name a column, as in level=stage_id.")
    ]
    outcome: Annotated[
        list[str] | None,
        _option(
            "WORD=MEANING",
            "Say that a word or event means cleared, failed, abandoned, started, ended or ignored.",
        ),
    ]
    where: Annotated[
        list[str] | None,
        _option("CONDITION", "Only rows that pass, as in boosters=0 or 'build>=1.4'."),
    ]
    since: Annotated[str | None, _option("YYYY-MM-DD", "Only rows from this day on.")]
    until: Annotated[str | None, _option("YYYY-MM-DD", "Only rows up to this day's end.")]
    abandoned: Annotated[
        str | None, _option("skip|fail", "What an attempt with no outcome counts as.")
    ]
    date_order: Annotated[str | None, _option("day-first|month-first", "How to read 01/02/2024.")]
    decimal: Annotated[str | None, _option("point|comma", "How to read 1.234 and 1,234.")]
    sheet: Annotated[str | None, _option("NAME", "The sheet to read from a workbook.")]


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer an option for each key of `ReadingFlags`, in place of `**reading`."""
    signature = inspect.signature(command)
    *own, _ = signature.parameters.values()
    options = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in ReadingFlags.__annotations__.items()
    ]
    command.__signature__ = signature.replace(parameters=[*own, *options])  # type: ignore[attr-defined]
    return command
