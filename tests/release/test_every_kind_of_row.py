"""A table with every status and key, and corrections with every part, still open whole."""

import json
import shutil
from pathlib import Path

from calibrate.api import audit
from calibrate.project.corrections import read_corrections
from tests.support.toy_project import ALONE

FORMAT_1 = Path(__file__).with_name("stored") / "toy"


def test_a_table_and_its_corrections_lose_nothing(toy):
    shutil.copytree(FORMAT_1, toy.root, dirs_exist_ok=True)
    corrections = json.loads((FORMAT_1 / "generated_tables" / "corrections.json").read_text())
    assert toy.project.table().text() == toy.table_path.read_text()
    assert json.loads(read_corrections(toy.project).text()) == corrections


def test_a_drop_remembers_the_deals_that_were_played(toy):
    shutil.copytree(FORMAT_1, toy.root, dirs_exist_ok=True)
    toy.game(levers=[2])
    toy.write_rows(*({"level": level, "intensity": 0.9, "salt": 1} for level in range(1, 7)))
    [wall] = audit(toy.project, workers=ALONE).walls
    assert (wall.level, wall.intensity, wall.salt) == (3, 1.18, 977)
