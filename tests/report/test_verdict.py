"""Whether the table is safe to ship. The answer is never surer than its evidence."""

import json
import shutil
from dataclasses import replace

import pytest

from calibrate.api import audit, check, export, survey, tune, verify
from calibrate.audit.result import Audit
from calibrate.check.result import Conformance, Finding
from calibrate.cli.report import report
from calibrate.report.attention import alerts
from calibrate.report.data import gather
from calibrate.report.verdict import ship_verdict
from calibrate.stats.estimator import interval
from calibrate.tune.accepting import accept
from tests.support.toy_project import ALONE, ToyProject


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    toy = ToyProject(tmp_path_factory.mktemp("verdict") / "toy")
    for command in (tune, verify, check):
        command(toy.project, workers=ALONE)
    return toy


@pytest.fixture
def sound(original, toy):
    """Tuned, verified and checked."""
    shutil.copytree(original.root, toy.root, dirs_exist_ok=True)
    return toy


def look(toy, minutes=0):
    data = gather(toy.project, survey(toy.project, minutes=minutes, workers=ALONE))
    return ship_verdict(data, alerts(data)), alerts(data)


def advice(toy):
    verdict, _ = look(toy)
    return verdict.status, verdict.command


def play(toy, clears, attempts=2000, levels=range(1, 7), simulated=False):
    rows = (f"{level},{attempts},{clears(level):.0f},{simulated}" for level in levels)
    drop = toy.root / "drop.csv"
    drop.write_text("\n".join(["level,attempts,clears,simulated", *rows]))
    audit(toy.project, [drop], workers=ALONE)


def like_the_bot(toy, attempts=2000):
    return lambda level: attempts * toy.true_rate(toy.rows()[level])


def test_with_no_players_it_is_safe_only_as_far_as_a_bot_can_tell(sound):
    verdict, found = look(sound)
    assert (verdict.status, verdict.command, found) == ("safe_for_bots", "calibrate audit", [])
    assert "Not yet compared with real players" in verdict.reason


@pytest.mark.parametrize("command", ["verify", "check"])
def test_evidence_that_is_lacking_is_asked_for(sound, command):
    sound.project.scratch(f"results/{command}.json").unlink()
    assert advice(sound) == ("unproven", f"calibrate {command}")


def test_a_changed_game_is_unsafe_until_tuned_and_unproven_until_measured_and_checked(sound):
    sound.game(shift={"dash": 2})
    assert advice(sound) == ("unsafe", "calibrate tune")
    tune(sound.project, workers=ALONE)
    assert advice(sound) == ("unproven", "calibrate verify")
    verify(sound.project, workers=ALONE)
    assert advice(sound) == ("unproven", "calibrate check")


def test_a_locked_level_that_has_changed_must_be_checked_again(sound):
    sound.configure('[ledger]\nlocked = "1-6"')
    sound.game(shift={"dash": 0.01})
    assert look(sound, minutes=1)[0].command == "calibrate check"


def test_a_locked_level_that_plays_differently_is_unsafe_until_that_is_accepted(sound):
    sound.configure('[ledger]\nlocked = "2"')
    tune(sound.project, workers=ALONE)
    sound.game(shift={"dash": 2})
    tune(sound.project, workers=ALONE)
    verify(sound.project, levels="2", workers=ALONE)
    assert advice(sound) == ("unsafe", "calibrate accept")
    accept(sound.project, workers=ALONE)
    assert advice(sound)[1] != "calibrate accept"


def test_an_export_that_is_not_the_table_is_unsafe(sound):
    sound.configure('[export]\nto = ["csv"]')
    assert advice(sound) == ("unsafe", "calibrate export")
    export(sound.project)
    assert advice(sound)[0] == "safe_for_bots"


def test_levels_left_undecided_by_few_trials_are_named(sound):
    verify(sound.project, trials=20, workers=ALONE)
    verdict, _ = look(sound)
    assert (verdict.status, verdict.undecided) == ("unproven", [1, 2, 3, 4, 5, 6])


@pytest.mark.parametrize("measure", [verify, survey])
def test_a_level_that_fails_the_games_assertions_comes_first_though_it_is_in_band(sound, measure):
    sound.game(malformed=[[1, sound.rows()[1]["salt"]]], shift={"dash": 2})
    measure(sound.project, levels="1", workers=ALONE)
    verdict, _ = look(sound)
    assert (verdict.status, verdict.levels) == ("unsafe", [1])
    assert verdict.reason == "Level 1 is broken: a target starts inside a hazard."


