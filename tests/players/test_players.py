"""`players` on simulated people, whose truth is known."""

import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.players import score, study
from benchmarks.simulated_cohort import OPENING, SHAPES, People, some_levels
from calibrate.api import InputError, ReadOptions, players
from calibrate.cli.players_summary import paragraphs
from tests.support.command_line import call_calibrate

EASE = some_levels(14, 1)
PEOPLE = People(dull=(4, 9))


@pytest.fixture(scope="module")
def rows():
    return PEOPLE.attempts(EASE, 3000, 1)


@pytest.fixture(scope="module")
def truth():
    return PEOPLE.truth(EASE)


def column(result, name):
    return np.array([getattr(level, name) for level in result.levels], float)


def notes(result):
    return " ".join(result.warnings)


def test_the_cohort_is_told_from_the_survivors(rows, truth):
    result = study(rows)
    errors = {name: error for name, (error, _) in score(result, truth).items()}
    assert errors["cohort_rate"] < 0.012
    assert errors["reach"] < 0.015
    firsts = rows.sort_values("time").drop_duplicates(["player", "level"])
    assert firsts.query("level == 14")["outcome"].mean() > truth["cohort_rate"][-1] + 0.03
    assert result.skill.spread == pytest.approx(0.9, abs=0.06)
    assert result.skill.retry_interval[0] < PEOPLE.practice < result.skill.retry_interval[1]


def test_leaks_are_told_from_hard_levels():
    ease = np.where(np.arange(14) == 6, -2, EASE)
    result = study(PEOPLE.attempts(ease, 3000, 2))
    assert {leak.level for leak in result.leaks} == {4, 9}
    assert (result.costliest[0].level, result.costliest[0].cause) == (7, "hard")


def test_a_large_leak_does_not_hide_itself_or_another():
    people = People(dull=(1, 12), quit_after_dull=0.3)
    assert {leak.level for leak in study(people.attempts(EASE, 2000, 3)).leaks} == {1, 12}


@pytest.mark.parametrize("shape", ["normal skill", "tempers differ, and long breaks"])
def test_intervals_cover_and_no_leak_is_invented(shape):
    people, ease = SHAPES[shape], EASE[:8]
    results = [study(people.attempts(ease, 400, seed)) for seed in range(20)]
    truth = people.truth(ease)
    covered = pd.DataFrame(
        {name: share for name, (_, share) in score(one, truth).items()} for one in results
    )
    assert (covered.mean() > 0.88).all(), covered.mean()
    assert sum(bool(one.leaks) for one in results) <= 1


def test_players_who_are_still_active_have_not_quit():
    people = People(quit_per_failure=0, quit_after_clear=0, days=9)
    rows = people.attempts(EASE, 1000, 1)
    result = study(rows)
    assert (rows.groupby("player")["level"].max() == 14).mean() < 0.85
    assert column(result, "reach").min() > 0.98
    assert result.still_playing > 200


def test_one_wrong_clock_does_not_make_the_active_players_quitters(rows):
    wrong = rows.head(1).assign(player=-1, time=pd.Timestamp("2038-01-01"))
    assert column(study(pd.concat([rows, wrong])), "reach") == pytest.approx(
        column(study(rows), "reach"), abs=0.003
    )


def test_players_who_began_before_the_window_are_not_the_cohort():
    people = replace(PEOPLE, days=40, share_of_breaks=0.3)
    rows = people.attempts(EASE, 6000, 4)
    result = study(rows[rows["time"] > OPENING + pd.Timedelta(days=15)])
    assert result.beginners < 0.9 * result.players
    assert "cuts off the start of their histories" in notes(result)
    scores = score(result, people.truth(EASE))
    assert scores["cohort_rate"][0] < 0.012
    assert scores["reach"][0] < 0.02


def test_a_window_shorter_than_the_breaks_says_nothing_of_quitting():
    rows = People(days=3, share_of_breaks=0.3).attempts(EASE, 1000, 1)
    result = study(rows)
    assert "cannot tell who quit" in notes(result)
    assert np.isnan([column(result, "reach"), column(result, "never_clear")]).all()
    assert not result.costliest


def test_with_no_ids_there_are_only_raw_rates(rows):
    result = study(rows.drop(columns="player"))
    assert "no player ids" in notes(result)
    assert np.isnan([column(result, "cohort_rate"), column(result, "reach")]).all()
    assert column(result, "rate") == pytest.approx(
        rows.groupby("level")["outcome"].mean(), abs=1e-4
    )


def test_with_no_times_the_order_of_the_rows_does_not_matter(rows):
    plain = rows.drop(columns="time")
    result, shuffled = study(plain), study(plain.sample(frac=1, random_state=0))
    assert "cannot tell who quit from who is still playing" in notes(result)
    for name in ("cohort_rate", "reach", "attempts_to_clear"):
        assert column(shuffled, name) == pytest.approx(column(result, name), abs=2e-4)


def test_named_levels_are_put_in_the_order_of_play(rows):
    names = dict(enumerate("nmlkjihgfedcba", 1))
    result = study(rows.assign(level=rows["level"].map(names)))
    assert [level.level for level in result.levels] == list(names.values())
    assert {leak.level for leak in result.leaks} == {names[4], names[9]}


def test_players_who_choose_their_levels_have_no_funnel(rows):
    dice = np.random.default_rng(0)
    order = np.array([dice.permutation(14) + 1 for _ in range(3000)])
    result = study(rows.assign(level=order[rows["player"], rows["level"] - 1]))
    assert "no funnel" in notes(result)
    assert not result.costliest


