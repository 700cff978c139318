"""A second tune touches only what moved."""

import shutil

import pytest

from calibrate.api import Budget, InputError, export, tune, verify
from tests.support.toy_project import ALONE, BANDS

LOCKED = '[ledger]\nlocked = "1-2"'


@pytest.fixture
def tuned(toy):
    toy.game(hopeless=[6])
    toy.start_tuned()
    toy.first_rows, toy.first_bytes = toy.rows(), toy.table_path.read_bytes()
    toy.first_plays = toy.plays()
    return toy


def changed_rows(toy):
    return [level for level, row in toy.rows().items() if row != toy.first_rows.get(level)]


def test_nothing_changed_so_no_byte_does(tuned, monkeypatch):
    monkeypatch.setattr("calibrate.plan.project.__version__", "99")
    shutil.rmtree(tuned.root / ".calibrate")
    assert tune(tuned.project, workers=ALONE).trials_played == tuned.trials() == 0
    assert tuned.table_path.read_bytes() == tuned.first_bytes


def test_a_game_without_fingerprints_is_measured_again_and_stays(toy):
    toy.game(fingerprints=False, hopeless=[6])
    toy.start_tuned()
    before = toy.table_path.read_bytes()
    assert len(tune(toy.project, workers=ALONE).levels_that("held")) == 6
    assert toy.table_path.read_bytes() == before


def test_a_change_to_one_verb_moves_its_levels_and_keeps_their_salts(tuned):
    tuned.game(shift={"hop": -1.5})
    result = tune(tuned.project, workers=ALONE)
    assert changed_rows(tuned) == [one.level for one in result.levels_that("moved")] == [1, 3, 5]
    assert dict(result.in_band) == {"before_change": 5, "after_change": 2, "after_tuning": 5}


def test_a_harmless_change_leaves_every_setting(tuned):
    tuned.game(shift={"hop": 0.001})
    assert [one.level for one in tune(tuned.project, workers=ALONE).levels_that("held")] == [
        1,
        3,
        5,
    ]


def test_a_new_band_replays_no_trial_beyond_the_spot_check(tuned):
    def trials(plays):
        deal = "level", "intensity", "salt", "profile"
        return {(*map(play.get, deal), seed) for play in plays for seed in play["seeds"]}

    tuned.bands(BANDS + "[[override]]\nlevels = '1-5'\nshift = 0.2")
    result = tune(tuned.project, workers=ALONE)
    assert result.levels_that("moved")
    assert len(trials(tuned.plays()) & trials(tuned.first_plays)) <= 32


def test_a_dry_run_foretells_the_table_and_writes_nothing(tuned):
    def files():
        paths = (path for path in tuned.root.rglob("*") if path.suffix != ".log")
        return {path: path.read_bytes() for path in paths if path.is_file()}

    tuned.game(shift={"hop": -1.5})
    tuned.configure("[export]\nto = ['lua']")
    tuned.project.scratch("tables.lock").unlink(missing_ok=True)
    before = files()
    foretold = tune(tuned.project, dry_run=True, workers=ALONE)
    assert files() == before
    assert tune(tuned.project, workers=ALONE).levels == foretold.levels


@pytest.mark.parametrize("fresh", [False, True])
def test_locked_levels_cost_nothing_and_stay(tuned, fresh):
    tuned.game(shift={"hop": -1.5, "dash": -1.5})
    tuned.configure(LOCKED)
    result = tune(tuned.project, fresh=fresh, workers=ALONE)
    assert changed_rows(tuned) == [3, 4, 5, 6]
    assert {play["level"] for play in tuned.plays()} == {3, 4, 5, 6}
    assert result.stale == {"the game changed": [1, 2]}
    assert result.in_band.after_tuning == 3


@pytest.mark.parametrize("change", [{"shift": {"hop": -3, "dash": -3}}, {"secret_shift": -3}])
def test_rows_left_from_another_game_are_not_counted_as_in_band(tuned, change):
    tuned.game(**change)
    result = tune(tuned.project, levels="1", workers=ALONE)
    assert dict(result.in_band) == {"before_change": 5, "after_change": 0, "after_tuning": 1}
    assert list(result.stale.values()) == [[2, 3, 4, 5, 6]]


def test_new_only_leaves_old_rows_even_if_they_are_stale(tuned):
    tuned.game(levels=8, shift={"hop": -1.5})
    tune(tuned.project, new_only=True, workers=ALONE)
    assert changed_rows(tuned) == [7, 8]
    assert {play["level"] for play in tuned.plays()} == {7, 8}


def test_rows_of_levels_that_have_gone_go_only_in_a_whole_tune(tuned):
    tuned.game(levels=4)
    tune(tuned.project, levels="1", workers=ALONE)
    assert len(tuned.rows()) == 6
    assert tune(tuned.project, workers=ALONE).removed == [5, 6]
    assert len(tuned.rows()) == 4


def test_a_row_that_the_settings_no_longer_allow_is_replaced(tuned):
    tuned.configure('[ledger]\nbanned = [{ level = 3, salt = 0, reason = "an ambush" }]')
    tune(tuned.project, workers=ALONE)
    assert (changed_rows(tuned), tuned.rows()[3]["salt"]) == ([3], 1)


