"""Levels that are not what they seem: `check` names them, and `tune` makes none."""

import json
import sys
from pathlib import Path

import pytest

from benchmarks.false_warnings import draw_kind, warnings_of
from calibrate.api import Project, check, tune
from calibrate.cli.check import _paragraphs
from calibrate.errors import InputError
from tests.support.toy_project import ALONE, BANDS

pytestmark = pytest.mark.slow
BARE = {"can": []}
OUTCOMES_ONLY = {"can": [], "columns": []}


@pytest.fixture
def archery(tmp_path):
    def make(config="", bands="", **game):
        command = json.dumps([sys.executable, "-S", str(Path(__file__).with_name("archery.py"))])
        (tmp_path / "curves").mkdir(exist_ok=True)
        (tmp_path / "curves" / "bands.toml").write_text(BANDS + bands)
        (tmp_path / "calibrate.toml").write_text(f"[game]\ncommand = {command}\n{config}")
        (tmp_path / "archery.json").write_text(json.dumps(game))
        return Project.find(tmp_path)

    return make


def warned(result):
    return {one.name: [w.level for w in one.warnings] for one in result.checks if one.warnings}


@pytest.mark.parametrize("game", [{}, BARE, OUTCOMES_ONLY, {"fault": "stairs"}])
def test_a_sound_game_raises_no_warning(archery, game):
    project = archery(**game)
    assert tune(project, workers=ALONE).warnings == []
    assert check(project, strict=True, workers=ALONE).passed


@pytest.mark.parametrize("key", [731039, 731123, 731183])
def test_a_small_game_with_a_few_timeouts_raises_no_warning(tmp_path, key):
    assert warnings_of(draw_kind(key), tmp_path, tuned=False) == []


@pytest.mark.parametrize(
    ("fault", "game", "name", "levels", "words"),
    [
        ("twin", {}, "distinct", [1, 2], "levels 1-2 play identically"),
        ("twin", BARE, "distinct", [1, 2], "play identically"),
        ("twin", OUTCOMES_ONLY, "distinct", [1, 2], "play identically"),
        ("twin", {"can": ["inspect"]}, "distinct", [1, 2], "have the same layout"),
        ("dead_intensity", OUTCOMES_ONLY, "responds", [2], "`intensity` does nothing"),
        ("dead_lever", {"levers": ["range", "wind"]}, "responds", [2], "`wind` does nothing"),
        ("dead_salt", {}, "responds", [2], "(`salt`) does nothing"),
        ("fallback", {}, "responds", [2], "stock layout"),
        ("free_win", {"after": 5}, "fair", [2], "cleared with no input"),
        ("free_win", {"without": ["idle"]}, "fair", [2], "cleared at 0 s"),
        ("ambush", {"after": 3}, "fair", [2], "even the perfect bot loses"),
        ("ambush", {"without": ["perfect"]}, "fair", [2], "lost at 0 s"),
        ("timeouts", {}, "stalls", [2], "most losses are timeouts"),
        ("optional_scope", {}, "must_lose", [2], "`no_scope` should lose"),
    ],
)
def test_a_fault_on_one_level_is_a_warning(archery, fault, game, name, levels, words):
    result = check(archery(fault=fault, on=[2], **game), strict=True, workers=ALONE)
    assert warned(result) == {name: levels}
    assert not result.passed
    assert words in result[name].warnings[0].problem


@pytest.mark.parametrize(
    ("fault", "game"), [("seed_modulo", OUTCOMES_ONLY), ("seed_menu", {}), ("seed_menu", BARE)]
)
def test_a_handful_of_runs_confirms_no_clear_rate(archery, fault, game):
    project = archery(fault=fault, levels=1, **game)
    [level] = tune(project, workers=ALONE).levels
    assert (level.row.status, "handful" in level.row.reason) == ("unconfirmed", True)
    [warning] = check(project, workers=ALONE)["depends_on_seed"].warnings
    assert "there are just 7" in warning.problem


def test_warnings_are_printed_once_and_pass_unless_strict(archery):
    result = check(archery(fault="twin", on=[2]), workers=ALONE)
    text = "\n".join(_paragraphs(result))
    assert result.passed
    assert text.count("Levels 1-2 play identically.") == 1
    assert "no check played `spam`" in text


def test_a_warning_that_is_meant_can_be_allowed(archery):
    allow = '[[check.allow]]\ncheck = "stalls"\nlevels = "1-2"\nreason = "a race"\n'
    assert warned(check(archery(allow, fault="timeouts"), workers=ALONE)) == {"stalls": [3]}


