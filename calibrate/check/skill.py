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
    for verb, listings in subject.by_verb(subject.sample).items():
        for wanted in ROUNDS:
            count = math.ceil(wanted / len(listings))
            work = partial(_clears, profiles=profiles, count=count)
            clears = subject.each(f"Comparing skill on {verb}", work, listings)
            trials = max(1, count * len(clears))
            rates = {name: sum(one[name] for one in clears.values()) / trials for name in profiles}
            # Levels on which the game fails are reported as that, and prove nothing here.
            if not (unordered := _not_shown(rates, trials) if clears else []):
                break
        checked |= clears.keys()
        if clears:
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
            for better, worse in unordered
        ]
    table = rate_table("Clear rate by skill", profiles, rows)
    return Examined(checked, findings, figures=[table])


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
