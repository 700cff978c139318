"""Rules between consecutive levels, held against trying every possibility."""

from itertools import combinations, pairwise, product
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from calibrate.plan import LeverPlan
from calibrate.plan.coherence import broken_rules, rule_breakers, stale_rules
from calibrate.tune.neighbours import neighbourhoods

VALUES = range(4)
RULES = st.tuples(st.sampled_from(["rises", "falls", None]), st.sampled_from([0, 1, 2, 9]))
CURVES = st.lists(st.sampled_from(VALUES), min_size=1, max_size=5)


def levels_of(values, rule, locked=()):
    only, max_step = rule
    lever = LeverPlan("rivers", (0, 3), (0, 3), 1, step=1, only=only, max_step=max_step)
    row, spec = SimpleNamespace(untuned=None, status="in_band"), SimpleNamespace(fixed=False)
    common = {"verb": "main", "levers": (lever,), "row": row, "spec": spec}
    return [
        SimpleNamespace(number=number, values=(value,), locked=number in locked, **common)
        for number, value in enumerate(values)
    ]


def lawful_curves(values, rule, kept):
    only, max_step = rule
    steps = range(0 if only == "rises" else -max_step, 1 + (0 if only == "falls" else max_step))
    choices = ([value] if index in kept else VALUES for index, value in enumerate(values))
    return [one for one in product(*choices) if all(b - a in steps for a, b in pairwise(one))]


@given(CURVES, RULES, st.sets(st.integers(0, 4)))
def test_a_level_may_take_exactly_the_values_that_leave_the_rest_a_way(values, rule, settled):
    levels, curves = levels_of(values, rule), lawful_curves(values, rule, settled)
    for number, around in neighbourhoods(levels, settled).items():
        (grid,) = around.grids(levels[number])
        if curves and number not in settled:
            assert {*range(grid.low, grid.high + 1)} == {curve[number] for curve in curves}


@given(CURVES, RULES, st.sets(st.integers(0, 4), max_size=1))
def test_as_few_rows_as_possible_are_retuned_and_never_a_locked_one(values, rule, locked):
    levels, numbers = levels_of(values, rule, locked), {*range(len(values))}
    breakers = rule_breakers(levels)
    assert not breakers & locked
    assert lawful_curves(values, rule, numbers - breakers)
    assert bool(breakers) == bool([*broken_rules(levels)])
    assert set().union(*stale_rules(levels).values()) == breakers
    for fewer in combinations(numbers - locked, len(breakers) - 1) if breakers else ():
        assert not lawful_curves(values, rule, numbers - {*fewer})


def test_a_level_is_expected_between_its_settled_neighbours():
    levels = levels_of([0, 3, 0, 3, 0], (None, None))
    around = neighbourhoods(levels, {0, 3})
    assert [around[number].expected for number in (1, 2, 4)] == [[1], [2], [3]]
