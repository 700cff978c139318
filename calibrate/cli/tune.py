"""`calibrate tune`."""

from typing import Annotated

import typer

from calibrate.cli.options import Jobs, Json, Levels, Scheduler
from calibrate.cli.output import raise_failures
from calibrate.cli.start import project_and_workers


def tune(
    context: typer.Context,
    levels: Levels = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start again from your defaults. Locked levels stay.")
    ] = False,
    new_only: Annotated[
        bool, typer.Option("--new-only", help="Tune only the levels that have never been tuned.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")
    ] = False,
    max_trials: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after this many trials.")
    ] = None,
    max_minutes: Annotated[
        float | None, typer.Option(min=0, metavar="N", help="Stop after this many minutes.")
    ] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print Markdown, for a pull request.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Find settings that put each level in its band, and write them to generated_tables/.

    It moves a level's intensity (the difficulty multiplier that your generator is given), or the
    setting that the game names instead. If that is not enough, it tries other layout seeds.
    """
    if json and markdown:
        raise typer.BadParameter("Choose one of --json and --markdown.")
    project, workers = project_and_workers(context, jobs, scheduler)

    from calibrate.cli.tune_summary import render, summarise
    from calibrate.measure.runner import Budget
    from calibrate.tune.run import tune

    result = tune(
        project,
        levels=levels,
        fresh=fresh,
        new_only=new_only,
        dry_run=dry_run,
        budget=Budget(max_trials, max_minutes),
        workers=workers,
    )
    print(result.model_dump_json() if json else summarise(result, markdown=markdown))
    if markdown:
        from calibrate.cli.forecast_summary import pull_request_sections

        if sections := pull_request_sections(project, result, workers):
            print(f"\n{render(sections, markdown=True)}")
    raise_failures(result.failures)
