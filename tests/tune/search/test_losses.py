"""What the search reads from lost trials, on synthetic levels whose true rates are known."""

import math
import random
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from benchmarks.synthetic import GAMES, INTENSITY, LOW_BANDS, share_of_a_goal, until_a_hazard
from calibrate.games import Trials
from calibrate.tune.search import LevelTraits, PilotSearch, Reading, Setting, learn
from calibrate.tune.search.model import fit_level
from calibrate.tune.searches import SingleLeverSimulator

pytestmark = pytest.mark.filterwarnings("error")

TRAITS = LevelTraits(1, LOW_BANDS[0])
VALUES = (0.8, 1.0, 1.2, 1.4, 1.6)


def reading(level, value, trials):
    setting = Setting(value, 0)
    return Reading(*setting, level.explore(setting, trials), trials, *level.losses(setting))


def levels_with(progress, count, key):
    return replace(GAMES["low_slope"], progress=progress).levels(count, key)


def prior_from(progress, rewrite=lambda one: one):
    pilots = [
        PilotSearch(TRAITS, INTENSITY, [rewrite(reading(level, value, 60)) for value in VALUES])
        for level in levels_with(progress, 16, "pilots")
    ]
    return learn(pilots).prior(TRAITS)


@pytest.mark.parametrize("progress", [until_a_hazard, share_of_a_goal])
def test_losses_sharpen_a_rate_where_few_trials_clear(progress):
    def error(prior):
        misses = []
        for level in levels_with(progress, 150, "later"):
            truth = level.true_rate(Setting(1.4, 0))
            fit = fit_level(INTENSITY, [reading(level, 1.4, 24)], prior)
            misses.append(abs(fit.log_odds[0] - math.log(truth / (1 - truth))))
        return fmean(misses)

    prior = prior_from(progress)
    assert prior.losses.signal == "progress"
    assert error(prior) < 0.9 * error(replace(prior, losses=None))


def test_the_length_of_losses_serves_a_game_that_gives_no_progress():
    def timed(one):
        return one._replace(progress=None, log_seconds=one.progress and math.log(40 * one.progress))

    assert prior_from(share_of_a_goal, timed).losses.signal == "log_seconds"


@pytest.mark.parametrize(
    "signal",
    [lambda _: None, lambda _: 0.5, lambda one: random.Random(str(one)).random()],
    ids=["absent", "constant", "noise"],
)
def test_losses_that_say_nothing_are_not_used(signal):
    assert prior_from(until_a_hazard, lambda one: one._replace(progress=signal(one))).losses is None


def test_losses_that_only_follow_the_setting_are_not_used():
    # A faster level is lost sooner, whatever its layout does to the clear rate.
    assert prior_from(None, lambda one: one._replace(log_seconds=-np.log(one.value))).losses is None


def test_a_level_gives_the_means_of_its_losses_over_both_kinds_of_seed():
    class Level:
        def explore(self, point, trials):
            return Trials(outcomes=["died", "cleared"], seconds=[0, 9], progress=[0.1, 1])

        def confirm(self, point, trials):
            return Trials(outcomes=["died"], seconds=[4], progress=[0.5])

    level, setting = SingleLeverSimulator(Level()), Setting(1, 0)
    level.explore(setting, 2)
    assert level.losses(setting) == (0.1, None)
    level.confirm(setting, 1)
    assert level.losses(setting) == pytest.approx((0.3, math.log(2)))
