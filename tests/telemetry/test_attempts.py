"""The ordered table of attempts."""

import json
import random
from collections import Counter

import pandas as pd
import pytest

from calibrate.project.level_set import LevelSet
from calibrate.telemetry import attempts as module
from tests.support.tallies import counts


def listed(telemetry, *columns):
    table = telemetry.attempts[list(columns)].astype(object)
    return list(table.where(table.notna(), None).itertuples(index=False, name=None))


def at(clock):
    return pd.Timestamp(f"2025-03-01 {clock}")


def test_attempts_are_in_order_of_time_in_utc(read):
    telemetry = read(
        "player,level,outcome,time,app_version,seconds\n"
        "ann,2,won,2025-03-01T10:05:00Z,1.10,4\n"
        "bo,boss,lost,2025-03-01T11:00:00.25+01:00,1.0,\n"
    )
    assert listed(telemetry, "player", "level", "time", "build", "outcome", "seconds") == [
        ("bo", "boss", at("10:00:00.25"), "1.0", "failed", None),
        ("ann", 2, at("10:05"), "1.10", "cleared", 4),
    ]


@pytest.mark.parametrize(
    ("times", "ordered_by", "levels"),
    [
        (["2025-03-01 10:02", "2025-03-01 10:01", "2025-03-01 10:01"], "time", [1, 2, 3]),
        (["2025-03-02", "2025-03-01", "2025-03-02"], "date", [1, 3, 2]),
        (["", "2025-03-02 10:00", "2025-03-01 10:00"], "mixed", [2, 1, 3]),
        (["", "", ""], "file", [3, 1, 2]),
        (["03/01/2025", "02/01/2025", "01/01/2025"], "file", [3, 1, 2]),
    ],
    ids=["times", "dates", "some", "none", "day or month first"],
)
def test_the_table_says_how_it_is_ordered(read, times, ordered_by, levels):
    telemetry = read("level,won,time\n3,1,{}\n1,1,{}\n2,1,{}\n".format(*times))
    assert (telemetry.ordered_by, telemetry.attempts["level"].tolist()) == (ordered_by, levels)


def test_events_become_attempts_with_the_build_of_their_start(read):
    log = (
        "player,level,event,time,build\n"
        "ann,1,complete,2025-03-01 10:09,\n"
        "ann,1,start,2025-03-01 10:08,2\n"
        "ann,1,start,2025-03-01 10:04,1\n"
        "ann,1,fail,2025-03-01 10:01,\n"
        "ann,1,start,2025-03-01 10:00,1\n"
    )
    assert listed(read(log), "time", "build", "outcome", "attempts", "clears") == [
        (at("10:01"), "1", "failed", 1, 0),
        (at("10:04"), "1", "abandoned", 0, 0),
        (at("10:09"), "2", "cleared", 1, 1),
    ]
    assert read(log, abandoned="fail").attempts["attempts"].tolist() == [1, 1, 1]


def test_overlapping_exports_give_each_attempt_once_and_in_order(read):
    rows = [f"p{n % 3},{n % 4},{n % 2},2025-03-01 10:{n:02}:30\n" for n in range(30)]
    header = "player,level,won,time\n"
    both = read(header + "".join(rows[:9:-1]), header + "".join(rows[:20]))
    pd.testing.assert_frame_equal(both.attempts, read(header + "".join(rows)).attempts)


def test_totals_keep_their_counts_and_skipped_rows_are_left_out(read):
    telemetry = read("level,build,attempts,clears\n1,a,10,4\n1,b,2,5\n1,c,3000000000,1\n")
    assert listed(telemetry, "build", "outcome", "attempts", "clears") == [
        ("a", None, 10, 4),
        ("c", None, 3_000_000_000, 1),
    ]


@pytest.mark.parametrize("name", ["Build Number", "version_name", "app_info.version", "release"])
def test_a_build_is_found_under_its_usual_names(read, name):
    events = (json.dumps({"level": 1, "won": 1, name: build}) + "\n" for build in ("1.9", "1.10"))
    assert listed(read("".join(events), where=["build>1.9"]), "build") == [("1.10",)]


def test_tallies_are_the_sums_of_the_attempts_however_they_are_split(read, monkeypatch):
    monkeypatch.setattr(module, "ROWS_GROUPED_AT_ONCE", 70)
    chance = random.Random(1)
    rows = [(chance.randint(1, 12), chance.choice("abc"), chance.randint(0, 1)) for _ in range(200)]
    telemetry = read("level,player,won\n" + "".join("{},{},{}\n".format(*row) for row in rows))
    seen = Counter(rows)
    assert telemetry.tallies[["level", "player", "clears", "attempts"]].to_numpy().tolist() == [
        [*keys, seen[*keys, 1], seen[*keys, 0] + seen[*keys, 1]]
        for keys in sorted({row[:2] for row in rows})
    ]
    assert list(counts(telemetry.on_levels(LevelSet.parse("2-3")))) == [2, 3]


def test_the_group_and_platform_are_kept_and_come_from_the_start(read):
    log = "player,level,event,variant,os,shop\na,1,start,B,ios,x\na,1,win,,,x\nb,1,fail,,,y\n"
    attempts = read(log).attempts
    assert attempts.loc[0, ["group", "platform"]].tolist() == ["B", "ios"]
    assert attempts.loc[1, ["group", "platform"]].isna().all()
    assert read(log, column=["group=shop"]).attempts["group"].tolist() == ["x", "y"]
    assert read("level,outcome\n1,won\n").attempts["group"].cat.categories.empty
