"""Each check, against a game that is broken in just that way."""

import json
import shlex

import pytest

from calibrate.api import Workers, check
from tests.support.toy_project import ALONE

GATE = """
[[check.first_timer]]
levels = "1-4"
event = "score"
within_seconds = 5
every_seconds = 5
"""


@pytest.fixture
def game(toy):
    toy.configure(GATE)
    return toy


def findings(toy):
    result = check(toy.project, workers=ALONE)
    assert result.passed == (not any(one.findings for one in result.checks))
    return {one.name: one.findings for one in result.checks if one.findings}


def test_a_sound_game_passes_every_check_and_the_counts_are_printed(game):
    done = game.run("check", "--jobs", 2)
    assert done.returncode == 0, done.stdout
    assert "Passed: 17 checks on 6 levels of toy, 2 skipped, 0 findings." in done.stdout
    assert passing(done, "reproduces") == ["3/3", "3/3"]


@pytest.mark.parametrize(
    ("fault", "name", "words"),
    [
        ("refusal", "builds", "the game fails on it"),
        ("unseeded", "reproduces", "unseeded random generator"),
        ("drifts", "reproduces", "the same request twice"),
        ("leaks_between_trials", "reproduces", "not reset between trials"),
        ("differs_by_process", "reproduces", "fresh process"),
        ("ignores_input", "depends_on_input", "never reaches the simulation"),
        ("recorder_interferes", "observing", "with `record` on"),
        ("ignores_width", "width", "asked for width 360 it builds at 412"),
        ("default_width", "width", "design width, 412, it builds at 720"),
        ("echoes_width", "width", "the same at widths 360 and 720"),
        ("stuck", "stuck", "get stuck near"),
        ("slow_start", "first_timer", "40 see no `score` within 5 s"),
        ("long_lull", "first_timer", "40 later go over 5 s without one"),
    ],
)
def test_a_fault_on_one_level_is_named_with_its_cause(game, fault, name, words):
    game.game(fault=fault, faulty_levels=[3])
    found = findings(game)
    assert {one.level for each in found.values() for one in each} == {3}
    assert words in f"{found[name][0].problem} {found[name][0].likely_cause}"


def test_the_recorder_is_not_blamed_for_what_differs_between_processes(game):
    game.game(fault="differs_by_process", faulty_levels=[1, 2, 3, 4, 5, 6])
    result = check(game.project, workers=Workers(2))
    assert result["reproduces"].findings
    assert not result["observing"].findings


def test_a_recorder_that_stays_on_is_judged_alike_by_any_number_of_jobs(game):
    game.game(fault="recorder_stays_on", levels=30)
    alone, shared = (check(game.project, workers=Workers(jobs)) for jobs in (1, 3))
    assert alone["observing"].findings == shared["observing"].findings


@pytest.mark.parametrize(
    ("script", "name"),
    [("self_clearing", "needs_input"), ("unclearable", "clearable"), ("malformed", "assertions")],
)
def test_the_guards_look_at_the_deal_that_ships(game, script, name):
    game.game(**{script: [[2, 5], [3, 0]]})
    game.write_rows(*({"level": level, "intensity": 1, "salt": 5} for level in range(1, 7)))
    [(failed, [found])] = findings(game).items()
    assert (failed, found.level, found.salt) == (name, 2, 5)


def test_the_seed_in_a_finding_shows_the_fault(game):
    game.game(fault="stuck", faulty_levels=[3])
    stuck = findings(game)["stuck"]
    assert len(stuck) == 2, "the game has two traps"
    request = '{"op": "play", "level": 3, "intensity": 1.0, "salt": 0, "profile": "median", '
    assert '["stuck"]' in game.call("send", request + f'"seeds": [{stuck[0].seed}]}}').stdout


def test_running_out_of_time_is_counted_and_is_not_stuck(game):
    game.game(fault="stalled")
    result = check(game.project, workers=ALONE)
    [endings] = result["stuck"].figures
    assert not result["stuck"].findings
    assert int(endings.rows[0][endings.header.index("stalled")]) > 0


def test_the_ledger_is_held_to_the_truth_both_ways(toy):
    toy.game(self_clearing=[[1, 0]])
    entries = ", ".join(f'{{ level = {level}, reason = "a tutorial" }}' for level in (1, 2))
    toy.configure(f"[ledger]\nmay_self_clear = [{entries}]")
    [found] = findings(toy)["needs_input"]
    assert (found.level, "Remove it" in found.likely_cause) == (2, True)


