"""`fit` on a synthetic game, with simulated players whose parameters are known."""

import ast
import json
import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import fit_game
from benchmarks.fit import SLOW_SECONDS, TRUTHS, fit_to, save_telemetry, start_project
from calibrate.api import fit
from calibrate.cli.fit_summary import paragraphs
from calibrate.fit.experiment import ScaledParameter
from calibrate.fit.validation import SquaredErrors, held_out
from calibrate.games import Knob
from tests.support.command_line import call_calibrate
from tests.support.toy_project import ALONE


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return start_project(tmp_path_factory.mktemp("darts"))


@pytest.fixture(scope="module")
def slow(project):
    return fit_to(project, TRUTHS["slow on one verb"], players=100, seed=1)


def text_of(result):
    return " ".join(" ".join(paragraphs(result)).split())


def test_a_slower_reaction_is_recovered_for_its_verb_alone(slow):
    lob, throw = slow.verbs
    assert lob.recommended
    assert lob.values["reaction_seconds"] == pytest.approx(SLOW_SECONDS, abs=0.04)
    assert "volume" not in lob.values
    assert (throw.values, throw.recommended) == ({}, False)
    assert slow.held_out.over_bot.verdict == slow.held_out.over_verb_offset.verdict == "better"
    assert slow.unexplained == []
    assert 0 < slow.trials_played <= slow.most_trials


def test_parameters_that_add_up_are_not_told_apart(slow):
    told_apart = [one.name for one in slow.verbs[0].parameters if one.told_apart]
    assert told_apart == ["reaction_seconds"]


def test_the_values_are_printed_as_toml_and_the_players_called_simulated(slow):
    pasted = tomllib.loads("\n".join(one for one in paragraphs(slow) if one.startswith("[")))
    assert pasted == {
        "median_lob": fit_game.PRESENT | slow.verbs[0].values,
        "tune": {"verbs": {"lob": {"profile": "median_lob"}}},
    }
    assert text_of(slow).startswith("On simulated players: The fitted bot predicts")


@pytest.mark.parametrize("players", [2, 100])
def test_players_who_match_the_bot_give_no_claim(project, players):
    result = fit_to(project, TRUTHS["the same as the bot"], players, seed=2)
    assert "better" not in (
        result.held_out.over_bot.verdict,
        result.held_out.over_verb_offset.verdict,
    )
    assert result.unexplained == []
    assert "Keep the current profile" in text_of(result)


def test_a_tag_and_levels_that_no_profile_could_explain_are_named(project):
    odd = {7: {"shake": 40, "aim_error": 40}, 31: {"shake": 0, "aim_error": 0}}
    result = fit_to(project, lambda one: odd.get(one.level) or TRUTHS["blind in fog"](one), 50, 3)
    gaps = {(gap.kind, gap.name): np.sign(gap.log_odds) for gap in result.unexplained}
    assert gaps == {("tag", "fog"): -1, ("level", "7"): -1, ("level", "31"): 1}
    assert "tag fog" in text_of(result)


def test_a_game_that_gives_no_present_values_has_them_found(tmp_path):
    project = start_project(tmp_path, "reticent_game")
    result = fit_to(project, TRUTHS["slow on one verb"], players=100, seed=1)
    lob = result.verbs[0]
    found = {one.name: one.present for one in lob.parameters if one.estimated}
    assert found == pytest.approx(fit_game.PRESENT, rel=0.1)
    assert lob.values["reaction_seconds"] == pytest.approx(SLOW_SECONDS, abs=0.04)
    assert result.trials_played <= result.most_trials
    assert "# volume as in median" in text_of(result)


def test_a_verb_that_is_beyond_its_parameters_is_named(toy):
    # The toy game accepts parameters and ignores them.
    knob = {"name": "nerve", "min": 0, "max": 1}
    listed = {"parameters": [knob], "profile_parameters": {"median": {"nerve": 0}}}
    toy.game(levels=11, verbs=["hop"], capabilities=["parameters"], describe=listed)
    toy.configure("[audit]\ntrials = 100")
    rates = {n: toy.true_rate({"level": n, "intensity": 1, "salt": 0}) for n in range(1, 12)}
    rows = "".join(f"{n},1,0,200,{round(100 * rate)}\n" for n, rate in rates.items())
    (toy.root / "players.csv").write_text("level,intensity,salt,attempts,clears\n" + rows)
    result = fit(toy.project, [toy.root / "players.csv"], workers=ALONE)
    assert result.verbs[0].values == {}
    assert [(gap.kind, gap.name) for gap in result.unexplained] == [("verb", "hop")]
    assert result.held_out.over_verb_offset.verdict == "worse"


def test_a_game_without_the_capability_is_skipped_unplayed(toy):
    assert "skipped: the game does not list the `parameters`" in text_of(fit(toy.project))
    assert toy.trials() == 0


def test_the_command_skips_a_verb_with_few_levels_and_changes_no_file(project):
    def files():
        return {path: path.read_bytes() for path in project.root.glob("[!.]*") if path.is_file()}

    save_telemetry(project, TRUTHS["the same as the bot"], players=5, seed=4)
    before = files()
    done = call_calibrate(project.root, "fit", "simulated.csv", "--levels", "1-9", "-j1", "--json")
    result = json.loads(done.stdout)
    assert [verb["verb"] for verb in result["verbs"]] == ["lob"]
    assert result["skipped_verbs"] == {"throw": "a fit needs 5 usable levels, and it has 4"}
    assert files() == before


def test_equally_good_predictors_are_seldom_called_different():
    dice, called = np.random.default_rng(0), 0
    for _ in range(300):
        attempts = dice.integers(5, 80, 40).astype(float)
        squares = attempts * dice.normal(0, 0.1, (3, 40)) ** 2
        called += held_out(SquaredErrors(attempts, *squares)).over_bot.verdict != "undecided"
    assert 5 <= called <= 24


@given(st.integers(-5, 5), st.integers(0, 20), st.sampled_from([None, 1, 3]), st.floats(-9, 9))
def test_a_parameter_stays_in_its_range_and_on_its_grid(low, span, step, steps):
    value = ScaledParameter(Knob(name="any", min=low, max=low + span, step=step), low).at(steps)
    assert low <= value <= low + span
    assert step is None or (isinstance(value, int) and (value - low) % step == 0)


def test_telemetry_that_has_lost_its_failures_is_not_fitted_to(project, tmp_path):
    path = tmp_path / "clears.csv"
    rows = "".join(f"{level},1,0,won\n" for level in range(1, 13))
    path.write_text("level,intensity,salt,event\n" + rows * 3)
    assert fit(project, [path], workers=ALONE).skipped.startswith("all 36 attempts are clears")


def test_the_built_in_bots_values_are_printed_to_be_pasted_into_describe(slow):
    printed = paragraphs(slow.model_copy(update={"built_in_bot": True}))
    (entry,) = (one for one in printed if one.startswith('"profile_parameters"'))
    assert ast.literal_eval(f"{{{entry}}}") == {
        "profile_parameters": {"median_lob": fit_game.PRESENT | slow.verbs[0].values}
    }
