import json

import pandas as pd
import pytest

from calibrate.errors import InputError
from calibrate.telemetry import KnownLevel
from tests.support.tallies import counts

NOON = 1_741_867_200
# One player fails in 10 s, walks away from an attempt, and clears in 25 s.
STORY = [(0, "Start"), (10, "Fail"), (20, "Start"), (100, "Start"), (125, "Complete")]


def firebase(second, name, **parameters):
    kinds = {str: "string_value", int: "int_value", float: "double_value"}
    blank = dict.fromkeys(kinds.values())
    return {
        "event_name": name,
        "event_timestamp": str((NOON + second) * 10**6),
        "user_id": None,
        "user_pseudo_id": "u1",
        "app_info": {"version": "1.4"},
        "event_params": [
            {"key": key, "value": blank | {kinds[type(value)]: value}}
            for key, value in parameters.items()
        ],
    }


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def firebase_story():
    return [
        firebase(second, "level_start", level_name="level_3")
        if status == "Start"
        else firebase(second, "level_end", level=3.0, success=int(status == "Complete"))
        for second, status in reversed(STORY)
    ]


def game_analytics(second, event_id, category="progression"):
    data = {"category": category, "event_id": event_id, "user_id": "u1", "client_ts": NOON + second}
    return {"arrival_ts": NOON + 999, "data": data}


def stamp(second):
    return str(pd.Timestamp(NOON + second, unit="s"))


def unity():
    names = {"Start": "levelStarted", "Fail": "levelFailed", "Complete": "levelCompleted"}
    return pd.DataFrame(
        {"EVENT_NAME": names[status], "EVENT_TIMESTAMP": stamp(second), "USER_ID": "u1"}
        | {"EVENT_JSON": json.dumps({"eventName": names[status], "levelID": 3}, indent=2)}
        for second, status in STORY
    )


EXPORTS = {
    "firebase": lambda: lines(firebase_story()),
    "firebase parquet": lambda: pd.DataFrame(firebase_story()).to_parquet(),
    "gameanalytics": lambda: lines(
        [game_analytics(1, "Fail:Level3", "design")]
        + [game_analytics(second, f"{status}:World1:Level3") for second, status in STORY]
    ),
    "gameanalytics warehouse": lambda: (
        "event_client_ts,user_id,progression_status,progression_1,progression_2,attempt_num\n"
        + "".join(f"{stamp(at)} UTC,u1,{status.lower()},Level3,,7\n" for at, status in STORY)
    ),
    "unity": lambda: unity().to_csv(index=False),
    "unity parquet": lambda: unity().to_parquet(),
}


@pytest.mark.parametrize("vendor", EXPORTS)
def test_each_vendor_tells_the_same_story(read, vendor):
    telemetry = read(EXPORTS[vendor](), known={3: KnownLevel("orbit")})
    (row,) = telemetry.tallies.to_dict("records")
    assert (row["level"], row["player"], row["clears"], row["attempts"]) == (3, "u1", 1, 2)
    assert (row["seconds_sum"], row["seconds_count"]) == (35, 2)
    assert telemetry.report.abandoned == 1


def test_abandoned_attempts_can_be_failures(read):
    telemetry = read(lines(firebase_story()), abandoned="fail")
    assert (counts(telemetry), telemetry.report.abandoned) == ({3: (1, 3)}, 1)


def test_an_attempt_may_span_two_files_and_the_edge_of_a_filter(read):
    start = firebase(0, "level_start", level=3, salt=7, boosters=0)
    end = firebase(9, "level_fail", level=3)
    telemetry = read(
        lines([end, firebase(1, "x", boosters=1)]),
        lines([start]),
        where=["boosters=0"],
        since="2025-03-13T12:00:05",
    )
    assert counts(telemetry, "salt") == {7: (0, 1)}
    assert telemetry.report.abandoned == 0


def test_two_events_for_one_outcome_count_once(read):
    events = [
        firebase(0, "level_fail", level=3),
        firebase(1, "level_end", level=3, success="false"),
        firebase(8, "level_complete", level=3),
        firebase(9, "level_end", level=3),
    ]
    telemetry = read(lines(events))
    assert counts(telemetry) == {3: (1, 2)}
    assert telemetry.report.skipped == {"no outcome": 1, "second event of one outcome": 1}


def test_an_unknown_event_is_no_attempt_until_it_is_named(read):
    events = lines(
        [firebase(0, "purchase", level=3, success=1), firebase(1, "ko", level=3, success=0)]
    )
    assert [one.name for one in read(events).report.unknown] == ["ko", "purchase"]
    assert counts(read(events, outcome=["ko=ended"])) == {3: (0, 1)}


def test_a_log_of_one_event_is_a_list_of_attempts(read):
    assert counts(read("event,level,won\nplay,1,1\nplay,1,0\n")) == {1: (1, 2)}


def test_with_no_order_only_surplus_starts_are_abandoned(read):
    telemetry = read("level,event\n1,fail\n1,complete\n1,start\n1,start\n1,start\n")
    assert (counts(telemetry), telemetry.report.abandoned) == ({1: (1, 2)}, 1)


def test_a_game_that_logs_no_failures_is_pointed_out(read):
    telemetry = read("level,event\n1,start\n1,start\n1,complete\n")
    assert "--abandoned fail" in telemetry.report.warnings[0]


def test_worlds_that_share_a_level_number_are_not_merged(read):
    events = lines(game_analytics(0, f"Fail:World{world}:Level3") for world in (1, 2))
    assert read(events, known={3: KnownLevel(None)}).report.skipped == {"unknown level": 2}
    assert list(counts(read(events))) == ["World1:Level3", "World2:Level3"]
    assert counts(read(events, column=["level=progression_2"])) == {3: (0, 2)}


def test_a_players_own_level_is_not_taken_for_the_one_played(read):
    events = lines(
        [
            firebase(0, "level_end", level_name="Level 3", success=1),
            firebase(1, "level_up", level_name="Level 3", level=40),
        ]
    )
    with pytest.raises(InputError, match="--column 'level=level_name'"):
        read(events)
    assert counts(read(events, column=["level=level_name"])) == {3: (1, 1)}
