import itertools

import pytest

from calibrate import kit
from calibrate.games import Deal
from calibrate.kit.stage import Input
from recipes import corridor, game

LEVELS = [level.level for level in game.describe().levels if level.verb == "corridor"]


def stage(level=LEVELS[0], **knobs):
    return game.stage(Deal(level=level, knobs=knobs))


@pytest.mark.parametrize(("press", "cause"), [(False, "left_wall"), (True, "right_wall")])
def test_holding_steers_right_and_letting_go_steers_left(press, cause):
    assert stage().play_back([Input(press)] * 600).result.cause == cause


def test_a_run_ends_on_the_first_tick_that_the_glider_touches_a_wall_as_drawn():
    def touches(frame):
        me, *walls = frame
        return any(kit.distance_to(wall, me.x, me.y) < me.radius for wall in walls)

    recordings = list(stage(LEVELS[-1]).record(game.profile("novice"), range(1, 7)))
    assert any(recording.result.outcome == "died" for recording in recordings)
    for recording in recordings:
        assert not any(map(touches, recording.frames[-30:-1]))
        assert touches(recording.frames[-1]) == (recording.result.outcome == "died")


def test_a_newcomer_crosses_the_first_mark_before_it_has_to_steer():
    for level in LEVELS[:5]:
        recording = stage(level).play_back([])
        assert recording.events[0][0] == "score"
        assert 0 < recording.result.progress < 0.5


@pytest.mark.parametrize("intensity", [0.5, 1.6])
def test_the_walls_stay_on_screen(intensity):
    for number in LEVELS:
        level = game.stage(Deal(level=number, intensity=intensity)).level
        assert min(level.lefts[: level.legs + 1]) > corridor.WALL_RADIUS
        assert max(level.rights) < game.design_width - corridor.WALL_RADIUS


def test_unfair_passages_are_named():
    assert "a bend is sharper than the glider can steer" in stage(bend=1, legs=80).problems()
    assert stage(width=40, speed=400).problems() == ["the passage is too narrow to turn in"]


def test_the_bot_weaves_and_does_not_twitch():
    (recording,) = stage(LEVELS[-1], width=220).record(game.profile("median"), [1])
    turns = sum(a.press != b.press for a, b in itertools.pairwise(recording.inputs))
    assert 1 < turns / recording.result.seconds < 4
