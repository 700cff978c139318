"""Each stage of the human model, alone."""

import statistics
from itertools import pairwise

import pytest

from calibrate import kit
from calibrate.kit.motor import Motor, act_at_random, act_on_intent, is_ready_to_look, open_intent
from calibrate.kit.profiles import Human, Profile
from calibrate.kit.streams import fork
from calibrate.kit.vision import Vision, perceive, start_vision


def human(**changes):
    flawless = {"attention": 16, "error_seconds": 1.5, "decision_seconds": 0.2}
    return Human(**flawless | {"inputs_a_second": 60, "drag_speed": 600} | changes)


class Onlooker:
    def __init__(self, seed=1, **changes):
        self.human, self.vision = human(**changes), Vision(width=400, height=700)
        start_vision(self.vision, fork(seed, 1))

    def look(self, seconds, *things, role=kit.HAZARD):
        """Each thing is (identity, x, y, vx, vy). The player stands at (200, 600)."""
        scene, percept = kit.Scene(), kit.Percept()
        kit.disc(scene, kit.PLAYER, 0, 0, 200, 600, 10)
        for identity, x, y, vx, vy in things:
            body = kit.disc(scene, role, 1, identity, x, y, 10)
            body.vx, body.vy = vx, vy
        perceive(self.vision, self.human, scene, seconds, percept)
        return (
            percept.hazards[: percept.hazard_count]
            + percept.targets[: percept.target_count]
            + percept.walls[: percept.wall_count]
        )


def identities(bodies):
    return [body.identity for body in bodies]


def test_the_viewport_hides_what_is_off_screen():
    seen = Onlooker().look(0, (1, -11, 300, 0, 0), (2, -9, 300, 0, 0), (3, 200, 711, 0, 0))
    assert identities(seen) == [2]


@pytest.mark.parametrize(
    ("role", "expected"),
    [(kit.HAZARD, [3, 2]), (kit.TARGET, [1, 2, 3]), (kit.WALL, [1, 2, 3]), (kit.SCENERY, [])],
)
def test_attention_limits_hazards_to_the_most_threatening(role, expected):
    leaving, still, coming = (1, 200, 520, 0, -300), (2, 100, 600, 0, 0), (3, 200, 480, 0, 300)
    assert identities(Onlooker(attention=2).look(0, leaving, still, coming, role=role)) == expected


def test_something_new_is_seen_only_after_a_reaction():
    onlooker, old, new = Onlooker(reaction_seconds=0.42), (1, 50, 50, 0, 0), (2, 90, 90, 0, 0)
    assert identities(onlooker.look(0, old)) == [1]
    counts = [len(onlooker.look(tenths / 10, old, new)) for tenths in range(1, 7)]
    assert counts == [1, 1, 1, 1, 2, 2]


def test_a_swerve_is_seen_only_after_a_reaction():
    onlooker = Onlooker(reaction_seconds=0.3)
    onlooker.look(0, (1, 100, 100, 100, 0))
    (fooled,) = onlooker.look(0.2, (1, 110, 110, 0, 100))
    assert (fooled.x, fooled.y, fooled.vx) == (120, 100, 100)
    (aware,) = onlooker.look(0.5, (1, 110, 140, 0, 100))
    assert (aware.x, aware.y, aware.vy) == (110, 140, 100)


def test_perception_error_grows_with_distance_and_persists():
    near, far, far_later, speeds = [], [], [], []
    for seed in range(500):
        onlooker = Onlooker(seed, position_error=0.05, speed_error=0.1)
        things = (1, 200, 490, 0, 0), (2, 200, 390, 100, 0)
        first, second = onlooker.look(0, *things)
        near.append(first.x)
        far.append(second.x)
        speeds.append(second.vx)
        far_later.append(onlooker.look(0.2, *things)[1].x)
    assert statistics.stdev(near) == pytest.approx(5, rel=0.1)
    assert statistics.stdev(far) == pytest.approx(10, rel=0.1)
    assert statistics.stdev(speeds) == pytest.approx(10, rel=0.1)
    assert 0.8 < statistics.correlation(far, far_later) < 0.95


