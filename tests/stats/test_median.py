"""The verdicts on medians, against known truths."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from calibrate.stats.estimator import LOOKS
from calibrate.stats.median import judge_median


def chance_of_a_wrong_side(share_beyond, share_counted):
    """Exactly: how often the looks ever put the median on the wrong side of an edge.

    `share_beyond` of the values lie on the true side, and `share_counted` of trials give a value.
    The state is the count of values, and how many of them are on the wrong side.
    """
    alive, played, wrong = np.ones((1, 1)), 0, 0.0
    for trials, tail in LOOKS.items():
        for _ in range(trials - played):
            step = np.pad(alive, ((0, 1), (0, 1))) * (1 - share_counted)
            step[1:, :-1] += alive * share_counted * share_beyond
            step[1:, 1:] += alive * share_counted * (1 - share_beyond)
            # Counts that are all but impossible are cut off, to keep this quick.
            kept = int(binom.isf(1e-9, trials, share_counted)) + 2
            alive = step[:kept, :kept]
        for count in range(len(alive)):
            # The fewest values on the wrong side with which the code itself gives a wrong verdict.
            least = max(count // 2, int(binom.isf(tail, count, 0.5)) - 1)
            while least <= count and not is_too_high(count, least, tail):
                least += 1
            wrong += alive[count, least:].sum()
            alive[count, least:] = 0
        played = trials
    return wrong


def is_too_high(count, above, tail):
    return judge_median([0] * (count - above) + [2] * above, (0, 1), tail).verdict == "too_high"


@pytest.mark.slow
@pytest.mark.parametrize("share_counted", [0.03, 0.1])
def test_the_error_rate_over_all_looks(share_counted):
    assert 0.002 < chance_of_a_wrong_side(0.5, share_counted) < 0.03
    assert chance_of_a_wrong_side(0.53, share_counted) < 0.012


@pytest.mark.parametrize("draw", ["lognormal", "poisson"])
def test_the_interval_covers_the_median_of_skewed_or_tied_values(draw):
    dice = np.random.default_rng(0)
    samples, truth = {
        "lognormal": (dice.lognormal(size=(1000, 40)), 1),
        "poisson": (dice.poisson(3, size=(1000, 40)), 3),
    }[draw]
    intervals = [judge_median(sample.tolist(), (0, 9)).interval for sample in samples]
    assert np.mean([low <= truth <= high for low, high in intervals]) >= 0.945


def test_too_few_values_decide_nothing():
    assert judge_median([], (0, 1)).median is None
    assert judge_median([5] * 5, (0, 1)).verdict == "undecided"
    assert judge_median([5] * 6, (0, 1)).verdict == "too_high"
    assert judge_median([1] * 6, (0, 1)).verdict == "in_range"


@given(st.lists(st.integers(-5, 5), max_size=40), st.integers(-5, 5), st.integers(0, 5))
def test_a_verdict_agrees_with_the_median_and_mirrors(values, low, width):
    found = judge_median(values, (low, low + width))
    mirrored = judge_median([-value for value in values], (-low - width, -low))
    opposite = {"too_low": "too_high", "too_high": "too_low"}
    assert mirrored.verdict == opposite.get(found.verdict, found.verdict)
    if found.verdict != "undecided":
        assert (found.verdict == "in_range") == (low <= found.median <= low + width)
