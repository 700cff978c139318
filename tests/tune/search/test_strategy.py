"""The search, on synthetic levels whose true rates are known."""

import math
import pickle
from statistics import fmean

import numpy as np
import pytest

from benchmarks.synthetic import GAMES, INTENSITY, SyntheticLevel, score, tune
from calibrate.stats.band import Band
from calibrate.stats.estimator import MAX_TRIALS, estimate
from calibrate.tune.search import (
    LevelTraits,
    LeverGrid,
    PilotSearch,
    Prior,
    Reading,
    Setting,
    generic_prior,
    learn,
    search,
    stages,
)
from calibrate.tune.search.conclusion import conclude
from calibrate.tune.search.confirmation import ConfirmationLengths, ring_edges
from calibrate.tune.search.history import SearchHistory
from calibrate.tune.search.strategy import BUDGET_TRIALS, CONFIRM_AFTER_TRIALS

pytestmark = pytest.mark.filterwarnings("error")

BAND = Band(0.40, 0.62)


def level_of(curve, band=BAND, name="level", rejection=lambda setting: None):
    level = SyntheticLevel(lambda *_: curve, band, name)
    level.rejection = rejection
    return level


def run(level, axis=INTENSITY, salts=range(16), incumbent=None):
    return search(level, axis, level.band, salts, generic_prior(), incumbent)


def learned(levels, tags=lambda number: ()):
    return learn(
        [
            PilotSearch(
                LevelTraits(number, level.band, tags(number)), INTENSITY, run(level).readings
            )
            for number, level in enumerate(levels, 1)
        ]
    )


def falling(value):
    return -5 * math.log(value / 0.8)


@pytest.fixture(scope="module")
def scores():
    result = {}
    for name, game in GAMES.items():
        levels = game.levels(16, key="test")
        result[name] = score(game, levels, tune(game, levels))
    return result


def test_levels_of_every_shape_are_brought_in(scores):
    assert min(result.in_band for result in scores.values()) >= 0.75
    assert fmean(result.in_band for result in scores.values()) >= 0.97
    assert fmean(result.on_plateau for result in scores.values()) >= 0.92
    assert fmean(result.claimed for result in scores.values()) >= 0.95
    assert fmean(result.false_claims for result in scores.values()) <= 0.005


def test_a_plain_slope_is_cheap_and_keeps_its_deal(scores):
    for name in ("falling", "rising", "move_limit"):
        assert scores[name].trials < 800
        assert scores[name].resalted < 0.3


def test_a_claim_is_the_estimators_verdict_on_the_confirmation_seeds():
    level = level_of(falling)
    finding = run(level)
    assert (finding.status, finding.reason) == ("in_band", None)
    assert finding.confirmation == estimate(lambda n: level.confirm(finding.setting, n), BAND)
    assert finding.confirmation.verdict == "in_band"
    assert finding == run(level_of(falling))


def test_exploration_alone_never_earns_a_claim():
    level = level_of(falling)
    level.confirm = lambda setting, trials: 0
    assert run(level, salts=[0]).status != "in_band"


@pytest.mark.parametrize(("log_odds", "words"), [(-3.5, "too hard"), (3.5, "too easy")])
def test_a_hopeless_level_is_given_up_cheaply_with_its_reason(log_odds, words):
    level = level_of(lambda _: log_odds)
    finding = run(level)
    assert finding.status == "out_of_reach"
    assert f"{words} at every value" in finding.reason
    assert finding.rate == pytest.approx(level.true_rate(finding.setting), abs=0.04)
    assert level.trials < 1000


def test_a_level_that_falls_short_gets_its_best_value():
    finding = run(level_of(lambda value: -4 - 4 * math.log(value)), salts=[0])
    assert finding.status == "out_of_reach"
    assert finding.setting.value < 0.55


def test_a_step_over_the_band_is_named():
    finding = run(level_of(lambda moves: 4 * (moves - 20.5)), LeverGrid.stepped(10, 40, 1, 25), [0])
    assert finding.status == "out_of_reach"
    assert "nothing between" in finding.reason


def test_the_rate_beside_a_cliff_is_not_smoothed():
    finding = run(level_of(lambda value: 30 if value < 1.1 else -30), salts=[0])
    assert finding.status == "out_of_reach"
    assert finding.rate in (0, 1)


def test_the_rate_of_a_near_miss_is_not_the_luckiest_reading():
    levels = [level_of(lambda _: 0.62, name=f"level {number}") for number in range(8)]
    findings = [run(level) for level in levels]
    truth = levels[0].true_rate(findings[0].setting)
    assert truth > BAND.high
    assert fmean(finding.rate for finding in findings) == pytest.approx(truth, abs=0.025)


