"""One attempt at a level, and the one function that moves it on by a tick."""

from collections.abc import Callable
from typing import Literal, TypeVar, get_args

from calibrate.kit.records import Record, compiled

LevelT = TypeVar("LevelT")
StateT = TypeVar("StateT")

TICKS_A_SECOND = 60
TICK_SECONDS = 1 / TICKS_A_SECOND

Outcome = Literal["cleared", "died", "stalled", "stuck"]
RUNNING, CLEARED, DIED, STALLED, STUCK = range(5)
OUTCOMES: dict[int, Outcome] = dict(enumerate(get_args(Outcome), CLEARED))
TAP, HOLD, SWIPE, DRAG = range(4)


class Touch(Record):
    """The input of one tick. What it means depends on the verb's gesture.

    TAP: `press` for one tick, at `x`, `y`. SWIPE: `press` for one tick, towards `x`, `y`, which
    is about 1 long. HOLD: `press` while the finger is down. DRAG: the same, at `x`, `y`.
    """

    press: bool
    x: float
    y: float


class Run(Record):
    """What the kit keeps of an attempt. Rules read `seconds` and may set `progress`, 0 to 1."""

    tick: int
    seconds: float
    progress: float
    outcome: int
    cause: int
    ended_by_input: bool
    events: int  # one bit for each event of this tick


@compiled
def die(run: Run, cause: int) -> None:
    """Lose to a member of the verb's Kind. The first ending of a run stands."""
    if run.outcome == RUNNING:
        run.outcome, run.cause = DIED, cause


@compiled
def clear(run: Run) -> None:
    if run.outcome == RUNNING:
        run.outcome, run.progress = CLEARED, 1.0


@compiled
def announce(run: Run, event: int) -> None:
    """Let the player see an event, given by its place in the verb's `events`."""
    run.events |= 1 << event


@compiled
def score(run: Run, done: int, quota: int) -> None:
    """Announce `score` and count it as progress. Meeting the quota clears the level."""
    if run.outcome == RUNNING:
        announce(run, 0)
        run.progress = done / quota
        if done >= quota:
            clear(run)


@compiled
def tick(
    respond: Callable[[LevelT, StateT, Touch, Run], None],
    advance: Callable[[LevelT, StateT, Run], None],
    level: LevelT,
    state: StateT,
    touch: Touch,
    run: Run,
    limit_ticks: int,
) -> None:
    """Answer the input, then move the world on, whether a bot, a recording or a person plays."""
    run.events = 0
    run.tick += 1
    respond(level, state, touch, run)
    if run.outcome != RUNNING:
        run.ended_by_input = True
        return
    run.seconds = run.tick * TICK_SECONDS
    advance(level, state, run)
    if run.outcome == RUNNING and run.tick >= limit_ticks:
        run.outcome = STALLED
