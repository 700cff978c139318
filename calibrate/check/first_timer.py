"""Someone with no idea what to do must still see the point of the game, soon and often."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from calibrate.check.result import Figures, Finding
from calibrate.check.subject import Examined, Skipped, Subject, finding, request
from calibrate.errors import GameError
from calibrate.measure.catalogue import Listing
from calibrate.measure.sampler import Sampler
from calibrate.project.check_settings import FirstTimerGate
from calibrate.project.files import suggest

CLUMSY_PROFILE = "clumsy"
SITTINGS = 40
# A sitting lasts for the first wait and this many repeats.
REPEATS = 2
BATCH_TRIALS = 50
MOST_TRIALS = 5000
# A retry is never instant, which also keeps a run of no length from stopping the clock.
RETRY_SECONDS = 0.5


class Sitting(NamedTuple):
    """One first-timer, who retries the level whenever a run ends."""

    first_trial: int
    wait_seconds: float
    longest_gap_seconds: float


class _Observed(NamedTuple):
    sittings: list[Sitting]
    events: set[str]


def first_timer(subject: Subject) -> Examined:
    subject.needs(capability="record", profile=CLUMSY_PROFILE)
    gates = subject.settings.first_timer
    if not any(one.number in gate.levels for gate in gates for one in subject.listings):
        raise Skipped("no [[check.first_timer]] gate in calibrate.toml covers these levels")
    findings: list[Finding] = []
    rows = []
    checked: set[int] = set()
    for gate in gates:
        covered = [listing for listing in subject.listings if listing.number in gate.levels]
        observed = subject.each("Playing clumsily", partial(_observe, gate=gate), covered)
        checked |= observed.keys()
        for level, seen in observed.items():
            findings += _judge(subject.by_level[level], gate, seen)
        if shares := [_share_served(gate, seen.sittings) for seen in observed.values()]:
            rows.append([str(gate.levels), gate.event, f"{min(shares):.0%}", f"{gate.share:.0%}"])
    header = ["levels", "event", "served on the worst level", "needed"]
    table = Figures(title="First-timers", header=header, rows=rows)
    return Examined(checked, findings, figures=[table])


def _is_served(gate: FirstTimerGate, sitting: Sitting) -> bool:
    often_enough = sitting.longest_gap_seconds <= (gate.every_seconds or math.inf)
    return sitting.wait_seconds <= gate.within_seconds and often_enough


def _share_served(gate: FirstTimerGate, sittings: list[Sitting]) -> float:
    return sum(_is_served(gate, sitting) for sitting in sittings) / len(sittings)


def _judge(listing: Listing, gate: FirstTimerGate, seen: _Observed) -> Iterator[Finding]:
    if _share_served(gate, seen.sittings) >= gate.share:
        return
    failed = [sitting for sitting in seen.sittings if not _is_served(gate, sitting)]
    late = sum(sitting.wait_seconds > gate.within_seconds for sitting in failed)
    problem = (
        f"of {len(seen.sittings)} first-timers, "
        f"{late} see no `{gate.event}` within {gate.within_seconds:g} s"
    )
    if len(failed) > late:
        problem += f", and {len(failed) - late} later go over {gate.every_seconds:g} s without one"
    cause = "the event takes skill that a first-timer does not have"
    if seen.events and gate.event not in seen.events:
        cause += f", or is misnamed. {suggest(gate.event, sorted(seen.events))}".removesuffix(".")
    yield finding(listing, problem, cause, trial=failed[0].first_trial, profile=CLUMSY_PROFILE)


def _observe(listing: Listing, sampler: Sampler, gate: FirstTimerGate) -> _Observed:
    length_seconds = gate.within_seconds + REPEATS * (gate.every_seconds or 0)
    observed = _Observed([], set())
    first_trial, clock = 0, 0.0
    moments: list[float] = []
    for trial, (seconds, events) in enumerate(_runs(listing, sampler)):
        observed.events.update(name for name, _ in events)
        moments += sorted(clock + moment for name, moment in events if name == gate.event)
        clock += seconds + RETRY_SECONDS
        if clock >= length_seconds:
            marks = [*(moment for moment in moments if moment <= length_seconds), length_seconds]
            gap = max((later - earlier for earlier, later in pairwise(marks)), default=0)
            observed.sittings.append(Sitting(first_trial, min(moments, default=math.inf), gap))
            if len(observed.sittings) == SITTINGS:
                break
            first_trial, clock, moments = trial + 1, 0.0, []
    return observed


def _runs(listing: Listing, sampler: Sampler) -> Iterator[tuple[float, list[tuple[str, float]]]]:
    """Each clumsy run's length and events, played a batch at a time as they are needed."""
    whole = request(listing, MOST_TRIALS, CLUMSY_PROFILE, record=True)
    for start in range(0, MOST_TRIALS, BATCH_TRIALS):
        seeds = whole.seeds[start : start + BATCH_TRIALS]
        trials = sampler.play_afresh(whole.model_copy(update={"seeds": seeds}))
        if trials.seconds is None or trials.events is None:
            raise GameError(
                f"Level {listing.number}: the first-timer gate needs `seconds` and `events` in "
                "the reply to a recorded `play`."
            )
        for seconds, events in zip(trials.seconds, trials.events, strict=True):
            yield seconds, [(event.name, event.seconds) for event in events]
