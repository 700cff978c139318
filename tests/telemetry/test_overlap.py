import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.telemetry.overlap import shared_rows
from tests.support.tallies import counts


def attempts(columns, seed=0):
    chance = random.Random(seed)
    rows = [
        {
            "player": f"p{seed}-{number // 10}",
            "level": chance.randint(1, 3),
            "outcome": chance.choice(["cleared", "died"]),
            "time": f"2025-03-{seed + 1:02} 10:{number // 2:02}:00",
        }
        for number in range(100)
    ]
    return pd.DataFrame(rows)[columns.split()]


def text(rows):
    return rows.to_csv(index=False)


@pytest.mark.parametrize("columns", ["level outcome", "player level outcome", "level outcome time"])
@pytest.mark.parametrize(
    "cuts",
    [
        [(0, 100), (0, 100)],
        [(0, 100), (0, 5), (30, 70)],
        [(40, 100), (0, 70)],
        [(0, 56), (50, 100)],
    ],
    ids=["copy", "cumulative", "overlapping", "barely overlapping"],
)
def test_overlapping_exports_equal_the_whole(read, columns, cuts):
    rows = attempts(columns)
    telemetry = read(*(text(rows[start:stop]) for start, stop in cuts))
    assert counts(telemetry) == counts(read(text(rows)))
    assert telemetry.report.used == 100


@pytest.mark.parametrize("columns", ["player level outcome", "player level outcome time"])
def test_a_later_export_may_have_another_order_and_format(read, columns):
    rows = attempts(columns)
    later = rows.sample(frac=1, random_state=1).assign(outcome=rows["outcome"] == "cleared")
    assert read(text(rows[:60]), later.to_parquet()).report.used == 100


def test_rows_that_merely_look_alike_all_count(read):
    report = read(text(attempts("level outcome")), text(attempts("level outcome", 1)[:30])).report
    assert report.used == 130
    assert "add a time column" in report.warnings[0]


def test_equal_rows_in_one_file_are_separate_attempts(read):
    header, row = "player,level,outcome,date\n", "ann,1,died,2025-03-01\n"
    assert counts(read(header + row * 2, header + row * 3)) == {1: (0, 3)}


def test_a_running_total_replaces_the_earlier_one(read):
    early, late = "level,attempts,clears\n1,10,4\n", "level,attempts,clears\n1,25,9\n2,5,1\n"
    for files in ((early, late), (late, early), (late, early, late)):
        telemetry = read(*files)
        assert counts(telemetry) == {1: (9, 25), 2: (1, 5)}
        assert "running total" in telemetry.report.warnings[0]


def test_totals_that_cannot_be_running_are_added(read):
    header = "level,attempts,clears\n"
    assert counts(read(header + "1,10,8\n", header + "1,25,7\n")) == {1: (15, 35)}


def test_a_day_that_was_exported_half_done_counts_once(read):
    header = "date,level,attempts,clears\n"
    early = header + "2025-03-01,1,10,4\n2025-03-02,1,3,1\n"
    late = header + "2025-03-02,1,8,2\n2025-03-03,1,10,4\n"
    assert counts(read(early, late)) == {1: (10, 28)}


@given(st.lists(st.integers(0, 4)), st.lists(st.integers(0, 4)))
def test_shared_rows_are_the_intersection_of_two_multisets(first, second):
    old, new = shared_rows(np.array(first, np.uint64), np.array(second, np.uint64))
    assert [first[place] for place in old] == [second[place] for place in new]
    assert len(set(old)) == len(new) == sum(min(first.count(n), second.count(n)) for n in range(5))


def timed():
    rows = attempts("player level outcome")
    return rows.assign(time=pd.date_range("2025-03-01", periods=100, freq="25s"), seconds=9.5)


def to_the_minute(rows):
    return rows.assign(time=rows["time"].dt.strftime("%m/%d/%Y %H:%M"))


CHANGES = {
    "gains a build": lambda rows: rows.assign(build="1.2"),
    "gains the deal": lambda rows: rows.assign(intensity=1.1, salt=2),
    "loses a column": lambda rows: rows.drop(columns="seconds"),
    "saved to the minute": to_the_minute,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_later_export_may_have_other_columns_or_a_coarser_clock(read, change):
    rows = timed()
    telemetry = read(text(rows[:70]), text(CHANGES[change](rows[36:])), date_order="month-first")
    assert counts(telemetry) == counts(read(text(rows)))


def test_dates_that_could_hide_an_overlap_are_pointed_out(read):
    (warning,) = read(text(timed()), text(to_the_minute(timed()))).report.warnings
    assert warning.startswith("drop2.csv")
    assert "--date-order" in warning


def test_a_summary_beside_its_attempts_is_pointed_out(read):
    report = read("level,won\n1,1\n1,0\n", "level,attempts,clears\n1,2,1\n").report
    assert "totals in drop2.csv are added to the attempts in drop1.csv" in report.warnings[0]


def playtest(seed, seconds):
    """The same twenty testers, each retrying five levels until a clear, with no time column."""
    chance = random.Random(seed)
    rows = [
        (f"tester{player}", level, won, seconds(chance, won))
        for player in range(20)
        for level in range(1, 6)
        for won in [*[False] * chance.randrange(4), True]
    ]
    return pd.DataFrame(rows, columns=["player", "level", "won", "seconds"])


@pytest.mark.parametrize(
    "seconds",
    [
        lambda chance, _: chance.randint(5, 30),
        lambda chance, won: 21.35 if won else chance.random(),
    ],
    ids=["whole seconds", "levels of fixed length"],
)
def test_durations_that_tie_do_not_make_a_second_playtest_a_repeat(read, seconds):
    first, second = playtest(1, seconds), playtest(2, seconds)
    assert read(text(first), text(second)).report.used == len(first) + len(second)
    assert read(text(first[:150]), text(first[100:])).report.used == len(first)


def test_durations_that_seldom_tie_show_an_overlap_in_any_order(read):
    rows = playtest(1, lambda chance, _: round(chance.uniform(5, 30), 2))
    later = rows[100:].sample(frac=1, random_state=1)
    assert read(text(rows[:150]), text(later)).report.used == len(rows)


@pytest.mark.parametrize("part", ["intensity", "salt", "lever", "width"])
def test_larger_totals_of_another_deal_are_no_running_total(read, part):
    header = f"level,{part},attempts,clears\n"
    assert counts(read(header + "1,1,10,4\n", header + "1,2,25,9\n")) == {1: (13, 35)}
