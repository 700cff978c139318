"""The rivals must be good and must keep to the same terms, or the comparison means nothing."""

from dataclasses import replace
from statistics import fmean

import pytest

from benchmarks.rival_tuners import Choice
from benchmarks.rivals import PLATEAU_WEIGHT, RIVALS, SALTS, can_reach_band, judge
from benchmarks.synthetic import GAMES, HARD_BAND, INTENSITY, SyntheticLevel
from calibrate.tune.search import Setting

each_rival = pytest.mark.parametrize("rival", RIVALS.values(), ids=RIVALS)


def flat_level(log_odds):
    return SyntheticLevel(lambda *_: lambda _: log_odds, HARD_BAND, "flat")


@each_rival
@pytest.mark.parametrize("game", ["rising", "deal_only"])
def test_a_rival_lands_levels_on_the_trials_that_it_is_given(rival, game):
    levels = GAMES[game].levels(8)
    choices = rival.within(700, levels, INTENSITY, SALTS)
    assert sum(one.holds(choice.setting) for one, choice in zip(levels, choices, strict=True)) >= 7
    assert fmean(level.trials for level in levels) == pytest.approx(700, rel=0.03)


@each_rival
def test_a_rival_never_ships_what_the_guards_refuse(rival):
    level = flat_level(-0.3)
    level.final_rejection = lambda setting: "it plays itself" if setting.salt == 0 else None
    (choice,) = rival.until_it_stops([level], INTENSITY, SALTS)
    assert choice.claims_band
    assert choice.setting.salt != 0


@each_rival
def test_a_rival_does_not_claim_a_level_that_cannot_reach_its_band(rival):
    level = flat_level(3)
    assert not can_reach_band(level)
    assert not rival.within(300, [level], INTENSITY, SALTS)[0].claims_band


def test_a_rival_that_plays_the_nudges_leaves_the_brink_of_a_cliff():
    def cliff_by_the_default(*_):
        return lambda value: -0.3 if value < 1.01 else -6

    def ships(rival):
        level = SyntheticLevel(cliff_by_the_default, HARD_BAND, "brink")
        (choice,) = rival.within(2000, [level], INTENSITY, SALTS)
        return judge(choice, level.band, level.true_rate, level.trials)

    plain, nudging = RIVALS["Optuna"], replace(RIVALS["Optuna"], plateau_weight=PLATEAU_WEIGHT)
    assert ships(plain).in_band
    assert not ships(plain).stable
    assert ships(nudging).stable


def test_a_claim_is_false_when_the_true_rate_is_out_of_band():
    judged = judge(Choice(Setting(1, 0), claims_band=True), HARD_BAND, lambda _: 0.6, trials=120)
    assert judged.false_claim
    assert not judged.in_band
