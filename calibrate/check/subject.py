"""The game under check: its shipped levels, and ways to play them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from calibrate.check.result import Figures, Finding
from calibrate.games import Play, Trials
from calibrate.measure.catalogue import Listing, by_verb
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.measure.worker import Result
from calibrate.project.check_settings import CheckSettings

SAMPLE_TRIALS = 24


class Skipped(Exception):
    """The game, or the project, lacks something that a check needs."""


class Examined(NamedTuple):
    """The levels that one check looked at, and what it saw."""

    levels: Iterable[int]
    findings: Sequence[Finding] = ()
    figures: Sequence[Figures] = ()
    note: str | None = None


@dataclass
class Subject:
    """`listings` are the levels to check, out of the whole `catalogue`."""

    runner: Runner
    catalogue: Sequence[Listing]
    listings: Sequence[Listing]
    settings: CheckSettings

    def can(self, capability: str) -> bool:
        return capability in self.runner.description.capabilities

    def has(self, profile: str) -> bool:
        return profile in self.runner.description.profiles

    def needs(self, *, capability: str | None = None, profile: str | None = None) -> None:
        if capability and not self.can(capability):
            raise Skipped(f"the game does not list the `{capability}` capability")
        if profile and not self.has(profile):
            raise Skipped(f"the game lists no `{profile}` profile")

    @cached_property
    def by_level(self) -> dict[int, Listing]:
        return {listing.number: listing for listing in self.catalogue}

    @cached_property
    def sample(self) -> dict[int, Trials]:
        """The tuning bot's trials on every level that can be played, for checks to share."""
        return self.each("Playing every level", partial(play, count=SAMPLE_TRIALS))

    def each(
        self,
        label: str,
        work: Callable[[Listing, Sampler], Result],
        listings: Iterable[Listing] | None = None,
        *,
        here: bool = False,
    ) -> dict[int, Result]:
        chosen = self.listings if listings is None else listings
        jobs = {one.number: Job(one.level, partial(work, one)) for one in chosen}
        return self.runner.run(label, jobs, here=here)

    def count(self, levels: Iterable[int]) -> dict[str, int]:
        return dict(Counter(self.by_level[level].level.verb for level in sorted(levels)))

    def by_verb(self, results: Mapping[int, Any]) -> dict[str, list[Listing]]:
        """The levels that have a result, by verb."""
        return by_verb(self.by_level[level] for level in results)


def request(listing: Listing, count: int, profile: str | None = None, **extras: Any) -> Play:
    """The shipped deal on the check's own seeds, which are the same for every profile."""
    series = Series.of(listing.deal, Purpose.CHECK, profile or listing.target.profile)
    return series.request(0, count).model_copy(update=extras)


def play(
    listing: Listing, sampler: Sampler, count: int, profile: str | None = None, **extras: Any
) -> Trials:
    return sampler.play_afresh(request(listing, count, profile, **extras))


def finding(
    listing: Listing,
    problem: str,
    likely_cause: str,
    *,
    trial: int | None = None,
    seed: int | None = None,
    profile: str | None = None,
    of_whole_verb: bool = False,
) -> Finding:
    """A finding on one level. `trial` names a seed by its place among the check's own."""
    if trial is not None:
        seed = request(listing, trial + 1).seeds[trial]
    return Finding(
        verb=listing.level.verb,
        of_whole_verb=of_whole_verb,
        level=listing.number,
        intensity=listing.deal.intensity,
        salt=listing.deal.salt,
        knobs=listing.deal.knobs,
        profile=(profile or listing.target.profile) if seed else None,
        seed=seed,
        problem=problem,
        likely_cause=likely_cause,
    )
