"""A forecast in words, for the terminal and for a pull request."""

from collections.abc import Iterator
from math import ceil

from calibrate.cli.output import columns, prose
from calibrate.cli.tune_summary import Section
from calibrate.errors import CalibrateError
from calibrate.forecast.of_tuning import forecast_of_tuning
from calibrate.forecast.result import Forecast, LevelForecast, Predicted
from calibrate.forecast.run import NOT_AN_EXPERIMENT
from calibrate.measure.runner import Workers
from calibrate.phrases import count, figure, share
from calibrate.project.folder import Project
from calibrate.tune.result import Tuning

MOST_LEVELS_LISTED = 20
TOTALS = {
    "finish": "finish the last level",
    "levels": "levels played",
    "attempts": "attempts",
    "minutes": "minutes played",
}


def paragraphs(result: Forecast, in_full: bool) -> Iterator[str]:
    yield prose(_basis(result))
    yield columns(*_totals(result))
    yield from _levels(result, in_full)
    if result.assumptions:
        yield "\n".join(
            ["Assumed, not measured:", *(prose(f"- {one}") for one in result.assumptions)]
        )
    yield from (prose(f"Note: {warning}") for warning in result.warnings)


def pull_request_sections(project: Project, tuning: Tuning, workers: Workers) -> list[Section]:
    """The tune has been done, so a forecast that cannot be made is only a remark."""
    try:
        result = forecast_of_tuning(project, tuning, workers)
    except CalibrateError as error:
        return [Section(f"What this does to players is not shown. {error}")]
    if result is None:
        return []
    notes = [f"Assumed: {one}" for one in result.assumptions]
    notes += [NOT_AN_EXPERIMENT] * (NOT_AN_EXPERIMENT in result.warnings)
    heading = f"What this does to players. {_basis(result)}"
    return [Section(heading, *_totals(result)), Section(" ".join(notes))]


def _basis(result: Forecast) -> str:
    whose = "simulated player" if result.simulated else "player"
    if not result.from_telemetry:
        return (
            "This forecast rests on assumptions, and not on any player's history. Use it to "
            "compare tables, and not as a figure to plan on. In brackets are rough ranges."
        )
    return (
        f"A forecast for new players like the {count(result.cohort, whose)} who began in the data. "
    ) + (
        "Part of it is assumed, as listed below, so in brackets are rough ranges."
        if result.assumptions
        else "In brackets are 95% intervals."
    )


def _totals(result: Forecast) -> tuple[list[str], list[list[str]]]:
    """A table's header and rows."""
    sides = {"before": result.before, "this table": result.totals, "change": result.change}
    shown = {title: side for title, side in sides.items() if side}
    rows = [
        [words, *(_total(getattr(side, name), name, title) for title, side in shown.items())]
        for name, words in TOTALS.items()
        if getattr(result.totals, name)
    ]
    return ["for each who begins", *shown], rows


def _total(found: Predicted | None, name: str, title: str) -> str:
    if found is None:
        return ""
    if title == "change":
        scale, unit = (100, " points") if name == "finish" else (1, "")
        value, low, high = (f"{scale * one:+,.1f}" for one in (found.value, *found.interval))
        return f"{value}{unit} ({low} to {high})"
    if name == "finish":
        return share(found.value, found.interval, 1)
    return f"{figure(found.value)} ({'–'.join(map(figure, found.interval))})"


def _levels(result: Forecast, in_full: bool) -> Iterator[str]:
    every = 1 if in_full else ceil(len(result.levels) / MOST_LEVELS_LISTED)
    shown = result.levels[::-every][::-1]
    yield columns(("level", "reach it", "cohort's rate", "attempts there"), map(_row, shown))
    key = "The cohort's rate is the share of first attempts that would clear if everyone played it."
    if result.before:
        changed = sum(one.changed for one in result.levels)
        key += (
            f" {changed:,} of {count(len(result.levels), 'level')} changed since the earlier table."
        )
    yield prose(key + " --all lists every level." * (every > 1))


def _row(level: LevelForecast) -> list[str]:
    low, high = level.attempts_interval
    cells = [
        share(level.reach, level.reach_interval),
        share(level.cohort_rate, level.cohort_rate_interval),
        f"{level.attempts:.1f} ({low:.1f}–{high:.1f})",
    ]
    if was := level.before:
        earlier = share(was.reach), share(was.cohort_rate), f"{was.attempts:.1f}"
        cells = [f"{cell}, was {then}" for cell, then in zip(cells, earlier, strict=True)]
    return [str(level.level), *cells]