def test_a_warning_ranks_below_a_finding(sound):
    saved = sound.project.saved_result("check", Conformance)
    saved["builds"].warnings = [Finding(level=2, problem="it is odd", likely_cause="luck")]
    sound.project.save_result("check", saved)
    verdict, _ = look(sound)
    assert (verdict.status, verdict.levels) == ("unproven", [2])
    saved["stuck"].findings = [Finding(level=3, problem="it sticks", likely_cause="glue")]
    sound.project.save_result("check", saved)
    verdict, found = look(sound)
    assert (verdict.status, [list(one.levels) for one in found]) == ("unsafe", [[3], [2]])


def test_only_enough_real_players_in_band_make_it_safe(sound):
    play(sound, like_the_bot(sound))
    assert advice(sound) == ("safe", None)
    for options in ({"simulated": True}, {"levels": [1, 3, 5]}):
        play(sound, like_the_bot(sound), **options)
        assert advice(sound) == ("safe_for_bots", "calibrate audit")
    play(sound, like_the_bot(sound, 4), attempts=4)
    assert advice(sound) == ("safe_for_bots", "calibrate audit")


def test_real_players_out_of_band_count_against_it_and_simulated_ones_do_not(sound):
    play(sound, lambda _: 500)
    assert advice(sound) == ("unproven", "calibrate audit --write")
    play(sound, lambda _: 500, simulated=True)
    assert advice(sound) == ("safe_for_bots", "calibrate audit")


def test_no_correction_is_advised_that_the_audit_would_refuse(sound):
    play(sound, lambda _: 500)
    saved = sound.project.saved_result("audit", Audit)
    sound.project.save_result("audit", saved.model_copy(update={"withheld": "Choose first."}))
    verdict, _ = look(sound)
    assert (verdict.status, verdict.first_step, verdict.command) == (
        "unproven",
        "Choose first",
        None,
    )


def test_players_are_judged_by_everyone_who_began_and_not_by_those_who_were_left(sound):
    play(sound, like_the_bot(sound))
    saved = sound.project.saved_result("audit", Audit)
    saved.levels[-1].cohort_rate = 0.2
    sound.project.save_result("audit", saved)
    verdict, _ = look(sound)
    assert (verdict.status, verdict.levels) == ("unproven", [6])


def test_players_out_of_band_count_against_it_though_their_mean_is_right(sound):
    play(sound, lambda level: 1500 if level < 3 else 500 if level < 5 else 1000)
    assert advice(sound)[0] == "unproven"


def test_a_card_pools_a_quick_verdict_with_the_tuners_trials_of_the_same_deal(sound):
    sound.configure('[ledger]\nlocked = "1-6"')
    sound.bands("[[band]]\nlevel = 1\nlow = 0.85\nhigh = 0.95\n")
    quick = {one.level: one for one in verify(sound.project, workers=ALONE).levels}
    data = gather(sound.project, survey(sound.project, minutes=0, workers=ALONE))
    for level in data.levels:
        low, high = level.clear_rate.interval
        assert level.trials >= 80 + quick[level.number].trials
        assert low < sound.true_rate(sound.rows()[level.number]) < high < low + 0.2
    [card] = alerts(data)
    worst = data.by_level[card.levels[0]]
    low, high = interval(round(worst.rate * worst.trials), worst.trials)
    assert f"of {worst.trials} trials (95% interval {100 * low:.0f}–{high:.0%})" in card.detail


def test_a_card_says_so_when_the_best_estimate_is_in_the_band_that_a_verdict_missed(sound):
    data = gather(sound.project, survey(sound.project, minutes=0, workers=ALONE))
    unlucky = {"verdict": "too_hard", "rate": 5 / 38, "trials": 38, "outcomes": {"cleared": 5}}
    level = data.levels[0]
    level = replace(level, verdict=level.verdict.model_copy(update=unlucky))
    [card] = alerts(replace(data, levels=[level]))
    assert level.band.low < level.rate < level.band.high
    assert card.detail.endswith("the 38 new trials among those, which gave 13%.")


def test_a_longer_verify_is_preferred_to_the_reports_own_trials(sound):
    survey(sound.project, workers=ALONE)
    verify(sound.project, levels="1", trials=1600, workers=ALONE)
    data = gather(sound.project, survey(sound.project, minutes=0, workers=ALONE))
    assert data.by_level[1].trials == data.by_level[1].skills["median"][1] == 1600


def test_the_command_prints_the_verdict_first_in_words_and_in_json(sound, monkeypatch, capsys):
    sound.game(shift={"dash": 2})
    monkeypatch.chdir(sound.root)
    report(no_play=True, jobs=1)
    assert capsys.readouterr().out.splitlines()[:4] == [
        "Not safe to ship. 3 levels to tune: the game changed.",
        "See levels 2,4,6.",
        "Do first: Bring the table up to date:",
        "  calibrate tune",
    ]
    report(no_play=True, jobs=1, json=True)
    verdict = json.loads(capsys.readouterr().out)["verdict"]
    assert (verdict["status"], verdict["levels"]) == ("unsafe", [2, 4, 6])
