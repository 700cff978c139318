"""The Gymnasium template and the MiniGrid example, on one level each."""

import json
import shutil
from pathlib import Path

import pytest

from calibrate.api import Project, init, tune
from tests.support.toy_project import ALONE

EXAMPLE = Path(__file__).parents[2] / "examples" / "minigrid"


def test_the_template_tunes_with_no_bot(tmp_path):
    init(tmp_path, "gym")
    project = Project.find(tmp_path)
    assert tune(project, levels="1", workers=ALONE).in_band.after_tuning == 1


def test_minigrid_is_tuned_by_its_move_limit(tmp_path):
    pytest.importorskip("minigrid")
    ignored = shutil.ignore_patterns(".calibrate", "generated_tables")
    project = Project.find(shutil.copytree(EXAMPLE, tmp_path / "copy", ignore=ignored))
    assert tune(project, levels="1", workers=ALONE).in_band.after_tuning == 1
    row = json.loads(project.table_path.read_text())["levels"][0]
    assert 10 <= row["knobs"]["moves"] <= 120
