"""`sweep`: one level's clear rate across one knob."""

from functools import partial
from itertools import groupby

import numpy as np
from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.games import Deal, Description, Knob, Lever
from calibrate.measure.catalogue import Listing, catalogue, check_profile, select
from calibrate.measure.estimator import interval
from calibrate.measure.honesty import doubted_levels
from calibrate.measure.runner import Failure, Job, Runner, Workers
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series, check_trials
from calibrate.project.bands import Band
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.table import INTENSITY_DECIMALS, LARGEST_INTENSITY, LARGEST_SALT
from calibrate.tune.search import NUDGES, Axis

INTENSITY = "intensity"
MOST_POINTS = 1000


class Point(BaseModel):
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
    points: list[Point]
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
    table = project.table()
    with Runner(project, workers) as runner:
        game = runner.description
        [listing] = select(catalogue(project, game, table), str(level))
        profile = profile or listing.target.profile
        check_profile(game, profile, "--profile")
        swept = _knob(game, listing, knob)
        values = _values(swept, low, high, points)
        deal = listing.deal if salt is None else listing.deal.model_copy(update={"salt": salt})
        doubted_levels(runner, [listing.level], Purpose.SWEEP)
        measure = partial(
            _point, Series.of(deal, Purpose.SWEEP, profile), swept, listing.band, trials
        )
        jobs = {value: Job(listing.level, partial(measure, value)) for value in values}
        measured = list(runner.run(f"Sweeping {swept.name}", jobs).values())
        shipped = _shipped_value(runner, deal, swept)
    return Sweep(
        level=level,
        verb=listing.level.verb,
        knob=swept.name,
        salt=deal.salt,
        profile=profile,
        band=listing.band,
        shipped=shipped,
        points=measured,
        plateaus=_plateaus(measured),
        failures=runner.failures,
    )


def _is_intensity(knob: Knob) -> bool:
    """A game may have a lever of that name too."""
    return knob.name == INTENSITY and not isinstance(knob, Lever)


def _knob(game: Description, listing: Listing, name: str | None) -> Knob:
    low, high = listing.settings.intensity
    tuned = listing.level.lever or Knob(name=INTENSITY, min=low, max=high)
    if name in (None, tuned.name):
        return tuned
    if "knobs" not in game.capabilities:
        raise InputError(
            f"--knob {name}: the game does not list the `knobs` capability, so it might ignore "
            f"the knob and give a flat sweep. Only `{tuned.name}` can be swept."
        )
    knobs = {knob.name: knob for knob in game.knobs.get(listing.level.verb, ())}
    if name not in knobs:
        raise InputError(
            f"--knob {name}: level {listing.number} ({listing.level.verb}) has no such knob. "
            + suggest(str(name), [tuned.name, *knobs])
        )
    return knobs[name]


def _values(knob: Knob, low: float | None, high: float | None, points: int) -> list[float]:
    # The configured range of intensity limits what ships, not what may be looked at.
    least, most = (0.001, LARGEST_INTENSITY) if _is_intensity(knob) else (knob.min, knob.max)
    low, high = knob.min if low is None else low, knob.max if high is None else high
    if not least <= low <= high <= most:
        raise InputError(
            f"--from {low:g} --to {high:g}: should rise, and stay within {least:g} to {most:g}."
        )
    return sorted({_snapped(knob, float(value)) for value in np.linspace(low, high, points)})


def _snapped(knob: Knob, value: float) -> float:
    if knob.step:
        return Axis.stepped(knob.min, knob.max, knob.step, knob.min).nearest(value)
    return round(value, INTENSITY_DECIMALS) if _is_intensity(knob) else float(f"{value:.5g}")


def _point(
    series: Series, knob: Knob, band: Band, trials: int, value: float, sampler: Sampler
) -> Point:
    def clears_at(value: float) -> int:
        if _is_intensity(knob):
            return sampler.clears(series.model_copy(update={INTENSITY: value}), trials)
        knobs = series.knobs | {knob.name: min(max(value, knob.min), knob.max)}
        return sampler.clears(series.model_copy(update={"knobs": knobs}), trials)

    clears = clears_at(value)
    in_band = not band.miss(clears / trials)
    nudged = () if knob.step else (_snapped(knob, value * nudge) for nudge in NUDGES)
    return Point(
        value=value,
        rate=clears / trials,
        interval=interval(clears, trials),
        trials=trials,
        in_band=in_band,
        on_plateau=in_band and not any(band.miss(clears_at(near) / trials) for near in nudged),
    )


def _plateaus(points: list[Point]) -> list[tuple[float, float]]:
    runs = (list(run) for level, run in groupby(points, lambda point: point.on_plateau) if level)
    return [(run[0].value, run[-1].value) for run in runs]


def _shipped_value(runner: Runner, deal: Deal, knob: Knob) -> float | None:
    if _is_intensity(knob):
        return deal.intensity
    if knob.name in deal.knobs or "inspect" not in runner.description.capabilities:
        return deal.knobs.get(knob.name)
    return runner.game.inspect(deal).knobs.get(knob.name)
