"""`calibrate sweep`."""

import logging
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from calibrate.cli.options import Jobs, Json, Scheduler
from calibrate.cli.output import exit_with, raise_failures
from calibrate.errors import InputError

log = logging.getLogger(__name__)


def sweep(
    level: Annotated[int, typer.Argument(metavar="LEVEL", help="The level's number.")],
    knob: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="The setting to vary; by default, the first that is tuned. Twice for a map.",
        ),
    ] = None,
    low: Annotated[
        list[float] | None, typer.Option("--from", help="The first value, once for each --knob.")
    ] = None,
    high: Annotated[
        list[float] | None, typer.Option("--to", help="The last value, once for each --knob.")
    ] = None,
    points: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="How many values: 23, and 10 of a second setting."),
    ] = None,
    trials: Annotated[int, typer.Option(metavar="N", help="Trials at each value.")] = 200,
    salt: Annotated[
        int | None, typer.Option(help="Another layout seed than the one that ships.")
    ] = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another bot, such as novice.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to save the plot: PNG, SVG or PDF.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Print and plot one level's clear rate and targets as one setting changes, or two."""
    from calibrate.cli.sweep_summary import summary
    from calibrate.measure.runner import Workers
    from calibrate.project.folder import Project
    from calibrate.report.sweep_plots import plot_sweep
    from calibrate.report.theme import save_figure
    from calibrate.tune.sweep import sweep

    project = Project.find()
    result = sweep(
        project,
        level,
        **_ranges(knob or [], low or [], high or [], points or []),
        trials=trials,
        salt=salt,
        profile=profile,
        workers=Workers(jobs, scheduler, show_progress=True),
    )
    print(result.model_dump_json() if json else summary(result))
    raise_failures(result.failures)
    name = "-".join(re.sub(r"\W+", "_", one) for one in (result.knob, result.by) if one)
    path = out or project.scratch(f"plots/sweep-{level}-{name}.png")
    try:
        save_figure(plot_sweep(result), path)
    except InputError as error:
        exit_with(error)
    log.info("Saved the plot as %s", path)


def _ranges(
    knobs: list[str], lows: list[float], highs: list[float], points: list[int]
) -> dict[str, Any]:
    """The options that may be given twice, by the names that the API has for them."""
    if len(knobs) > 2:
        raise InputError(f"--knob: a sweep varies one setting or two, not {len(knobs)}.")
    swept = len(knobs) or 1
    points = points * swept if len(points) == 1 else points
    for option, values in (("--from", lows), ("--to", highs), ("--points", points)):
        if len(values) not in (0, swept):
            raise InputError(
                f"{option}: give it once for each --knob, in the same order, or leave it out."
            )
    given: dict[tuple[str, str], list[Any]] = {
        ("knob", "by"): knobs,
        ("low", "by_low"): lows,
        ("high", "by_high"): highs,
        ("points", "by_points"): points,
    }
    return {name: one for names in given for name, one in zip(names, given[names], strict=False)}
