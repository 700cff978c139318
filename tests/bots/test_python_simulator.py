"""Rules in Python: the kinds of state and move that games have, and their mistakes."""

import copy
import itertools
import random
from collections import deque
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.bots import PythonSimulator, WatchedDice, contents
from calibrate.bots.draws import Draws
from calibrate.errors import GameError
from tests.bots.games import Counter, Pegs, bot_for


@dataclass
class Fields:
    cells: list


class Slots:
    __slots__ = ("cells",)

    def __init__(self, cells):
        self.cells = cells


class Dials:
    """Turn three dials to 2, in place or on a copy. `wrap` and `cells` choose the state's type."""

    def __init__(self, wrap, cells, in_place):
        self.wrap, self.cells, self.in_place = wrap, cells, in_place
        self.copy = copy.deepcopy if in_place else None

    def start(self, deal, dice):
        return self.wrap([0, 1, 0])

    def moves(self, state):
        return range(3)

    def step(self, state, move, dice):
        cells = self.cells(state) if self.in_place else list(self.cells(state))
        cells[move] = (cells[move] + 1) % 4
        return state if self.in_place else self.wrap(cells)

    def outcome(self, state):
        return "cleared" if list(self.cells(state)) == [2, 2, 2] else None


def itself(state):
    return state


STATES = {
    "list": (list, itself),
    "deque": (deque, itself),
    "array": (np.array, itself),
    "bytearray": (bytearray, itself),
    "dict": (lambda cells: {"cells": cells, "tags": {1}}, lambda state: state["cells"]),
    "dataclass": (Fields, lambda state: state.cells),
    "slots": (Slots, lambda state: state.cells),
    "object in a tuple": (lambda cells: (Fields(cells),), lambda state: state[0].cells),
}


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("kind", STATES)
def test_any_kind_of_state_plays_as_a_tuple_does(kind, in_place):
    plain, other = bot_for(Dials(tuple, itself, False)), bot_for(Dials(*STATES[kind], in_place))
    assert other.play("novice", range(10)) == plain.play("novice", range(10))
    assert other.solve().states == plain.solve().states == 64


def test_later_states_may_hold_lists_though_the_first_does_not():
    rules = Dials(lambda cells: (tuple(cells), []), lambda state: state[0], False)
    rules.start = lambda deal, dice: ((0, 1, 0), ())
    assert bot_for(rules).solve().states == 64


def test_a_key_says_which_states_are_the_same():
    ticks = itertools.count()
    rules = Dials(lambda cells: (cells, next(ticks)), lambda state: state[0], False)
    rules.key = lambda state: state[0]
    assert bot_for(rules).solve().states == 64


def test_a_state_that_holds_itself_asks_for_a_key():
    rules, loop = Counter(), []
    loop.append(loop)
    rules.start = lambda deal, dice: loop
    with pytest.raises(GameError, match=r"`key\(state\)`"):
        bot_for(rules).solve()


values = st.recursive(
    st.integers(0, 2) | st.text("ab", max_size=1) | st.none(),
    lambda inner: st.lists(inner, max_size=2).map(Fields) | st.lists(inner, max_size=2),
    max_leaves=4,
)


@given(values, values)
def test_contents_are_equal_only_for_equal_values(one, other):
    assert contents(one) == contents(copy.deepcopy(one))
    assert (contents(one) == contents(other)) == (one == other)


@pytest.mark.parametrize(
    ("moves", "listed"),
    [(None, []), (iter("ba"), ["b", "a"]), ({"b", "c", "a"}, ["a", "b", "c"]), ({1: 2}, [1])],
)
def test_moves_may_be_any_collection(moves, listed):
    rules = Counter()
    rules.moves = lambda state: moves
    simulator = PythonSimulator(rules, None)
    (start,) = simulator.start([1])
    assert list(simulator.moves(start.state)) == listed


@pytest.mark.parametrize(
    ("method", "returned", "message"),
    [
        ("start", None, "`start` returned None"),
        ("step", None, "`step` returned None.*`copy"),
        ("copy", None, "`copy` returned None"),
        ("moves", 3, "`moves` returned 3"),
        ("moves", itertools.count(), "more than 100,000 moves"),
        ("moves", range(10**9), "more than 100,000 moves"),
        ("outcome", "won", "`outcome` returned 'won'"),
        ("outcome", False, "`outcome` returned False"),
        ("progress", 40, "`progress` returned 40"),
        ("progress", float("nan"), "`progress` returned nan"),
        ("progress", None, "`progress` returned None"),
        ("score", "high", "`score` returned 'high'"),
        ("move_limit", 2.5, "`move_limit` returned 2.5"),
        ("move_limit", -1, "`move_limit` returned -1"),
    ],
)
def test_a_bad_return_is_named(method, returned, message):
    rules = Pegs()
    setattr(rules, method, lambda *_: returned)
    with pytest.raises(GameError, match=message):
        bot_for(rules).play("median", [1])


def test_missing_methods_are_named():
    rules = Pegs()
    rules.step = rules.outcome = None
    with pytest.raises(GameError, match="no `step`, `outcome`"):
        bot_for(rules)


@pytest.mark.parametrize(
    "roll",
    [
        lambda dice: dice.random(),
        lambda dice: dice.randint(1, 6),
        lambda dice: dice.sample(range(9), 4),
        lambda dice: dice.choices("abc", k=3),
        lambda dice: dice.gauss(0, 1),
        lambda dice: dice.randbytes(3),
        lambda dice: copy.deepcopy(dice).random(),
    ],
)
def test_dice_roll_as_pythons_do_and_know_it(roll):
    dice = WatchedDice()
    for seed in (5, 6):
        dice.reset(seed)
        assert not dice.touched
        assert roll(dice) == roll(random.Random(seed))
        assert dice.touched


@given(st.integers(0, 99), st.integers(0, 20), st.integers(0, 25))
def test_a_sample_repeats_nothing(seed, population, size):
    sample = Draws(seed).sample(population, size)
    assert len(set(sample)) == len(sample) == min(size, population)
    assert set(sample) <= set(range(population))
