"""Public data sets, which state no licence and so are not in the repository."""

import os
from pathlib import Path

import pandas as pd
import pytest

from calibrate.telemetry.columns import ChoiceNeeded
from tests.support.tallies import counts

DATA = Path(os.environ.get("CALIBRATE_REAL_DATA", "unset"))
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="set CALIBRATE_REAL_DATA to the data")


def total(telemetry):
    return tuple(telemetry.tallies[["clears", "attempts"]].sum())


def test_virtual_tools(read):
    columns = ["level=Trial", "outcome=SuccessPlace", "player=ID"]
    people = read(DATA / "virtual_tools/FullGameSuccessData.csv", column=columns)
    assert (total(people), len(counts(people))) == ((1270, 6547), 21)
    assert len(counts(people).keys() & counts(read(DATA / "virtual_tools/bot.csv"))) == 20


def with_pandas(name, level, clears, attempts=None):
    rows = pd.read_csv(DATA / name).assign(one=1)
    sums = rows.groupby(level)[[clears, attempts or "one"]].sum()
    return {name: (won, tried) for name, won, tried in sums.itertuples()}


def test_rush_hour(read):
    telemetry = read(DATA / "rush_hour/paths.csv", unit="ms")
    assert counts(telemetry) == with_pandas("rush_hour/paths.csv", "instance", "complete")
    assert (total(telemetry), telemetry.attempts["player"].nunique()) == ((2976, 6093), 86)
    assert telemetry.attempts["seconds"].median() == pytest.approx(21.535)
    assert telemetry.report.doubt is None
    assert "again in 682 rows" in telemetry.report.warnings[0]


def test_sokoban(read):
    name = "sokoban/full_sokobanonline_df.csv"
    with pytest.raises(ChoiceNeeded) as refusal:
        read(DATA / name)
    levels = counts(read(DATA / name, column=refusal.value.options[1:]))
    expected = with_pandas(name, "file_path", "num_solved", "num_played")
    assert sorted(levels.values()) == sorted(expected.values())
    assert (len(levels), sum(tried for _, tried in levels.values())) == (442, 172_039)


def test_candy_crush(read):
    telemetry = read(DATA / "candy_crush/candy_crush.csv")
    levels = counts(telemetry)
    assert (len(levels), levels[1], levels[15]) == (15, (788, 1307), (1143, 30371))
    rows = pd.read_csv(DATA / "candy_crush/candy_crush.csv").query("num_success <= num_attempts")
    assert total(telemetry) == (rows["num_success"].sum(), rows["num_attempts"].sum())
    assert telemetry.report.read == 16865
    assert telemetry.report.skipped["more clears than attempts"] == 124


def test_flood_it_totals(read):
    telemetry = read(DATA / "floodit/50_level_stats.csv")
    assert telemetry.report.skipped == {
        "no level": 1,
        "more outcomes than starts": 1,
        "no attempts": 1,
    }
    abandoned = telemetry.report.abandoned
    assert round(abandoned / (abandoned + total(telemetry)[1]), 2) == 0.33


def test_flood_it_events(read):
    telemetry = read(DATA / "floodit/ga4_level_events_sample.ndjson")
    assert (telemetry.report.read, total(telemetry)) == (245, (9, 20))
    assert telemetry.report.skipped["no outcome"] == 11
