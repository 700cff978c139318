"""`calibrate compare`."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.options import Jobs, Json, Levels


def compare(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Recordings or folders; replays/ if unset."),
    ] = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="The bot; if unset, the one used for tuning.")
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Compare with this bot profile, not with recordings."),
    ] = None,
    bot: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:OBJECT", help="Compare with other bot code: a copy of a level type."
        ),
    ] = None,
    levels: Levels = None,
    trials: Annotated[int, typer.Option(metavar="N", help="Bot runs on each level type.")] = 200,
    sensitivity_trials: Annotated[
        int,
        typer.Option(
            metavar="N", help="Runs with each bot parameter halved and doubled; 0 to skip."
        ),
    ] = 60,
    window: Annotated[
        float, typer.Option(metavar="SECONDS", help="Seconds of play in each row of the table.")
    ] = 5,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Show how people, or a second bot, play differently from a bot on the same levels.

    It needs a game built with calibrate.kit, as the arcade template is. For any game,
    `calibrate audit` compares clear rates.
    """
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
