import numpy as np
import pytest

from calibrate.cli.telemetry_summary import reading_paragraphs
from calibrate.errors import InputError
from calibrate.project.folder import Project
from calibrate.telemetry import KnownLevel, ReadOptions, read_telemetry
from tests.support.tallies import counts

GAME = {1: KnownLevel("orbit"), 2: KnownLevel("match", ("moves",))}


def test_flags_name_columns_and_words(read):
    text = "id,Map,how\n1,Cave,KO\n2,cave,boss down\n3,Cave,KO\n"
    flags = {"column": ["level=map", "outcome=how"], "outcome": ["ko=failed", "Boss down=cleared"]}
    assert counts(read(text, **flags)) == {"Cave": (1, 3)}


def test_a_word_has_its_meaning_however_its_accent_is_stored(read):
    text = "level,outcome\n1,gagn\u00e9\n1,gagne\u0301\n"
    assert counts(read(text, outcome=["gagn\u00e9=cleared"])) == {1: (2, 2)}


@pytest.mark.parametrize("condition", ["build>=1.4", "build=1.10"])
def test_a_build_may_be_saved_with_a_decimal_comma(read, condition):
    telemetry = read("level;won;build\n1;1;1,3\n2;1;1,10\n", where=[condition])
    assert telemetry.attempts["build"].tolist() == ["1.10"]


def test_the_project_names_them_too_but_its_filters_spare_a_bot(write, tmp_path):
    write("[[band]]\nlevel = 1\nlow = 0.3\nhigh = 0.5\n", "curves/bands.toml")
    write(
        '[game]\ncommand = ["none"]\n[telemetry]\nwhere = ["boosters=0"]\nsince = 2025-03-01\n'
        '[telemetry.columns]\nlevel = "map"\n[telemetry.outcomes]\nKO = "failed"\n',
        "calibrate.toml",
    )
    options = ReadOptions.of(Project.find(tmp_path), column=["outcome=how"])
    people = write(
        "map,how,boosters,date\n1,KO,0,2025-03-01\n1,won,2,2025-03-01\n1,won,0,2025-02-28"
    )
    bot = write("level,attempts,clears\n1,10,4\n", "bot.csv")
    assert counts(read_telemetry([people], options, None)) == {1: (0, 1)}
    assert counts(read_telemetry([bot], options.for_bot(), None)) == {1: (4, 10)}


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("stage,level_id,won\n1,7,1\n", {}, "could each be the level.*--column"),
        ("level,result,success\n1,won,false\n", {}, "could each be the outcome"),
        ("level,won\n1,1\n", {"column": ["player=usr"]}, "no column `usr`"),
        ("level,won\n1,1\n", {"column": ["lvel=won"]}, "Did you mean `level`"),
        ("level,won\n1,1\n", {"column": ["level"]}, "joined by ="),
        ("level,won\n1,1\n", {"abandoned": "maybe"}, "'skip' or 'fail'"),
        ("level;won;seconds\n1;1;1.234\n1;1;2,5\n1;1;2.5\n", {}, "line 2: seconds.*--decimal"),
        ("level;attempts;clears\n1;1.000;1\n", {}, "`1.000` could be a fraction or thousands"),
    ],
)
def test_what_is_unclear_is_refused_with_the_fix(read, text, flags, message):
    with pytest.raises(InputError, match=message):
        read(text, **flags)


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("level;attempts;clears\n1;1.000;1\n", {"decimal": "comma"}, {1: (1, 1000)}),
        ("level;attempts;clears\n1;2.000;1.234\n", {}, {1: (1234, 2000)}),
        ('level,attempts,clears\n1,"1,000",20.0\nTotal,1000,20\n', {}, {1: (20, 1000)}),
        ("level,wins,losses\n1,3,4\n", {}, {1: (3, 7)}),
        ("level,tries,completed\n1,9,4\n", {}, {1: (4, 9)}),
        ("level,starts,completes,fails\n1,10,3,4\n", {}, {1: (3, 7)}),
        ("level,starts,completes,fails\n1,10,3,4\n", {"abandoned": "fail"}, {1: (3, 10)}),
        ("level,outcome,count\n1,won,3\n1,lost,4\n1,quit,2\n", {}, {1: (3, 7)}),
        ("level,outcome,attempts\n1,lost,1\n1,won,2\n", {}, {1: (1, 2)}),
        ("level,result,success\n1,won,true\n1,,false\n", {}, {1: (1, 2)}),
        ("level,won\n1,1.0\n1,0.0\n1,-1\n", {}, {1: (1, 2)}),
        ("level,won\n1.1,1\n1.10,0\n", {}, {"1.1": (1, 1), "1.10": (0, 1)}),
    ],
)
def test_counts(read, text, flags, expected):
    assert counts(read(text, **flags)) == expected


