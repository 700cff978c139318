"""`calibrate audit`."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from calibrate.cli.options import Jobs, Json, Levels, Scheduler
from calibrate.cli.output import raise_failures
from calibrate.cli.telemetry_options import Files, ReadingFlags, Table, with_reading_options


@with_reading_options
def audit(
    files: Files = None,
    bot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Read the bot's attempts from a file. No game is run."),
    ] = None,
    players_only: Annotated[
        bool, typer.Option("--players-only", help="Summarise the players, and run no game.")
    ] = False,
    write: Annotated[
        bool, typer.Option("--write", help="Save corrections for `tune` and `verify` to use.")
    ] = False,
    levels: Levels = None,
    exclude_levels: Annotated[
        str | None, typer.Option(metavar="1-5,72", help="Learn nothing from these levels.")
    ] = None,
    exclude_verb: Annotated[
        list[str] | None, typer.Option(metavar="VERB", help="Learn nothing from this level type.")
    ] = None,
    bands_for: Annotated[
        str | None,
        typer.Option(
            metavar="cohort|survivors",
            help="Whom your bands describe, where weaker players quit: everyone who began the "
            "game (the default), or those who get to each level.",
        ),
    ] = None,
    in_full: Annotated[bool, typer.Option("--all", help="List every level and every tag.")] = False,
    table: Table = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    **reading: Unpack[ReadingFlags],
) -> None:
    """Compare the bot's clear rates with your players'. With FILE it needs no project."""
    from calibrate.audit.run import audit
    from calibrate.cli.audit_summary import paragraphs
    from calibrate.measure.runner import Workers
    from calibrate.project.audit_settings import AuditSettings
    from calibrate.project.folder import Project
    from calibrate.project.location import CONFIG_FILE
    from calibrate.telemetry import ReadOptions

    in_a_project = any((one / CONFIG_FILE).exists() for one in (Path.cwd(), *Path.cwd().parents))
    project = Project.find() if in_a_project or not files else None
    settings = project.config.audit if project else AuditSettings()
    settings = settings.with_options(bands_for=bands_for)
    result = audit(
        project,
        files or (),
        bot=bot,
        players_only=players_only,
        table=table,
        levels=levels,
        reading=ReadOptions.of(project, **reading),
        settings=settings.excluding(exclude_levels, exclude_verb or ()),
        write=write,
        workers=Workers(jobs, scheduler, show_progress=True),
    )
    print(result.model_dump_json() if json else "\n\n".join(paragraphs(result, in_full)))
    raise_failures(result.failures)
