"""Someone with no idea what to do must still see the point of the game, soon and often."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from calibrate.check.context import CheckContext, CheckOutput, CheckSkipped, finding, request
from calibrate.check.result import Figures, Finding
from calibrate.errors import GameError
from calibrate.measure.sampler import Sampler
from calibrate.plan import LevelPlan
from calibrate.project.check_settings import FirstTimerGate
from calibrate.project.files import suggest

CLUMSY_PROFILE = "clumsy"
SESSIONS = 40
# A session lasts for the first wait and this many repeats.
REPEATS = 2
BATCH_TRIALS = 50
MOST_TRIALS = 5000
# A retry is never instant, which also keeps a run of no length from stopping the clock.
RETRY_SECONDS = 0.5


class FirstSession(NamedTuple):
    """One first-timer, who retries the level whenever a run ends."""

    first_trial: int
    wait_seconds: float
    longest_gap_seconds: float


class _FirstSessions(NamedTuple):
    sessions: list[FirstSession]
    events: set[str]


def first_timer(context: CheckContext) -> CheckOutput:
    context.needs(capability="record", profile=CLUMSY_PROFILE)
    gates = context.settings.first_timer
    if not any(one.number in gate.levels for gate in gates for one in context.levels):
        raise CheckSkipped("no [[check.first_timer]] gate in calibrate.toml covers these levels")
    findings: list[Finding] = []
    rows = []
    checked: set[int] = set()
    for gate in gates:
        covered = [level for level in context.levels if level.number in gate.levels]
        observed = context.each("Playing clumsily", partial(_observe, gate=gate), covered)
        checked |= observed.keys()
        for number, seen in observed.items():
            findings += _judge(context.plan.by_level[number], gate, seen)
        if shares := [_share_served(gate, seen.sessions) for seen in observed.values()]:
            rows.append([str(gate.levels), gate.event, f"{min(shares):.0%}", f"{gate.share:.0%}"])
    header = ["levels", "event", "served on the worst level", "needed"]
    table = Figures(title="First-timers", header=header, rows=rows)
    return CheckOutput(checked, findings, figures=[table])


def _is_served(gate: FirstTimerGate, session: FirstSession) -> bool:
    often_enough = session.longest_gap_seconds <= (gate.every_seconds or math.inf)
    return session.wait_seconds <= gate.within_seconds and often_enough


def _share_served(gate: FirstTimerGate, sessions: list[FirstSession]) -> float:
    return sum(_is_served(gate, session) for session in sessions) / len(sessions)


def _judge(level: LevelPlan, gate: FirstTimerGate, seen: _FirstSessions) -> Iterator[Finding]:
    if _share_served(gate, seen.sessions) >= gate.share:
        return
    failed = [session for session in seen.sessions if not _is_served(gate, session)]
    late = sum(session.wait_seconds > gate.within_seconds for session in failed)
    problem = (
        f"of {len(seen.sessions)} first-timers, "
        f"{late} see no `{gate.event}` within {gate.within_seconds:g} s"
    )
    if len(failed) > late:
        problem += f", and {len(failed) - late} later go over {gate.every_seconds:g} s without one"
    cause = "the event takes skill that a first-timer does not have"
    if seen.events and gate.event not in seen.events:
        cause += f", or is misnamed. {suggest(gate.event, sorted(seen.events))}".removesuffix(".")
    yield finding(level, problem, cause, trial=failed[0].first_trial, profile=CLUMSY_PROFILE)


def _observe(level: LevelPlan, sampler: Sampler, gate: FirstTimerGate) -> _FirstSessions:
    length_seconds = gate.within_seconds + REPEATS * (gate.every_seconds or 0)
    observed = _FirstSessions([], set())
    first_trial, clock = 0, 0.0
    moments: list[float] = []
    for trial, (seconds, events) in enumerate(_runs(level, sampler)):
        observed.events.update(name for name, _ in events)
        moments += sorted(clock + moment for name, moment in events if name == gate.event)
        clock += seconds + RETRY_SECONDS
        if clock >= length_seconds:
            marks = [*(moment for moment in moments if moment <= length_seconds), length_seconds]
            gap = max((later - earlier for earlier, later in pairwise(marks)), default=0)
            observed.sessions.append(FirstSession(first_trial, min(moments, default=math.inf), gap))
            if len(observed.sessions) == SESSIONS:
                break
            first_trial, clock, moments = trial + 1, 0.0, []
    return observed


def _runs(level: LevelPlan, sampler: Sampler) -> Iterator[tuple[float, list[tuple[str, float]]]]:
    """Each clumsy run's length and events, played a batch at a time as they are needed."""
    whole = request(level, MOST_TRIALS, CLUMSY_PROFILE, record=True)
    for start in range(0, MOST_TRIALS, BATCH_TRIALS):
        seeds = whole.seeds[start : start + BATCH_TRIALS]
        trials = sampler.play_afresh(whole.model_copy(update={"seeds": seeds}))
        if trials.seconds is None or trials.events is None:
            raise GameError(
                f"Level {level.number}: the first-timer gate needs `seconds` and `events` in "
                "the reply to a recorded `play`."
            )
        for seconds, events in zip(trials.seconds, trials.events, strict=True):
            yield seconds, [(event.name, event.seconds) for event in events]
