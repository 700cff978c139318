"""`players`: read the telemetry, follow each player, and say what the data cannot tell."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from calibrate.audit.source import TelemetrySource
from calibrate.errors import InputError
from calibrate.players.change import compare_sides
from calibrate.players.counted import count_levels
from calibrate.players.limits import doubts_of, limits_of
from calibrate.players.modelled import losses, skill_spread, with_histories
from calibrate.players.result import Players
from calibrate.players.sides import Sides
from calibrate.population import Population
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet, chosen_levels
from calibrate.telemetry import ReadOptions
from calibrate.telemetry.game_columns import USUAL_METRICS
from calibrate.telemetry.names import as_level, matching_levels

MOST_COSTLIEST = 5


def players(
    project: Project | None,
    files: Sequence[Path | str] = (),
    *,
    table: Path | str | None = None,
    levels: LevelSet | str | None = None,
    reading: ReadOptions | None = None,
    compare: str | None = None,
    quit_after_days: float | None = None,
) -> Players:
    """Describe the players in `files`, or else in the project's telemetry/. No game is run.

    `levels` chooses what is listed. All are fitted, since the early ones show who was left.
    """
    check_quit_after_days(quit_after_days)
    if project is None and table:
        raise InputError("--table needs a project. Go to the folder that has calibrate.toml.")
    chosen, sides = chosen_levels(levels), Sides.parse(compare) if compare is not None else None
    metrics = {*USUAL_METRICS, *(one.metric for one in (project.bands.target if project else ()))}
    reading = reading or ReadOptions.of(project)
    source = TelemetrySource.of(project, files, _of_every_level(reading, sides), table, None)
    telemetry = source.read(None, metrics, project.table() if project else None)
    counted = {level.level: level for level in count_levels(telemetry)}
    listed = {one for one in counted if chosen is None or (isinstance(one, int) and one in chosen)}
    if reading.level_names:
        listed &= {*map(as_level, matching_levels(reading.level_names, [*map(str, counted)]))}
    if not listed:
        which = f"any of the levels {chosen}" if chosen else "a level"
        raise InputError(f"{', '.join(telemetry.report.files)}: no attempt is on {which}.")
    population = Population.of(telemetry.attempts, quit_after_days)
    report = telemetry.report
    report.doubt = report.doubt or next(doubts_of(population), None)
    result = Players(
        simulated=report.simulated,
        rows=report,
        levels=list(counted.values()),
        warnings=[*report.warnings, *map(str, report.unknown)],
    )
    result.warnings += limits_of(population, telemetry.attempts)
    if population:
        histories, activity = population.histories, population.activity
        lost = [one for one in losses(population) if one.level in listed]
        figures = {
            "players": histories.player_count,
            "beginners": int(histories.is_beginner.sum()),
            "still_playing": activity.still_playing,
            "quit_after_days": activity.quit_after_days,
            "skill": skill_spread(population),
            "levels": with_histories(counted, population),
            "costliest": lost[:MOST_COSTLIEST],
            "leaks": [one for one in lost if one.cause == "leak"],
        }
        result = Players(**dict(result) | figures)
    result.levels = [one for one in result.levels if one.level in listed]
    if sides:
        result.change, notes = compare_sides(telemetry.attempts, sides, population, listed)
        result.warnings += notes
    if project and len(listed) == len(counted):
        project.save_result("players", result)
    return result


def _of_every_level(reading: ReadOptions, sides: Sides | None) -> ReadOptions:
    accept = (*reading.settings.accept, *(sides.expected_signs if sides else ()))
    settings = reading.settings.model_copy(update={"accept": accept})
    return replace(reading, settings=settings, level_names=())


def check_quit_after_days(days: float | None) -> None:
    if days is not None and not (0 < days < math.inf):
        raise InputError(f"--quit-after-days: should be a number of days above 0, not {days}.")
