"""How work is shared between copies of the game."""

import json
import time
from collections import Counter

import psutil
import pytest

from calibrate.children.python_server import waiting_server
from calibrate.errors import GameError
from calibrate.games import Deal, Play
from calibrate.games.launch import head_start
from calibrate.measure.pool import _Parcels
from calibrate.measure.runner import Job, Runner, StartedWorkers, Workers
from calibrate.measure.series import Purpose, Series
from calibrate.measure.worker import MOMENT_SECONDS
from calibrate.plan import resolve
from calibrate.project.folder import Project
from calibrate.project.scaffold import init
from tests.support.toy_project import ALONE

IN_PARALLEL = ["inspect", "prepare", "prepare_in_parallel"]


def requests_by_copy(toy, op):
    logs = (log.read_text().splitlines() for log in toy.root.glob("requests/*.log"))
    own = ([one for one in map(json.loads, lines) if one["op"] == op] for lines in logs)
    return [*filter(None, own)]


@pytest.fixture
def one_trial():
    """A function with no name is sent whole, so that workers need not import this module."""
    return lambda level, sampler: sampler.trials(Series.of(level.deal, Purpose.CHECK, "median"), 1)


def test_workers_do_every_job_once_and_a_fresh_copy_does_all_of_its_own(toy, one_trial):
    def slow_at_times(level, sampler):
        time.sleep(MOMENT_SECONDS * (level.number % 10 == 0))
        return one_trial(level, sampler)

    toy.game(levels=60, capabilities=IN_PARALLEL)
    with Runner(toy.project, Workers(jobs=2), use_store=False) as runner:
        levels = resolve(toy.project, runner.description).levels
        finish = runner.begin_in_fresh_copy("", levels, one_trial)
        assert runner.run_each("", levels, slow_at_times) == finish()
    plays = requests_by_copy(toy, "play")
    assert max(map(len, plays)) == 60
    assert Counter(one["level"] for own in plays for one in own) == dict.fromkeys(range(1, 61), 2)
    prepared = [one["verb"] for own in requests_by_copy(toy, "prepare") for one in own]
    assert sorted(prepared) == ["dash", "hop"]
    assert not toy.game_processes()


def test_a_worker_that_cannot_prepare_stops_the_run(toy, one_trial):
    toy.game(capabilities=IN_PARALLEL, verbs=["run", "dash", "hop"], unbuildable=["hop"])
    with Runner(toy.project, Workers(jobs=2)) as runner:
        levels = resolve(toy.project, runner.description).levels
        runner.run_each("", levels[::3], one_trial)  # By its end the worker has started.
        with pytest.raises(GameError, match="it does not compile"):
            runner.run_each("", levels, one_trial)
    prepared = ([one["verb"] for one in own] for own in requests_by_copy(toy, "prepare"))
    assert sorted(prepared) == [["hop"], ["run", "dash"]]
    assert not toy.game_processes()


def test_a_game_gets_one_thread_unless_the_user_chose_more(toy, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("MKL_NUM_THREADS", "3")
    with Runner(toy.project, ALONE):
        [log] = toy.root.glob("requests/*.log")
        environment = psutil.Process(int(log.stem)).environ()
    assert (environment["OMP_NUM_THREADS"], environment["MKL_NUM_THREADS"]) == ("1", "3")


def test_parcels_grow_while_tasks_are_quick_and_shrink_at_once_when_they_are_slow():
    parcels = _Parcels(range(20), 20)
    for size in (1, 2, 3):
        parcel = parcels.take()
        assert len(parcel) == size
        parcels.came_back(parcel, size)
    parcels.came_back(parcels.take(), 1)
    assert [parcels.take() for _ in range(4)] == [[7], [8], [9], [10]]
    assert parcels.left == 9


def test_a_job_asks_about_each_deal_once(toy):
    def inspect(sampler):
        return [sampler.inspect(Deal(level=1, width=width)).width for width in (360, 720, 360)]

    with Runner(toy.project, ALONE) as runner:
        assert runner.run("", {1: Job(runner.description.levels[0], inspect)})[1] == [360, 720, 360]
    assert [*map(len, requests_by_copy(toy, "inspect"))] == [2]


@pytest.mark.parametrize(("more", "starts"), [("", True), ('sources = ["*.py"]\n', False)])
def test_a_game_gets_a_head_start_unless_its_sources_must_be_hashed_first(tmp_path, more, starts):
    init(tmp_path, "python")
    config = tmp_path / "calibrate.toml"
    config.write_text(config.read_text().replace("[game]\n", f"[game]\n{more}"))
    project = Project.find(tmp_path)
    with waiting_server(config) as server, head_start(project, server) as game:
        assert game.running == starts
        with Runner(project, StartedWorkers(jobs=1, first_copy=game)) as runner:
            assert runner.description.levels
            assert game.running
    assert not game.running


def test_a_head_start_loads_compiled_loops_unasked_and_survives_their_failure(toy):
    (toy.root / "calibrate.toml").write_text('[game]\npython = "loader:Game"\n')
    (toy.root / "loader.py").write_text(
        "class Game:\n"
        "    def describe(self): return {'levels': [{'level': 1}]}\n"
        "    def play(self, request): return {'outcomes': [self.outcome]}\n"
        "    def load_compiled_loops(self): self.outcome = 'cleared'; raise OSError\n"
    )
    project = toy.project
    with waiting_server(project.config_path) as server, head_start(project, server) as game:
        game.describe()
        assert game.play(Play(level=1, profile="median", seeds=[1])).clears == 1
