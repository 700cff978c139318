"""Each statistical claim, on simulated players. benchmarks/audit.py proves them at full size."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from benchmarks.audit import (
    Simulation,
    alarm_rate,
    interval_quality,
    sparse_simulation,
    verbs_moved,
    wall_power,
)
from calibrate.audit.correlation import correlate, correlate_rates
from calibrate.audit.counts import Counts
from calibrate.audit.held_out import compare_predictors
from calibrate.audit.model import fit_model, fit_verb_offsets
from calibrate.audit.outliers import find_unplayable, find_walls, judge_tags
from calibrate.audit.regression import regress


def totals(clears, attempts, bot_rate, *, verb=0, level=None, bot_trials=10_000):
    count = len(clears)
    return Counts(
        row=np.arange(count),
        level=np.arange(count) if level is None else np.array(level),
        verb=np.zeros(count, int) + verb,
        tags=np.zeros((count, 0), bool),
        attempts=np.zeros(count) + attempts,
        clears=np.array(clears, float),
        bot_trials=np.full(count, float(bot_trials)),
        bot_clears=np.zeros(count) + np.multiply(bot_rate, bot_trials),
    )


def model_of(counts):
    return fit_model(fit_verb_offsets(counts))


def test_without_level_effects_the_regression_is_the_ordinary_logistic_one():
    bot = np.linspace(-2, 2, 30)
    counts = totals(np.round(50 * expit(0.4 + 0.7 * bot)), 50, expit(bot))
    design, zeros = sm.add_constant(bot), np.zeros(30)
    ours = regress(counts, design, np.array([1e3, 1e3]), zeros, zeros)
    outcomes = np.column_stack([counts.clears, 50 - counts.clears])
    theirs = sm.GLM(outcomes, design, sm.families.Binomial()).fit()
    assert ours.spread == 0
    assert ours.coefficients == pytest.approx(theirs.params, abs=2e-3)
    assert ours.standard_errors() == pytest.approx(theirs.bse, rel=0.01)


@pytest.mark.parametrize("players", [1, 20])
def test_the_model_recovers_known_terms_from_players_who_retry(players):
    truth = Simulation(
        levels=4000 // players + 400,
        players=players,
        offset=-0.5,
        gain=0.7,
        first_tag_effect=-1,
        level_spread=0.5,
    )
    model = model_of(truth.sample(0))
    assert model.gain == pytest.approx(0.7, abs=0.1)
    assert model.slopes[1] == pytest.approx(-1, abs=0.2)
    assert np.sqrt(model.fit.spread) == pytest.approx(0.5, abs=0.12)


def test_a_noisy_bot_does_not_flatten_the_gain():
    noisy = Simulation(levels=1000, attempts=10, bot_trials=25, bot_spread=0.5)
    counts = noisy.sample(0)
    assert np.polyfit(counts.bot_log_odds, logit(counts.rate), 1)[0] < 0.7
    assert model_of(counts).gain == pytest.approx(1, abs=0.1)


def test_levels_tuned_to_one_rate_leave_the_gain_near_one():
    tuned = Simulation(bot_spread=0, level_spread=0.4)
    assert all(abs(model_of(tuned.sample(seed)).gain - 1) < 0.25 for seed in range(10))


def test_earlier_telemetry_keeps_the_gain_true_once_levels_are_corrected():
    random = np.random.default_rng(0)
    own = random.normal(0, 0.5, 300) + random.normal(0, 0.3, (2, 300))
    bot = random.normal(0, 0.3, (2, 300))
    bot[1] -= own[0] / 0.8
    clears = random.binomial(300, expit(0.8 * bot + own)).ravel()
    both = totals(clears, 300, expit(bot).ravel(), level=np.tile(np.arange(300), 2))
    assert model_of(both.only(both.row >= 300)).gain < 0.5
    assert model_of(both).gain == pytest.approx(0.8, abs=0.1)


@pytest.mark.parametrize("retrying", [False, True])
def test_the_corrected_interval_covers_the_truth_and_is_narrow(retrying):
    simulation = sparse_simulation(0.5, 1.0, retrying=retrying)
    assert simulation.sample(0).attempts.mean() == pytest.approx(3.4, abs=0.6)
    covered, width = interval_quality(simulation, 40)
    assert covered >= 0.9
    assert width <= 0.65


def test_the_corrected_correlation_meets_the_plain_one_as_noise_vanishes():
    found = correlate_rates(Simulation(attempts=2500, bot_trials=10**5, level_spread=1).sample(0))
    assert found.corrected == pytest.approx(found.r, abs=0.005)
    assert found.corrected_interval == pytest.approx(found.interval, abs=0.03)
    assert found.more_attempts_to_settle == 0


def test_the_telemetry_asked_for_does_settle_the_correlation():
    sparse = sparse_simulation(0.5, 1.0, retrying=False)
    more = correlate_rates(sparse.sample(0)).more_attempts_to_settle
    assert more > 500
    fuller = replace(sparse, attempts=3.4 + more / sparse.levels)
    assert correlate_rates(fuller.sample(0)).more_attempts_to_settle < more / 5


def test_plain_intervals_cover_the_truth():
    random = np.random.default_rng(0)
    samples = random.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], (200, 30))
    found = [correlate(*sample.T) for sample in samples]
    rank_truth = 6 / np.pi * np.arcsin(0.25)
    assert np.mean([one.interval[0] < 0.5 < one.interval[1] for one in found]) > 0.9
    spans = [one.spearman_interval for one in found]
    assert np.mean([low < rank_truth < high for low, high in spans]) > 0.9


@pytest.mark.parametrize(
    "simulation",
    [Simulation(players=1), Simulation(skill_spread=0.5), Simulation(attempts=2500)],
    ids=["one player", "varied skill", "huge"],
)
def test_players_who_match_the_bot_rarely_raise_an_alarm(simulation):
    assert alarm_rate(simulation, 40) <= 0.05


@pytest.mark.parametrize(
    "simulation",
    [Simulation(walls=1, level_spread=0.3), Simulation(walls=3, levels=20, verbs=1)],
    ids=["alone", "three that could hide each other"],
)
def test_a_planted_wall_is_found(simulation):
    assert wall_power(simulation, 20) >= 0.9


def test_one_players_sixteen_attempts_are_a_wall_but_ten_are_not():
    attempts = np.array([16, 10, *[1, 2, 3, 2] * 5])
    assert np.flatnonzero(find_walls(totals([1] * 22, attempts, 0.5)).found).tolist() == [0]


def test_one_stuck_player_among_many_makes_no_wall():
    counts = Simulation(bot_spread=0).sample(0)
    counts.players.attempts.data[0] += 500
    counts.attempts[0] += 500
    assert not find_walls(counts).found.any()
    assert find_walls(replace(counts, players=None)).found[0]


def test_a_hard_verb_is_an_offset_and_not_a_row_of_walls():
    counts = Simulation(offset=-2.5, attempts=100, level_spread=0.3).sample(0)
    assert not find_walls(counts).found.any()


@pytest.mark.filterwarnings("error")
def test_three_players_give_the_standard_error_of_a_mean_of_three():
    many_levels = Simulation(players=3, verbs=1, attempts=20, skill_spread=0.3, bot_spread=0.2)
    counts = many_levels.sample(0)
    players = counts.players
    own = logit(players.clears.sum(axis=1) / players.attempts.sum(axis=1))
    expected = own.std(ddof=1) / np.sqrt(3)
    assert fit_verb_offsets(counts).error[0] == pytest.approx(expected, rel=0.1)


def test_a_tag_on_just_one_whole_verb_leaves_its_effect_to_the_verb():
    counts = Simulation(offset=-1).sample(0)
    counts.tags[:, 0] = counts.verb == 0
    model = model_of(counts)
    assert model.slopes[1] == 0
    assert model.offsets.offset[0] == pytest.approx(-1, abs=0.15)


def test_a_blind_spot_must_be_real_and_large():
    def blind(effect, **options):
        counts = Simulation(first_tag_effect=effect, **options).sample(0)
        return np.flatnonzero(judge_tags(model_of(counts)).blind).tolist()

    assert blind(-1.0, level_spread=0.4) == blind(1.0, level_spread=0.4) == [0]
    assert blind(-0.2, attempts=2500) == []


@pytest.mark.parametrize(
    "simulation",
    [Simulation(attempts=2500, level_spread=0.6), Simulation(skill_spread=0.5)],
    ids=["levels differ", "players differ"],
)
def test_clustered_attempts_do_not_move_every_verb(simulation):
    assert verbs_moved(simulation, 50) <= 0.12


@pytest.mark.parametrize("players", [2, 5])
def test_a_few_players_do_not_get_a_verb_corrected_for_their_skill(players):
    few = Simulation(levels=60, players=players, skill_spread=0.5)
    assert verbs_moved(few, 50) <= 0.08
    assert verbs_moved(replace(few, players=20, offset=0.6), 10) >= 0.9


@pytest.mark.parametrize(("clears", "sign"), [(0, -1), (40, 1)])
def test_a_verb_with_one_outcome_gets_a_finite_correction(clears, sign):
    assert 2 < sign * fit_verb_offsets(totals([clears], 40, 0.5)).correction[0] < 4


def test_no_progress_is_a_bug_only_when_chance_cannot_explain_it():
    counts = totals([0, 0, 0, 5, *[0] * 10], [30, 3, 30, 10, *[2] * 10], 0.5, verb=0)
    counts = replace(counts, verb=np.array([0] * 4 + [1] * 10))
    no_progress = np.array([True, True, False, False, *[True] * 10])
    assert np.flatnonzero(find_unplayable(counts, no_progress)).tolist() == [0, *range(4, 14)]


def test_held_out_errors_rank_the_predictors_and_use_the_bots_progress():
    counts = Simulation(levels=80, offset=0.8, gain=0.5, attempts=20, level_spread=0.4).sample(0)
    progress = logit(counts.rate)[:, None]
    errors = compare_predictors(counts, np.zeros(80, bool), progress)
    assert errors.model_with_progress < errors.model < errors.verb_offset < errors.bot
    assert errors.model < errors.constant


def test_four_levels_in_the_same_order_prove_nothing():
    found = correlate(np.array([0.1, 0.2, 0.3, 0.9]), np.array([0.2, 0.5, 0.6, 0.7]))
    low, high = found.spearman_interval
    assert low < 0 < high == found.spearman == 1
