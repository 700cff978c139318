import statistics
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.kit.streams import MASK, Dice, Stream, fork, label_of, level_seed, roll_normal


def test_xorshift32_gives_the_published_values():
    stream = Stream(2463534242)
    assert [stream.bits() for _ in range(3)] == [723471715, 2497366906, 2064144800]


def test_the_vectors_that_a_port_must_match():
    assert level_seed(1, 0) == 2961097566
    assert level_seed(500, 3) == 2219248055
    assert label_of("gaps") == 2090284560
    assert Stream(level_seed(1, 0)).fork("gaps").bits() == 291485942


def test_a_fork_does_not_depend_on_what_its_parent_has_drawn():
    fresh, used = Stream(7), Stream(7)
    used.bits()
    assert fresh.fork("a").bits() == used.fork("a").bits() != fresh.fork("b").bits()


@settings(derandomize=True)
@given(st.integers(0, MASK), st.integers(0, MASK))
def test_a_fork_is_a_usable_32_bit_seed(seed, label):
    assert 0 < fork(seed, label) <= MASK


def test_neighbouring_levels_and_salts_are_unrelated():
    def first_draws(levels, salt):
        return [Stream(level_seed(level, salt)).uniform() for level in levels]

    draws = first_draws(range(4000), 0)
    assert statistics.fmean(draws) == pytest.approx(0.5, abs=0.02)
    assert abs(statistics.correlation(draws, first_draws(range(1, 4001), 0))) < 0.05
    assert abs(statistics.correlation(draws, first_draws(range(4000), 1))) < 0.05


def test_normal_rolls_are_standard():
    dice = Dice(state=1)
    rolls = [roll_normal(dice) for _ in range(20_000)]
    assert statistics.fmean(rolls) == pytest.approx(0, abs=0.02)
    assert statistics.stdev(rolls) == pytest.approx(1, abs=0.02)


def test_streams_need_no_numba():
    code = "import sys, calibrate.kit.streams; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
