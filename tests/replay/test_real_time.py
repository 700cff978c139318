"""The `python` template's real-time game, in a process of its own."""

import pytest
from PIL import Image

from calibrate.api import InputError, Outputs, Project, Trial, init, play, replay
from calibrate.games import Play
from calibrate.games.rules import PythonRules
from calibrate.replay.turns import worth_listing
from templates.python.game import Crossing


@pytest.fixture
def road(tmp_path):
    return Project.find(init(tmp_path, "python").root)


def test_a_replay_is_the_trial_that_was_measured_at_its_own_speed(road):
    gif = road.root / "run.gif"
    shown = replay(road, Trial(1, 3), Outputs(gif=gif))
    measured = PythonRules(Crossing()).play(Play(level=1, profile="median", seeds=[3]))
    assert ([shown.ending.outcome], [shown.ending.seconds]) == (measured.outcomes, measured.seconds)
    assert len(shown.turns) == shown.moves + 1 > 4 * len(worth_listing(shown.turns))
    with Image.open(gif) as picture:
        seconds = picture.n_frames * picture.info["duration"] / 1000
    assert seconds == pytest.approx(shown.ending.seconds, rel=0.15)


def test_a_person_is_not_offered_it_as_a_game_of_turns(road):
    with pytest.raises(InputError, match="runs in real time"):
        play(road, 1)
