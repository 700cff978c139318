"""Several levers, and players' medians against the bot's."""

import json
import random
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.medians import CASES, TRUE_RATIO, Simulation, measure
from calibrate.api import InputError, Project, audit, tune
from calibrate.audit.median_gap import Sample, median_gap
from calibrate.cli.audit_summary import paragraphs
from calibrate.plan.project import resolve_without_game
from calibrate.project.corrections import Corrections, corrections_path
from calibrate.project.target_corrections import TargetCorrection
from tests.audit import race
from tests.support.toy_project import ALONE, BANDS

TARGET = '[[target]]\nlevel = 1\nmetric = "seconds"\nof = "clears"\nmedian = [24, 32]\n'
SLOWNESS = 1.5


@pytest.fixture
def root(tmp_path):
    shutil.copy(race.__file__, tmp_path)
    for folder in ("curves", "telemetry", "generated_tables"):
        (tmp_path / folder).mkdir()
    (tmp_path / "calibrate.toml").write_text('[game]\npython = "race:Race"\n')
    (tmp_path / "curves/bands.toml").write_text(TARGET)
    return tmp_path


def ship(root, knobs_of):
    rows = [{"level": n, "intensity": 1, "salt": 0, "knobs": knobs_of(n)} for n in range(1, 13)]
    (root / "generated_tables/levels.json").write_text(json.dumps({"format": 1, "levels": rows}))


def attempts(root, slowness=SLOWNESS, players=40):
    """Simulated players, who differ in pace, each try every level twice."""
    dice, rows = random.Random(1), []
    table = json.loads((root / "generated_tables/levels.json").read_text())["levels"]
    for player in range(players):
        pace = slowness * dice.lognormvariate(0, 0.1)
        for row in table * 2:
            played = race.attempt(row["level"], row["knobs"], dice, pace)
            knobs = {f"knobs.{name}": value for name, value in row["knobs"].items()}
            rows.append({"player": player, "level": row["level"], **played, **knobs})
    return pd.DataFrame(rows)


def run(root, played=None, **options):
    if played is not None:
        played.to_csv(root / "telemetry/simulated.csv", index=False)
    return audit(Project.find(root), workers=ALONE, **options)


def found(result, metric, of):
    return next(one for one in result.metrics if (one.metric, one.of) == (metric, of))


def text_of(result):
    return " ".join(" ".join(paragraphs(result, in_full=False)).split())


def varied(level):
    return {"moves": 12 + 2 * level, "size": 7 + level}


def test_the_bot_plays_every_lever_as_players_had_it_and_only_a_target_is_corrected(root):
    ship(root, varied)
    played = attempts(root)
    ship(root, lambda level: varied(level) | {"size": 30} if level == 3 else varied(level))
    result = run(root, played)
    assert max(abs(level.rate - level.bot_rate) for level in result.levels) < 0.15
    assert [(one.level, one.knobs) for one in result.no_longer_shipped] == [(3, varied(3))]
    seconds, score = found(result, "seconds", "clears"), found(result, "score", "clears")
    assert seconds.interval[0] < SLOWNESS < seconds.interval[1]
    assert seconds.spearman > 0.9
    assert score.gap == pytest.approx(1, abs=0.03)
    assert found(result, "progress", "losses").scale == "odds"
    assert [one for one in result.metrics if one.correction] == [seconds]
    with pytest.raises(InputError, match="`moves` could be the level's setting"):
        run(root, played.drop(columns="knobs.moves"))


def test_a_bots_file_is_joined_on_every_lever_and_gives_medians(root):
    ship(root, lambda level: varied(level) | {"size": 5})
    others = attempts(root, slowness=1)
    ship(root, varied)
    pd.concat([others, attempts(root, slowness=1)]).to_csv(root / "bot.csv", index=False)
    result = run(root, attempts(root), bot=root / "bot.csv")
    assert [one.bot_rate for one in result.levels] == [one.rate for one in result.levels]
    assert found(result, "seconds", "clears").correction == pytest.approx(SLOWNESS, abs=0.02)


def test_totals_give_no_median_and_say_so(root):
    ship(root, varied)
    totals = pd.DataFrame({"level": range(1, 13), "attempts": 50, "clears": 30, "seconds": 99})
    result = run(root, totals, write=True)
    assert not result.metrics
    assert "`seconds` of clears is not checked against players" in text_of(result)
    assert "targets" not in corrections_path(Project.find(root)).read_text()


