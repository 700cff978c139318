import shutil
from pathlib import Path

import pytest

from calibrate.project.folder import Project
from tests.support.command_line import own_import_path

RELEASE = Path(__file__).parents[1] / "release"
FERRY = RELEASE / "games" / "ferry"
PUZZLES = Path(__file__).parent / "puzzles"


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with own_import_path():
        yield


@pytest.fixture
def ferry():
    """The test game where it lies, for tests that change nothing."""
    return Project.find(FERRY)


@pytest.fixture
def copy(tmp_path):
    """A copy of it to edit or play in."""
    shutil.copytree(FERRY, tmp_path / "ferry", ignore=shutil.ignore_patterns(".*"))
    return Project.find(tmp_path / "ferry")


@pytest.fixture
def edit(copy):
    def edit(name, old, new):
        text = (copy.root / name).read_text()
        assert old in text
        (copy.root / name).write_text(text.replace(old, new))

    return edit


@pytest.fixture
def puzzle(tmp_path):
    """Make a project of one of the games in puzzles/, after adding `code` to their module."""

    def puzzle(name, code=""):
        root = tmp_path / "puzzles"
        shutil.copytree(PUZZLES, root, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        (root / "calibrate.toml").write_text(f'[game]\npython = "puzzles:{name}"\n')
        with (root / "puzzles.py").open("a", encoding="utf-8") as module:
            module.write(f"\n{code}\n")
        return Project.find(root)

    return puzzle


@pytest.fixture
def kept():
    """A recording of format 1. Never make it again: every release must open it as it is."""
    return RELEASE / "stored" / "recording.json"


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run a command in this process. Returns its exit status and its output."""
    from calibrate.cli import app

    def cli(project, *words):
        monkeypatch.chdir(project.root)
        monkeypatch.setattr("calibrate.cli.log_to_stderr", lambda verbose: None)
        status = app([str(word) for word in words], standalone_mode=False)
        return status or 0, capsys.readouterr().out

    return cli
