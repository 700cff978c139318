import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.errors import InputError
from calibrate.kit.bodies import ARC, BOX, HAZARD, SEGMENT, Body, distance_to, is_on_screen
from calibrate.kit.run import DRAG, HOLD, TAP, Touch
from calibrate.kit.verb import Setup
from calibrate.measure.runner import Workers
from calibrate.replay.compare import differences
from calibrate.replay.compare.differences import run_values
from calibrate.replay.compare.measures import MEASURES, RunTrace, inputs_made, turning
from calibrate.replay.compare.run import Sampling, compare
from calibrate.replay.compare.surroundings import distances, surroundings
from calibrate.replay.recording import Ending
from calibrate.replay.run import Outputs, replay
from calibrate.replay.trial import Trial

QUICK = Sampling(trials=30, sensitivity_trials=0, window_seconds=1)
SETUP = Setup(width=400, height=600, knobs={}, tags=(), seed=1)


def as_array(*records):
    return np.frombuffer(b"".join(map(bytes, records)), np.dtype(type(records[0])))


def around(*hazards):
    me = Body(x=200, y=300, radius=10)
    found = surroundings(
        as_array(me), as_array(me, *hazards), np.zeros(1 + len(hazards), int), SETUP
    )
    return tuple(float(column[0]) for column in found)


sizes, shares = st.floats(0, 400), st.floats(0, 1)
bodies = st.builds(
    lambda **fields: Body(role=HAZARD, **fields),
    shape=st.integers(0, 3),
    **dict.fromkeys(("x", "y"), st.floats(-500, 900)),
    **dict.fromkeys(("dx", "dy", "ring"), sizes),
    **dict.fromkeys(("radius", "angle", "span"), shares),
)


@given(bodies)
def test_geometry_agrees_with_the_kits(body):
    [[found]] = distances(as_array(body), np.array([[200.0]]), np.array([[300.0]]))
    assert found == pytest.approx(distance_to(body, 200, 300), abs=0.1)
    assert np.isnan(around(body)[0]) != is_on_screen(body, 400, 600)


def test_surroundings_of_known_scenes():
    assert around(Body(role=HAZARD, x=200, y=20, radius=20)) == (250, 0, 360)
    wall = Body(role=HAZARD, shape=BOX, x=200, y=400, dx=200, dy=89)
    assert around(wall) == (1, 1, pytest.approx(180, abs=10))
    ring = Body(role=HAZARD, shape=ARC, x=200, y=300, ring=70, span=0.75, angle=0.5, radius=1)
    assert around(ring) == (59, 1, pytest.approx(72, abs=20))
    bars = (Body(role=HAZARD, shape=SEGMENT, x=x, y=0, dy=600) for x in (170, 230))
    assert around(*bars) == (20, 2, pytest.approx(30, abs=10))


def test_an_arc_is_steady_and_a_zigzag_is_not():
    rate, steadiness = turning(100 * np.exp(1j * np.radians(9 * np.arange(21))))
    assert (rate[1:], steadiness) == (pytest.approx(90), pytest.approx(1))
    rate, steadiness = turning(np.arange(21) * 10 + 10j * (np.arange(21) % 2))
    assert (rate[10:], steadiness[10:]) == (pytest.approx(900), pytest.approx(0))
    assert np.isnan(turning(np.arange(21) * 10 + 0j)[1]).all()


@pytest.mark.parametrize(("gesture", "expected"), [(TAP, 20), (HOLD, 1), (DRAG, 2)])
def test_inputs_are_counted_as_the_gesture_makes_them(gesture, expected):
    xs = [1, 1, 2, 2, 3, *[3] * 10, 4, 5, 6, 6, 7]
    assert inputs_made(as_array(*(Touch(True, x, 0) for x in xs)), gesture).sum() == expected


def test_false_alarms_are_held_and_real_differences_found(monkeypatch):
    monkeypatch.setattr(differences, "SHUFFLES", 99)
    random = np.random.default_rng(1)

    def share_clear(test, counts, shift):
        draws = ([random.exponential(size=count) for count in counts] for _ in range(150))
        return np.mean([test(one, other + shift, 1).is_clear for one, other in draws])

    for (test, counts), shift in product(
        [(differences.permutation_contrast, (60, 3)), (differences.paired_contrast, (30, 30))],
        (0, 2.5),
    ):
        assert share_clear(test, counts, shift) == pytest.approx(float(shift > 0), abs=0.09)


def test_one_run_or_runs_that_all_change_alike_can_be_judged():
    usual = np.arange(99.0)
    assert differences.permutation_contrast(usual, np.array([200.0]), 1).is_clear
    assert not differences.permutation_contrast(usual, np.array([50.0]), 1).is_clear
    assert differences.paired_contrast(usual, usual + 5, 1).is_clear
    assert not differences.paired_contrast(usual, usual, 1).is_clear


def test_dying_early_is_not_mistaken_for_moving_slowly():
    quickening = np.arange(40.0)[:, None] * np.ones(len(MEASURES))
    traces = [RunTrace(Ending(outcome="died", seconds=n / 10), quickening[:n]) for n in (4, 40, 40)]
    assert run_values(traces, 40)[0] == pytest.approx(19.5)


