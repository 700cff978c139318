"""`forecast` on the toy game, with simulated people whose truth is known."""

import shutil

import numpy as np
import pytest
from scipy.special import logit

from benchmarks.simulated_cohort import People
from calibrate.api import Assumptions, InputError, forecast, tune
from calibrate.cli.forecast_summary import paragraphs, pull_request_sections
from calibrate.population import Cohort
from calibrate.population.histories import FAILURE_STEPS
from calibrate.population.progression import send_through
from calibrate.population.quitting import Chances
from calibrate.population.skill import NORMAL
from tests.support.toy_project import ALONE

EASIER = "[[band]]\nlevel = 1\nlow = 0.65\nhigh = 0.9\n"
PEOPLE = People(quit_per_failure=0.02, dull=(3,))


def ease_of(toy):
    """Players find the game harder than the bot does, and `dash` levels harder still."""
    rows = toy.rows().values()
    return np.array([logit(toy.true_rate(row)) - 0.5 - (row["verb"] == "dash") for row in rows])


def ship(toy, *, with_deals=True):
    toy.start_tuned()
    rows, table = PEOPLE.attempts(ease_of(toy), 3000, 1), toy.rows()
    for name in ("intensity", "salt") * with_deals:
        rows[name] = rows["level"].map({level: row[name] for level, row in table.items()})
    (toy.root / "telemetry").mkdir()
    rows.to_csv(toy.root / "telemetry" / "simulated.csv", index=False)


def reach(result):
    return np.array([level.reach for level in result.levels])


def test_the_cohort_moves_as_players_drawn_one_by_one_do():
    ease, people = np.array([0.5, -1.5, 0, -0.5]), People(quit_per_failure=0, dull=(2,))
    leave = np.zeros((4, len(FAILURE_STEPS) + 1))
    leave[:, -1] = [0.004, 0.08, 0.004, 0.004]
    cohort = Cohort(ease, 0.1 * np.minimum(FAILURE_STEPS, 4), 0.9, NORMAL)
    journey, truth = send_through(cohort, Chances(leave, np.zeros(10))), people.truth(ease)
    assert journey.reach == pytest.approx(truth["reach"], abs=0.004)
    assert journey.attempts / journey.clears == pytest.approx(truth["attempts_to_clear"], rel=0.02)


def test_an_easier_table_is_forecast_against_the_one_that_players_had(toy):
    ship(toy)
    had = PEOPLE.truth(ease_of(toy))["reach"]
    toy.bands(EASIER)
    toy.start_tuned()
    result, truth = forecast(toy.project, workers=ALONE), PEOPLE.truth(ease_of(toy))["reach"]
    assert np.abs(truth - had).mean() > 0.1
    assert np.abs(reach(result) - truth).mean() < 0.035
    assert [level.before.reach for level in result.levels] == pytest.approx(had, abs=0.03)
    assert result.change.finish.interval[0] > 0
    assert not result.assumptions
    text = " ".join(" ".join(paragraphs(result, False)).split())
    assert "simulated players" in text
    assert "not an experiment" in text


def test_the_table_that_players_had_is_no_change(toy):
    ship(toy)
    result = forecast(toy.project, assumptions=Assumptions(skill_spread=2), workers=ALONE)
    assert [one for one in result.warnings if "is not used" in one] == [
        "--skill-spread is not used, since the telemetry shows it."
    ]
    assert result.change.finish.interval == (0, 0)
    assert not any(level.changed for level in result.levels)


def test_a_change_to_the_game_itself_is_seen_through_the_old_table(toy, tmp_path):
    ship(toy)
    shutil.copy(toy.table_path, old := tmp_path / "old.json")
    toy.game(shift={"hop": -1.2})
    result = forecast(toy.project, table=old, workers=ALONE)
    low, high = result.levels[-1].reach_interval
    assert low < PEOPLE.truth(ease_of(toy))["reach"][-1] < high
    assert result.change.finish.interval[1] < 0


def test_with_no_telemetry_the_assumptions_are_printed_and_used(toy):
    toy.start_tuned()
    assumed = Assumptions(quit_after_failure=0, quit_after_clear=0.1)
    result = forecast(toy.project, assumptions=assumed, workers=ALONE)
    assert reach(result) == pytest.approx(0.9 ** np.arange(6), abs=1e-3)
    rates = [toy.true_rate(row) for row in toy.rows().values()]
    assert [level.cohort_rate for level in result.levels] == pytest.approx(rates, abs=0.07)
    assert not result.from_telemetry
    text = " ".join(" ".join(paragraphs(result, False)).split())
    assert "Assumed, not measured" in text
    assert "10% after each clear" in text


def test_the_pull_request_has_the_change_for_no_trials_and_no_new_file(toy):
    ship(toy, with_deals=False)
    toy.bands(EASIER)
    tuning = tune(toy.project, workers=ALONE)
    toy.trials()
    table, _ = pull_request_sections(toy.project, tuning, ALONE)
    assert table.rows[0][-1].startswith("+")
    assert toy.trials() == 0
    assert [path.name for path in (toy.root / "telemetry").iterdir()] == ["simulated.csv"]
    toy.bands(EASIER.replace("0.65", "0.2").replace("0.9", "0.5"))
    assert "| finish the last level |" in toy.call("tune", "--markdown", "--dry-run", "-j1").stdout


def test_the_pull_request_says_when_the_telemetry_is_of_neither_table(toy):
    ship(toy)
    for bands, is_said in (
        (EASIER, False),
        (EASIER.replace("0.65", "0.1").replace("0.9", "0.3"), True),
    ):
        toy.bands(bands)
        _, notes = pull_request_sections(toy.project, tune(toy.project, workers=ALONE), ALONE)
        assert ("from an older table" in str(notes)) == is_said


def test_players_who_never_clear_give_no_forecast(toy):
    PEOPLE.attempts(np.zeros(4), 40, 1).assign(outcome="died").to_csv(path := toy.root / "a.csv")
    with pytest.raises(InputError, match=r"no player in .*a\.csv clears any level"):
        forecast(toy.project, [path], workers=ALONE)


def test_a_forecast_from_one_level_says_how_much_it_assumes(toy):
    (path := toy.root / "a.csv").write_text("player,level,outcome\na,1,died\na,1,cleared\n")
    text = " ".join(
        " ".join(paragraphs(forecast(toy.project, [path], workers=ALONE), False)).split()
    )
    assert "the 1 player who began" in text
    assert "95% intervals" not in text
    assert "It counts no change there" in text
