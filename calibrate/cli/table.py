"""`calibrate table`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.options import Json, Levels
from calibrate.cli.output import columns, staleness
from calibrate.phrases import span

if TYPE_CHECKING:
    from calibrate.export.listing import TableListing


def table(
    levels: Levels = None,
    game: Annotated[
        bool | None,
        typer.Option(
            "--game/--no-game",
            help="Whether to check against the game. If unset, it does where that is installed.",
            show_default=False,
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Show the settings that each level ships with, and whether they are current."""
    from calibrate.export.listing import table
    from calibrate.project.folder import Project

    result = table(Project.find(), levels=levels, ask_game=game)
    print(result.model_dump_json() if json else "\n".join(_lines(result)))


def _lines(result: "TableListing") -> Iterator[str]:
    from calibrate.project.level_set import name_levels

    found = result.freshness
    marks = {"out of date": set().union(*found.stale.values()), "locked": set(result.locked)}
    marks["imported"] = {row.level for row in result.levels if row.imported}
    has_levers = any(row.knobs for row in result.levels)
    has_stars = any(row.stars for row in result.levels)
    header = "level", "type", "setting" if has_levers else "intensity", "layout seed", "status"
    yield columns(
        (*header, "bot clears", "band", *["stars at"] * has_stars, ""),
        (
            (
                row.level,
                row.verb,
                row.value_in_words,
                row.salt,
                "hand-made" if row.status == "fixed" else row.status.replace("_", " "),
                "-" if row.rate is None else f"{row.rate:.0%}",
                span(row.tuned_for.band) if row.tuned_for else "-",
                *[", ".join(f"{mark:.10g}" for mark in row.stars or ()) or "-"] * has_stars,
                ", ".join(mark for mark, levels in marks.items() if row.level in levels),
            )
            for row in result.levels
        ),
    )
    yield ""
    if found.stale:
        yield "The table is out of date." + " Run `calibrate tune`." * found.needs_tune
        yield from staleness(found.stale)
    if result.untuned:
        yield f"Not measured yet: {name_levels(result.untuned)}. Run `calibrate tune`."
    if result.current:
        yield "The table is current." if found.game_checked else "No row is known to be outdated."
    yield from found.notes
