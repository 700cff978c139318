"""The solver never says more than is true."""

import random
from itertools import pairwise

import pytest

from calibrate.bots import OUT_OF_BUDGET, UNSOLVABLE
from tests.bots.games import Arithmetic, Counter, Lights, Pegs, bot_for


class RandomGraph:
    def __init__(self, seed):
        dice = random.Random(seed)
        size = dice.randint(2, 120)
        self.edges = [dice.choices(range(size), k=dice.randint(0, 5)) for _ in range(size)]
        self.ends = dice.choices([None, "died", "cleared"], [40, 3, 1], k=size)
        self.looks = [dice.random() for _ in range(size)]
        self.limit = dice.choice([None, dice.randint(0, 6)])

    def start(self, deal, dice):
        return 0

    def move_limit(self, deal):
        return self.limit

    def moves(self, state):
        return self.edges[state]

    def step(self, state, move, dice):
        return move

    def outcome(self, state):
        return self.ends[state]

    def progress(self, state):
        return self.looks[state]

    show = str

    def shortest(self):
        reached = {0}
        for depth in range(len(self.edges)):
            if any(self.ends[state] == "cleared" for state in reached):
                return depth
            reached = {to for state in reached if not self.ends[state] for to in self.edges[state]}
        return None


@pytest.mark.parametrize("most_states", [8, 30_000])
def test_verdicts_agree_with_a_plain_search(most_states):
    verdicts = set()
    for seed in range(150):
        graph = RandomGraph(seed)
        truth, solution = graph.shortest(), bot_for(graph, most_states=most_states).solve()
        can_win = truth is not None and (graph.limit is None or truth <= graph.limit)
        verdicts.add(solution.verdict)
        assert solution.verdict in ("solved" if can_win else "unsolvable", "out_of_budget")
        assert solution.shortest in (None, truth)
        if solution.verdict == "solved":
            states = [int(turn.picture) for turn in solution.line]
            assert all(b in graph.edges[a] for a, b in pairwise(states))
            assert graph.ends[states[-1]] == "cleared"
            assert solution.shortest in (None, len(states) - 1)
            assert graph.limit is None or len(states) - 1 <= graph.limit
    assert verdicts == {"solved", "unsolvable", *(["out_of_budget"] if most_states == 8 else [])}


def test_one_move_too_few_is_proved_and_the_shortest_is_given():
    enough, too_few = (bot_for(Pegs(limit), 30).solve() for limit in (7, 6))
    assert (enough.verdict, enough.shortest, len(enough.line)) == ("solved", 7, 8)
    assert (too_few.verdict, too_few.shortest, too_few.line) == ("unsolvable", 7, None)


def test_a_limit_can_prove_an_endless_game_unsolvable():
    assert bot_for(Counter(limit=10), most_states=1000).solve().verdict == "unsolvable"


def test_a_perfect_trial_tells_a_proof_from_a_spent_budget():
    (proved,) = bot_for(Arithmetic((1, 1, 1, 1))).play("perfect", [1])
    (unknown,) = bot_for(Counter(goal=10**6, limit=100), most_states=50).play("perfect", [1])
    assert (proved.outcome, proved.cause) == ("died", UNSOLVABLE)
    assert (unknown.outcome, unknown.cause) == ("stalled", OUT_OF_BUDGET)


def test_a_repeat_calls_the_game_no_more():
    bot = bot_for(Lights(3), 5)
    first, steps = bot.solve(), bot.graph.steps_made
    assert bot.solve() == first
    assert {trial.moves for trial in bot.play("perfect", range(4))} == {first.shortest}
    assert bot.graph.steps_made == steps
