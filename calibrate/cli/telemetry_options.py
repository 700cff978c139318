"""Options of the commands that read telemetry. `ReadOptions.of` takes their values by name."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _option(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(
        flag, metavar=metavar, help=text, show_default=False, rich_help_panel="Reading telemetry"
    )


Column = Annotated[
    list[str] | None, _option("--column", "OURS=THEIRS", "Name a column, as in level=stage_id.")
]
Outcome = Annotated[
    list[str] | None,
    _option(
        "--outcome",
        "WORD=MEANING",
        "Say that a word or event means cleared, failed, abandoned, started, ended or ignored.",
    ),
]
Table = Annotated[
    Path | None, _option("--table", "FILE", "The levels.json that these players played.")
]
Where = Annotated[
    list[str] | None,
    _option("--where", "CONDITION", "Only rows that pass, as in boosters=0 or 'build>=1.4'."),
]
Since = Annotated[str | None, _option("--since", "YYYY-MM-DD", "Only rows from this day on.")]
Until = Annotated[str | None, _option("--until", "YYYY-MM-DD", "Only rows up to this day's end.")]
Abandoned = Annotated[
    str | None, _option("--abandoned", "skip|fail", "What an attempt with no outcome counts as.")
]
DateOrder = Annotated[
    str | None, _option("--date-order", "day-first|month-first", "How to read 01/02/2024.")
]
Decimal = Annotated[str | None, _option("--decimal", "point|comma", "How to read 1.234 and 1,234.")]
Sheet = Annotated[str | None, _option("--sheet", "NAME", "The sheet to read from a workbook.")]
