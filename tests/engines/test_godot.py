"""An ordinary Godot project: autoloads, `class_name`, scenes, physics, and the editor's files."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from calibrate.api import GameError, Project, Workers, export, init, tune
from calibrate.games import Play
from calibrate.games.launch import Launcher
from calibrate.games.process import ProcessGame
from calibrate.measure.supervisor import Supervisor
from tests.engines.runtimes import EXAMPLES, edit, require, run

HERE = Path(__file__).parent
PROTOCOL = EXAMPLES / "godot/tool/calibrate_protocol.gd"
FALL, PILE, SCRIPT_ERROR = 1, 2, 3


def started(folder, game="game.gd", program="godot", options=("--fixed-fps", "60")):
    require(program)
    command = [program, "--headless", *options, "--script", PROTOCOL.name, f"--game={game}"]
    return closing(ProcessGame(command, folder, 60, "tcp"))


def play(game, level, *seeds):
    return game.play(Play(level=level, profile="median", seeds=seeds))


def checkout(folder):
    shutil.copytree(HERE / "crates", folder, dirs_exist_ok=True)
    shutil.copy(PROTOCOL, folder)
    return folder


@pytest.fixture(scope="module")
def crates(tmp_path_factory):
    """A fresh checkout, to which `init` adds a project, and which the tool then imports."""
    require("godot")
    folder = checkout(tmp_path_factory.mktemp("crates"))
    init(folder, "godot")
    edit(folder / "calibrate.toml", "tool/calibrate_protocol.gd", PROTOCOL.name)
    edit(folder / "calibrate.toml", "tool/calibrate.gd", "game.gd")
    with closing(Supervisor(Launcher.of(Project.find(folder)))) as game:
        assert game.describe().name == "wind 2"
    return folder


def test_the_sample_runs_in_a_project_that_lacks_its_autoload(crates):
    command = ["godot", "--headless", "--script", "tool/calibrate.gd"]
    with closing(ProcessGame(command, crates, 60, "tcp")) as game:
        game.describe()
        assert set(play(game, 1, 1, 2, 3).outcomes) == {"cleared", "died"}


def test_a_body_falls_for_one_second_under_the_autoloads_gravity_in_every_trial(crates):
    with started(crates) as game:
        trials = play(game, FALL, 1, 2, 3)
    [place] = set(trials.places)
    assert place == pytest.approx((2, -10), rel=0.02)
    assert trials.outcomes == ["cleared"] * 3


def test_a_pile_of_bodies_depends_on_its_seed_and_not_on_what_was_played_before(crates):
    with started(crates) as game:
        one, two, again = play(game, PILE, 1, 2, 1).digests
    with started(crates) as game:
        assert play(game, PILE, 2, 1).digests == [two, one]
    assert one == again != two


def test_an_error_deep_in_a_scene_fails_its_trial_and_no_other(crates):
    with closing(Supervisor(Launcher.of(Project.find(crates)))) as game:
        before = play(game, PILE, 1)
        with pytest.raises(GameError, match=r"failed:\n.*no_such_key.*res://crate\.gd:10"):
            play(game, SCRIPT_ERROR, 1, 2)
        assert play(game, PILE, 1) == before


@pytest.mark.parametrize("options", [(), ("--fixed-fps", "30")])
def test_frames_of_any_length_but_a_physics_tick_are_refused(crates, options):
    with (
        started(crates, options=options) as game,
        pytest.raises(GameError, match='"--fixed-fps", "60"'),
    ):
        play(game, FALL, 1)


def test_a_project_that_was_never_imported_says_how_to(tmp_path):
    with (
        started(checkout(tmp_path)) as game,
        pytest.raises(GameError, match=r'(?s)find type "Crate".*build = \["godot"'),
    ):
        game.describe()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("extends Node\nfunc _ready():\n\tget_node_or_null('a').b()\n", "failed as the game"),
        ("extends Nothing\n", "The autoload Weather could not be loaded"),
    ],
)
def test_a_game_with_a_broken_autoload_is_never_measured(tmp_path, script, message):
    (checkout(tmp_path) / "weather.gd").write_text(script)
    shutil.copy(HERE / "echoes/echo.gd", tmp_path)
    with started(tmp_path, "echo.gd") as game, pytest.raises(GameError, match=message):
        game.describe()


def test_godot_3_steps_a_scene_too(tmp_path):
    shutil.copytree(EXAMPLES / "godot", tmp_path, dirs_exist_ok=True)
    shutil.copy(PROTOCOL, tmp_path)
    shutil.copy(HERE / "echoes/fall.gd", tmp_path)
    with started(tmp_path, "fall.gd", "godot3-server") as game:
        [place] = set(play(game, FALL, 1, 2, 3).places)
    assert place == pytest.approx((2, 5 * 98 / 2), rel=0.06)


@pytest.mark.parametrize("example", ["godot3"], indirect=True)
def test_the_example_ships_the_same_trials_on_godot_3(example):
    assert "plays what was measured" in run("godot3-server -s test/shipping_test.gd", example)


def test_the_editor_leaves_the_table_current_and_makes_no_translations(tmp_path):
    require("godot")
    init(tmp_path, "godot")
    # With no import before the tune, all of the editor's files come after it.
    edit(tmp_path / "calibrate.toml", "\nbuild =", "\n# build =")
    edit(tmp_path / "calibrate.toml", 'to = ["gdscript"]', 'paths.csv = "game/levels.csv"')
    (tmp_path / "telemetry/week.csv").write_text("level,outcome\n1,cleared\n")
    project = Project.find(tmp_path)
    tune(project, levels="1", workers=Workers(jobs=1))
    run("godot --headless --import", tmp_path)
    assert (tmp_path / "game/lander.gd.uid").exists()
    assert [*tmp_path.rglob("*.translation"), *tmp_path.glob("telemetry/*.import")] == []
    assert export(project, check=True, ask_game=True).passed
