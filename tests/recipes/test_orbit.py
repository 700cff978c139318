import pytest

from calibrate import kit
from calibrate.games import Deal, Play
from recipes import game, modifiers
from recipes.shapes import SHAPES, track_of

LEVELS = [level for level in game.describe().levels if level.verb == "orbit"]


def test_there_are_twelve_different_shapes():
    assert len({bytes(track_of(shape, 169.0)) for shape in SHAPES}) == 12


def test_one_more_crosser_re_deals_nothing_else():
    number = next(level.level for level in LEVELS if {"crosser", "pulser"} <= set(level.tags))
    one, two = (game.stage(Deal(level=number, knobs={"crossers": n})).level for n in (1, 2))
    assert two.hazard_count == one.hazard_count + 1
    assert list(one.targets) == list(two.targets)
    assert bytes(one.hazards[one.hazard_count - 1]) == bytes(two.hazards[two.hazard_count - 1])


@pytest.mark.parametrize("tag", ["crosser", "pulser", "sweep", *modifiers.MODIFIERS])
def test_the_player_dies_exactly_when_a_hazard_is_seen_to_touch_it(tag):
    for level in [level for level in LEVELS if tag in level.tags][-4:]:
        stage = game.stage(Deal(level=level.level, intensity=1.6))
        for recording in stage.record(game.profile("novice"), range(1, 9)):
            touching = [
                any(
                    b.role == kit.HAZARD and kit.distance_to(b, me.x, me.y) < me.radius
                    for b in rest
                )
                for me, *rest in recording.frames[-20:]
            ]
            assert not any(touching[:-1])
            assert touching[-1] == (recording.result.outcome == "died")


def test_a_pose_can_be_undone():
    pose = modifiers.pose_at(modifiers.Warp(206, 366, 0.04, 0.08, 70), 4.2)
    assert modifiers.to_loop(pose, *modifiers.to_screen(pose, 30, -40)) == pytest.approx((30, -40))


def test_a_clumsy_player_scores_at_once_on_the_first_levels():
    for level in LEVELS[:10]:
        request = Play(level=level.level, profile="clumsy", seeds=range(1, 11), record=True)
        assert all(events[0].seconds < 2 for events in game.play(request).events)