def test_a_favourite_that_fresh_trials_refute_gives_way_to_the_next_best():
    level = level_of(lambda value: -1.3 if value < 0.9 else -5)
    explore = level.explore
    level.explore = lambda at, trials: trials // 2 if at.value > 1.5 else explore(at, trials)
    history = SearchHistory(level, BAND)
    for value in (0.6, 0.8, 1.2, 1.6):
        history.explore(Setting(value, 0), 24)
    finding = conclude(history, INTENSITY, BAND, generic_prior(), Setting(1, 0), is_shipped=False)
    assert finding.setting.value < 0.9


def test_no_setting_is_called_the_best_that_is_worse_than_the_shipped_one():
    level = level_of(lambda value: -1 if value == 0.777 else -4)
    history = SearchHistory(level, BAND)
    history.explore(Setting(1.2, 0), 24)
    shipped = Setting(0.777, 0)
    assert conclude(history, INTENSITY, BAND, generic_prior(), shipped, is_shipped=True).rate > 0.15


def test_in_band_without_a_plateau_beats_out_of_band():
    level = level_of(lambda value: -60 * math.log(value / 0.9))
    finding = run(level, salts=[0])
    assert finding.status == "in_band"
    assert level.holds(finding.setting)


def test_a_band_too_narrow_to_confirm_is_met_but_not_claimed():
    levels = [level_of(falling, Band(0.47, 0.53), f"level {number}") for number in range(8)]
    findings = [run(level) for level in levels]
    assert all("band is too narrow" in finding.reason for finding in findings)
    assert {finding.status for finding in findings} == {"unconfirmed"}
    assert sum(level.holds(f.setting) for level, f in zip(levels, findings, strict=True)) >= 7
    assert fmean(level.trials for level in levels) < BUDGET_TRIALS


@pytest.mark.parametrize(("band", "log_odds"), [((0.9, 1), 30), ((0, 0.1), -30), ((0, 1), 0)])
def test_a_band_may_touch_certainty(band, log_odds):
    assert run(level_of(lambda _: log_odds, Band(*band))).status == "in_band"


@pytest.mark.parametrize(
    "axis",
    [
        LeverGrid.continuous(1, 1, 1),
        LeverGrid.continuous(-2, 2, 0),
        LeverGrid.stepped(0, 5000, 1, 7),
    ],
    ids=["one value", "through zero", "thousands of steps"],
)
def test_any_axis_can_be_searched(axis):
    level = level_of(lambda value: 0 if axis.low == axis.high else 9 * (value / axis.high - 0.6))
    finding = run(level, axis)
    assert finding.status == "in_band"
    assert level.holds(finding.setting)
    assert all(reading.value == axis.nearest(reading.value) for reading in finding.readings)


def test_a_deal_that_the_guards_refuse_is_passed_over():
    finding = run(level_of(falling, rejection=lambda s: "it plays itself" if s.salt < 2 else None))
    assert finding.status == "in_band"
    assert min(reading.salt for reading in finding.readings) == 2


def test_an_rejection_to_some_values_leaves_the_rest_of_the_deal():
    level = level_of(lambda _: 0, rejection=lambda s: "it plays itself" if s.value < 1.3 else None)
    finding = run(level, salts=[0])
    assert finding.status == "in_band"
    assert finding.setting.value >= 1.3


def test_a_miss_is_never_shipped_against_the_guards():
    level = level_of(falling, rejection=lambda s: "it plays itself" if s.value < 1 else None)
    finding = run(level, salts=[0, 1])
    assert finding.setting.value >= 1
    assert "it plays itself" in finding.reason


@pytest.mark.parametrize("curve", [falling, lambda _: -4], ids=["in band", "hopeless"])
def test_what_ships_has_passed_the_guards_in_full(curve):
    level = level_of(curve)
    level.final_rejection = lambda setting: "it plays itself" if setting.salt == 0 else None
    finding = run(level)
    assert finding.setting.salt != 0
    assert (finding.status == "in_band") == (curve is falling)


def test_nothing_is_shipped_if_the_guards_refuse_everything():
    finding = run(level_of(falling, rejection=lambda _: "it plays itself"))
    assert finding.setting is None
    assert "it plays itself" in finding.reason


def test_an_incumbent_keeps_its_salt_and_stays_near_its_value():
    def valley(value):
        return 8 * abs(math.log(value / 0.9)) - 2

    for value in (0.75, 1.1):
        levels = [level_of(valley, name=f"level {number}") for number in range(6)]
        found = [run(level, salts=[5, 0, 1], incumbent=Setting(value, 5)) for level in levels]
        assert {finding.setting.salt for finding in found} == {5}
        assert sum(abs(finding.setting.value - value) < 0.15 for finding in found) >= 5


