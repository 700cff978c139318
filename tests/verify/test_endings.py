from hypothesis import given
from hypothesis import strategies as st

from calibrate.games import Trials
from calibrate.verify.endings import BINS, MOST_CAUSES, endings


def test_losses_are_counted_by_cause_and_by_when_they_came():
    found = endings(
        Trials(
            outcomes=["died", "cleared", "died", "stalled", "died"],
            seconds=[0.5, 12, 0.9, 16, 8],
            causes=["spike", None, "spike", None, "pit"],
        )
    )
    when = {one.name: {i: n for i, n in enumerate(one.when) if n} for one in found.causes}
    assert (found.clock, found.longest) == ("seconds", 16)
    assert when == {"spike": {0: 2}, "stalled": {BINS - 1: 1}, "pit": {8: 1}}


def test_a_game_with_no_seconds_is_timed_by_progress_or_not_at_all():
    by_progress = endings(Trials(outcomes=["died"], progress=[0.5]))
    assert (by_progress.clock, by_progress.causes[0].when.index(1)) == ("progress", BINS // 2)
    bare = endings(Trials(outcomes=["died", "cleared"]))
    assert bare.clock is None
    assert [(one.name, one.losses, one.when) for one in bare.causes] == [("died", 1, [])]


def test_losses_are_counted_by_how_near_they_came_whatever_the_clock():
    outcomes = ["died", "cleared", "stuck", "died"]
    progress = [1 - 4 / 5, 1, 0.97, 1]
    found = endings(Trials(outcomes=outcomes, seconds=[1, 2, 3, 4], progress=progress))
    assert {index: count for index, count in enumerate(found.progress) if count} == {4: 1, 19: 2}
    assert endings(Trials(outcomes=["died"], seconds=[1])).progress == []


@given(
    st.lists(st.tuples(st.booleans(), st.floats(0, 1e6), st.text("abc", max_size=2)), min_size=1)
)
def test_every_loss_is_counted_once(runs):
    cleared, seconds, causes = map(list, zip(*runs, strict=True))
    outcomes = ["cleared" if won else "died" for won in cleared]
    found = endings(Trials(outcomes=outcomes, seconds=seconds, causes=causes))
    assert sum(cause.losses for cause in found.causes) == outcomes.count("died")
    assert len(found.causes) <= MOST_CAUSES + 1
    assert all(sum(cause.when) == cause.losses for cause in found.causes if found.clock)
