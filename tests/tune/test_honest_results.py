"""What a tune must not pass over: edits, refusals, unseeded chance and slow levels."""

import json
import sys

import pytest

from calibrate.api import Budget, export, tune
from calibrate.cli.tune_summary import summarise
from calibrate.export.listing import table
from tests.support.toy_project import ALONE

SLOW_GAME = """
import json, random, sys, time
for request in map(json.loads, sys.stdin):
    reply = {"protocol": 1, "levels": [{"level": n, "fingerprint": "1"} for n in (1, 2, 3)]}
    if request["op"] == "play":
        time.sleep(0.05 * len(request["seeds"]) * (request["level"] == 1))
        wins = (random.Random(s).random() < 0.5 / request["intensity"] for s in request["seeds"])
        reply = {"outcomes": ["cleared" if won else "died" for won in wins]}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""


@pytest.mark.parametrize(
    ("level", "edit"),
    [
        (1, {"intensity": 0.6, "seal": None}),
        (1, {"intensity": 0.6, "seal": None, "result_seal": None}),
        (1, {"status": "unconfirmed"}),
        (2, {"status": "in_band", "rate": 0.5, "reason": None, "searched": None}),
        (2, {"status": "in_band", "result_seal": None}),
    ],
)
def test_an_edited_row_fails_the_export_check_until_it_is_measured(toy, level, edit):
    toy.game(levels=2, hopeless=[2])
    toy.configure("[tune]\nmax_salts = 0\n[export]\nto = ['csv']")
    toy.start_tuned()
    rows = toy.rows()
    toy.write_rows(*(rows | {level: rows[level] | edit}).values())
    for ask_game in (True, False):
        found = export(toy.project, check=True, ask_game=ask_game)
        assert found.table.stale == {"the row was edited": [level]}
    tune(toy.project, workers=ALONE)
    assert [row["status"] for row in toy.rows().values()] == ["in_band", "out_of_reach"]
    assert 0.35 < toy.true_rate(toy.rows()[1]) < 0.65
    assert export(toy.project, check=True).passed


def test_a_dry_run_of_a_new_project_creates_nothing(toy):
    toy.game(levels=1)
    before = {*toy.root.iterdir()}
    tune(toy.project, dry_run=True, workers=ALONE)
    assert {*toy.root.iterdir()} - before == {toy.root / "requests"}


def test_a_dry_run_uses_the_stored_trials(toy):
    toy.game(levels=1)
    played = tune(toy.project, workers=ALONE).trials_played
    assert tune(toy.project, fresh=True, dry_run=True, workers=ALONE).trials_played < played / 4


@pytest.mark.parametrize("fault", ["unseeded", "leaks_between_trials", "differs_by_process", None])
def test_a_first_tune_says_if_the_game_is_not_deterministic(toy, fault):
    toy.game(levels=2, fault=fault, faulty_levels=[2])
    warnings = tune(toy.project, workers=ALONE).warnings
    said = [one for one in warnings if "not deterministic" in one and "on level 2 " in one]
    assert len(said) == bool(fault)


def test_the_summary_leads_with_refused_levels_and_counts_them_in_the_shift(toy):
    toy.game(levels=2, verbs=["hop"])
    toy.configure("[tune]\nmax_salts = 0")
    toy.start_tuned()
    toy.game(shift={"hop": 0.001}, hopeless=[2], unclearable=[[2, 0]])
    result = tune(toy.project, dry_run=True, workers=ALONE)
    first, *rest = summarise(result, markdown=True).split("\n\n")
    assert first.startswith("The safety checks now refuse level 2")
    assert "the perfect bot cannot clear it | nothing fit to ship" in rest[0]
    shift = next(part for part in rest if "mean shift" in part).split("\n")[2].split(" | ")[2]
    assert -30 < int(shift.removesuffix(" points")) < -20


def test_a_row_that_is_not_fit_to_ship_is_named_for_as_long_as_it_stays(toy):
    toy.game(levels=2, verbs=["hop"], hopeless=[2], unclearable=[[2, 0]])
    toy.configure("[tune]\nmax_salts = 0")
    for _ in range(2):
        summary = summarise(tune(toy.project, workers=ALONE), markdown=False)
        assert "No version of level 2 is fit to ship." in summary
    [note] = export(toy.project, check=True).table.notes
    assert note == "Not fit to ship, as the last `calibrate tune` found: level 2."


def test_a_slow_level_waits_for_the_quick_ones_and_is_named(toy):
    (toy.root / "slow.py").write_text(SLOW_GAME)
    command = json.dumps([sys.executable, "-S", "slow.py"])
    (toy.root / "calibrate.toml").write_text(f"[game]\ncommand = {command}\n")
    result = tune(toy.project, budget=Budget(minutes=0.08), workers=ALONE)
    assert [change.action for change in result.levels] == ["unreached", "new", "new"]
    assert any("Slow to play" in one and "level 1." in one for one in result.warnings)


def test_the_listing_says_whether_the_table_is_current(toy):
    toy.game(levels=2)
    tune(toy.project, levels="1", workers=ALONE)
    listing = table(toy.project, levels="1")
    assert ([row.level for row in listing.levels], listing.untuned) == ([1], [2])
    assert not listing.current
    tune(toy.project, workers=ALONE)
    assert table(toy.project).current
    toy.game(shift={"dash": 1})
    assert table(toy.project).freshness.stale == {"the game changed": [2]}
