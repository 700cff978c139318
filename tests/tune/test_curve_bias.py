"""Leans, on simulated corrections whose true bias is known."""

import numpy as np
import pytest

from calibrate.tune.curve_bias import RatioToDefault, biased_ranges


def stretches(bias, seed):
    factors = np.asarray(bias) * np.random.default_rng(seed).lognormal(0, 0.15, len(bias))
    return biased_ranges([RatioToDefault(*pair) for pair in enumerate(factors, start=1)])


@pytest.mark.parametrize("levels", [25, 60, 250])
def test_a_centred_curve_is_rarely_called_biased(levels):
    assert sum(bool(stretches([1] * levels, seed)) for seed in range(500)) <= 15


def test_a_biased_stretch_is_found_with_its_factor():
    for seed in range(20):
        found = stretches([1] * 100 + [0.75] * 60, seed)[-1]
        assert (found.first, found.last) == (pytest.approx(101, abs=8), 160)
        assert found.factor == pytest.approx(0.75, abs=0.06)


def test_opposite_leans_do_not_cancel():
    early, *_, late = stretches([1.3] * 50 + [0.7] * 50, seed=0)
    assert early.factor > 1.2 > 0.8 > late.factor
