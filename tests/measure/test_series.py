from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from calibrate.games import Trials
from calibrate.games.interface import LARGEST_SEED
from calibrate.measure.series import NO_TRIALS, Purpose, Series, first, joined, pack, unpack

series = st.builds(
    Series,
    level=st.integers(0, 10**6),
    intensity=st.integers(1, 3000).map(lambda thousandths: thousandths / 1000),
    salt=st.integers(0, 99),
    purpose=st.sampled_from(Purpose),
    profile=st.just("median"),
)


@given(series, st.integers(0, 500))
def test_seeds_are_legal_distinct_and_independent_of_batching(series, cut):
    seeds = series.seeds(0, 500)
    assert seeds == series.seeds(0, cut) + series.seeds(cut, 500)
    assert len(set(seeds)) == 500
    assert all(1 <= seed <= LARGEST_SEED for seed in seeds)


@given(st.lists(series, min_size=2, max_size=5))
def test_purposes_never_share_a_seed(several):
    for one, other in combinations(several, 2):
        assert one.purpose == other.purpose or not {*one.seeds(0, 200)} & {*other.seeds(0, 200)}


def test_the_rule_for_seeds_is_pinned():
    """Stored trials and exported vectors would silently mean other seeds if it changed."""
    pinned = Series(level=1, purpose=Purpose.VERIFY, profile="median")
    assert pinned.seeds(0, 2) == (311750422, 334970207)


def test_trials_join_split_and_pack():
    timed = Trials(outcomes=["cleared", "died"], seconds=[3, 1])
    assert joined(joined(NO_TRIALS, timed), timed).seconds == [3, 1, 3, 1]
    assert joined(timed, Trials(outcomes=["died"])).seconds is None
    assert first(timed, 1) == Trials(outcomes=["cleared"], seconds=[3])
    assert unpack(pack(timed)) == timed
    assert unpack(pack(timed)[:-1] + b"?") == NO_TRIALS
