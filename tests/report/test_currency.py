"""No figure is shown as current once its level, its game or its target has changed."""

import shutil

import pytest

from calibrate.api import audit, check, survey, sweep, tune, verify
from calibrate.report.attention import alerts
from calibrate.report.data import gather
from tests.support.toy_project import ALONE

EVERY_LEVEL = [1, 2, 3, 4, 5, 6]


def look(toy, minutes=0):
    return gather(toy.project, survey(toy.project, minutes=minutes, workers=ALONE))


def having(fact, data):
    return [level.number for level in data.levels if getattr(level, fact)]


def titles(data):
    return [alert.title for alert in alerts(data)]


def break_game(toy):
    (toy.root / "calibrate.toml").write_text('[game]\ncommand = ["./no-such-game"]\n')


def test_a_fresh_clone_shows_the_tables_own_figures(tuned):
    shutil.rmtree(tuned.root / ".calibrate")
    data = look(tuned)
    assert [one.rate for one in data.levels] == [row["rate"] for row in tuned.rows().values()]
    assert data.overall.counts["in_band"] == 6
    assert having("verdict", data) == having("scan", data) == titles(data) == []


@pytest.mark.parametrize("measure", [verify, survey])
def test_a_change_to_the_game_withdraws_its_figures(tuned, measure):
    measure(tuned.project, workers=ALONE)
    tuned.game(shift={"dash": 3})
    data = look(tuned)
    assert having("rate", data) == having("verdict", data) == [1, 3, 5]
    assert having("scan", data) == [1, 3, 5]
    assert titles(data) == ["3 levels to tune: the game changed"]
    assert having("is_out", look(tuned, minutes=1)) == [2, 4, 6]


def test_a_change_that_was_seen_is_remembered_when_the_game_will_not_start(tuned):
    tuned.game(shift={"dash": 3})
    look(tuned)
    break_game(tuned)
    data = look(tuned)
    assert having("rate", data) == [1, 3, 5]
    assert titles(data)[0] == "The game could not be started"


def test_new_bands_are_seen_without_the_game(tuned):
    break_game(tuned)
    tuned.bands("[[band]]\nlevel = 1\nlow = 0.7\nhigh = 0.9\n")
    data = look(tuned)
    assert data.overall.counts["unmeasured"] == 6
    assert data.levels[0].band == (0.7, 0.9)


def test_a_table_from_elsewhere_withdraws_what_was_saved_of_the_old_one(tuned):
    look(tuned, minutes=1)
    rows = tuned.rows()
    rows[2]["intensity"] = 1.599
    tuned.write_rows(*rows.values())
    data = look(tuned)
    assert having("verdict", data) == having("scan", data) == [1, 3, 4, 5, 6]
    assert data.tuning is None


def test_a_partial_verify_speaks_only_for_its_levels(tuned):
    verify(tuned.project, levels="2-3", workers=ALONE)
    data = look(tuned)
    assert (having("verdict", data), having("rate", data)) == ([2, 3], EVERY_LEVEL)


def test_a_change_behind_the_fingerprints_withdraws_everything_even_after_a_tune(tuned):
    verify(tuned.project, workers=ALONE)
    look(tuned, minutes=1)
    before = tuned.rows()
    tuned.game(secret_shift=0.3)
    tune(tuned.project, workers=ALONE)
    assert any(row["intensity"] == before[n]["intensity"] for n, row in tuned.rows().items())
    assert having("verdict", look(tuned)) == []


def test_the_report_itself_catches_a_change_behind_the_fingerprints(tuned):
    look(tuned, minutes=1)
    tuned.game(secret_shift=3)
    data = look(tuned, minutes=1)
    assert having("is_out", data) == EVERY_LEVEL
    assert "plays differently than it did" in titles(data)[0]


def test_old_figures_of_a_game_without_fingerprints_carry_a_warning(toy):
    toy.game(fingerprints=False)
    warning = "6 levels may have changed since last measured"
    assert warning not in titles(look(toy, minutes=1))
    assert warning in titles(look(toy))


