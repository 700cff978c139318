"""However the tool is stopped, it loses nothing and leaves nothing running."""

import json
import os
import signal
import sqlite3
import sys
from contextlib import closing, suppress

import psutil
import pytest

from calibrate.api import tune
from calibrate.measure.store import STORE_FILE
from tests.support.toy_project import ALONE, ToyProject, is_alive
from tests.support.waiting import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sends POSIX signals")


@pytest.mark.parametrize(
    ("how", "jobs"),
    [
        (signal.SIGINT, 1),
        (signal.SIGINT, 2),
        (signal.SIGTERM, 2),
        (signal.SIGKILL, 1),
        (signal.SIGKILL, 2),
    ],
)
def test_no_child_outlives_the_tool_even_a_hung_one(toy, how, jobs):
    toy.game(fault="hang")
    with toy.start("tune", "--jobs", jobs) as tool:
        wait_until((toy.root / "hanging").exists)
        children = [child.pid for child in psutil.Process(tool.pid).children(recursive=True)]
        # Ctrl-C goes to the whole foreground group.
        (os.killpg if how == signal.SIGINT else os.kill)(tool.pid, how)
        assert tool.wait(30) in (128 + how, -how)
        wait_until(lambda: not any(map(is_alive, children)), seconds=15)
        assert "Traceback" not in tool.stderr.read()
    assert not toy.game_processes()


def test_an_engine_whose_launcher_has_gone_does_not_outlive_the_tool(toy):
    toy.game(fault="hang")
    launcher = ["sh", "-c", 'exec 3<&0; "$@" <&3 &', "sh", *toy.project.config.game.command]
    toy.project.config_path.write_text(f"[game]\ncommand = {json.dumps(launcher)}")
    with toy.start("tune", "--jobs", 2) as tool:
        wait_until((toy.root / "hanging").exists)
        os.killpg(tool.pid, signal.SIGINT)
        tool.wait(30)
    assert not toy.game_processes()


def test_a_killed_tune_resumes_and_writes_the_same_bytes(toy, tmp_path):
    def levels_stored():
        path = toy.project.scratch(STORE_FILE)
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db,
        ):
            return db.execute("SELECT count(DISTINCT level) FROM series").fetchone()[0]
        return 0

    unbroken = ToyProject(tmp_path / "unbroken")
    whole = tune(unbroken.project, workers=ALONE)
    toy.game(seconds_per_trial=0.001)
    with toy.start("tune", "--jobs", 2) as tool:
        wait_until(lambda: levels_stored() >= 2)
        tool.kill()
    assert not toy.table_path.exists()

    toy.game(seconds_per_trial=0)
    assert tune(toy.project, workers=ALONE).trials_played < whole.trials_played
    assert toy.table_path.read_bytes() == unbroken.table_path.read_bytes()
