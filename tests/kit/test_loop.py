"""The loop's endings and clocks, on a synthetic verb that is run without compiling."""

from enum import IntEnum
from types import SimpleNamespace

import pytest

from calibrate import kit
from calibrate.kit.loop import make_loop
from calibrate.kit.profiles import Human, Profile
from calibrate.kit.progression import Limits
from calibrate.kit.realtime import Stepper
from calibrate.kit.stage import Attempt, Input, Stage

STEADY = Profile(human=Human(attention=3, error_seconds=1, decision_seconds=0.2, inputs_a_second=9))
LIMITS = Limits(run_seconds=8, still_seconds=2, still_distance=4, no_gain_seconds=3)


class Kind(IntEnum):
    WALKER = 0
    FLAG = 1
    PIT = 2


class Known(kit.Record):
    pushes: bool


class Level(kit.Record):
    known: Known
    stride: float  # of one tap
    slide: float  # of one tick
    pit_x: float


class State(kit.Record):
    x: float


def respond(level, state, touch, run):
    state.x += level.stride * touch.press
    if state.x >= 100:
        kit.score(run, 1, 1)


def advance(level, state, run):
    state.x += level.slide
    if abs(state.x - level.pit_x) < 5:
        kit.die(run, Kind.PIT)


def bodies(level, state, seconds, scene):
    kit.disc(scene, kit.PLAYER, Kind.WALKER, 0, state.x, 50, 1)
    kit.disc(scene, kit.TARGET, Kind.FLAG, 1, 100, 50, 1)
    kit.disc(scene, kit.HAZARD, Kind.PIT, 2, level.pit_x, 50, 4)


def bot(known, percept, memory, intent):
    if known.pushes:
        kit.tap(intent, 0)


def walk(pushes=True, pit_x=300, limits=LIMITS, **fields):
    verb = kit.Verb(
        name="walk",
        gesture=kit.TAP,
        kinds=Kind,
        knobs=(),
        memory=State,
        build=lambda setup: (Level(Known(pushes), pit_x=pit_x, **fields), State()),
        respond=respond,
        advance=advance,
        bodies=bodies,
        bot=bot,
    )
    engine = SimpleNamespace(verb=verb, loop=lambda level, state: make_loop(verb))
    return Stage(engine, kit.Setup(400, 700, {}, (), 1), limits)


def test_an_input_can_end_the_run_and_is_recorded():
    (recording,) = walk(stride=100).record(STEADY, [1])
    assert (recording.result.outcome, recording.result.ended_by_input) == ("cleared", True)
    assert recording.events == [("score", 0)]
    assert [frame[0].x for frame in recording.frames] == [0, 100]


def test_a_step_can_end_the_run_and_names_the_cause_and_place():
    (result,) = walk(slide=1, pit_x=34.5).play(STEADY, [1])
    assert result == ("died", 0.5, 0, "pit", (30, 50), False)


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        pytest.param({}, "stuck", id="pushing against a wall"),
        pytest.param({"pushes": False}, "stalled", id="waiting on purpose"),
        pytest.param({"stride": 0.01}, "stalled", id="inching forward"),
        pytest.param({"stride": -2}, "stalled", id="moving, though the wrong way"),
    ],
)
def test_only_pushing_with_no_gain_is_stuck(fields, outcome):
    assert [result.outcome for result in walk(**fields).play(STEADY, [1, 2])] == [outcome] * 2


@pytest.mark.parametrize(("still_seconds", "no_gain_seconds"), [(1, 4), (4, 1)])
def test_stuck_waits_for_both_clocks(still_seconds, no_gain_seconds):
    limits = Limits(still_seconds=still_seconds, no_gain_seconds=no_gain_seconds)
    assert 4 <= walk(limits=limits).play(STEADY, [1])[0].seconds < 4.3


def test_an_attempt_stalls_at_the_limit_and_then_takes_no_more_input():
    attempt = Attempt(walk())
    for _ in range(500):
        attempt.step(Input())
    assert (attempt.result.outcome, attempt.result.seconds) == ("stalled", 8)
    assert len(attempt.inputs) == 480


def test_starting_inside_a_hazard_is_a_problem():
    assert walk().problems() == []
    assert walk(pit_x=2).problems() == ["the walker starts inside the pit"]
    assert walk(pit_x=98).problems() == ["the flag starts inside the pit"]


def test_the_stepper_keeps_remainders_and_reports_what_it_drops():
    stepper = Stepper()
    assert sum(stepper.ticks_due(0.007) for _ in range(144)) == 60
    assert stepper.dropped_seconds == 0
    assert stepper.ticks_due(1.0) == 5
    assert stepper.dropped_seconds == pytest.approx(55 / 60)
