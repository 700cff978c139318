"""`sweep`: one level's clear rate across one knob."""

from functools import partial
from itertools import groupby

import numpy as np
from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.games import Deal, Description
from calibrate.measure.cache_validation import validate_cache
from calibrate.measure.runner import Failure, Job, Runner, Workers
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series, check_trials
from calibrate.plan import LevelPlan, LeverPlan, resolve
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.table import INTENSITY_DECIMALS, LARGEST_SALT
from calibrate.stats.band import Band
from calibrate.stats.estimator import interval
from calibrate.tune.level import grid_of
from calibrate.tune.search import NUDGES

MOST_POINTS = 1000


class SweepPoint(BaseModel):
    """On a plateau, the rate reads in band here and 2% to either side."""

    value: int | float
    rate: float
    interval: tuple[float, float]
    trials: int
    in_band: bool
    on_plateau: bool


class Sweep(BaseModel):
    """`shipped` is the knob's value in the level as it ships, where the game says."""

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


def sweep(
    project: Project,
    level: int,
    *,
    knob: str | None = None,
    low: float | None = None,
    high: float | None = None,
    points: int = 23,
    trials: int = 200,
    salt: int | None = None,
    profile: str | None = None,
    workers: Workers | None = None,
) -> Sweep:
    """Vary one knob of the shipped deal: by default, the one that the tuner moves."""
    check_trials(trials)
    if not 2 <= points <= MOST_POINTS:
        raise InputError(f"--points: should be from 2 to {MOST_POINTS}, not {points}.")
    if salt is not None and not 0 <= salt <= LARGEST_SALT:
        raise InputError(f"--salt: should be from 0 to {LARGEST_SALT}, not {salt}.")
    with Runner(project, workers) as runner:
        plan = resolve(project, runner.description)
        planned = plan.level(level)
        profile = profile or planned.profile
        plan.check_profile(profile, "--profile")
        lever = _lever(plan.game, planned, knob)
        values = _values(lever, low, high, points)
        deal = planned.deal if salt is None else planned.deal.model_copy(update={"salt": salt})
        validate_cache(runner, [planned.spec], Purpose.SWEEP)
        measure = partial(_point, deal, profile, lever, planned.band, trials)
        jobs = {value: Job(planned.spec, partial(measure, value)) for value in values}
        measured = list(runner.run(f"Sweeping {lever.name}", jobs).values())
        shipped: float | None = planned.value
        if lever != planned.lever:
            can_inspect = "inspect" in plan.game.capabilities
            shipped = runner.game.inspect(deal).knobs.get(lever.name) if can_inspect else None
    return Sweep(
        level=level,
        verb=planned.verb,
        knob=lever.name,
        salt=deal.salt,
        profile=profile,
        band=planned.band,
        shipped=shipped,
        points=measured,
        plateaus=_plateaus(measured),
        failures=runner.failures,
    )


def _lever(game: Description, level: LevelPlan, name: str | None) -> LeverPlan:
    tuned = level.lever
    if name in (None, tuned.name):
        return tuned
    if "knobs" not in game.capabilities:
        raise InputError(
            f"--knob {name}: the game does not list `knobs` among its `capabilities`, so it might "
            f"ignore that setting and give a flat sweep. Only `{tuned.name}` can be swept."
        )
    knobs = {knob.name: knob for knob in game.knobs.get(level.verb, ())}
    if name not in knobs:
        raise InputError(
            f"--knob {name}: level {level.number} ({level.verb}) has no such setting. "
            + suggest(str(name), [tuned.name, *knobs])
        )
    return LeverPlan.of_knob(knobs[name])


def _values(lever: LeverPlan, low: float | None, high: float | None, points: int) -> list[float]:
    least, most = lever.limits
    low, high = lever.span[0] if low is None else low, lever.span[1] if high is None else high
    if not least <= low <= high <= most:
        raise InputError(
            f"--from {low:g} --to {high:g}: should rise, and stay within {least:g} to {most:g}."
        )
    return sorted({_snapped(lever, float(value)) for value in np.linspace(low, high, points)})


def _snapped(lever: LeverPlan, value: float) -> float:
    if lever.step:
        return grid_of(lever).nearest(value)
    return float(f"{value:.5g}") if lever.in_knobs else round(value, INTENSITY_DECIMALS)


def _point(
    deal: Deal,
    profile: str,
    lever: LeverPlan,
    band: Band,
    trials: int,
    value: float,
    sampler: Sampler,
) -> SweepPoint:
    def clears_at(value: float) -> int:
        moved = lever.set_in(deal, min(max(value, lever.limits[0]), lever.limits[1]))
        return sampler.hits(Series.of(moved, Purpose.SWEEP, profile), trials)

    clears = clears_at(value)
    in_band = not band.miss(clears / trials)
    nudged = () if lever.step else (_snapped(lever, value * nudge) for nudge in NUDGES)
    return SweepPoint(
        value=value,
        rate=clears / trials,
        interval=interval(clears, trials),
        trials=trials,
        in_band=in_band,
        on_plateau=in_band and not any(band.miss(clears_at(near) / trials) for near in nudged),
    )


def _plateaus(points: list[SweepPoint]) -> list[tuple[float, float]]:
    runs = (list(run) for level, run in groupby(points, lambda point: point.on_plateau) if level)
    return [(run[0].value, run[-1].value) for run in runs]
