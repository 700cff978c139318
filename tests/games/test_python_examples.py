"""The match-3 and the Gymnasium example, on a few levels each."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from calibrate.api import Project, export, tune, verify
from tests.support.toy_project import ALONE

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(params=["match3", "flappy"])
def example(request, tmp_path):
    if request.param == "flappy" and not find_spec("flappy_bird_gymnasium"):
        pytest.skip("flappy-bird-gymnasium is not installed")
    ignored = shutil.ignore_patterns(".calibrate")
    return Project.find(
        shutil.copytree(EXAMPLES / request.param, tmp_path / "copy", ignore=ignored)
    )


def run_shipped(project):
    command = [sys.executable, "-B", "shipped.py"]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=False)


def keep_telling_trials(path):
    """A level's earliest losses, whose exact times any change would move, and its longest run."""
    saved = json.loads(path.read_text())
    for vector in saved["vectors"]:
        runs = sorted(zip(vector["seconds"], vector["seeds"], strict=True))
        vector["seconds"], vector["seeds"] = zip(*runs[:3], runs[-1], strict=True)
    path.write_text(json.dumps(saved))


def test_the_committed_table_is_current_and_the_game_plays_it_as_measured(example):
    assert export(example, check=True, ask_game=True).passed
    if (example.root / "flappy.py").exists():
        # A trial of it takes a third of a second.
        keep_telling_trials(example.table_path.with_name("vectors.json"))
    assert "play as they were measured" in run_shipped(example).stdout


# A level of Flappy Bird takes minutes to tune.
@pytest.mark.parametrize("example", ["match3"], indirect=True)
def test_a_level_is_tuned_and_verified_and_old_vectors_notice_the_rest_are_not(example):
    example.table_path.unlink()
    assert tune(example, levels="2", workers=ALONE).in_band.after_tuning == 1
    assert verify(example, levels="2", workers=ALONE).passed
    assert "differs from what was measured" in run_shipped(example).stderr
