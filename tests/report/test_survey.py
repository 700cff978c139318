import pytest

from calibrate.api import InputError, survey, verify
from tests.support import toy_game
from tests.support.toy_project import ALONE


def test_it_agrees_with_verify_and_with_each_skills_true_rate(toy):
    found = survey(toy.project, workers=ALONE)
    verified = verify(toy.project, workers=ALONE)
    assert [found.levels[n].verdict for n in range(1, 7)] == verified.levels
    assert verified.trials_played <= 6 * 16, "only replays, since the store has the rest"
    for skill in ("expert", "median", "novice"):
        errors = [
            one.skills[skill][0] / one.skills[skill][1]
            - toy_game.true_rate(toy.script, level, profile=skill)
            for level, one in found.levels.items()
        ]
        assert abs(sum(errors)) / 6 < 0.06


def test_only_what_has_changed_is_measured_again(toy):
    assert survey(toy.project, levels="1-4", workers=ALONE).measured == {1, 2, 3, 4}
    toy.game(shift={"dash": 1})
    assert survey(toy.project, workers=ALONE).measured == {2, 4, 5, 6}


def test_no_minutes_plays_nothing(toy):
    assert survey(toy.project, minutes=0, workers=ALONE).game.name == "toy"
    assert toy.plays() == []


def test_a_slow_game_is_left_when_time_runs_out(toy):
    toy.game(seconds_per_trial=0.2)
    found = survey(toy.project, minutes=0.005, workers=ALONE)
    assert (found.levels, found.trouble) == ({}, None)
    assert toy.trials() < 10


def test_a_game_that_always_fails_is_reported_and_not_raised(toy):
    toy.game(levels=20, fault="refusal")
    assert "divided by zero" in survey(toy.project, workers=ALONE).trouble


@pytest.mark.parametrize("options", [{"minutes": -1}, {"minutes": float("nan")}, {"levels": "99"}])
def test_bad_options_are_refused(toy, options):
    with pytest.raises(InputError):
        survey(toy.project, workers=ALONE, **options)