@pytest.mark.parametrize("band", ["", BANDS], ids=["no band", "a band"])
def test_a_puzzle_that_everyone_finishes_is_corrected_even_from_a_log_of_events(root, band):
    (root / "curves/bands.toml").write_text(TARGET + band)
    ship(root, lambda level: varied(level) | {"moves": 90})
    result = run(root, attempts(root).rename(columns={"outcome": "event"}), write=True)
    assert result.levels[0].targets["seconds of clears"] == pytest.approx((16, 21.3), rel=0.05)
    assert "Every attempt clears" in text_of(result)


def test_clears_alone_are_still_doubted_where_the_bot_often_loses(root):
    (root / "curves/bands.toml").write_text(TARGET + BANDS)
    ship(root, varied)
    clears = attempts(root).query("outcome == 'cleared'").rename(columns={"outcome": "event"})
    with pytest.raises(InputError, match="attempts are clears"):
        run(root, clears, write=True)


def test_a_row_is_out_of_date_for_the_right_cause(root):
    def causes():
        return [one.name for one in resolve_without_game(Project.find(root)).levels[0].staleness()]

    def as_if_tuned():
        tuned_for = resolve_without_game(Project.find(root)).levels[0].tuned_for.model_dump()
        row = {"level": 1, "intensity": 1, "salt": 0, "status": "in_band", "tuned_for": tuned_for}
        Project.find(root).table_path.write_text(json.dumps({"format": 1, "levels": [row]}))

    ship(root, varied)
    as_if_tuned()
    slower = {"main": {"seconds of clears": TargetCorrection(scale="ratio", gap=2)}}
    corrections_path(Project.find(root)).write_text(Corrections(targets=slower).text())
    assert causes() == ["CORRECTIONS"]
    as_if_tuned()
    assert causes() == []
    (root / "curves/bands.toml").write_text(TARGET.replace("32", "40"))
    assert causes() == ["TARGETS"]


@pytest.mark.parametrize("name", ["30 players, 40 levels", "8 players who differ by 0.5"])
def test_the_ratio_is_recovered_and_its_interval_holds_with_players_who_differ(name):
    figures = measure(CASES[name], repeats=200)
    assert figures.estimate == pytest.approx(TRUE_RATIO, rel=0.03)
    assert 1 < figures.applied < figures.estimate
    assert figures.covered >= 0.91
    assert figures.false_corrections <= 0.09


def test_a_few_players_or_levels_are_no_evidence():
    for few in (Simulation(players=4, shift=1), Simulation(levels=4, shift=1)):
        assert (few.gap(0).interval, few.gap(0).shrunk) == (None, 0)


@pytest.mark.parametrize(
    ("value", "bot", "expected"),
    [
        (30, 20, ("ratio", 1.5)),
        (3, 0, ("difference", 3)),
        (0, 3, ("difference", -3)),
        (-10, -4, ("difference", -6)),
        (0.9, 0.75, ("odds", 3)),
        (0.9, 1, None),
        (0, 0.5, None),
    ],
)
def test_a_ratio_is_used_only_where_it_makes_sense(value, bot, expected):
    each = np.arange(20)
    gap = median_gap(Sample(np.full(20, float(value)), np.full(20, float(bot)), each, each))
    assert (gap and (gap.scale, round(gap.readable(gap.shrunk), 6))) == expected


@given(st.floats(0.01, 100), st.lists(st.floats(0, 1), min_size=2, max_size=2).map(sorted))
def test_a_corrected_share_stays_a_share(gap, authored):
    low, high = TargetCorrection(scale="odds", gap=gap).aim(authored)
    assert 0 <= low <= high <= 1


def test_a_corrected_range_is_where_players_land_in_the_authored_one():
    assert TargetCorrection(scale="odds", gap=3).aim((0.9, 1)) == (0.75, 1)
    assert TargetCorrection(scale="difference", gap=-6).aim((-10, 0)) == (-4, 6)
    assert TargetCorrection(scale="ratio", gap=1.3, whole=True).aim((12, 12)) == (9, 9)


def test_one_audit_and_one_tune_bring_players_into_range_and_a_second_changes_nothing(root):
    def in_range():
        clears = attempts(root, players=100).query("outcome == 'cleared'")
        return clears.groupby("level")["seconds"].median().between(24, 32).sum()

    (root / "curves/bands.toml").write_text(TARGET + BANDS)
    tune(Project.find(root), workers=ALONE)
    assert in_range() == 0
    first = run(root, attempts(root), write=True)
    assert "aims the bot lower" in text_of(first)
    written = corrections_path(Project.find(root)).read_text()
    tune(Project.find(root), workers=ALONE)
    assert in_range() == 12
    assert run(root, write=True).metrics == first.metrics
    assert corrections_path(Project.find(root)).read_text() == written
