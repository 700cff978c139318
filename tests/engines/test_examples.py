"""Each engine's example, in its real runtime."""

import re

import pytest

from calibrate.api import Project, Workers, check, export, init, tune, verify
from calibrate.export.files import refresh_exports
from tests.engines import stream_vectors
from tests.engines.runtimes import EXAMPLES, PROGRAMS, attempt, require, run

FEW = {"levels": "1,10", "workers": Workers(jobs=1)}


def shipping_test(example):
    commands = re.search(r"```sh\n(.*?)```", (example / "README.md").read_text(), re.S)[1]
    return commands.splitlines()[-1]


@pytest.mark.parametrize("engine", ["godot", "csharp", "javascript", "dart"])
def test_a_template_goes_from_init_to_a_build_that_plays_what_was_measured(engine, tmp_path):
    require(*PROGRAMS[engine])
    project = Project.find(init(tmp_path / "my game", engine).root)
    assert tune(project, **FEW).in_band.after_tuning == 2
    checked = check(project, **FEW)
    assert checked.passed
    if engine == "dart":
        # It locks no level, and names no profile that must lose.
        assert [one.name for one in checked.checks if one.skipped] == ["must_lose", "unchanged"]
    assert verify(project, **FEW).passed
    export(project, vectors=True, **FEW)
    assert export(project, check=True, ask_game=True).passed
    command = shipping_test(EXAMPLES / engine)
    assert command in project.config_path.read_text()
    run(command, project.root)


def test_the_committed_tables_are_current(example):
    assert export(Project.find(example), check=True, ask_game=True, vectors=True).passed


def test_the_games_own_test_catches_a_build_with_an_untuned_table(example):
    project = Project.find(example)
    table = project.table()
    untuned = {"intensity": 1, "salt": 0, "knobs": None}
    rows = [row.model_copy(update=untuned) for row in table.levels]
    assert refresh_exports(project, table.model_copy(update={"levels": rows}))
    done = attempt(shipping_test(example), example)
    assert done.returncode != 0
    assert "differs from what was measured" in done.stdout + done.stderr


def test_the_shared_stream_vectors_are_the_kits():
    assert (EXAMPLES / "streams.json").read_text() == stream_vectors.text()
