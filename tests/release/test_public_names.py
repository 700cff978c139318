"""A program written against the release still finds all that it names."""

import json
from pathlib import Path

import pytest

from calibrate import api
from tests.release.public_names import losses


@pytest.fixture
def pinned():
    return json.loads((Path(__file__).with_name("stored") / "public_names.json").read_text())


def test_no_name_parameter_member_command_or_option_is_lost(pinned):
    assert losses(pinned) == []


def test_each_kind_of_loss_is_noticed(pinned, monkeypatch):
    monkeypatch.delattr(api, "sweep")
    monkeypatch.setattr(api, "replay_file", lambda path, project, outputs=None, new_rules=False: 0)
    pinned["classes"]["api.Tuning.in_band>0"]["lost_field"] = {}
    pinned["commands"]["tune"].append("--lost")
    found = "\n".join(losses(pinned))
    for loss in ("sweep is gone", "replay_file no longer takes", "lost_field is gone", "no --lost"):
        assert loss in found
