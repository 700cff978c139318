"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from calibrate.api import tune
from tests.support.toy_project import ALONE, ToyProject
from tests.support.waiting import wait_until


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and a function that starts a worker."""

    def start(role, *arguments, **environment):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments]
        process = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"],
            cwd=tmp_path,
            env=os.environ | environment,
            stderr=subprocess.DEVNULL,
        )
        processes.enter_context(process)
        processes.callback(process.kill)
        return process

    def start_worker(**environment):
        return start("worker", address, "--no-nanny", "--nthreads=1", **environment)

    with ExitStack() as processes:
        details = tmp_path / "scheduler.json"
        start("scheduler", "--port=0", f"--scheduler-file={details}")
        wait_until(lambda: details.exists() and details.read_text().endswith("}"))
        address = json.loads(details.read_text())["address"]
        yield address, start_worker


def test_a_cluster_that_loses_a_worker_writes_the_local_table(toy, cluster):
    address, start_worker = cluster
    workers = [start_worker(), start_worker()]
    toy.game(levels=24)
    tune(toy.project, workers=ALONE)
    local = toy.table_path.read_bytes()
    for folder in ("generated_tables", ".calibrate", "requests"):
        shutil.rmtree(toy.root / folder)

    toy.game(seconds_per_trial=0.0001)
    with toy.start("tune", "--scheduler", address) as tool:
        logs = toy.root / "requests"
        wait_until(lambda: sum('"play"' in log.read_text() for log in logs.glob("*.log")) == 2)
        workers[0].kill()
        assert tool.poll() is None
        assert tool.wait(120) == 0, tool.stderr.read()
    assert toy.table_path.read_bytes() == local
    assert not toy.game_processes()


def test_a_worker_with_another_game_is_refused(toy, cluster, tmp_path):
    address, start_worker = cluster
    outdated = ToyProject(tmp_path / "outdated")
    outdated.game(shift={"hop": 1})
    start_worker(CALIBRATE_PROJECT=str(outdated.root))
    done = toy.run("tune", "--scheduler", address)
    assert done.returncode == 2
    assert "other levels or fingerprints" in done.stderr
    assert "Traceback" not in done.stderr
    assert not toy.table_path.exists()
