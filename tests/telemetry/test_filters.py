import pytest

from calibrate.errors import InputError
from tests.support.tallies import counts

ROWS = """level,won,app_version,boosters,platform
level_1,1,1.4,0,iOS
level_2,1,1.10,0.0,android
level_3,1,1.1,2,Android
level_4,1,1.4.1,,web
"""


@pytest.mark.parametrize(
    ("conditions", "levels"),
    [
        (["boosters=0"], [1, 2]),
        (["boosters=0,"], [1, 2, 4]),
        (["boosters != 0"], [3, 4]),
        (["boosters<2"], [1, 2]),
        (["build=1.1"], [3]),
        (["build>1.4"], [2, 4]),
        (["platform=ANDROID,web", "level>=3"], [3, 4]),
    ],
)
def test_where(read, conditions, levels):
    assert list(counts(read(ROWS, where=conditions))) == levels


def test_a_blank_is_told_from_a_mismatch(read):
    skipped = read(ROWS, where=["boosters=0"]).report.skipped
    assert skipped == {"filtered out": 1, "no value to filter on": 1}


@pytest.mark.parametrize(
    "times",
    [
        ("2025-03-12", "2025-03-13", "2025-03-14"),
        ("2025-03-13T00:30:00+01:00", "2025-03-13 23:59:59.5 UTC", "2025-03-14T00:00:00Z"),
        ("20250312", "20250313", "20250314"),
        ("1741823999", "1741824000", "1741910400"),
        ("1741823999000000", "1741824000000000", "1741910400000000"),
        ("45728.5", "45729.5", "45730"),
        ("12.03.2025 10:00", "13.03.2025 10:00", "01.04.2025 10:00"),
        ("3/12/25 1:00 PM", "3/13/25 11:00 PM", "4/1/25 1:00 AM"),
        ("12 March 2025", "13-Mar-25", "Mar 14 2025"),
    ],
    ids=lambda times: times[0],
)
def test_a_period_includes_the_whole_of_both_days(read, times):
    text = "level,won,time\n" + "".join(f"{level},1,{one}\n" for level, one in enumerate(times))
    assert list(counts(read(text, since="2025-03-13", until="2025-03-13"))) == [1]


def test_day_and_month_are_never_guessed(read):
    text = "level,won,date\n1,1,01/02/2024\n2,1,02/01/2024\n"
    assert list(counts(read(text))) == [1, 2]
    with pytest.raises(InputError, match=r"line 2: date: `01/02/2024`.*--date-order"):
        read(text, since="2024-02-01")
    assert list(counts(read(text, since="2024-02-01", date_order="day-first"))) == [1]
    assert list(counts(read(text, since="2024-02-01", date_order="month-first"))) == [2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"where": ["boosters"]}, "should be a column"),
        ({"where": ["boosters=>1"]}, "should be a column"),
        ({"where": ["country=FR"]}, "no column `country`.*platform"),
        ({"where": ["boosters>few"]}, "not a number"),
        ({"since": "01/02/2024"}, "Write 2025-01-31"),
        ({"since": "2024-02-30"}, "not a date"),
        ({"since": "2025-01-02", "until": "2025-01-01"}, "Swap them"),
        ({"until": "2025-01-01"}, "no column for the date"),
    ],
)
def test_a_filter_that_cannot_work_is_refused(read, flags, message):
    with pytest.raises(InputError, match=message):
        read(ROWS, **flags)
