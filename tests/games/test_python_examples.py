"""The match-3 and the Gymnasium example, on a few levels each."""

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


def test_the_committed_table_is_current_and_the_game_plays_it_as_measured(example):
    assert export(example, check=True, ask_game=True).passed
    assert "play as they were measured" in run_shipped(example).stdout


# A level of Flappy Bird takes minutes to tune.
@pytest.mark.parametrize("example", ["match3"], indirect=True)
def test_a_level_is_tuned_and_verified_and_old_vectors_notice_the_rest_are_not(example):
    example.table_path.unlink()
    assert tune(example, levels="2", workers=ALONE).in_band.after_tuning == 1
    assert verify(example, levels="2", workers=ALONE).passed
    assert "differs from what was measured" in run_shipped(example).stderr
