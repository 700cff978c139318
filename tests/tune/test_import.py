import pytest

from calibrate.api import InputError, import_levels, tune
from tests.support.toy_project import ALONE

CLEAN = "level,intensity,salt\n1,1.14,0\n2,1.5,0\n3,1.18,977\n"


def adopt(toy, text, name="live.csv"):
    (toy.root / name).write_text(text, encoding="utf-8")
    return import_levels(toy.project, toy.root / name)


def settings(toy):
    return {level: (row["intensity"], row["salt"]) for level, row in toy.rows().items()}


def test_the_first_tune_changes_only_what_is_out_of_band(toy):
    assert adopt(toy, CLEAN).unlisted == [4, 5, 6]
    result = tune(toy.project, workers=ALONE)
    assert [change.action for change in result.levels[:4]] == ["held", "moved", "held", "new"]
    assert settings(toy)[3] == (1.18, 977)
    assert result.in_band.after_tuning == 6


def test_new_only_leaves_the_imported_levels(toy):
    adopt(toy, CLEAN)
    toy.plays()
    tune(toy.project, new_only=True, workers=ALONE)
    assert {play["level"] for play in toy.plays()} == {4, 5, 6}


def test_a_verb_that_is_never_re_dealt_keeps_its_imported_salt(toy):
    toy.configure("[tune]\nmax_salts = 0")
    adopt(toy, "level,intensity,salt\n3,0.6,977\n")
    tune(toy.project, levels="3", workers=ALONE)
    assert (toy.rows()[3]["status"], toy.rows()[3]["salt"]) == ("in_band", 977)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.csv",
            "\ufeffLive\r\n\r\nLevel;Intensity;SALT\r\n1;1,14;0\r\n2;1,5;0\r\n3;1,180;977\r\n;;",
        ),
        ("a.tsv", "salt\tlevel\tintensity\n977\tlevel_3\t1.18\n0\t2.0\t1.5\n0\t1\t1.13999998569\n"),
        (
            "a.json",
            '{"levels": [{"level": 1, "intensity": 1.14, "salt": 0}, {"level": 2, "intensity": '
            '1.5, "salt": 0}, {"level": 3, "intensity": 1.18, "salt": 977}]}',
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_table(toy, name, text):
    adopt(toy, CLEAN)
    assert adopt(toy, text, name).unchanged == [1, 2, 3]


def test_a_table_with_levers_survives_its_own_csv_and_json(toy):
    toy.game(levers=[2])
    toy.configure('[export]\nto = ["csv"]')
    adopt(toy, "level,intensity,salt,moves\n1,1.14,0,\n2,,3,28\n")
    assert toy.rows()[2]["knobs"] == {"moves": 28}
    for path in (toy.table_path.with_suffix(".csv"), toy.table_path):
        assert import_levels(toy.project, path).replaced == []


def test_a_lever_that_is_named_like_a_column_is_not_mistaken_for_it(toy):
    lever = {"name": "intensity", "min": 1, "max": 9, "step": 1, "default": 5}
    toy.game(describe={"levels": [{"level": 1, "lever": lever}, {"level": 2}]})
    adopt(toy, "level,intensity,salt,knobs.intensity\n1,1,0,7\n2,1.2,0,\n")
    assert (toy.rows()[1]["knobs"], settings(toy)) == ({"intensity": 7}, {1: (1, 0), 2: (1.2, 0)})


def test_a_lever_with_no_column_is_at_its_default(toy):
    toy.game(levers=[2])
    [warning] = adopt(toy, "level,intensity,salt\n1,1.14,0\n2,1,3\n").warnings
    assert "no column for the setting `moves`" in warning
    assert (toy.rows()[2]["knobs"], toy.rows()[2]["salt"]) == ({"moves": 25}, 3)


def test_the_default_range_does_not_move_a_live_level_that_is_in_band(toy):
    toy.game(levels=1, shift={"hop": 2.55})
    assert not adopt(toy, "level,intensity,salt\n1,1.9,0\n").warnings
    result = tune(toy.project, workers=ALONE)
    assert (settings(toy), result.in_band.after_tuning, result.stale) == ({1: (1.9, 0)}, 1, {})


def test_a_setting_that_tune_may_not_keep_is_pointed_out(toy):
    toy.configure("[tune]\nintensity = [0.5, 1.6]")
    [warning] = adopt(toy, "level,intensity,salt\n1,1.9,0\n").warnings
    assert "will change level 1" in warning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "9,1,0", 'line 5: level: "9" is not a level of the game, which has levels 1-6'),
        (CLEAN + "1,1.2,0", "line 5: level 1 is listed again"),
        (CLEAN + "4,hard,0", 'line 5: intensity: "hard" should be a number'),
        (CLEAN + "4,,0", "line 5: intensity: .* should be a number"),
        (CLEAN + "4,1.0455,0", "line 5: intensity: 1.0455 is not a multiple of 0.001"),
        (CLEAN + "4,1,0.5", "line 5: salt: should be a whole number"),
        (CLEAN + "4,1,14,0", "line 5: more cells than the header"),
        (
            "level,intensty,salt\n1,1,0",
            "needs a column named `intensity`, and has level, intensty, salt",
        ),
        ("", "has no rows"),
    ],
)
def test_a_bad_file_is_refused_whole(toy, text, message):
    with pytest.raises(InputError, match=f"live.csv: {message}"):
        adopt(toy, text)
    assert not toy.table_path.exists()


def test_every_lever_has_a_column_even_one_named_like_the_par(toy):
    levers = [{"name": name, "min": 1, "max": 9, "step": 1, "default": 5} for name in ("a", "par")]
    toy.game(describe={"levels": [{"level": 1, "levers": levers}]})
    toy.configure('[stars]\nmetric = "seconds"\n[export]\nto = ["csv"]')
    [warning] = adopt(toy, "level,salt,par\n1,0,7\n").warnings
    assert "no column for the setting `a`" in warning
    assert (toy.rows()[1]["knobs"], "par" in toy.rows()[1]) == ({"a": 5, "par": 7}, False)
    adopt(toy, "level,a,knobs.par,par\n1,2,3,40.5\n")
    assert (toy.rows()[1]["knobs"], toy.rows()[1]["par"]) == ({"a": 2, "par": 3}, 40.5)
    for path in (toy.table_path.with_suffix(".csv"), toy.table_path):
        assert import_levels(toy.project, path).unchanged == [1]


@pytest.mark.parametrize("seed", ["3000000011", "5123456789012345678", "-4123456789012345678"])
def test_a_seed_that_is_too_wide_is_shown_as_written_with_a_way_forward(toy, seed):
    with pytest.raises(InputError, match=f"not {seed}\\. .* import salt 0"):
        adopt(toy, f"level,intensity,salt\n1,1,{seed}\n")


def test_a_game_that_cannot_play_yet_does_not_stop_an_import(toy):
    toy.game(fault="refusal", faulty_levels=[2])
    assert "failed on level 2" in adopt(toy, CLEAN).warnings[0]
    assert ["plays" in toy.rows()[level] for level in (1, 2, 3)] == [True, False, True]
