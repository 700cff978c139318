"""A team on Windows and Linux shares one table, one checkout and one cluster."""

import pickle
import sys

import pytest

from calibrate import api
from calibrate.measure import pool
from calibrate.project.config import LANGUAGES
from tests.support.toy_project import ALONE


def generated(project):
    return {path.name: path.read_bytes() for path in project.table_path.parent.iterdir()}


def test_a_checkout_with_windows_line_ends_is_current(toy):
    (toy.root / "src" / "rules").mkdir(parents=True)
    (toy.root / "src" / "rules" / "hop.lua").write_bytes(b"speed = 1\ngap = 2\n")
    toy.game(levels=2, fingerprints=False)
    toy.configure('sources = ["src"]')
    api.tune(toy.project, workers=ALONE)
    api.export(toy.project, to=LANGUAGES, vectors=True, workers=ALONE)
    assert not [name for name, content in generated(toy.project).items() if b"\r" in content]

    for path in (*toy.root.glob("[cgs]*/**/*.*"), toy.project.config_path):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert all(b"\r\n" in content for content in generated(toy.project).values())
    assert api.export(toy.project, check=True, ask_game=True, vectors=True, workers=ALONE).passed
    tuning = api.tune(toy.project, workers=ALONE)
    assert ({change.action for change in tuning.levels}, tuning.table_changed) == ({"kept"}, False)


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere an open file can be replaced")
@pytest.mark.parametrize("name", ["levels.json", "levels.csv"])
def test_a_file_that_another_program_has_open_is_named_and_no_trial_is_lost(toy, name):
    toy.game(levels=2)
    toy.configure('[export]\nto = ["csv"]')
    api.tune(toy.project, workers=ALONE)
    before = generated(toy.project)
    toy.plays()
    toy.bands("[[band]]\nlevel = 1\nlow = 0.7\nhigh = 0.95\n")
    with (
        toy.project.table_path.with_name(name).open(),
        pytest.raises(api.InputError, match=f"{name}: cannot be written.* has it open"),
    ):
        api.tune(toy.project, workers=ALONE)
    assert generated(toy.project).keys() == before.keys()
    assert generated(toy.project)[name] == before[name]

    played = toy.trials()
    api.tune(toy.project, workers=ALONE)
    assert toy.trials() < played / 10, "only the spot check of stored trials"
    assert generated(toy.project)[name] != before[name]
    assert api.export(toy.project, check=True).passed


def test_no_job_carries_a_path_which_only_its_own_system_could_load(toy, monkeypatch):
    run, sent = pool.Pool.run, []

    def pickling(self, tasks, *, here, **options):
        tasks = list(tasks)
        sent.extend(pickle.dumps((task.work, self._context.launcher)) for task in tasks if not here)
        return run(self, tasks, here=here, **options)

    monkeypatch.setattr(pool.Pool, "run", pickling)
    toy.game(levels=3, levers=[3])
    for command in (api.tune, api.check, api.verify):
        command(toy.project, workers=ALONE)
    api.sweep(toy.project, 1, points=3, workers=ALONE)
    api.export(toy.project, vectors=True, workers=ALONE)
    assert len(sent) > 10
    assert not [job for job in sent if b"PosixPath" in job or b"WindowsPath" in job]
