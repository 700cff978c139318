"""Did the change work? Two sides of simulated people, whose difference is known."""

import pandas as pd
import pytest

from benchmarks.players import CHANGED_LEVEL, study, two_builds
from benchmarks.simulated_cohort import People, some_levels
from calibrate.api import InputError
from calibrate.cli.players_summary import paragraphs

EASE = some_levels(12, 1)


def changed(result):
    return [level.level for level in result.change.levels if level.rate_changed]


def test_the_level_that_changed_is_named_though_the_players_are_better():
    result = study(two_builds(EASE, 1500, 1, change=0.7, better=0.5), "build")
    assert changed(result) == [CHANGED_LEVEL]
    assert result.change.shift == pytest.approx(0.5, abs=0.1)
    assert "Either those players differ in skill, or the whole game changed" in str(result.warnings)
    assert f"easier: level {CHANGED_LEVEL}" in " ".join(paragraphs(result, False))


def test_better_players_are_no_change_in_the_funnel_or_on_any_level():
    runs = [study(two_builds(EASE, 500, seed, 0, better=0.6), "build") for seed in range(12)]
    assert sum(map(bool, map(changed, runs))) <= 2
    ends = [run.change.reach_change_interval for run in runs]
    assert sum(not low <= 0 <= high for low, high in ends) <= 2


def test_a_re_tune_of_every_level_is_not_put_down_to_the_players():
    rows = two_builds(EASE, 1500, 1, change=0, better=0.6)
    result = study(
        rows.assign(salt=0, intensity=rows["build"].map({"1.0": 1, "1.1": 0.8})), "build"
    )
    assert len(changed(result)) >= 10
    assert result.change.reach_change_interval[0] > 0


def test_a_mended_leak_shows_in_the_funnel():
    old, new = People(dull=(5,)).attempts(EASE, 1500, 1), People().attempts(EASE, 1500, 2)
    rows = pd.concat([old.assign(group="A"), new.assign(group="B", player=new["player"] + 1500)])
    result = study(rows, "group=A,B")
    assert [level.level for level in result.change.levels if level.leave_changed] == [5]
    assert not changed(result)


@pytest.mark.parametrize("sides", ["date=2026-03-31", "date=..2026-03-30,2026-03-31..2026-05-01"])
def test_periods_are_compared(sides):
    rows = two_builds(EASE, 1500, 1, change=0.7, better=0)
    later = pd.to_timedelta((rows.pop("build") == "1.1") * 30, unit="D")
    assert changed(study(rows.assign(time=rows["time"] + later), sides)) == [CHANGED_LEVEL]


@pytest.mark.parametrize(
    ("sides", "problem"),
    [
        ("", "does not name two sides"),
        ("build=1.0", "does not name two sides"),
        ("build=1.0,1.0", "does not name two sides"),
        ("build=1.0,1.2", "there is no build `1.2`"),
        ("group", "the data has no group"),
        ("date=soon", "`soon` is not a date"),
        ("date=2020-01-01", "no attempt is in `before 2020-01-01`"),
        ("date=..2026-03-20,2026-03-10..", "overlap"),
    ],
)
def test_sides_that_cannot_be_compared_are_refused(sides, problem):
    with pytest.raises(InputError, match=problem):
        study(two_builds(EASE, 30, 1, 0, 0), sides)
