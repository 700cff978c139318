"""`sweep`: one level's clear rate and medians, across one setting or a map of two."""

import math
from datetime import datetime
from itertools import groupby
from operator import attrgetter

import numpy as np
from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.games import Deal, Description
from calibrate.measure.cache_validation import validate_cache
from calibrate.measure.runner import Failure, Runner, Workers
from calibrate.measure.series import Purpose, check_trials
from calibrate.plan import LevelPlan, LeverPlan, resolve
from calibrate.project.bands import Runs
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.table import LARGEST_SALT, TunedFor
from calibrate.stats.band import Band
from calibrate.tune.sweep_points import SweepAxis, SweepGrid, SweepPoint, measure, snapped

MOST_POINTS = 1000
MOST_MAP_POINTS = 2500
# The report draws each one, which takes time and room.
MOST_SAVED = 20


class SweepTarget(BaseModel):
    metric: str
    of: Runs
    range: tuple[float, float]


class Sweep(BaseModel):
    """`shipped` is the knob's value in the level as it ships, where the game says.

    `by` is the second setting of a map, and `held` has the levers that were not swept.
    `read_from_one_batch` names a limit whose values were not played one by one.
    """

    level: int
    verb: str
    knob: str
    salt: int
    profile: str
    band: Band
    shipped: int | float | None
    points: list[SweepPoint]
    plateaus: list[tuple[int | float, int | float]]
    failures: list[Failure]
    by: str | None = None
    by_shipped: int | float | None = None
    held: dict[str, int | float] = {}
    targets: list[SweepTarget] = []
    read_from_one_batch: str | None = None
    seconds_are_estimates: bool = False

    def ships_at(self, point: SweepPoint) -> bool:
        return (point.value, point.by_value) == (self.shipped, self.by_shipped)


class SavedSweep(BaseModel):
    """`deal` and `tuned_for` are the level as it shipped when it was swept."""

    sweep: Sweep
    deal: Deal
    tuned_for: TunedFor
    played_on: datetime

    def is_of(self, level: LevelPlan | None) -> bool:
        return level is not None and (level.deal, level.tuned_for) == (self.deal, self.tuned_for)


class SavedSweeps(BaseModel):
    """The latest sweeps, newest first, kept for the report."""

    sweeps: list[SavedSweep] = []


def sweep(
    project: Project,
    level: int,
    *,
    knob: str | None = None,
    low: float | None = None,
    high: float | None = None,
    points: int = 23,
    by: str | None = None,
    by_low: float | None = None,
    by_high: float | None = None,
    by_points: int = 10,
    trials: int = 200,
    salt: int | None = None,
    profile: str | None = None,
    workers: Workers | None = None,
) -> Sweep:
    """Vary one knob of the shipped deal, by default its first lever. `by` varies a second too."""
    check_trials(trials)
    for count in (points, by_points):
        if not 2 <= count <= MOST_POINTS:
            raise InputError(f"--points: should be from 2 to {MOST_POINTS}, not {count}.")
    if salt is not None and not 0 <= salt <= LARGEST_SALT:
        raise InputError(f"--salt: should be from 0 to {LARGEST_SALT}, not {salt}.")
    if by is None and (by_low, by_high) != (None, None):
        raise InputError("`by_low` and `by_high` need a second setting. Name it in `by`.")
    with Runner(project, workers) as runner:
        plan = resolve(project, runner.description)
        planned = plan.level(level)
        profile = profile or planned.profile
        plan.check_profile(profile, "--profile")
        deal = planned.deal if salt is None else planned.deal.model_copy(update={"salt": salt})
        axes = [_axis(runner, planned, deal, knob, (low, high), points)]
        if by is not None:
            axes.append(_axis(runner, planned, deal, by, (by_low, by_high), by_points))
            _check_map(*axes)
        validate_cache(runner, [planned.spec], Purpose.SWEEP)
        measured, limit = measure(runner, SweepGrid(planned, deal, profile, trials, axes))
    swept = [axis.lever.name for axis in axes]
    result = Sweep(
        level=level,
        verb=planned.verb,
        knob=swept[0],
        salt=deal.salt,
        profile=profile,
        band=planned.band,
        shipped=axes[0].shipped,
        points=measured,
        plateaus=_plateaus(measured) if by is None else [],
        failures=runner.failures,
        by=by,
        by_shipped=None if by is None else axes[1].shipped,
        held={name: value for name, value in deal.knobs.items() if name not in swept},
        targets=[
            SweepTarget(metric=one.metric.name, of=one.metric.of, range=one.range)
            for one in planned.targets
        ],
        read_from_one_batch=limit,
        seconds_are_estimates=plan.game.seconds_are_estimates,
    )
    if not result.failures:
        _save(project, planned, result)
    return result