def test_medians_are_those_of_the_rows_and_allow_for_slow_players(rows):
    pace = np.random.default_rng(0).lognormal(3, 0.5, 3000)
    rows = rows.assign(seconds=(pace[rows["player"]] * (1 + rows["outcome"])).round(2))
    first = study(rows).levels[0]
    own = rows.query("level == 1")
    for name, values in ("all", own["seconds"]), ("clears", own.query("outcome == 1")["seconds"]):
        found = first.medians[f"seconds of {name}"]
        assert found.median == pytest.approx(values.median(), rel=1e-3)
        assert found.interval[0] < found.median < found.interval[1]


def test_chosen_levels_are_still_judged_for_the_whole_cohort(rows, tmp_path):
    rows.to_csv(path := tmp_path / "players.csv", index=False)
    assert players(None, [path], levels="13-14").levels == players(None, [path]).levels[12:]
    by_pattern = players(None, [path], reading=ReadOptions.of(level_names=["*4"]))
    assert by_pattern.levels == players(None, [path], levels="4,14").levels
    with pytest.raises(InputError, match="no attempt is on any of the levels 99"):
        players(None, [path], levels="99")


def test_the_command_needs_no_project(rows, tmp_path):
    rows.to_csv(tmp_path / "simulated.csv", index=False)
    answer = json.loads(call_calibrate(tmp_path, "players", "simulated.csv", "--json").stdout)
    assert answer["simulated"]
    assert {"level", "players", "rate", "cohort_rate", "reach"} <= answer["levels"][0].keys()
    assert sorted(leak["level"] for leak in answer["leaks"]) == [4, 9]


ATTEMPT = st.tuples(
    st.integers(0, 3),
    st.integers(1, 4),
    st.sampled_from(["won", "lost", "quit"]),
    st.integers(0, 400),
)


@settings(max_examples=40)
@given(st.lists(ATTEMPT, max_size=25), st.booleans())
def test_any_small_file_gives_shares_inside_their_intervals(attempts, has_times):
    rows = pd.DataFrame(
        [(0, 1, "won", 0), *attempts], columns=["player", "level", "outcome", "hour"]
    )
    rows["time"] = OPENING + pd.to_timedelta(rows.pop("hour"), unit="h")
    result = study(rows if has_times else rows.drop(columns="time"))
    assert "nan" not in " ".join(paragraphs(result, True))
    for level in result.levels:
        for name in ("rate", "cohort_rate", "never_clear", "reach", "lost"):
            if (value := getattr(level, name)) is not None:
                low, high = getattr(level, f"{name}_interval")
                assert 0 <= low <= value <= high <= 1


def real(name):
    path = Path(os.environ.get("CALIBRATE_REAL_DATA", "")) / name
    if not path.exists():
        pytest.skip(f"CALIBRATE_REAL_DATA has no {name}")
    return path


def test_a_week_of_candy_crush_cannot_say_who_quit():
    path = real("candy_crush/candy_crush.csv")
    rows = pd.read_csv(path).query("0 < num_attempts >= num_success").groupby("level")
    result = players(None, [path])
    rates = rows["num_success"].sum() / rows["num_attempts"].sum()
    assert column(result, "rate") == pytest.approx(rates, abs=1e-4)
    assert column(result, "players") == pytest.approx(rows["player_id"].nunique())
    assert np.isnan(column(result, "reach")).all()


def test_over_half_never_solve_the_hardest_of_the_virtual_tools():
    reading = ReadOptions.of(column=["level=Trial", "outcome=SuccessPlace", "player=ID"])
    result = players(None, [real("virtual_tools/FullGameSuccessData.csv")], reading=reading)
    [hardest] = (level for level in result.levels if level.level == "Table_B")
    assert hardest.never_clear == pytest.approx(0.56, abs=0.005)
    assert not result.leaks


@pytest.fixture(scope="module")
def few():
    return PEOPLE.attempts(EASE, 200, 1)


@pytest.mark.parametrize("number", [0, 1001])
def test_a_level_numbered_out_of_turn_puts_the_funnel_in_doubt(few, number):
    rows = few.assign(level=few["level"].replace({5: number}))
    assert f"--where 'level!={number}'" in " ".join(next(paragraphs(study(rows), False)).split())
    assert study(rows[rows["level"] != number]).rows.doubt is None


def test_a_file_with_no_clears_is_doubted_first(few):
    assert "may be wrong: no player clears" in next(
        paragraphs(study(few.assign(outcome="died")), False)
    )


def test_a_funnel_of_a_few_beginners_is_doubted_first(few):
    is_whole = few["player"].isin(few["player"].unique()[:25])
    result = study(few[is_whole | (few["level"] > 1)])
    assert f"rest on the 25 of {result.players} players" in result.rows.doubt


def test_one_level_or_one_moment_is_not_blamed_on_the_players(few):
    assert "only one level" in (text := notes(study(few[few["level"] == 1])))
    assert "choose their own" not in text
    assert "the same time" in (text := notes(study(few.head(1))))
    assert "come back" not in text


def test_a_break_longer_than_the_data_is_questioned(few, tmp_path):
    few.to_csv(path := tmp_path / "simulated.csv", index=False)
    assert "nobody counts as gone" in notes(players(None, [path], quit_after_days=365))


def test_one_side_alone_is_not_compared(few):
    with pytest.raises(InputError, match="has only the group `A`"):
        study(few.assign(group="A"), "group")