def test_a_profile_that_must_lose_fails_the_levels_that_it_wins(archery):
    rule = '[[check.must_lose]]\nprofile = "{}"\ntag = "scope"\nlevels = "1-2"\n'
    result = check(archery(rule.format("spam") + rule.format("no_scope")), workers=ALONE)
    assert [(one.level, one.profile) for one in result["must_lose"].findings] == [(2, "spam")]
    with pytest.raises(InputError, match=r"no profile `spma`.*spam"):
        check(archery(rule.format("spma")), workers=ALONE)


@pytest.mark.parametrize(("columns", "passed"), [(["progress"], True), ([], False)])
def test_bots_that_never_clear_are_compared_by_progress(archery, columns, passed):
    skill = check(archery(fault="endless", ring=0.9, columns=columns), workers=ALONE)["skill_order"]
    [found] = skill.warnings if passed else skill.findings
    assert found.problem.startswith("no bot clears")


@pytest.mark.parametrize(("par", "levels"), [(9, [1, 2, 3]), (10, [])])
def test_a_par_that_the_perfect_bot_misses_is_named(archery, par, levels):
    project = archery(bands=f"seconds = [5, {par}]\n")
    assert [one.level for one in tune(project, workers=ALONE).levels if one.warnings] == levels
    assert [one.level for one in check(project, workers=ALONE)["par"].warnings] == levels


def test_a_dead_intensity_stays_at_one_and_fails_the_tuned_table(archery):
    project = archery(fault="dead_intensity", ring=1.65)
    result = tune(project, workers=ALONE)
    assert [one.row.intensity for one in result.levels] == [1, 1, 1]
    assert "On levels 1-3, `intensity` does nothing" in result.warnings[0]
    assert len(check(project, workers=ALONE)["responds"].findings) == 3


def test_a_dead_lever_stays_at_its_default(archery):
    project = archery(fault="dead_lever", levers=["wind", "range"], ring=1.9, levels=2)
    for level in tune(project, workers=ALONE).levels:
        assert (level.row.knobs["wind"], level.row.status) == (10, "in_band")
        assert "`wind` does nothing" in level.warnings[0]


def test_a_dead_salt_stays_at_zero(archery):
    project = archery("[tune]\nintensity = [1, 1]\n", fault="dead_salt", ring=1.65)
    for level in tune(project, workers=ALONE).levels:
        assert (level.row.salt, "(`salt`) does nothing" in level.warnings[0]) == (0, True)


@pytest.mark.parametrize("game", [{}, BARE])
def test_the_tuner_keeps_off_a_stock_layout(archery, game):
    project = archery(fault="fallback", ring=1.2, levels=2, **game)
    for level in tune(project, workers=ALONE).levels:
        assert (level.row.status, level.row.intensity <= 0.9) == ("in_band", True)


def test_a_stock_layout_is_told_from_a_dead_salt_where_the_easy_end_is_always_won(archery):
    game = {"fault": "gives_up", "ring": 2.4, "levels": 1, **OUTCOMES_ONLY}
    result = tune(archery("[tune]\nmax_salts = 1\n", **game), workers=ALONE)
    assert result.levels[0].row.intensity <= 1.1
    assert "stock layout" in result.warnings[0]


def test_a_stock_layout_for_one_layout_seed_is_not_taken_for_a_dead_intensity(archery):
    project = archery(fault="bad_seed", levels=1)
    [warning] = check(project, workers=ALONE)["responds"].warnings
    assert "stock layout: with layout seed 0 `intensity` does nothing" in warning.problem
    [level] = tune(project, workers=ALONE).levels
    assert (level.row.status, level.row.salt > 0) == ("in_band", True)


def test_a_handful_of_runs_is_seen_where_the_expert_wins_them_all(archery):
    project = archery(fault="seed_menu", levels=1, shake={"expert": 0.01}, **BARE)
    assert warned(check(project, workers=ALONE)) == {"depends_on_seed": [1]}


def test_levels_that_are_built_alike_do_not_ship_alike(archery):
    project = archery(fault="twin")
    rows = [one.row for one in tune(project, workers=ALONE).levels]
    assert len({(row.intensity, row.salt) for row in rows}) == 3
    assert {row.status for row in rows} == {"in_band"}


def test_twins_that_cannot_be_parted_stay_in_band_and_are_named(archery):
    project = archery("[tune]\nintensity = [1, 1]\nmax_salts = 0\n", fault="twin")
    result = tune(project, workers=ALONE)
    assert result.in_band.after_tuning == 3
    assert "levels 1-3 play identically" in result.warnings[0]


@pytest.mark.parametrize(
    ("fault", "words"),
    [("timeouts", "timeouts"), ("ambush", "lost whoever plays"), ("endless", "never clears")],
)
def test_what_is_not_difficulty_is_not_tuned_in_silence(archery, fault, words):
    project = archery("[tune]\nintensity = [0.9, 1.1]\n", fault=fault, on=[2], levels=2)
    sound, broken = tune(project, workers=ALONE).levels
    assert (sound.warnings, words in broken.warnings[0]) == ([], True)
