"""`calibrate compare`."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.options import Jobs, Json, Levels


def compare(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Recordings or folders; replays/ if none."),
    ] = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="The bot; the tuning one if unset.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="NAME", help="A second profile, in place of recordings.")
    ] = None,
    bot: Annotated[
        str | None,
        typer.Option(metavar="MODULE:VERB", help="A verb with a second bot, in place of them."),
    ] = None,
    levels: Levels = None,
    trials: Annotated[int, typer.Option(metavar="N", help="Runs of a bot on each verb.")] = 200,
    sensitivity_trials: Annotated[
        int, typer.Option(metavar="N", help="Runs at each setting of a parameter; 0 for none.")
    ] = 60,
    window: Annotated[float, typer.Option(metavar="SECONDS", help="A window's length.")] = 5,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Set recorded runs, or a second bot, against a bot on the same deals."""
    from calibrate.cli.compare_summary import paragraphs
    from calibrate.measure.runner import Workers
    from calibrate.project.folder import Project
    from calibrate.replay.compare.run import Sampling, compare

    result = compare(
        Project.find(),
        files or (),
        profile=profile,
        against=against,
        bot=bot,
        levels=levels,
        sampling=Sampling(trials, sensitivity_trials, window),
        workers=Workers(jobs, show_progress=True),
    )
    print(result.model_dump_json() if json else "\n\n".join(paragraphs(result)))
