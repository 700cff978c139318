from calibrate.games import Play
from recipes import game

LEVEL = next(level.level for level in game.describe().levels if level.verb == "ascent")


def play(profile, trials, **knobs):
    return game.play(Play(level=LEVEL, profile=profile, seeds=range(1, trials + 1), knobs=knobs))


def test_clear_rate_is_not_monotone_in_gravity():
    """Too little, and a flap's arc fills the gap. Too much, and one late flap is a long fall."""
    floaty, best, heavy = (play("median", 1000, gravity=g).clears for g in (600, 1300, 2800))
    assert best > floaty + 150
    assert best > heavy + 150


def test_with_no_flap_it_glides_through_one_gate_and_then_falls():
    trials = play("idle", 1)
    assert trials.causes == ["edge"]
    assert 0 < trials.progress[0] <= 1 / 5
    assert trials.places[0][1] >= 720
