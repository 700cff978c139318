"""Fingerprints trust a behaviour version, so trials may change only when it does."""

import json
from pathlib import Path

import pytest

from calibrate.games import gym, kit
from calibrate.kit import engine
from calibrate.kit.loop import make_loop
from tests.kit.golden.record import gym_trials, kit_trials

GOLDEN = json.loads((Path(__file__).with_name("golden") / "versions.json").read_text())
ADVICE = (
    "Trials play differently. If that is meant, change BEHAVIOUR_VERSION where the change is, and "
    "file the output of tests/kit/golden/record.py under the new version in versions.json."
)


@pytest.mark.parametrize(
    ("part", "version", "trials"),
    [
        ("kit", f"{engine.BEHAVIOUR_VERSION} {kit.BEHAVIOUR_VERSION}", kit_trials),
        ("gym", gym.BEHAVIOUR_VERSION, gym_trials),
    ],
    ids=["kit", "gym"],
)
def test_trials_are_those_of_the_behaviour_version(monkeypatch, part, version, trials):
    # test_game.py shows that compiled code plays just as this does.
    monkeypatch.setattr(engine.Engine, "loop", lambda self, level, state: make_loop(self.verb))
    assert dict(trials()) == GOLDEN[part].get(version), ADVICE
