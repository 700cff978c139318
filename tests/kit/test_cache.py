"""The cache of compiled code that projects share, on copies of a small game."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import calibrate
from calibrate.kit.engine import LOOPS_KEPT

pytestmark = pytest.mark.slow
FERRY = Path(__file__).parents[1] / "release" / "games" / "ferry"
LOAD = """
import json, logging, pathlib
from calibrate.games import Play
from calibrate.fingerprints.modules import import_from
logging.basicConfig(level=logging.INFO)
import_from(pathlib.Path.cwd())
from ferry import game
"""
CLEARS = "game.play(Play(level=1, profile='median', seeds=range(1, 51))).clears"
NAMES = "game.describe().levels[0].fingerprint, game._engines['ferry']._folder.name"
UNUSUAL_RULES = """
import numba, numpy

@numba.njit(_nrt=True)
def allocate(count):
    return len(numpy.empty(count)) + kit.wrap(7, 3)

@kit.compiled
def evens(count):
    for index in range(count):
        yield 2 * index

def multiplier(factor):
    return kit.compiled(lambda value, extra=0.5: value * factor + extra)

double, triple = multiplier(2), multiplier(3)

@kit.compiled
def unusual(level, state, touch, run):
    def grow(value):
        return value + run.tick

    total = allocate(run.tick) + double(2) + triple(2, extra=1.0) + grow(7)
    for even in evens(3):
        total += even
    print("total", total)
    if total > 0:
        raise ValueError("too late")

verbs, root = [replace(FERRY, respond=unusual)], Path(__file__).parent
game = KitGame(name="ferry", verbs=verbs, design_width=400, design_height=600, root=root)
"""


def project(folder):
    """Its radius comes from a helper module, which adds a number from a data file."""
    shutil.copytree(FERRY, folder)
    source = (folder / "ferry.py").read_text().replace("RADIUS = 10.0", "from helper import RADIUS")
    (folder / "ferry.py").write_text(source)
    (folder / "helper.py").write_text("RADIUS = 10.0 + float(open('extra.txt').read())\n")
    (folder / "extra.txt").write_text("0")
    return folder


def start(root, cache, expression=CLEARS, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", f"{LOAD}print(json.dumps([{expression}]))"],
        cwd=root,
        env=os.environ | {"CALIBRATE_CACHE_DIR": str(cache)} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    printed, logged = process.communicate(timeout=300)
    assert process.returncode == 0, logged
    return json.loads(printed), logged


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    """Two projects start at once on a full cache that lacks their game."""
    folder = tmp_path_factory.mktemp("race")
    cache = folder / "cache"
    for age, name in enumerate(["notes", *(f"loop_old{age}" for age in range(LOOPS_KEPT))]):
        (cache / "compiled" / name).mkdir(parents=True)
        os.utime(cache / "compiled" / name, (age, age))
    racers = [start(project(folder / name), cache) for name in ("one", "two")]
    return cache, *map(finish, racers)


def test_of_two_projects_that_start_at_once_only_one_compiles(race):
    _, (clears, logged), (other_clears, other_logged) = race
    assert clears == other_clears > [0]
    assert sorted([logged, other_logged]) == ["", "INFO:calibrate:Compiling ferry…\n"]


def test_only_the_least_recently_used_loop_makes_room(race):
    names = {folder.name for folder in (race[0] / "compiled").glob("[!k]*")}
    assert len(names) == LOOPS_KEPT + 1
    assert {"notes", "loop_old0", "loop_old1"} & names == {"notes", "loop_old1"}


def test_a_damaged_loop_is_compiled_again_and_dropped(race, tmp_path):
    cache = shutil.copytree(race[0], tmp_path / "cache")
    [loop] = cache.glob("compiled/loop_*/*.nbc")
    loop.write_bytes(loop.read_bytes()[:1000])
    clears, logged = finish(start(project(tmp_path / "game"), cache))
    assert clears == race[1][0]
    assert "CALIBRATE_CACHE_DIR" in logged
    assert not loop.exists()


def test_an_edited_game_reuses_the_kits_helpers_and_mends_a_damaged_one(race, tmp_path):
    cache, root = shutil.copytree(race[0], tmp_path / "cache"), project(tmp_path / "game")
    helpers = {file: file.read_bytes() for file in cache.glob("compiled/kit_*/*.nbc")}
    damaged = max(helpers, key=lambda file: len(helpers[file]))
    damaged.write_bytes(helpers[damaged][:1000])
    for file in helpers:
        os.utime(file, (0, 0))
    (root / "helper.py").write_text("RADIUS = 10.0\n")
    assert finish(start(root, cache)) == (race[1][0], "INFO:calibrate:Compiling ferry…\n")
    assert [file for file in helpers if file.stat().st_mtime] == [damaged]


def test_what_else_numba_allows_runs_as_python_would_and_again_from_the_cache(race, tmp_path):
    cache, root = shutil.copytree(race[0], tmp_path / "cache"), project(tmp_path / "game")
    with (root / "ferry.py").open("a") as file:
        file.write(UNUSUAL_RULES)
    for environment in ({"NUMBA_DISABLE_JIT": "1"}, {}, {}):
        process = start(root, cache, **environment)
        printed, logged = process.communicate(timeout=300)
        assert (printed, process.returncode) == ("total 27.5\n", 1), logged
        assert logged.endswith("ValueError: too late\n")


def test_a_cache_that_cannot_be_written_costs_only_time(race, tmp_path):
    (tmp_path / "a file").touch()
    clears, logged = finish(start(project(tmp_path / "game"), tmp_path / "a file"))
    assert clears == race[1][0]
    assert "set CALIBRATE_CACHE_DIR to a folder that you can write to" in logged


def test_a_user_with_no_home_folder_has_the_cache_in_the_project(race, tmp_path):
    root = project(tmp_path / "game")
    shutil.copytree(race[0], root / ".calibrate")
    assert finish(start(root, "~no-such-user")) == (race[1][0], "")


def test_a_project_with_the_same_source_and_other_data_plays_its_own_game(race, tmp_path):
    root = project(tmp_path / "game")
    (root / "extra.txt").write_text("80")
    assert finish(start(root, shutil.copytree(race[0], tmp_path / "cache")))[0] == [0]


def test_an_edit_to_a_helper_is_seen_though_its_size_and_time_are_the_same(tmp_path):
    root = project(tmp_path / "game")
    before, _ = finish(start(root, tmp_path, NAMES))
    helper, status = root / "helper.py", (root / "helper.py").stat()
    helper.write_text(helper.read_text().replace("10.0", "99.0"))
    os.utime(helper, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert set(before).isdisjoint(finish(start(root, tmp_path, NAMES))[0])


def test_a_comment_in_the_kit_is_compiled_anew_and_moves_no_fingerprint(tmp_path):
    root, tool = project(tmp_path / "game"), tmp_path / "tool"
    shutil.copytree(Path(calibrate.__file__).parent, tool / "calibrate")
    before, _ = finish(start(root, tmp_path, NAMES))
    assert finish(start(root, tmp_path, NAMES, PYTHONPATH=str(tool)))[0] == before
    for name in ("kit/motor.py", "games/kit.py"):
        with (tool / "calibrate" / name).open("a") as file:
            file.write("# A comment.\n")
    (fingerprint, loop), _ = finish(start(root, tmp_path, NAMES, PYTHONPATH=str(tool)))
    assert (fingerprint == before[0], loop == before[1]) == (True, False)
