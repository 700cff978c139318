"""Each engine's example, in its real runtime."""

import re
import shutil

from calibrate.api import Project, export
from calibrate.check.result import Conformance
from calibrate.export.files import refresh_exports
from tests.engines import stream_vectors
from tests.engines.runtimes import EXAMPLES, attempt, require, run


def readme_commands(example):
    """The last of them is the game's own test."""
    return re.search(r"```sh\n(.*?)```", (example / "README.md").read_text(), re.S)[1].splitlines()


def test_the_readme_takes_an_untuned_game_to_a_build_that_plays_what_was_measured(example):
    shutil.rmtree(example / "generated_tables")
    for command in readme_commands(example):
        # One worker, so as to share the machine with the other tests.
        run(f"{command} --jobs 1" if command.startswith("calibrate") else command, example)
    project = Project.find(example)
    assert sum(row.status == "in_band" for row in project.table().levels) >= 9
    if example.name == "dart":
        checks = project.saved_result("check", Conformance).checks
        assert checks
        assert [check.name for check in checks if check.skipped] == []


def test_the_committed_tables_are_current(example):
    assert export(Project.find(example), check=True, ask_game=True, vectors=True).passed


def test_the_games_own_test_catches_a_build_with_an_untuned_table(example):
    project = Project.find(example)
    table = project.table()
    untuned = {"intensity": 1, "salt": 0, "knobs": None}
    rows = [row.model_copy(update=untuned) for row in table.levels]
    assert refresh_exports(project, table.model_copy(update={"levels": rows}))
    done = attempt(readme_commands(example)[-1], example)
    assert done.returncode != 0
    assert "differs from what was measured" in done.stdout + done.stderr


def test_the_shared_stream_vectors_are_the_kits():
    assert (EXAMPLES / "streams.json").read_text() == stream_vectors.text()


def test_the_godot_scripts_parse_as_godot_4():
    require("gdparse")
    run("gdparse tool/*.gd game/*.gd flood/*.gd", EXAMPLES / "godot")