def test_a_bot_that_never_taps_is_told_from_one_that_does(ferry):
    sampling = Sampling(trials=30, sensitivity_trials=15, window_seconds=0.5)
    one, two = (
        compare(ferry, bot="ferry:SLEEPY", sampling=sampling, workers=Workers(jobs))
        for jobs in (1, 2)
    )
    assert one == two
    [verb] = one.verbs
    bot, sleepy = verb.sides
    assert (sleepy.outcomes, sleepy.causes) == ({"died": 30}, {"log": 30})
    assert sleepy.death_seconds[1] == pytest.approx(0.75, abs=0.15)
    [inputs] = [one for one in verb.differences if one.measure == "input_rate"]
    assert (inputs.is_clear, inputs.values[1]) == (True, 0)
    assert verb.differences == sorted(verb.differences, key=lambda d: (-d.is_clear, -abs(d.size)))

    # The game reads neither where a tap lands nor a drag.
    unread = [one for one in verb.sensitivity if one.parameter in ("aim_error", "drag_speed")]
    assert {one.size for one in unread} == {0}

    decisions = verb.decisions
    assert 0 < decisions.differ_on_identical_percepts <= 3 * decisions.runs
    assert decisions.work[0].lines_run > decisions.work[1].lines_run == 1
    for window in verb.windows:
        assert window.survivors_only == (window.runs < 30)
    assert {window.survivors_only for window in verb.windows if window.side == bot.name} == {
        False,
        True,
    }


def test_profiles_differ_only_through_their_eyes_and_a_parameter_is_named(ferry, cli):
    words = ("compare", "--profile", "novice", "--against", "median", "--levels", 3, "--trials", 99)
    [verb] = json.loads(cli(ferry, *words, "--json")[1])["verbs"]
    assert verb["decisions"]["differ_on_identical_percepts"] == 0
    assert verb["decisions"]["differ_through_own_eyes"] > 0
    [clears] = [one for one in verb["differences"] if one["measure"] == "clear_rate"]
    [drops] = [one for one in clears["moved_by"] if one["parameter"] == "drop_rate"]
    assert drops["values"][0] > drops["values"][1]


@pytest.fixture
def folder(ferry, tmp_path):
    for seed in (1, 2, 3):
        trial = Trial(seed, seed, knobs={"logs": 1})
        replay(ferry, trial, Outputs(tmp_path / "runs" / f"{seed}.json"))
    return tmp_path / "runs"


def rewrite(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_bot_plays_the_recorded_deals_and_is_never_called_a_person(ferry, folder, cli):
    [verb] = compare(ferry, [folder, folder / "1.json"], sampling=QUICK).verbs
    assert [(side.name, side.runs) for side in verb.sides] == [
        ("median bot", 30),
        ("recorded median bot", 3),
    ]
    assert verb.windows[-1].end_seconds == 2, "one log, as recorded, and not the curve's three"
    assert not any(one.is_clear for one in verb.differences)
    printed = cli(ferry, "compare", folder, "--trials", 9, "--sensitivity-trials", 0)[1]
    assert "3 runs of recorded median bot against 9 of median bot" in printed
    assert "not measured" in printed
    assert "With only 3 runs" in printed

    rewrite(folder / "1.json", player={"kind": "person", "name": "player"})
    with pytest.raises(InputError, match="mix 'people' and 'recorded median bot'"):
        compare(ferry, [folder], sampling=QUICK)


def test_a_recording_that_no_longer_plays_is_skipped_unless_it_is_named(ferry, folder):
    rewrite(folder / "1.json", rules="older")
    rewrite(folder / "2.json", inputs=[])
    result = compare(ferry, [folder], sampling=QUICK)
    assert (len(result.skipped), result.verbs[0].levels) == (2, [3])
    with pytest.raises(InputError, match="no longer plays back"):
        compare(ferry, [folder / "2.json"], sampling=QUICK)


def test_an_abandoned_run_is_no_death(ferry, folder):
    rewrite(folder / "1.json", ending={"outcome": "abandoned", "seconds": 0.5})
    [verb] = compare(ferry, [folder / "1.json"], sampling=QUICK).verbs
    assert (verb.sides[1].causes, verb.shared_seconds) == ({}, 0.5)
    assert "clear_rate" not in [one.measure for one in verb.differences]
    [verb] = compare(ferry, [folder], sampling=QUICK).verbs
    runs = {one.measure: one.runs for one in verb.differences}
    assert (runs["speed"], runs["clear_rate"]) == ((30, 3), (20, 2)), "endings on the same deals"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "no recording to compare"),
        ("run.json --against novice", "not both"),
        ("--against median", "with itself"),
        ("--against expert", "no profile `expert`"),
        ("--bot ferry:game", "copy of a level type"),
        ("--bot ferry:DRIFTING", "other rules"),
        ("--against novice --window nan", "--window"),
    ],
)
def test_bad_usage_is_the_users_error(ferry, cli, words, message):
    with pytest.raises(InputError, match=message):
        cli(ferry, "compare", *words.split())
