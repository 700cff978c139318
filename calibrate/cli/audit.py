"""`calibrate audit`."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli import telemetry_options as telemetry
from calibrate.cli.options import Jobs, Json, Levels, Scheduler
from calibrate.cli.output import raise_failures


def audit(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Players' attempts; telemetry/ if none is named."),
    ] = None,
    bot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Read the bot's attempts from here, and run no game."),
    ] = None,
    players_only: Annotated[
        bool, typer.Option("--players-only", help="Summarise the players, and run no game.")
    ] = False,
    write: Annotated[
        bool, typer.Option("--write", help="Write the corrections for `tune` and `verify`.")
    ] = False,
    levels: Levels = None,
    exclude_levels: Annotated[
        str | None, typer.Option(metavar="1-5,72", help="Keep these levels out of every fit.")
    ] = None,
    exclude_verb: Annotated[
        list[str] | None, typer.Option(metavar="VERB", help="Keep this verb out of every fit.")
    ] = None,
    every_level: Annotated[bool, typer.Option("--all", help="List every level too.")] = False,
    table: telemetry.Table = None,
    column: telemetry.Column = None,
    outcome: telemetry.Outcome = None,
    where: telemetry.Where = None,
    since: telemetry.Since = None,
    until: telemetry.Until = None,
    abandoned: telemetry.Abandoned = None,
    date_order: telemetry.DateOrder = None,
    decimal: telemetry.Decimal = None,
    sheet: telemetry.Sheet = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Hold the bots against players. With FILE it needs no project."""
    from calibrate.audit.run import audit
    from calibrate.cli.audit_summary import paragraphs
    from calibrate.measure.runner import Workers
    from calibrate.project.audit_settings import AuditSettings
    from calibrate.project.folder import CONFIG_FILE, Project
    from calibrate.telemetry import ReadOptions

    in_a_project = any((one / CONFIG_FILE).exists() for one in (Path.cwd(), *Path.cwd().parents))
    project = Project.find() if in_a_project or not files else None
    settings = project.config.audit if project else AuditSettings()
    result = audit(
        project,
        files or (),
        bot=bot,
        players_only=players_only,
        table=table,
        levels=levels,
        reading=ReadOptions.of(
            project,
            column=column,
            outcome=outcome,
            where=where,
            since=since,
            until=until,
            abandoned=abandoned,
            date_order=date_order,
            decimal=decimal,
            sheet=sheet,
        ),
        settings=settings.excluding(exclude_levels, exclude_verb or ()),
        write=write,
        workers=Workers(jobs, scheduler, show_progress=True),
    )
    print(result.model_dump_json() if json else "\n\n".join(paragraphs(result, every_level)))
    raise_failures(result.failures)
