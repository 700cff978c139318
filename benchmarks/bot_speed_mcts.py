"""OpenSpiel's Python MCTS on the same rules. It needs `pip install open_spiel`."""

import random
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

from benchmarks.bot_speed_rivals import Searched

# Progress runs from 0 to 1 and moves little at a step, so the textbook's √2 would explore blindly.
EXPLORATION = 0.1


class Tree:
    """The game, its evaluator and what the search has met.

    Leaves are valued by `progress`, as the others have it, which costs far less than a playout.
    """

    def __init__(self, rules: Any) -> None:
        self.rules, self.dice = rules, random.Random(1)
        self.copy = getattr(rules, "copy", None)
        self.met_win = False

    def get_type(self) -> SimpleNamespace:
        kinds = pyspiel.GameType
        return SimpleNamespace(
            reward_model=kinds.RewardModel.TERMINAL, dynamics=kinds.Dynamics.SEQUENTIAL
        )

    def max_utility(self) -> float:
        return 1.0

    def evaluate(self, node: "State") -> list[float]:
        return [self.rules.progress(node.state)]

    def prior(self, node: "State") -> list[tuple[Any, float]]:
        moves = self.rules.moves(node.state)
        # The search cannot go on from a state with no move, so a dead end gets one that ends it.
        return [(move, 1 / len(moves)) for move in moves] or [(None, 1.0)]


class State:
    """What the search uses of `pyspiel.State`, which would deep-copy the board at each clone."""

    __slots__ = ("outcome", "state", "tree")

    def __init__(self, tree: Tree, state: Any, outcome: str | None = None) -> None:
        self.tree, self.state, self.outcome = tree, state, outcome

    def clone(self) -> "State":
        tree = self.tree
        return State(tree, tree.copy(self.state) if tree.copy else self.state, self.outcome)

    def apply_action(self, move: Any) -> None:
        if move is None:
            self.outcome = "died"
        else:
            self.state = self.tree.rules.step(self.state, move, self.tree.dice)
            self.outcome = self.tree.rules.outcome(self.state)

    def is_terminal(self) -> bool:
        return self.outcome is not None

    def returns(self) -> list[float]:
        self.tree.met_win |= self.outcome == "cleared"
        return [float(self.outcome == "cleared")]

    def current_player(self) -> int:
        return 0

    def is_chance_node(self) -> bool:
        return False


def tree_search(rules: Any, start: Any, most_states: int) -> Searched:
    """A simulation for each state of the budget, or fewer if it proves a win."""
    tree = Tree(rules)
    bot = mcts.MCTSBot(tree, EXPLORATION, most_states, tree, random_state=np.random.RandomState(1))
    return Searched(bot.mcts_search(State(tree, start)).explore_count, tree.met_win)
