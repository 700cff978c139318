"""`calibrate sweep`."""

import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.options import Jobs, Json, Scheduler
from calibrate.cli.output import columns, exit_with, printable, raise_failures
from calibrate.errors import InputError
from calibrate.phrases import span

if TYPE_CHECKING:
    from calibrate.tune.sweep import Sweep, SweepPoint

log = logging.getLogger(__name__)
BAR_WIDTH = 25


def sweep(
    level: Annotated[int, typer.Argument(metavar="LEVEL", help="The level's number.")],
    knob: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The setting to vary; by default, the one that is tuned."
        ),
    ] = None,
    low: Annotated[float | None, typer.Option("--from", help="The first value.")] = None,
    high: Annotated[float | None, typer.Option("--to", help="The last value.")] = None,
    points: Annotated[int, typer.Option(metavar="N", help="How many values.")] = 23,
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
    """Print and plot one level's clear rate as one setting changes."""
    from calibrate.measure.runner import Workers
    from calibrate.project.folder import Project
    from calibrate.report.level_plots import plot_sweep
    from calibrate.report.theme import save_figure
    from calibrate.tune.sweep import sweep

    project = Project.find()
    result = sweep(
        project,
        level,
        knob=knob,
        low=low,
        high=high,
        points=points,
        trials=trials,
        salt=salt,
        profile=profile,
        workers=Workers(jobs, scheduler, show_progress=True),
    )
    print(result.model_dump_json() if json else _summary(result))
    raise_failures(result.failures)
    name = re.sub(r"\W+", "_", result.knob)
    path = out or project.scratch(f"plots/sweep-{level}-{name}.png")
    try:
        save_figure(plot_sweep(result), path)
    except InputError as error:
        exit_with(error)
    log.info("Saved the plot as %s", path)


def _summary(result: "Sweep") -> str:
    shipped = "" if result.shipped is None else f" It ships at {result.shipped:.12g}."
    plateaus = (
        f"{low:.12g} to {high:.12g}" if low < high else f"{low:.12g}"
        for low, high in result.plateaus
    )
    title = (
        f"Level {result.level} ({result.verb}), layout seed {result.salt}, {result.profile} bot, "
        f"band {result.band}, across {result.knob}.{shipped}"
    )
    table = columns((result.knob, "rate", "95% interval", "", ""), map(_row, result.points))
    stable = f"Stays in band if the value moves by 2%: {', '.join(plateaus) or 'nowhere'}."
    return f"{printable(title)}\n{table}\n{stable}"


def _row(point: "SweepPoint") -> tuple[object, ...]:
    note = "in band, stable" if point.on_plateau else "in band" if point.in_band else ""
    bar = "#" * round(point.rate * BAR_WIDTH)
    return f"{point.value:.12g}", f"{point.rate:.0%}", span(point.interval), bar, note
