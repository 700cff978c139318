"""Files that read without an error, and would still give wrong rates."""

import pytest

from calibrate.telemetry import KnownLevel
from tests.support.tallies import counts


def log(*outcomes, times=6, header="level,outcome"):
    rows = [f"{level},{outcome}" for level in range(1, 7) for outcome in outcomes] * times
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("text", "doubt", "fix"),
    [
        (log("won", "spikes", "lost"), "36 rows are left out", {"outcome": ["spikes=failed"]}),
        (log("start", "start", "complete"), "all 36 attempts are clears", {"abandoned": "fail"}),
        (log("fail", "gg", header="level,event"), "none of the 36", {"outcome": ["gg=cleared"]}),
    ],
    ids=["unknown word", "no failures", "no clears"],
)
def test_losing_one_side_of_the_outcomes_is_a_doubt_until_it_is_mended(read, text, doubt, fix):
    report = read(text).report
    assert doubt in report.doubt
    assert not report.warnings
    assert read(text, **fix).report.doubt is None


def test_blanks_for_zero_are_a_doubt(read):
    assert "Write 0" in read(log("3,1", "4,", header="level,attempts,clears")).report.doubt


@pytest.mark.parametrize(
    "text",
    [log("won", times=2), log("won", "lost", "?", times=1), log("9,9", header="level,tries,wins")],
    ids=["short playtest", "a few odd rows", "totals"],
)
def test_what_may_be_true_is_not_doubted(read, text):
    assert read(text).report.doubt is None


@pytest.mark.parametrize(("word", "seen"), [("won", "all 36"), ("lost", "none of the 36")])
def test_one_outcome_in_every_row_is_taken_as_written_and_pointed_out(read, word, seen):
    report = read(log(word)).report
    assert report.doubt is None
    assert f"export is whole: {seen} attempts" in report.warnings[0]


@pytest.mark.parametrize("column", ["World", "level_name"])
def test_levels_that_share_a_number_are_pointed_out(read, column):
    text = log("a,won", "a,lost", "b,won", "b,lost", header=f"level,{column},outcome")
    assert f"differ in `{column}`" in read(text).report.warnings[0]
    assert not read(text, where=[f"{column}=a"]).report.warnings
    assert not read(text.replace(",b,", ",a,")).report.warnings


def test_running_totals_in_one_file_are_pointed_out(read):
    def warnings(attempts):
        days = [f"2025-03-0{day},{n},{n // 2}" for day, n in enumerate(attempts, 1)]
        return read(log(*days, times=1, header="level,date,attempts,clears")).report.warnings

    assert "running totals" in warnings([10, 24, 30])[0]
    assert not warnings([10, 24, 20])


def test_levels_counted_from_zero_are_pointed_out(read):
    report = read("level,won\n0,1\n1,0\n", known={1: KnownLevel(None)}).report
    assert "off by one" in str(report.unknown[0])


@pytest.mark.parametrize("column", ["died", "is_failed"])
def test_true_in_a_column_of_failures_is_a_failure(read, column):
    text = f"level,{column}\n1,TRUE\n1,1\n1,false\n"
    assert counts(read(text, column=[f"outcome={column}"])) == {1: (1, 3)}


def test_won_and_lost_are_totals(read):
    assert counts(read("Level,Lost,Won\n1,10,3\n2,0,1\nTotal,10,4\n")) == {1: (3, 13), 2: (1, 1)}
