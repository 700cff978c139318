import pytest

from calibrate import kit
from calibrate.games import Deal, Play
from calibrate.kit.stage import Input
from recipes import game, radial

LEVELS = [level.level for level in game.describe().levels if level.verb == "radial"]


def tapping_at(*ticks):
    inputs = [Input(press=tick in ticks) for tick in range(max(ticks) + 1)]
    return game.stage(Deal(level=LEVELS[0])).play_back(inputs)


def test_a_dash_passes_a_gap_and_dies_on_a_ring():
    in_time = round(radial.FIRST_SECONDS * 60)
    assert [name for name, _ in tapping_at(in_time).events] == ["score"]
    assert tapping_at(0).result.cause == "ring"


def test_a_tap_during_a_dash_does_nothing():
    assert tapping_at(100, 104).digest == tapping_at(100).digest


def test_the_core_takes_a_player_who_waits():
    trials = game.play(Play(level=LEVELS[0], profile="idle", seeds=[1]))
    assert list(trials.causes) == ["core"]
    assert trials.seconds[0] < 8


def test_the_player_dies_exactly_when_a_ring_is_seen_to_touch_it():
    stage = game.stage(Deal(level=LEVELS[-1]))
    for recording in stage.record(game.profile("novice"), range(1, 21)):
        touching = [
            any(kit.distance_to(body, me.x, me.y) < me.radius for body in rest)
            for me, *rest in recording.frames[-20:]
        ]
        assert touching == [False] * 19 + [recording.result.outcome == "died"]


@pytest.mark.parametrize(
    ("knobs", "problem"),
    [
        ({"gap": 0.06, "spin": 1.2}, "too narrow"),
        ({"pull": 1, "variety": 0.5, "gap": 0.06}, "the core can take"),
    ],
)
def test_a_ring_that_cannot_be_passed_is_a_problem(knobs, problem):
    deals = (Deal(level=level, knobs=knobs) for level in LEVELS)
    assert any(problem in found for deal in deals for found in game.inspect(deal).problems)


def test_a_clumsy_player_passes_the_first_ring():
    for level in LEVELS[:5]:
        request = Play(level=level, profile="clumsy", seeds=range(1, 11), record=True)
        assert all(events[0].seconds < 3 for events in game.play(request).events)
