"""A better player must do better, or the clear rate is not measuring difficulty."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from calibrate.check.rates import rate_row, rate_table
from calibrate.check.result import Finding
from calibrate.check.subject import Examined, Skipped, Subject, finding
from calibrate.measure.catalogue import Listing
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series

PROFILES = ("expert", "median", "novice")
# Trials of each profile on each verb. A later round is played only while the order is in doubt.
ROUNDS = (200, 800, 3200)
STANDARD_ERRORS = 2.5


def skill_order(subject: Subject) -> Examined:
    """On each verb, expert beats median and median beats novice, by more than chance."""
    profiles = [profile for profile in PROFILES if subject.has(profile)]
    if len(profiles) < 2:
        raise Skipped(f"the game lists fewer than two of the profiles {', '.join(PROFILES)}")
    findings: list[Finding] = []
    rows, checked = [], set[int]()
    chosen = {listing.number for listing in subject.listings}
    for verb, listings in subject.by_verb(subject.sample).items():
        rates, trials, played = _rates(subject, listings, profiles)
        whole = [listing for listing in subject.catalogue if listing.level.verb == verb]
        # Luck may decide one level of a sound verb, so a few chosen levels cannot fail it.
        if _not_shown(rates, trials) and any(one.number not in chosen for one in whole):
            rates, trials, played = _rates(subject, whole, profiles)
        checked |= played & chosen
        if played:
            rows.append(rate_row(verb, rates.values(), trials))
        findings += [
            finding(
                listings[0],
                f"{better} clears {rates[better]:.0%} and {worse} "
                f"{rates[worse]:.0%} of {trials} trials, so {better} is not shown to be better",
                "the bot bypasses the human model, or luck decides this verb",
                trial=0,
                profile=better,
                of_whole_verb=True,
            )
            for better, worse in _not_shown(rates, trials)
        ]
    table = rate_table("Clear rate by skill", profiles, rows)
    return Examined(checked, findings, figures=[table])


def _rates(
    subject: Subject, listings: Sequence[Listing], profiles: Sequence[str]
) -> tuple[dict[str, float], int, set[int]]:
    """Each profile's rate, its trials, and the levels played: those on which the game works."""
    for wanted in ROUNDS:
        count = math.ceil(wanted / len(listings))
        work = partial(_clears, profiles=profiles, count=count)
        clears = subject.each(f"Comparing skill on {listings[0].level.verb}", work, listings)
        if not (trials := count * len(clears)):
            return {}, 0, set()
        rates = {name: sum(one[name] for one in clears.values()) / trials for name in profiles}
        if not _not_shown(rates, trials):
            break
    return rates, trials, set(clears)


def _clears(
    listing: Listing, sampler: Sampler, profiles: Sequence[str], count: int
) -> dict[str, int]:
    series = {profile: Series.of(listing.deal, Purpose.CHECK, profile) for profile in profiles}
    return {profile: sampler.clears(series[profile], count) for profile in profiles}


def _not_shown(rates: Mapping[str, float], trials: int) -> list[tuple[str, str]]:
    """Pooling levels overstates the variance, so this errs towards playing another round."""

    def margin(better: str, worse: str) -> float:
        variance = sum(rates[name] * (1 - rates[name]) for name in (better, worse)) / trials
        return rates[better] - rates[worse] - STANDARD_ERRORS * math.sqrt(variance)

    return [pair for pair in pairwise(rates) if margin(*pair) <= 0]