def test_a_centred_search_lands_nearer_the_middle_of_the_band():
    def miss(centred):
        levels = [level_of(falling, name=number) for number in range(24)]
        found = (
            search(one, INTENSITY, BAND, [0], generic_prior(), Setting(1, 0), centred=centred)
            for one in levels
        )
        return fmean(abs(levels[0].true_rate(one.setting) - BAND.middle) for one in found)

    assert miss(True) < 0.85 * miss(False)


def test_a_failure_of_the_game_passes_through():
    level = level_of(falling)
    level.confirm = lambda setting, trials: 1 // 0
    with pytest.raises(ZeroDivisionError):
        run(level)


@pytest.mark.parametrize(("name", "sign"), [("falling", -1), ("rising", 1)])
def test_a_pilot_teaches_the_direction(name, sign):
    prior = learned(GAMES[name].levels(6)).prior(LevelTraits(7, BAND))
    assert sign * prior.trend[1] > 3
    assert pickle.loads(pickle.dumps(prior)) == prior


def test_a_pilot_that_misleads_does_no_lasting_harm():
    prior = learned(GAMES["falling"].levels(12)).prior(LevelTraits(13, BAND))
    levels = GAMES["rising"].levels(12)
    findings = [search(level, INTENSITY, level.band, range(16), prior) for level in levels]
    assert score(GAMES["rising"], levels, findings).claimed >= 0.9


def test_an_empty_pilot_teaches_nothing():
    assert learn([]) is learn([PilotSearch(LevelTraits(1, BAND), INTENSITY, [])]) is None


def test_pilots_teach_what_a_tag_does_and_an_unseen_tag_widens_the_prior():
    levels = [
        level_of(lambda value, ice=number % 2: -5 * math.log(value) - 1.5 * ice, name=number)
        for number in range(1, 11)
    ]
    model = learned(levels, lambda number: ("ice",) * (number % 2))
    plain, icy, new = (model.prior(LevelTraits(11, BAND, tags)) for tags in ((), ["ice"], ["fog"]))
    assert plain.trend[0] == pytest.approx(0, abs=0.3)
    # Five levels of each leave the effect shrunk a little.
    assert -1.6 < icy.trend[0] < -1
    assert new.variances[0] > 3 * plain.variances[0]


def test_one_pilot_with_a_cliff_does_not_make_the_rest_look_rough():
    smooth = [level_of(falling, name=number) for number in range(8)]
    beside_it = [Reading(value, 0, 230 * (value < 0.9), 400) for value in (0.89, 0.91)]
    pilots = [PilotSearch(LevelTraits(1, BAND), INTENSITY, run(one).readings) for one in smooth]
    pilots.append(PilotSearch(LevelTraits(1, BAND), INTENSITY, beside_it))
    shared_jumps, own_jumps = learn(pilots).prior(LevelTraits(1, BAND)).variances[5::7]
    assert shared_jumps + own_jumps < 0.5


def test_appended_levels_displace_no_pilot():
    few, many = ([one for _, pilots in stages(range(n)) for one in pilots] for n in (70, 5000))
    assert few == many[: len(few)]
    assert len(many) < 130


def test_noise_at_every_value_is_learned_and_only_where_it_is():
    noisy, smooth = (learned(GAMES[name].levels(5)).variances for name in ("reshuffled", "falling"))
    assert noisy[6::7].sum() > 0.1
    assert smooth[6::7].sum() < 0.01


@pytest.mark.parametrize(("expected_log_odds", "is_doubted"), [(0.0, False), (0.7, True)])
def test_a_confirmation_that_the_model_doubts_is_played_on(expected_log_odds, is_doubted):
    level = level_of(falling)
    level.explore = level.confirm = lambda _, trials: round(0.52 * trials)
    prior = Prior((expected_log_odds, 0.0, 0.0), (0.04, *[1e-5] * 13))
    finding = search(level, LeverGrid.stepped(1, 1, 1, 1), BAND, [0], prior)
    (reading,) = finding.readings
    assert finding.status == "in_band"
    assert (reading.trials > finding.confirmation.trials + CONFIRM_AFTER_TRIALS) == is_doubted


@pytest.mark.parametrize("band", [BAND, Band(0.45, 0.58), Band(0.07, 0.2)], ids=str)
def test_the_foreseen_length_of_a_confirmation_is_near_the_real_one(band):
    rates = ring_edges(band)[0]
    runs = np.random.default_rng(7).random((150, MAX_TRIALS)) < fmean(rates[:2])
    real = fmean(estimate(lambda n, run=run: int(run[:n].sum()), band).trials for run in runs)
    assert ConfirmationLengths(band).after()[0, 0] == pytest.approx(real, rel=0.15)
