"""A project that the release tuned opens whole, plays the same trials, and needs no work."""

import json
from pathlib import Path

import pytest

from calibrate import api
from tests.support.command_line import run_calibrate
from tests.support.toy_project import ALONE

STORED = Path(__file__).with_name("stored")
GAMES = ("darts", "ferry", "cart")


def tables(project):
    return {path.name: path.read_bytes() for path in project.table_path.parent.iterdir()}


def saved(name, game="darts"):
    return json.loads((STORED / game / "scratch" / "results" / f"{name}.json").read_text())


def keeping_to(earlier, now):
    """`now` without the keys that it has gained since `earlier`, at any depth."""
    if isinstance(earlier, dict) and isinstance(now, dict):
        return {key: keeping_to(earlier[key], now[key]) for key in earlier if key in now}
    if isinstance(earlier, list) and isinstance(now, list) and len(earlier) == len(now):
        return list(map(keeping_to, earlier, now))
    return now


def assert_keeps(earlier, result):
    assert keeping_to(earlier, json.loads(result.model_dump_json())) == earlier


@pytest.mark.parametrize("game", GAMES)
def test_a_tune_finds_nothing_out_of_date_and_changes_no_byte(upgraded, game):
    project = upgraded(game)
    before = tables(project)
    tuning = api.tune(project, workers=ALONE)
    assert {change.action for change in tuning.levels} == {"kept"}
    assert (tuning.stale, tuning.table_changed, tuning.failures) == ({}, False, [])
    assert tables(project) == before


@pytest.mark.parametrize("game", GAMES)
def test_the_same_trials_are_played_without_the_store(upgraded, game):
    project, earlier = upgraded(game), saved("verify", game)
    project.scratch("trials-1.sqlite").unlink()
    trials = earlier["levels"][0]["trials"]
    result = api.verify(project, trials=trials, workers=ALONE)
    assert_keeps({key: earlier[key] for key in ("levels", "stale", "trials_played")}, result)


def test_every_export_is_current_and_is_written_again_as_it_was(upgraded):
    project = upgraded("darts")
    before = tables(project)
    assert run_calibrate(project.root, "export", "--check", "--game", "-j", 1).returncode == 0
    project.scratch("trials-1.sqlite").unlink()
    for name in before.keys() - {"levels.json", "corrections.json"}:
        project.table_path.with_name(name).unlink()
    api.export(project, vectors=True, workers=ALONE)
    assert tables(project) == before


def test_stored_trials_are_used_and_not_played_again(upgraded, tmp_path, monkeypatch):
    monkeypatch.setenv("DARTS_TALLY", str(tally := tmp_path / "one dot a trial"))
    result = api.verify(upgraded("darts"), trials=200, workers=ALONE)
    assert_keeps({"levels": saved("verify")["levels"]}, result)
    # Of 1,200 trials, a few are replayed to see that the game is as it was.
    assert 0 < len(tally.read_text()) < 200


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("tune", api.Tuning),
        ("verify", api.Verification),
        ("check", api.Conformance),
        ("audit", api.Audit),
        ("survey", api.Survey),
    ],
)
def test_a_saved_result_loses_nothing(upgraded, name, model):
    result = upgraded("darts").saved_result(name, model)
    assert result is not None
    assert_keeps(saved(name), result)


def test_a_tune_keeps_the_saved_searches_of_levels_that_it_leaves(upgraded):
    project, earlier = upgraded("darts"), saved("scans")["levels"]
    api.tune(project, levels="1", fresh=True, workers=ALONE)
    now = json.loads(project.scratch("results/scans.json").read_text())["levels"]
    earlier.pop("1", None)
    assert earlier
    assert keeping_to(earlier, now) == earlier


def test_the_same_telemetry_gives_the_same_corrections_from_the_remembered_levels(upgraded):
    project, earlier = upgraded("darts"), saved("audit")
    before = tables(project)
    result = api.audit(project, write=True, workers=ALONE)
    [wall] = result.walls
    assert (wall.level, wall.salt) == (4, 0) != (4, project.table().by_level()[4].salt)
    assert [level.level for level in result.levels] == [one["level"] for one in earlier["levels"]]
    assert tables(project) == before


def test_a_recording_plays_back_under_the_same_rules(upgraded):
    path = STORED / "recording.json"
    recording = json.loads(path.read_text())
    ran = run_calibrate(upgraded("ferry").root, "replay", path, "--json")
    earlier = {key: recording[key] for key in ("rules", "player", "ending")} | {"divergence": None}
    assert keeping_to(earlier, json.loads(ran.stdout)) == earlier