def test_rows_tuned_without_an_idle_bot_are_guarded_once_there_is_one(toy):
    toy.game(levels=2, profiles=["median"], self_clearing=[[1, 0]])
    toy.start_tuned()
    toy.game(profiles=["median", "idle"])
    for actions in (["redealt", "held"], ["kept", "kept"]):
        assert [one.action for one in tune(toy.project, workers=ALONE).levels] == actions


def test_a_lever_that_takes_larger_steps_moves_a_row_between_them(toy):
    lever = {"name": "moves", "min": 10, "max": 40, "step": 1, "default": 25}
    toy.game(describe={"levels": [{"level": 1, "fingerprint": "same", "lever": lever}]})
    toy.start_tuned()
    moves = toy.rows()[1]["knobs"]["moves"]
    lever |= {"min": 11 + moves % 2, "step": 2}
    toy.game()
    tune(toy.project, workers=ALONE)
    assert toy.rows()[1]["knobs"]["moves"] % 2 != moves % 2


def test_forbidding_new_deals_leaves_a_level_on_the_salt_that_it_ships(toy):
    toy.game(levels=1)
    toy.write_rows({"level": 1, "intensity": 1.6, "salt": 5})
    toy.configure("[tune]\nmax_salts = 0")
    assert tune(toy.project, workers=ALONE).levels_that("moved")
    assert (toy.rows()[1]["salt"], toy.rows()[1]["status"]) == (5, "in_band")


def test_forbidding_new_deals_undoes_an_earlier_one_only_in_a_fresh_tune(toy):
    toy.game(levels=1, self_clearing=[[1, 0]])
    tune(toy.project, workers=ALONE)
    redealt = toy.rows()[1]["salt"]
    toy.configure("[tune]\nmax_salts = 0")
    result = tune(toy.project, workers=ALONE)
    assert not result.table_changed
    assert toy.rows()[1]["salt"] == redealt != 0
    assert "an earlier tune chose one for level 1" in result.warnings[0]
    assert not tune(toy.project, fresh=True, workers=ALONE).warnings
    assert toy.rows()[1]["salt"] == 0


def test_a_level_out_of_reach_gets_its_chance_when_the_range_widens(toy):
    toy.configure("[tune]\nintensity = [1.5, 1.6]\nmax_salts = 0")
    assert tune(toy.project, levels="4", workers=ALONE).in_band.after_tuning == 0
    toy.configure("[tune]\nmax_salts = 0")
    assert tune(toy.project, levels="4", workers=ALONE).in_band.after_tuning == 1


def test_a_stale_row_that_the_budget_misses_stops_claiming_its_band(tuned):
    tuned.game(shift={"hop": -1.5})
    tune(tuned.project, budget=Budget(trials=10), workers=ALONE)
    row = tuned.rows()[1]
    assert (row["status"], row["intensity"]) == ("unmeasured", tuned.first_rows[1]["intensity"])
    assert changed_rows(tuned) == [1, 3, 5]


def test_a_second_tune_at_the_same_time_is_refused(toy):
    with toy.project.writing_tables(), pytest.raises(InputError, match="already writing"):
        tune(toy.project, workers=ALONE)


def test_stored_trials_are_replayed_while_a_changed_verb_is_prepared(tuned):
    tuned.game(capabilities=["prepare"], shift={"hop": 1}, unbuildable=["hop"])
    failed = tuned.call("tune", "--jobs", 2)
    assert (failed.returncode, tuned.table_path.read_bytes()) == (3, tuned.first_bytes)
    assert "it does not compile" in failed.stderr
    assert not tuned.game_processes()

    tuned.game(unbuildable=[], hopeless=[], secret_shift=9)
    assert "no longer plays as it did" in tuned.call("tune", "--jobs", 2).stderr


def test_an_edited_row_does_not_pass_for_a_measured_one(tuned):
    rows = tuned.rows()
    rows[1]["intensity"] = 0.5
    rows[2]["intensity"] = round(rows[2]["intensity"] + 0.001, 3)
    tuned.write_rows(*rows.values())
    found = export(tuned.project, check=True).table
    assert found.stale == {"the row was edited": [1, 2]}
    assert found.notes == ["Edited by hand, and not measured since: levels 1-2."]
    assert verify(tuned.project, workers=ALONE).stale == {"the row was edited": [1, 2]}
    result = tune(tuned.project, workers=ALONE)
    assert [change.action for change in result.levels[:3]] == ["moved", "held", "kept"]
    assert 0.35 <= tuned.true_rate(tuned.rows()[1]) <= 0.65
    assert not export(tuned.project, check=True).table.notes


def test_a_row_is_stale_once_its_lever_is_gone(toy):
    toy.game(levels=1, levers=[1])
    toy.start_tuned()
    assert not export(toy.project, check=True, ask_game=False).table.stale
    toy.game(levers=[])
    assert export(toy.project, check=True).table.stale == {"the lever changed": [1]}
    assert not tune(toy.project, workers=ALONE).stale
