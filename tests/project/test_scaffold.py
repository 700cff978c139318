import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from calibrate.api import InputError, Project, check, init, tune
from calibrate.cli import app
from calibrate.project.scaffold import TEMPLATES
from tests.support.command_line import run_calibrate
from tests.support.toy_project import ALONE

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.parametrize("template", ["puzzle", "process"])
def test_a_small_template_tunes_and_passes_its_check(tmp_path, template):
    init(tmp_path, template)
    project = Project.find(tmp_path)
    tuned = tune(project, levels="1,15,30", workers=ALONE)
    assert tuned.in_band.after_tuning == 3
    assert check(project, levels="1,15,30", workers=ALONE).passed
    assert tune(project, levels="1,15,30", workers=ALONE).levels_that("kept")


def test_the_real_time_template_tunes_with_no_bot(tmp_path):
    init(tmp_path, "python")
    # With all 30, even one level would wait for a pilot of twelve.
    game = tmp_path / "game.py"
    game.write_text(game.read_text().replace("LEVELS = 30", "LEVELS = 1"))
    assert tune(Project.find(tmp_path), workers=ALONE).in_band.after_tuning == 1


def test_init_writes_nothing_if_a_file_is_in_the_way(tmp_path):
    (tmp_path / "game.py").write_text("mine")
    with pytest.raises(InputError, match=r"already has game\.py"):
        init(tmp_path, "python")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("game.py", "mine")]


def test_an_unknown_template_gets_its_nearest_match_and_the_choices(tmp_path):
    with pytest.raises(InputError, match=r"Did you mean `python`\?\n  godot +A Godot 4 game"):
        init(tmp_path, "pyton")
    with pytest.raises(InputError, match=r"(?s)Choose one of these:.*csharp .*Unity"):
        init(tmp_path, "unity")


def test_the_list_and_the_help_name_every_template():
    def printed(*options):
        return CliRunner().invoke(app, ["init", *options]).stdout

    assert [line.split()[0] for line in printed("--list").splitlines()[1:]] == [*TEMPLATES]
    assert [*json.loads(printed("--list", "--json"))["templates"]] == [*TEMPLATES]
    assert [name for name in TEMPLATES if name not in printed("--help")] == []


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_project_is_added_to_a_games_folder_and_changes_none_of_its_files(tmp_path, template):
    names = ("project.godot", "package.json", "pubspec.yaml", ".gitignore", "README.md")
    own = [tmp_path / name for name in (*names, "game/player.gd", "telemetry/sender.gd")]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    note = init(tmp_path, template).notes[-1]
    assert "not yours" in note
    assert all((tmp_path / name).exists() for name in re.findall(r"tool/\S+", note))
    assert {path.read_text() for path in own} == {"mine"}
    assert not (tmp_path / "telemetry/.gdignore").exists()
    assert Project.find(tmp_path).root == tmp_path


def test_the_next_steps_change_folder_only_if_they_must(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, step in {"new": "cd new", ".": "calibrate tune"}.items():
        printed = CliRunner().invoke(app, ["init", folder, "--template", "process"]).stdout
        assert f"Next:\n  {step}\n" in printed


def test_a_godot_3_project_is_not_handed_to_godot_4s_editor(tmp_path):
    (tmp_path / "project.godot").write_text("config_version=4\n")
    init(tmp_path, "godot")
    assert Project.find(tmp_path).config.game.build is None


@pytest.mark.parametrize(("mcs", "programs"), [("mcs", ("mcs", "mono")), (None, ("dotnet",) * 2)])
def test_csharp_uses_dotnet_unless_mono_is_installed(tmp_path, monkeypatch, mcs, programs):
    monkeypatch.setattr(shutil, "which", lambda _: mcs)
    (tmp_path / "Mine.csproj").touch()
    assert 'Mine.csproj: add <Compile Remove="game/Bot.cs;' in init(tmp_path, "csharp").notes[0]
    game = Project.find(tmp_path).config.game
    assert (game.build[0], game.command[0]) == programs


def test_a_wheel_holds_only_the_tool_and_gives_the_checkouts_templates(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = wheel.namelist()
        wheel.extractall(tmp_path / "installed")
    assert all(name.startswith(("calibrate/", "difficulty_calibrate-")) for name in names)
    assert not [name for name in names if "__pycache__" in name or ".calibrate" in name]

    installed = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    script = f"from calibrate.api import init\nfor name in {[*TEMPLATES]}: init(name, name)"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=installed, check=True)
    for template in TEMPLATES:
        expected = init(tmp_path / "expected" / template, template)
        for name in expected.files:
            assert (tmp_path / template / name).read_text() == (expected.root / name).read_text()
    described = run_calibrate(tmp_path / "arcade", "send", '{"op": "describe"}', env=installed)
    assert '"design_width": 412' in described.stdout