def perform(ask, gesture=kit.TAP, seed=1, ticks=60, **changes):
    """The input on each tick after one decision."""
    player, motor, touch = human(**changes), Motor(gesture=gesture), kit.Touch()
    motor.dice.state = fork(seed, 2)
    open_intent(motor, player, 0)
    motor.intent.window_seconds = 1
    ask(motor.intent)
    inputs = []
    for tick in range(ticks):
        act_on_intent(motor, player, tick, touch)
        inputs.append((touch.press, touch.x, touch.y))
    return inputs


def presses(inputs):
    return [tick for tick, (press, _, _) in enumerate(inputs) if press]


def test_a_foreseen_act_is_not_delayed_but_is_noisier_with_a_slow_reaction():
    for reaction_seconds, spread_seconds in ((0.25, 0.035), (0.7, 0.062)):
        noise = {"reaction_seconds": reaction_seconds, "timing_seconds": 0.02, "timing_share": 0.06}
        times = [
            presses(perform(lambda intent: kit.tap(intent, 0.5), seed=seed, **noise))[0] / 60
            for seed in range(600)
        ]
        assert statistics.fmean(times) == pytest.approx(0.5, abs=0.01)
        assert statistics.stdev(times) == pytest.approx(spread_seconds, rel=0.1)


def test_a_dropped_input_is_repeated():
    noise = {"drop_rate": 0.12, "repeat_seconds": 0.15}
    runs = [presses(perform(lambda i: kit.tap(i, 0), seed=seed, **noise)) for seed in range(1000)]
    assert all(len(ticks) == 1 and ticks[0] % 9 == 0 for ticks in runs)
    assert statistics.fmean(ticks[0] > 0 for ticks in runs) == pytest.approx(0.12, abs=0.03)


def test_the_rate_of_inputs_is_limited():
    inputs = perform(lambda intent: [kit.tap(intent, 0) for _ in range(3)], inputs_a_second=7.7)
    assert presses(inputs) == [0, 8, 16]


def test_a_hold_lasts_until_its_release():
    inputs = perform(lambda i: (kit.hold(i, 0.1, True), kit.hold(i, 0.2, False)), kit.HOLD)
    assert presses(inputs) == list(range(6, 12))


@pytest.mark.parametrize(("gesture", "spread"), [(kit.TAP, 8), (kit.SWIPE, 0.2), (kit.DRAG, 8)])
def test_the_aim_is_jittered(gesture, spread):
    ends = [
        perform(lambda i: kit.aim(i, 0, 1, 0), gesture, seed, ticks=5, aim_error=8)[-1][2]
        for seed in range(500)
    ]
    assert statistics.stdev(ends) == pytest.approx(spread, rel=0.1)


def test_a_drag_glides_to_its_aim_and_stays():
    inputs = perform(lambda intent: kit.aim(intent, 0, 25, 0), kit.DRAG, ticks=4)
    assert inputs == [(True, 10, 0), (True, 20, 0), (True, 25, 0), (True, 25, 0)]


def test_looks_come_at_intervals_and_wait_for_the_hand():
    player, motor, looks = human(), Motor(), []
    motor.dice.state = 1
    for tick in range(6000):
        if is_ready_to_look(motor, tick):
            looks.append(tick)
            open_intent(motor, player, tick)
    assert len(looks) == pytest.approx(500, rel=0.03)
    assert not kit.tap(motor.intent, 0.5)
    assert kit.tap(motor.intent, 0.1)
    assert not is_ready_to_look(motor, 7000)


def test_a_clumsy_player_pauses_between_random_taps():
    profile = Profile(least_pause_seconds=1.5, most_pause_seconds=2.5)
    motor, touch, taps = Motor(), kit.Touch(), [0]
    motor.dice.state = 1
    for tick in range(12_000):
        act_at_random(motor, profile, tick, 400, 700, touch)
        taps += [tick] * touch.press
    pauses = [later - earlier for earlier, later in pairwise(taps)]
    assert 90 <= min(pauses) < 100
    assert 140 < max(pauses) <= 150
