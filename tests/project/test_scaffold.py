import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from calibrate.api import InputError, Project, check, init, tune
from tests.support.toy_project import ALONE, run_calibrate

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.parametrize("template", ["puzzle", "python", "process"])
def test_a_small_template_tunes_and_passes_its_check(tmp_path, template):
    init(tmp_path, template)
    project = Project.find(tmp_path)
    tuned = tune(project, levels="1,15,30", workers=ALONE)
    assert tuned.in_band.after_tuning == 3
    assert check(project, levels="1,15,30", workers=ALONE).passed
    assert tune(project, levels="1,15,30", workers=ALONE).levels_that("kept")


def test_init_writes_nothing_if_a_file_is_in_the_way(tmp_path):
    (tmp_path / "game.py").write_text("mine")
    with pytest.raises(InputError, match=r"already has game\.py"):
        init(tmp_path, "python")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("game.py", "mine")]


def test_an_unknown_template_gets_its_nearest_match(tmp_path):
    with pytest.raises(InputError, match="Did you mean `python`"):
        init(tmp_path, "pyton")


def test_a_wheel_holds_only_the_tool_and_gives_the_checkouts_templates(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = wheel.namelist()
        wheel.extractall(tmp_path / "installed")
    assert all(name.startswith(("calibrate/", "difficulty_calibrate-")) for name in names)
    assert not [name for name in names if "__pycache__" in name or ".calibrate" in name]

    installed = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    for template in ("arcade", "gym", "puzzle", "python", "process"):
        done = run_calibrate(tmp_path, "init", template, "--template", template, env=installed)
        assert done.returncode == 0, done.stderr
        expected = init(tmp_path / "expected" / template, template)
        for name in expected.files:
            assert (tmp_path / template / name).read_text() == (expected.root / name).read_text()
    described = run_calibrate(tmp_path / "arcade", "send", '{"op": "describe"}', env=installed)
    assert '"design_width": 412' in described.stdout
