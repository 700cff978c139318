import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.tune.search import LeverGrid


@settings(derandomize=True, deadline=None)
@given(st.floats(-50, 50), st.floats(0.002, 500), st.floats(-100, 100))
def test_every_value_is_a_multiple_of_the_resolution_inside_the_range(low, span, default):
    for value in LeverGrid.continuous(low, low + span, default).starting_values():
        assert low - 1e-9 <= value <= low + span + 1e-9
        assert value == round(value, 3)


@settings(derandomize=True, deadline=None)
@given(st.integers(-20, 100), st.integers(0, 100_000), st.integers(1, 50), st.integers(-50, 500))
def test_whole_steps_stay_whole_numbers(low, span, step, default):
    grid = LeverGrid.stepped(low, low + span, step, default).starting_values()
    assert all(type(value) is int and (value - low) % step == 0 for value in grid)
    assert (grid[0], grid[-1]) == (low, low + span // step * step)


@pytest.mark.parametrize("steps", [0, 1, 30, 59, 60])
def test_a_short_lever_offers_every_step(steps):
    assert LeverGrid.stepped(10, 10 + steps, 1, 10).starting_values() == list(range(10, 11 + steps))


def test_a_fractional_step_leaves_no_rounding_error():
    assert LeverGrid.stepped(0.1, 0.7, 0.2, 0.3).starting_values() == [0.1, 0.3, 0.5, 0.7]


def test_a_default_outside_the_range_moves_to_its_end():
    assert LeverGrid.continuous(1.2, 1.6, default=1.0).default == 1.2


def test_a_range_that_holds_no_value_is_refused():
    with pytest.raises(ValueError, match=r"no multiple of 0\.001"):
        LeverGrid.continuous(1.0002, 1.0008, default=1.0)
