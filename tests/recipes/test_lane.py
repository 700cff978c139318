import pytest

from calibrate import kit
from calibrate.games import Deal
from calibrate.kit.stage import Attempt, Input
from recipes import game

LEVELS = [level.level for level in game.describe().levels if level.verb == "lane"]
LEFT, RIGHT, UP = Input(True, -1.0, 0.2), Input(True, 0.9, -0.4), Input(True, 0.3, -1.0)


def stage(level=LEVELS[0], **knobs):
    return game.stage(Deal(level=level, knobs=knobs))


@pytest.mark.parametrize(
    ("swipes", "lane"),
    [([LEFT], -1), ([RIGHT], 1), ([UP], 0), ([LEFT, LEFT], -1), ([LEFT, LEFT, RIGHT], 0)],
)
def test_a_sideways_swipe_moves_one_lane_and_never_off_the_road(swipes, lane):
    attempt = Attempt(stage())
    for given in [*swipes, *[Input()] * 15]:
        attempt.step(given)
    known = attempt.stage.level.known
    assert attempt.bodies()[0].x == known.middle_x + lane * known.lane_width


def test_with_no_swipe_it_passes_the_first_row_and_meets_the_second():
    for level in LEVELS:
        dealt = stage(level)
        (result,) = dealt.play(game.profile("idle"), [1])
        assert (result.cause, result.progress) == ("block", 1 / dealt.level.rows)


def test_the_cause_of_death_is_the_obstacle_that_is_drawn_on_the_rider():
    causes = set()
    for level in LEVELS:
        dealt = stage(level, speed=800)
        (recording,) = dealt.record(game.profile("novice"), [level])
        me, *others = recording.frames[-1]
        touching = [body for body in others if kit.distance_to(body, me.x, me.y) < me.radius]
        cause = recording.result.cause
        assert [dealt.name_of(body.kind) for body in touching] == ([cause] if cause else [])
        causes.add(cause)
    assert causes >= {"block", "barrier"}


def test_rows_of_double_blocks_always_leave_a_way_through():
    for level in LEVELS:
        (result,) = stage(level, doubles=1).play(game.profile("perfect"), [1])
        assert result.outcome == "cleared"


def test_rows_too_close_to_get_round_are_named():
    assert stage(spacing=100).problems() == ["row 2 comes too soon to change lanes for"]


def test_the_bot_swipes_less_than_once_a_row():
    dealt = stage(LEVELS[-1])
    recordings = list(dealt.record(game.profile("median"), range(1, 11)))
    swipes = sum(given.press for recording in recordings for given in recording.inputs)
    assert 0 < swipes < sum(len(recording.events) for recording in recordings)
