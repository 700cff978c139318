"""`game.build`, and which of the files in `game.sources` count."""

import ntpath
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import PureWindowsPath

import pytest

from calibrate.api import GameError, InputError, Project, Workers, export, init, tune
from calibrate.export.files import refresh_exports
from calibrate.export.render import render
from calibrate.fingerprints.files import combined_digest
from calibrate.games import sources
from calibrate.games.build import built
from calibrate.games.launch import send
from calibrate.project.table import Row, Table
from tests.engines.runtimes import edit, require, run

COUNTING = [sys.executable, "-c", "open('builds', 'a').write('x')"]
TABLE = Table(format=1, levels=[Row(level=n, intensity=1.1, salt=n) for n in (1, 2, 3)])
EDITOR_FILES = {
    "rules.gd.uid": "uid://b1",
    "ship.png.import": "[remap]",
    "words.en.translation": "RSRC",
    "Rules.cs.meta": "fileFormatVersion: 2\nguid: 1f",
}


def build(folder, digest="a", command=COUNTING):
    with built(command, folder, digest):
        return len((folder / "builds").read_text())


@pytest.fixture
def game(tmp_path):
    """A game in a process of its own, whose sources include the folder `src`."""
    init(tmp_path, "process")
    edit(tmp_path / "calibrate.toml", "sources = [", 'sources = ["src", ')
    (tmp_path / "src").mkdir()
    (tmp_path / "src/rules.gd").write_text("var row = {intensity: 1, salt: 0, knobs: {}}")
    return tmp_path


def tune_a_level(folder):
    tune(Project.find(folder), levels="1", workers=Workers(jobs=1))


def is_current(folder):
    return export(Project.find(folder), check=True, ask_game=True).passed


def test_copies_that_start_together_share_one_build_until_something_changes(tmp_path):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(build, [tmp_path] * 4)) == [1] * 4
    assert build(tmp_path, "b") == 2
    assert build(tmp_path, "b", [*COUNTING, "--release"]) == 3


def test_a_failed_build_shows_its_output_and_spoils_the_one_before(tmp_path):
    build(tmp_path)
    failing = [sys.executable, "-c", r"print('\x1b[31mline' + ' 3\x1b[0m: no'); exit(1)"]
    with pytest.raises(GameError, match=r"game\.build: failed.*\n  \| line 3: no"):
        build(tmp_path, "b", failing)
    assert build(tmp_path) == 2
    with pytest.raises(InputError, match=r"game\.build: `no-such-compiler` cannot be started"):
        build(tmp_path, "b", ["no-such-compiler"])


def test_the_build_follows_the_sources_and_comes_back_if_it_is_deleted(game):
    copy = """build = ["python3", "-c", "open('built.py', 'w').write(open('serve.py').read())"]"""
    edit(game / "calibrate.toml", '"python3", "serve.py"]', f'"python3", "built.py"]\n{copy}')
    assert send(Project.find(game), '{"op": "describe"}')[0]["levels"]
    (game / "built.py").unlink()
    tune_a_level(game)
    edit(game / "serve.py", "import json", "import json  # Edited.")
    assert not is_current(game)
    assert "Edited" in (game / "built.py").read_text()


def test_a_build_needs_sources(game):
    edit(game / "calibrate.toml", "sources =", "build =")
    with pytest.raises(InputError, match="add `sources`"):
        Project.find(game)


def test_an_editors_files_leave_the_table_current_and_a_games_own_do_not(game):
    tune_a_level(game)
    for name, text in EDITOR_FILES.items():
        (game / "src" / name).write_text(text)
    assert is_current(game)
    (game / "src/level.json.meta").write_text("moves: 3")
    assert not is_current(game)


def test_an_editors_files_count_when_they_are_asked_for(tmp_path):
    (tmp_path / "ship.png.import").touch()
    assert sources.Sources.named(["*.import"], tmp_path, []).digest
    assert not sources.Sources.named(["*"], tmp_path, []).digest


def test_a_table_that_was_tuned_with_an_editors_files_counted_stays_current(game, monkeypatch):
    (game / "src/Rules.cs.meta").write_text(EDITOR_FILES["Rules.cs.meta"])
    with monkeypatch.context() as patch:
        patch.setattr(sources, "is_editor_file", lambda _: False)
        tune_a_level(game)
    assert is_current(game)
    (game / "src/rules.gd").write_text("changed")
    assert not is_current(game)


def test_a_source_on_another_drive_is_hashed_whatever_the_drives_letter(monkeypatch):
    def digest(*paths):
        named = {PureWindowsPath(path): "9f2c" for path in paths}
        return combined_digest(PureWindowsPath("C:/game"), named)

    monkeypatch.setattr(os.path, "relpath", ntpath.relpath)
    assert digest("D:/lib/a.cs") == digest("E:/lib/a.cs") != digest("D:/lib/b.cs")
    assert digest("D:/lib/a.cs", "E:/lib/a.cs") != digest("D:/lib/a.cs")


@pytest.mark.parametrize("language", ["csharp", "javascript", "gdscript"])
def test_a_build_among_the_sources_is_named(game, caplog, language):
    project = Project.find(game)
    refresh_exports(project, TABLE)
    assert not caplog.text
    text = render(TABLE, language, project.config.export)
    if language == "csharp":
        require("mcs")
        (game / "levels.cs").write_text(text)
        run("mcs -target:library -out:src/build levels.cs", game)
    else:
        (game / "src/build").write_text(text.replace(" ", ""))
    refresh_exports(project, TABLE)
    assert f"{game / 'src/build'} seems to be built with the exported table" in caplog.text