def _save(project: Project, level: LevelPlan, result: Sweep) -> None:
    """It replaces an earlier sweep of the same settings, layout and bot."""
    subject = attrgetter("level", "knob", "by", "salt", "profile")
    earlier = project.saved_result("sweeps", SavedSweeps) or SavedSweeps()
    others = (one for one in earlier.sweeps if subject(one.sweep) != subject(result))
    now = datetime.now().astimezone()
    latest = SavedSweep(sweep=result, deal=level.deal, tuned_for=level.tuned_for, played_on=now)
    project.save_result("sweeps", SavedSweeps(sweeps=[latest, *others][:MOST_SAVED]))


def _axis(
    runner: Runner,
    level: LevelPlan,
    deal: Deal,
    name: str | None,
    ends: tuple[float | None, float | None],
    points: int,
) -> SweepAxis:
    lever = _lever(runner.description, level, name)
    least, most = lever.limits
    low, high = (own if end is None else end for end, own in zip(ends, lever.span, strict=True))
    if not least <= low <= high <= most:
        raise InputError(
            f"--from {low:g} --to {high:g}: should rise, and stay within {least:g} to {most:g}, "
            f"the range of `{lever.name}`."
        )
    values = {snapped(lever, float(value)) for value in np.linspace(low, high, points)}
    shipped = None
    if lever in level.levers:
        shipped = lever.value_in(deal)
    elif "inspect" in runner.description.capabilities:
        shipped = runner.game.inspect(deal).knobs.get(lever.name)
    return SweepAxis(lever, sorted(values if shipped is None else values | {shipped}), shipped)


def _lever(game: Description, level: LevelPlan, name: str | None) -> LeverPlan:
    tuned = {lever.name: lever for lever in level.levers}
    if name is None or name in tuned:
        return level.levers[0] if name is None else tuned[name]
    if "knobs" not in game.capabilities:
        raise InputError(
            f"--knob {name}: only {', '.join(f'`{one}`' for one in tuned)} can be swept. The game "
            "does not list `knobs` among its `capabilities`, so it might ignore any other setting "
            "and give a flat sweep."
        )
    knobs = {knob.name: knob for knob in game.knobs.get(level.verb, ())}
    if name not in knobs:
        raise InputError(
            f"--knob {name}: level {level.number} ({level.verb}) has no such setting. "
            + suggest(name, [*tuned, *knobs])
        )
    return LeverPlan.of_knob(knobs[name])


def _check_map(first: SweepAxis, second: SweepAxis) -> None:
    if first.lever.name == second.lever.name:
        raise InputError(f"--knob: a map needs two settings, not `{first.lever.name}` twice.")
    if (size := math.prod(len(axis.values) for axis in (first, second))) > MOST_MAP_POINTS:
        raise InputError(
            f"--points: that makes a map of {size:,} points, and the limit is {MOST_MAP_POINTS:,}."
        )


def _plateaus(points: list[SweepPoint]) -> list[tuple[float, float]]:
    runs = (list(run) for level, run in groupby(points, lambda point: point.on_plateau) if level)
    return [(run[0].value, run[-1].value) for run in runs]
