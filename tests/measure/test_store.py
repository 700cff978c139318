import sqlite3
from contextlib import closing

import pytest

from calibrate.api import tune, verify
from calibrate.measure import store
from calibrate.measure.cache_validation import TRIALS_PER_REPLAY
from calibrate.measure.store import STORE_FILE, VERSIONS_KEPT, CacheKey, TrialStore
from tests.support.toy_project import ALONE


def test_only_the_latest_versions_of_a_level_are_kept(tmp_path):
    for version in range(6):
        with closing(TrialStore(tmp_path / "store")) as trials:
            trials.save(CacheKey(1, str(version)), {"request": b"trials"})
    with closing(TrialStore(tmp_path / "store")) as trials:
        assert trials.cache_keys() == {CacheKey(1, str(age)) for age in range(6 - VERSIONS_KEPT, 6)}


def test_the_oldest_trials_go_when_the_store_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 250)
    with closing(TrialStore(tmp_path / "store")) as trials:
        for level in range(5):
            trials.save(CacheKey(level, "same"), {"request": bytes(100)})
    with closing(TrialStore(tmp_path / "store")) as trials:
        assert trials.cache_keys() == {CacheKey(3, "same"), CacheKey(4, "same")}


def test_an_unchanged_level_costs_only_its_replay(toy):
    first = verify(toy.project, workers=ALONE)
    assert toy.trials() == first.trials_played
    assert verify(toy.project, workers=ALONE).levels == first.levels
    assert toy.trials() == 6 * TRIALS_PER_REPLAY


def test_a_level_without_a_fingerprint_is_never_taken_from_the_store(toy):
    toy.game(fingerprints=False)
    played = [verify(toy.project, workers=ALONE).trials_played for _ in range(2)]
    assert played[0] == played[1]


def test_a_damaged_store_is_set_aside(toy, caplog):
    first = verify(toy.project, workers=ALONE)
    path = toy.project.scratch(STORE_FILE)
    path.write_bytes(path.read_bytes()[:4096] + b"damage" * 2000)
    assert verify(toy.project, workers=ALONE) == first
    assert "set aside" in caplog.text
    assert path.with_suffix(".damaged").exists()


@pytest.mark.parametrize("column", ["trials", "request"])
def test_damaged_trials_are_played_again(toy, column):
    first = verify(toy.project, workers=ALONE)
    with closing(sqlite3.connect(toy.project.scratch(STORE_FILE))) as database, database:
        database.execute(f"UPDATE series SET {column} = substr({column}, 1, 20)")
    assert verify(toy.project, workers=ALONE) == first


def test_a_store_that_cannot_be_opened_costs_only_time(toy, caplog):
    toy.project.scratch(STORE_FILE).mkdir()
    assert tune(toy.project, workers=ALONE).in_band.after_tuning == 6
    assert "Going on without it" in caplog.text


def test_a_fingerprint_that_lies_is_caught_and_remembered_until_a_tune(toy, caplog):
    tune(toy.project, workers=ALONE)
    verify(toy.project, workers=ALONE)
    toy.game(secret_shift=-3)
    found = verify(toy.project, workers=ALONE)
    assert "no longer plays as it did" in caplog.text
    assert found.counts["too_hard"] == 6
    assert "the game changed and its fingerprints did not" in found.stale
    assert len(tune(toy.project, workers=ALONE).levels_that("moved", "redealt")) == 6
    assert len(tune(toy.project, workers=ALONE).levels_that("kept")) == 6


def test_a_tune_catches_the_lie_too(toy):
    toy.start_tuned()
    toy.game(secret_shift=-3)
    tune(toy.project, workers=ALONE)
    assert all(0.33 < toy.true_rate(row) < 0.67 for row in toy.rows().values())