def test_players_and_walls_are_tied_to_the_deals_that_were_played(tuned):
    totals = [
        f"{n},{row['intensity']},{row['salt']},200,{100 * (n != 4)}"
        for n, row in tuned.rows().items()
    ]
    drop = tuned.root / "drop.csv"
    drop.write_text("\n".join(["level,intensity,salt,attempts,clears", *totals]))
    audit(tuned.project, [drop], workers=ALONE)
    data = look(tuned)
    assert (sorted(data.players), titles(data)) == (
        EVERY_LEVEL,
        ["1 level where players get stuck"],
    )
    salt = tuned.rows()[4]["salt"]
    tuned.configure(f'[ledger]\nbanned = [{{ level = 4, salt = {salt}, reason = "a wall" }}]')
    tune(tuned.project, workers=ALONE)
    data = look(tuned)
    assert (data.players, titles(data)) == ({}, [])


def test_a_verb_that_the_bot_misjudges_needs_attention_until_it_is_corrected(tuned):
    drop = tuned.root / "drop.csv"
    drop.write_text("\n".join(["level,attempts,clears", *(f"{n},200,50" for n in EVERY_LEVEL)]))
    audit(tuned.project, [drop], workers=ALONE)
    [alert] = alerts(look(tuned))
    assert "harder than the bot did" in alert.detail
    audit(tuned.project, [drop], write=True, workers=ALONE)
    assert not any("misjudges" in title for title in titles(look(tuned)))


def test_it_opens_on_a_failed_check_and_on_misses_that_the_ledger_does_not_excuse(toy):
    toy.game(levels=4, hopeless=[2, 4], malformed=[[1, 0]])
    toy.configure('[ledger]\nmay_miss_band = [{ level = 4, reason = "the boss" }]')
    check(toy.project, levels="1", workers=ALONE)
    found = {one.title.split(":")[0]: list(one.levels) for one in alerts(look(toy, minutes=1))}
    assert found["The last check failed"] == [1]
    assert found["1 level too hard"] == [2]


def test_nothing_measured_at_another_width_than_the_shipped_one_is_shown(tuned):
    look(tuned, minutes=1)
    tuned.configure("ship_width = 300")
    assert look(tuned).overall.counts["unmeasured"] == 6


def test_a_pass_on_other_levels_does_not_hide_a_failed_check(tuned):
    tuned.game(malformed=[[1, tuned.rows()[1]["salt"]]])
    check(tuned.project, levels="1", workers=ALONE)
    assert check(tuned.project, levels="2", workers=ALONE).passed
    assert titles(look(tuned)) == ["The last check failed: assertions"]


def test_a_locked_level_that_has_changed_needs_attention_until_it_is_measured(tuned):
    tuned.configure('[ledger]\nlocked = "1-6"')
    tuned.game(shift={"hop": 0.01})
    assert titles(look(tuned)) == ["3 levels not shown to be in band"]
    assert titles(look(tuned, minutes=1)) == []


def test_it_opens_on_corrections_that_no_person_played(tuned):
    drop = tuned.root / "drop.csv"
    totals = (f"{level},200,50,true" for level in EVERY_LEVEL)
    drop.write_text("\n".join(["level,attempts,clears,simulated", *totals]))
    audit(tuned.project, [drop], write=True, workers=ALONE)
    assert "The corrections from player data are from simulated players" in titles(look(tuned))


def test_it_opens_on_a_bot_that_does_not_predict_players(toy):
    toy.game(levels=30)
    drop = toy.root / "drop.csv"
    totals = (f"{level},2000,1000" for level in range(1, 31))
    drop.write_text("\n".join(["level,attempts,clears", *totals]))
    audit(toy.project, [drop], workers=ALONE)
    assert "The bot does not predict players" in titles(look(toy))


def test_nothing_is_concluded_from_telemetry_that_may_be_misread(tuned):
    drop = tuned.root / "drop.csv"
    drop.write_text("\n".join(["level,event", *(f"{level},cleared" for level in EVERY_LEVEL * 9)]))
    audit(tuned.project, [drop], workers=ALONE)
    data = look(tuned)
    assert (titles(data), data.players) == (["The telemetry may be misread"], {})


def test_a_sweep_is_withdrawn_once_its_level_has_changed(tuned):
    for level in (1, 2, 3):
        sweep(tuned.project, level, points=2, trials=10, workers=ALONE)
    tuned.game(shift={"dash": 3})
    rows = tuned.rows()
    rows[3]["salt"] += 1
    tuned.write_rows(*rows.values())
    assert [one.sweep.level for one in look(tuned).sweeps] == [1]