def test_impossible_totals_are_skipped(read):
    report = read("level,attempts,clears\n1,2,5\n1,0,0\n1,2.5,1\n1,-2,0\n1,,1\n1,3,1\n").report
    assert report.skipped == {
        "unreadable count": 3,
        "more clears than attempts": 1,
        "no attempts": 1,
    }


def test_a_total_may_be_a_verbs_but_only_where_there_are_no_levels(read):
    tallies = read("verb,attempts,clears\nOrbit,8,6\n", known=GAME).tallies
    assert tallies[["level", "verb", "clears"]].to_numpy().tolist() == [[None, "orbit", 6]]
    assert read("level,verb,attempts,clears\n,orbit,8,6\n").report.skipped == {"no level": 1}


def test_unknown_names_are_reported_and_never_guessed(read):
    text = "level,verb,outcome\n1,,won\n1,orbti,won\n1,match,won\n30,,won\n30,,won\n1,,cleard\n"
    telemetry = read(text, known=GAME)
    assert counts(telemetry, ["level", "verb"]) == {(1, "orbit"): (1, 1)}
    assert {(one.name, one.rows, one.nearest) for one in telemetry.report.unknown} == {
        ("orbti", 1, "orbit"),
        ("30", 2, "2"),
        ("cleard", 1, "cleared"),
    }
    assert telemetry.report.skipped["verb of another level"] == 1


def test_a_named_level_matches_in_any_case_and_no_other_way(read):
    telemetry = read("level,won\ngap,1\nGaps,0\n", known={"Gap": KnownLevel(None)})
    assert counts(telemetry) == {"Gap": (1, 1)}
    assert [one.nearest for one in telemetry.report.unknown] == ["Gap"]


def test_a_lever_is_read_only_on_its_own_levels(read):
    telemetry = read("level,won,moves,salt\n1,1,many,0\n2,1,28,0\n2,1,many,0\n", known=GAME)
    np.testing.assert_equal(telemetry.tallies["knobs.moves"].to_numpy(), [np.nan, 28])
    assert telemetry.report.skipped == {"unreadable deal": 1}


def test_a_bad_duration_costs_only_the_duration(read):
    telemetry = read("level,won,duration_ms\n1,1,1500\n1,0,soon\n1,0,-1\n1,0,N/A\n")
    row = telemetry.tallies.iloc[0]
    assert (row["attempts"], row["seconds_sum"], row["seconds_count"]) == (4, 1.5, 1)
    assert "2 of its rows, such as `soon` on line 3" in telemetry.report.warnings[0]


def test_progress_may_be_in_percent_but_one_slip_does_not_make_it_so(read):
    assert read("level,won,progress\n1,0,1\n1,0,40\n1,1,100\n").tallies["progress_sum"][
        0
    ] == pytest.approx(1.41)
    assert read("level,won,progress\n1,0,0.5\n1,0,0.25\n1,1,7\n").tallies["progress_max"][0] == 0.5


def test_the_summary_tells_all_and_obeys_no_escape_codes(read):
    report = read("level,outcome\n1,won\n1,quit\n1,\x1b[2Jlost!?x\n").report
    text = "\n".join(reading_paragraphs(report))
    assert "Used 1 of 3 rows from drop1.csv." in text
    assert "drop1.csv line 3: 1,quit" in text
    assert "--abandoned fail" in text
    assert "--outcome" in text
    assert "\x1b" not in text


def test_a_time_column_is_a_duration_only_when_the_user_says_so(read):
    text = "level,won,Time\n1,1,12.5\n"
    assert "--column 'seconds=Time'" in read(text).report.warnings[0]
    assert read(text, column=["seconds=Time"]).tallies["seconds_sum"].tolist() == [12.5]


def test_attempts_that_may_be_a_running_number_are_pointed_out(read):
    text = "level,attempts,success\n1,1,0\n1,2,0\n1,3,1\n"
    (warning,) = read(text).report.warnings
    assert "--column attempts=none" in warning
    assert counts(read(text, column=["attempts=none"])) == {1: (1, 3)}
    assert not read("level,attempts,success\n1,9,4\n").report.warnings
