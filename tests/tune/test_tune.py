"""A first tune, judged against the toy game's true rates."""

import pytest

from calibrate.api import Budget, InputError, Workers, tune
from tests.support.toy_project import ALONE, ToyProject


def entry(level, **more):
    keys = "".join(f", {key} = {value}" for key, value in more.items())
    return f'{{ level = {level}, reason = "on purpose"{keys} }}'


def test_every_level_comes_into_band(toy):
    toy.start_tuned()
    assert list(toy.rows()) == [1, 2, 3, 4, 5, 6]
    for row in toy.rows().values():
        assert row["status"] == "in_band"
        assert 0.35 <= toy.true_rate(row) <= 0.65


def test_the_table_depends_on_neither_jobs_nor_the_choice_of_levels(toy, tmp_path):
    other = ToyProject(tmp_path / "other")
    for project in (toy, other):
        project.game(levels=50)
    tune(toy.project, workers=ALONE)
    tune(other.project, levels="31-32", workers=ALONE)
    assert [other.rows()[level] for level in (31, 32)] == [toy.rows()[level] for level in (31, 32)]
    assert other.rows()[30]["status"] == "unmeasured"
    tune(other.project, fresh=True, workers=Workers(jobs=2))
    assert other.table_path.read_bytes() == toy.table_path.read_bytes()
    assert not other.game_processes()


def test_a_hopeless_level_is_named_with_its_reason(toy):
    toy.game(hopeless=[4])
    toy.start_tuned()
    assert toy.rows()[4]["status"] == "out_of_reach"
    assert "too hard" in toy.rows()[4]["reason"].lower()


def test_no_deal_that_fails_a_guard_is_shipped(toy):
    toy.game(self_clearing=[[1, 0], [1, 1]], unclearable=[[2, 0]], malformed=[[3, 0]])
    toy.configure(f"[ledger]\nbanned = [{entry(4, salt=0)}]")
    toy.start_tuned()
    rows = toy.rows().values()
    assert {row["status"] for row in rows} == {"in_band"}
    assert not {(row["level"], row["salt"]) for row in rows} & {
        (1, 0),
        (1, 1),
        (2, 0),
        (3, 0),
        (4, 0),
    }


def test_a_level_plays_itself_only_while_the_ledger_says_so(toy):
    toy.game(self_clearing=[[1, 0]])
    toy.configure(f"[ledger]\nmay_self_clear = [{entry(1)}]")
    toy.start_tuned()
    assert toy.rows()[1]["salt"] == 0
    toy.configure()
    assert [one.level for one in tune(toy.project, workers=ALONE).levels_that("redealt")] == [1]


def test_a_level_with_no_fit_deal_is_never_called_in_band(toy):
    toy.game(self_clearing=[[1, 0]])
    toy.configure("[tune]\nmax_salts = 0")
    tune(toy.project, levels="1", workers=ALONE)
    assert toy.rows()[1]["status"] == "out_of_reach"
    assert "no input" in toy.rows()[1]["reason"]


def test_a_verb_has_its_own_settings(toy):
    toy.configure("[tune.verbs.hop]\nintensity = [1.5, 1.6]\nmax_salts = 0")
    toy.start_tuned()
    for row in toy.rows().values():
        confined = row["intensity"] >= 1.5 and row["salt"] == 0 and row["status"] == "out_of_reach"
        assert confined == (row["verb"] == "hop")


def test_a_fixed_level_is_measured_and_never_tuned(toy):
    toy.game(fixed=[2], hopeless=[2])
    toy.start_tuned()
    row = toy.rows()[2]
    assert (row["status"], row["intensity"], row["salt"]) == ("fixed", 1, 0)
    assert "too hard" in row["reason"]
    assert {(play["intensity"], play["salt"]) for play in toy.plays() if play["level"] == 2} == {
        (1, 0)
    }


def test_a_ban_on_a_fixed_level_is_refused(toy):
    toy.game(fixed=[2])
    toy.configure('[ledger]\nbanned = [{ level = 2, salt = 0, reason = "an ambush" }]')
    with pytest.raises(
        InputError, match=r"ledger.banned: .* no other layout to use instead \(level 2\)"
    ):
        tune(toy.project, workers=ALONE)


def test_a_lever_is_tuned_in_whole_steps_at_intensity_one(toy):
    toy.game(levers=[1, 2], shift={"hop": -3}, capabilities=[])
    tune(toy.project, levels="1-2", workers=ALONE)
    for row in (toy.rows()[1], toy.rows()[2]):
        assert (row["intensity"], type(row["knobs"]["moves"])) == (1, int)
        assert 0.35 <= toy.true_rate(row) <= 0.65


def test_a_whole_lever_stays_whole_when_the_engine_writes_only_floats(toy):
    lever = {"name": "moves", "min": 10.0, "max": 40.0, "step": 1.0, "default": 25.0}
    toy.game(describe={"levels": [{"level": level, "lever": lever} for level in (1.0, 2.0)]})
    tune(toy.project, levels="1", workers=ALONE)
    assert {type(row["knobs"]["moves"]) for row in [*toy.rows().values(), *toy.plays()]} == {int}


def test_the_smallest_game_is_sent_nothing_that_it_did_not_list(toy):
    toy.game(profiles=["median"], capabilities=[], describe={"levels": [{"level": 1}]})
    result = tune(toy.project, workers=ALONE)
    assert toy.rows()[1]["status"] == "in_band"
    assert {play["profile"] for play in toy.plays()} == {"median"}
    assert "not checked for clearing themselves" in result.warnings[0]


def test_a_budget_is_kept_goes_to_the_worst_and_is_resumed(toy):
    toy.game(shift={"hop": -3})
    result = tune(toy.project, budget=Budget(trials=1000), workers=ALONE)
    plays = toy.plays()
    assert sum(len(play["seeds"]) for play in plays) <= 1000
    first_searched = next(play["level"] for play in plays if play["profile"] == "idle")
    assert toy.rows()[first_searched]["verb"] == "hop"
    assert {change.row.status for change in result.levels_that("unreached")} == {"unmeasured"}
    for _ in range(12):
        result = tune(toy.project, budget=Budget(trials=500), workers=ALONE)
        assert toy.trials() <= 500
    assert result.in_band.after_tuning == 6


def test_a_budget_gives_the_same_table_on_any_number_of_workers(toy, tmp_path):
    other = ToyProject(tmp_path / "other")
    tune(toy.project, budget=Budget(trials=2300), workers=ALONE)
    tune(other.project, budget=Budget(trials=2300), workers=Workers(jobs=2))
    assert other.rows() == toy.rows()


def test_time_runs_out_in_the_middle_of_a_level(toy):
    toy.game(seconds_per_trial=0.02)
    result = tune(toy.project, budget=Budget(minutes=0.01), workers=ALONE)
    assert len(result.levels_that("unreached")) == 6
    assert toy.trials() < 100


def test_a_deal_that_plays_itself_on_some_seeds_is_not_shipped(toy):
    toy.game(levels=12, self_clearing=[[level, 0] for level in range(1, 13)], idle_rate=0.3)
    toy.start_tuned()
    assert all(row["salt"] for row in toy.rows().values())
