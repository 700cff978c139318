"""A Python game, served from its own process. The game here is synthetic."""

import os
from contextlib import closing

import pytest

from calibrate.api import GameError, InputError
from calibrate.games import Play
from calibrate.games.launch import Launcher

GAME = """
import json
from pathlib import Path

import numpy as np

from mine import dash, hop
from calibrate.errors import InputError

print("Loading...")
BONUS = json.loads(Path("bonus.json").read_text())

class Game:
    def describe(self):
        return {"levels": [{"level": 1, "verb": "hop"}, {"level": 2, "verb": "dash"}]}

    def play(self, request):
        seconds = np.full(len(request.seeds), hop.SECONDS / (3 - request.level) + BONUS)
        return {"outcomes": ["cleared"] * len(request.seeds), "seconds": seconds}
"""


@pytest.fixture
def mine(toy):
    (toy.root / "mine").mkdir()
    files = {
        "calibrate.toml": '[game]\npython = "mine:Game"',
        "bonus.json": "0",
        "mine/__init__.py": GAME,
        "mine/hop.py": "SECONDS = 2",
        "mine/dash.py": "SECONDS = 2",
    }
    for name, text in files.items():
        (toy.root / name).write_text(text)
    return toy


def look(project):
    """The fingerprints of both levels, and how long level 1 takes."""
    with closing(Launcher.of(project.project).start()) as game:
        hop, dash = (level.fingerprint for level in game.describe().levels)
        return hop, dash, game.play(Play(level=1, profile="median", seeds=(1,))).seconds


def test_an_edit_shows_at_once_and_only_in_its_verb(mine):
    hop, dash, seconds = look(mine)
    path = mine.root / "mine" / "hop.py"
    stamp = path.stat().st_mtime_ns
    # The same size and time would make Python trust an old .pyc.
    path.write_text("SECONDS = 4")
    os.utime(path, ns=(stamp, stamp))
    new_hop, new_dash, new_seconds = look(mine)
    assert (seconds, new_seconds) == ([1], [2])
    assert new_hop != hop
    assert new_dash == dash


def test_data_files_and_borrowed_modules_count(mine):
    before = look(mine)
    (mine.root / "bonus.json").write_text("1")
    (mine.root / "mine" / "dash.py").write_text("from mine.hop import SECONDS")
    hop, dash, _ = look(mine)
    (mine.root / "mine" / "hop.py").write_text("SECONDS = 4")
    assert hop != before[0]
    assert look(mine)[1] != dash


def test_rules_from_outside_the_project_count_wherever_they_lie(mine, tmp_path, monkeypatch):
    def fingerprint_with(folder, rules):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "rules.py").write_text(rules)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / folder), prepend=os.pathsep)
        return look(mine)[0]

    (mine.root / "mine" / "hop.py").write_text("from rules import SECONDS")
    original = fingerprint_with("here", "SECONDS = 2")
    assert fingerprint_with("there", "SECONDS = 2") == original
    assert fingerprint_with("edited", "SECONDS = 4") != original


def test_a_game_that_is_wholly_installed_has_no_fingerprint(mine, monkeypatch):
    installed = mine.root.parent / "site-packages"
    installed.mkdir()
    (mine.root / "mine" / "__init__.py").write_text(GAME.replace("BONUS = ", "BONUS = 0  # "))
    (mine.root / "mine").rename(installed / "mine")
    monkeypatch.setenv("PYTHONPATH", str(installed), prepend=os.pathsep)
    assert look(mine)[:2] == (None, None)


def test_an_exception_comes_with_its_traceback(mine):
    with (
        closing(Launcher.of(mine.project).start()) as game,
        pytest.raises(GameError, match=r"(?s)__init__.py.*ZeroDivisionError"),
    ):
        game.play(Play(level=3, profile="median", seeds=(1,)))


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("mien:Game", "there is no module `mien`"),
        ("mine:game", "Did you mean `Game`"),
        ("mine:BONUS", "is not a game"),
    ],
)
def test_a_wrong_name_is_a_fault_of_the_configuration(mine, target, message):
    mine.project.config_path.write_text(f'[game]\npython = "{target}"')
    with pytest.raises(InputError, match=f"calibrate.toml: game.python: .*{message}"):
        look(mine)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"level": 2', '"number": 2', r"levels\[2\].level: is missing"),
        ('return {"outcomes"', 'return ["cleared"], {"outcomes"', "should return a dictionary"),
        ('["cleared"]', "[object()]", r"outcomes\[1\]: should be 'cleared'"),
    ],
)
def test_a_reply_of_the_wrong_shape_is_explained(mine, right, wrong, message):
    (mine.root / "mine" / "__init__.py").write_text(GAME.replace(right, wrong))
    with pytest.raises(GameError, match=message) as caught:
        look(mine)
    assert "Traceback" not in str(caught.value)
