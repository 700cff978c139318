"""Measure the table as it ships, on seeds that tuning never uses."""

import statistics
from collections import Counter
from functools import partial
from typing import Literal, get_args

from pydantic import BaseModel, computed_field

from calibrate.games import Deal, Trials
from calibrate.measure.catalogue import Listing, by_verb, catalogue, select, stale_levels
from calibrate.measure.estimator import Verdict, interval
from calibrate.measure.guards import Guards
from calibrate.measure.honesty import doubted_levels
from calibrate.measure.runner import Failure, Job, Runner, Workers
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series, check_trials
from calibrate.project.bands import Band
from calibrate.project.corrections import read_corrections
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet

FAR_OUT = 0.10


class LevelVerdict(BaseModel):
    """`seconds` is the median length of a clear; `excuse` is the ledger's reason for a miss."""

    level: int
    verb: str
    verdict: Verdict
    rate: float
    interval: tuple[float, float]
    trials: int
    band: Band
    intensity: float
    salt: int
    knobs: dict[str, int | float]
    profile: str
    fingerprint: str | None
    outcomes: dict[str, int]
    lost_seed: int | None
    seconds: float | None
    seconds_band: tuple[float, float] | None
    duration: Literal["too_short", "too_long"] | None
    excuse: str | None

    @property
    def is_out(self) -> bool:
        return self.verdict in ("too_easy", "too_hard")

    @property
    def deal(self) -> Deal:
        return Deal(level=self.level, intensity=self.intensity, salt=self.salt, knobs=self.knobs)


class Verification(BaseModel):
    """`locked` are the levels that `tune` leaves alone, however stale they are."""

    game: str
    width: int | float | None
    has_table: bool
    levels: list[LevelVerdict]
    stale: dict[str, list[int]]
    locked: list[int] = []
    warnings: list[str] = []
    failures: list[Failure]
    trials_played: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> dict[str, int]:
        verdicts = Counter(level.verdict for level in self.levels)
        return {verdict: verdicts[verdict] for verdict in get_args(Verdict)}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def far_out(self) -> list[int]:
        """Levels that read more than ten points outside their band."""
        return [one.level for one in self.levels if abs(one.band.miss(one.rate)) > FAR_OUT]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unexcused(self) -> list[int]:
        """Levels out of band that the ledger does not list."""
        return [one.level for one in self.levels if one.is_out and not one.excuse]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def needlessly_excused(self) -> list[int]:
        """Levels that the ledger lists, though they are in band."""
        return [one.level for one in self.levels if one.verdict == "in_band" and one.excuse]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not (self.unexcused or self.needlessly_excused or self.failures)


def verify(
    project: Project,
    *,
    levels: LevelSet | str | None = None,
    trials: int | None = None,
    workers: Workers | None = None,
) -> Verification:
    """Give each level a verdict. `trials` fixes the count, which otherwise grows as needed."""
    if trials is not None:
        check_trials(trials)
    table = project.table()
    with Runner(project, workers) as runner:
        listings = catalogue(project, runner.description, table)
        chosen = select(listings, levels)
        doubted = doubted_levels(runner, (one.level for one in chosen), Purpose.VERIFY)
        jobs = {listing.number: verify_job(project, listing, trials) for listing in chosen}
        # A width belongs to a builder, so one level of each verb will show a wrong one.
        guards = Guards.of(runner.description)
        for one, *_ in by_verb(chosen).values():
            work = partial(_at_design_width, guards, one.deal, jobs[one.number])
            jobs[one.number] = Job(one.level, work)
        verdicts = runner.run("Verifying", jobs)
    stale = stale_levels(chosen, doubted)
    if table and (gone := table.by_level().keys() - {listing.number for listing in listings}):
        stale["no longer in the game"] = sorted(gone)
    result = Verification(
        game=runner.description.name,
        width=runner.description.design_width,
        has_table=table is not None,
        levels=list(verdicts.values()),
        stale=stale if table else {},
        locked=[listing.number for listing in chosen if listing.locked],
        warnings=read_corrections(project).warnings(),
        failures=runner.failures,
        trials_played=runner.played,
    )
    project.save_result("verify", result)
    return result


def _at_design_width(
    guards: Guards, deal: Deal, job: Job[LevelVerdict], sampler: Sampler
) -> LevelVerdict:
    guards.built_at_design_width(sampler, deal)
    return job.work(sampler)


def verify_job(project: Project, listing: Listing, trials: int | None) -> Job[LevelVerdict]:
    seconds_band = project.bands.seconds_at(listing.number)
    excuse = project.config.ledger.reason_to_miss(listing.number)
    return Job(listing.level, partial(_verify_level, listing, trials, seconds_band, excuse))


def _verify_level(
    listing: Listing,
    count: int | None,
    seconds_band: tuple[float, float] | None,
    excuse: str | None,
    sampler: Sampler,
) -> LevelVerdict:
    series = Series.of(listing.deal, Purpose.VERIFY, listing.target.profile)
    found = sampler.estimate(series, listing.band, count)
    trials = sampler.trials(series, found.trials)
    lost = next((i for i, outcome in enumerate(trials.outcomes) if outcome != "cleared"), None)
    seconds = _seconds_of_clears(trials)
    return LevelVerdict(
        level=listing.number,
        verb=listing.level.verb,
        verdict=found.verdict,
        rate=found.rate,
        interval=found.interval,
        trials=found.trials,
        band=listing.band,
        intensity=series.intensity,
        salt=series.salt,
        knobs=series.knobs,
        profile=series.profile,
        fingerprint=listing.level.fingerprint,
        outcomes=dict(Counter(trials.outcomes)),
        lost_seed=None if lost is None else series.seeds(lost, lost + 1)[0],
        seconds=statistics.median(seconds) if seconds else None,
        seconds_band=seconds_band,
        duration=_duration(seconds, seconds_band),
        excuse=excuse,
    )


def _seconds_of_clears(trials: Trials) -> list[float]:
    timed = zip(trials.outcomes, trials.seconds or [], strict=False)
    return [seconds for outcome, seconds in timed if outcome == "cleared"]


def _duration(
    seconds: list[float], band: tuple[float, float] | None
) -> Literal["too_short", "too_long"] | None:
    """A sign test: the median has left the band when clearly over half of the clears have."""
    if not (seconds and band):
        return None
    if interval(sum(one < band[0] for one in seconds), len(seconds))[0] > 0.5:
        return "too_short"
    if interval(sum(one > band[1] for one in seconds), len(seconds))[0] > 0.5:
        return "too_long"
    return None
