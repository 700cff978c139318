from itertools import pairwise

import pytest

from calibrate import kit
from calibrate.games import Deal, Play
from calibrate.kit.stage import Attempt, Input
from recipes import drag, game

LEVELS = [level.level for level in game.describe().levels if level.verb == "drag"]


def test_the_player_cannot_jump_to_the_finger_or_leave_the_screen():
    stage = game.stage(Deal(level=LEVELS[0]))
    frames = stage.play_back([Input(True, -5000, 400)] * 50).frames[:51]
    strides = [kit.length(b[0].x - a[0].x, b[0].y - a[0].y) for a, b in pairwise(frames)]
    assert max(strides) == pytest.approx(stage.setup.knobs["speed"] / 60, rel=0.01)
    assert frames[-1][0].x == drag.RADIUS


@pytest.mark.parametrize(("vy", "turns"), [(100, True), (-100, False)])
def test_a_seeker_turns_only_while_the_player_is_ahead_of_it(vy, turns):
    attempt = Attempt(game.stage(Deal(level=LEVELS[0])))
    seeker = attempt.state.hazards[0]
    seeker.x, seeker.y, seeker.vx, seeker.vy = 100, 150, 0, vy
    attempt.step(Input())
    assert (seeker.vx > 0) == turns
    assert kit.length(seeker.vx, seeker.vy) == pytest.approx(100)


def test_one_more_drifter_re_deals_nothing_else():
    few, more = (game.stage(Deal(level=LEVELS[0], knobs={"drifters": n})) for n in (3, 4))
    assert list(few.level.target_xs) == list(more.level.target_xs)
    for index in range(few.level.hazard_count):
        assert bytes(few.opening.hazards[index]) == bytes(more.opening.hazards[index])


def test_the_opening_scores_and_is_safe_for_a_second():
    for level in LEVELS:
        trials = game.play(Play(level=level, intensity=1.6, profile="idle", seeds=[1]))
        assert trials.progress[0] > 0
        assert trials.seconds[0] > drag.GRACE_SECONDS


def test_the_player_dies_exactly_when_a_hazard_is_seen_to_touch_it():
    stage = game.stage(Deal(level=LEVELS[-1]))
    for recording in stage.record(game.profile("novice"), range(1, 21)):
        touching = [
            {
                stage.name_of(body.kind)
                for body in rest
                if body.role == kit.HAZARD and kit.distance_to(body, me.x, me.y) < me.radius
            }
            for me, *rest in recording.frames[-20:]
        ]
        assert not any(touching[:-1])
        assert recording.result.cause in (touching[-1] or {None})


def test_hazards_that_cannot_be_outrun_are_a_problem():
    deal = Deal(level=LEVELS[0], knobs={"speed": 150, "hazard_speed": 200})
    assert list(game.inspect(deal).problems) == ["the hazards are too fast to outrun"]