def test_content_that_no_level_has_is_named(game):
    game.game(describe={"verbs": ["hop", "dash", "swim"], "tags": ["odd", "pulser"]})
    assert [found.problem for found in findings(game)["dealt"]] == [
        "no level has the level type `swim`",
        "no level has the tag `pulser`",
    ]


@pytest.mark.parametrize(
    ("fault", "name", "capabilities"),
    [
        ("one_skill", "skill_order", []),
        ("ignores_seed", "depends_on_seed", []),
        ("ignores_input", "depends_on_input", []),
        ("unseeded", "reproduces", []),
        ("echoes_width", "width", ["width"]),
    ],
)
def test_a_fault_of_a_verb_is_found_without_trajectories(game, fault, name, capabilities):
    game.game(fault=fault, faulty_levels=[2, 4, 6], capabilities=capabilities)
    assert {found.verb for found in findings(game)[name]} == {"dash"}


def test_inspect_alone_shows_a_builder_at_another_width(game):
    game.game(fault="default_width", faulty_levels=[3], capabilities=["inspect"])
    assert [found.level for found in findings(game)["width"]] == [3]
    assert not any("width" in play for play in game.plays())


def test_a_wrong_width_shows_its_cost(game):
    [table] = check(game.project, workers=ALONE)["width"].figures
    assert table.header[1:4] == ["360", "412 (design)", "720"]
    assert all(row[1] < row[2] < row[3] for row in table.rows)
    assert table.rows[0][-2:] == ["600", "4 points"]


def test_what_a_game_cannot_do_is_skipped_and_never_sent(game):
    game.game(capabilities=[], profiles=["median"])
    result = check(game.project, workers=ALONE)
    assert result.passed
    assert [one.name for one in result.checks if not one.skipped] == [
        "builds",
        "reproduces",
        "depends_on_seed",
        "dealt",
        "stuck",
        "stalls",
        "fair",
        "distinct",
        "responds",
    ]
    assert not any({"record", "width", "knobs"} & play.keys() for play in game.plays())


def test_having_checked_nothing_is_a_failure(game):
    game.game(levels=0)
    done = game.call("check")
    assert (done.returncode, "nothing was checked" in done.stdout) == (1, True)


def passing(done, name):
    [row] = [line.split() for line in done.stdout.splitlines() if line.startswith(f"  {name} ")]
    return row[1:3]


def test_no_level_of_a_verb_passes_a_check_that_the_verb_fails(game):
    game.game(fault="one_skill", faulty_levels=[2, 4, 6])
    assert passing(game.call("check", "-j1"), "skill_order") == ["3/3", "0/3"]


def test_a_failure_of_the_game_is_a_finding_of_the_check_that_met_it(game):
    game.game(fault="no_digests", faulty_levels=[3])
    done = game.call("check", "-j1")
    assert [passing(done, name)[0] for name in ("builds", "reproduces")] == ["3/3", "2/3"]
    assert (done.returncode, "skipped, 1 finding." in done.stdout) == (3, True)


def test_a_run_of_like_results_is_not_taken_for_a_game_that_ignores_its_seeds(toy):
    toy.game(levels=1, capabilities=[], secret_shift=3.5)
    result = check(toy.project, workers=ALONE)
    assert result["stuck"].figures[0].rows[0][1:3] == ["24", "0"], "every sampled run clears"
    assert result["depends_on_seed"].findings == []


@pytest.mark.parametrize("knobs", [{"lives": 3}, {"moves": 45}])
def test_the_printed_command_replays_a_row_whose_lever_has_changed(game, knobs):
    game.game(fault="stuck", faulty_levels=[3], levers=[3], secret_shift=-8)
    game.write_rows({"level": 3, "intensity": 1, "salt": 2, "knobs": knobs})
    checks = json.loads(game.call("check", "--levels", 3, "-j1", "--json").stdout)["checks"]
    [found, *_] = next(one for one in checks if one["name"] == "stuck")["findings"]
    replayed = game.call(*shlex.split(found["replay"])[1:]).stdout
    assert f"moves {knobs.get('moves', 25)}, layout seed 2" in replayed
    assert "Outcome: stuck" in replayed


@pytest.mark.parametrize(("lucky", "passed"), [([2], True), ([2, 4, 6], False)])
def test_skill_is_judged_on_the_whole_verb_whichever_levels_are_chosen(toy, lucky, passed):
    toy.game(fault="one_skill", faulty_levels=lucky)
    result = check(toy.project, levels="2", workers=ALONE)
    assert (result.passed, result["skill_order"].checked) == (passed, {"dash": 1})
