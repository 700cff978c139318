from decimal import Decimal
from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.stats.thresholds import thresholds

SHARES = st.sets(st.sampled_from([0.9, 0.6, 0.5, 0.25, 0.01]), min_size=1).map(
    lambda shares: sorted(shares, reverse=True)
)


@given(
    st.lists(st.floats(-1e9, 1e9).map(lambda x: round(x, 9)) | st.integers(-3, 3), min_size=1),
    SHARES,
    st.sampled_from([None, 0.1, 1, 50]),
)
def test_they_are_in_order_round_and_reached(values, shares, step):
    found = thresholds(values, shares, step)
    assert [*found] == sorted(found)
    assert (len(found), found[-1] <= max(values)) == (len(shares), True)
    assert not step or not any(Decimal(str(one)) % Decimal(str(step)) for one in found)


@given(st.lists(st.integers(0, 7), min_size=1), SHARES)
def test_among_ties_no_rising_choice_is_nearer(values, shares):
    def error(choice):
        reached = (fmean(value >= mark for value in values) for mark in choice)
        return sum(abs(one - share) for one, share in zip(reached, shares, strict=True))

    found = thresholds(values, shares)
    if choices := [*combinations(sorted({*values}), len(shares))]:
        assert found in choices
        assert error(found) == pytest.approx(min(map(error, choices)))


def test_fractions_lose_their_idle_digits():
    assert thresholds([20 + n / 7 for n in range(100)], [0.6, 0.25]) == (25.7, 30.7)
