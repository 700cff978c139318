"""The bot's rival searches the same states, and the calls are counted truly."""

from functools import partial

from benchmarks.bot_speed import mapping, measure, searching
from benchmarks.bot_speed_rivals import best_first
from calibrate.games import Deal

DEALS = [Deal(level=1)]


class Grid:
    """Walk right and down over 16 cells, which 24 steps join."""

    def describe(self):
        return {"levels": [{"level": 1}]}

    def start(self, deal, dice):
        return 0, 0

    def moves(self, state):
        return [move for move in ((1, 0), (0, 1)) if max(self.step(state, move, None)) < 4]

    def step(self, state, move, dice):
        return state[0] + move[0], state[1] + move[1]

    def outcome(self, state):
        return "cleared" if state == (3, 3) else None

    def progress(self, state):
        return sum(state) / 6


def test_both_searches_visit_every_state_and_ask_for_each_step_once():
    for task in partial(mapping, DEALS), partial(searching, best_first, DEALS, [100]):
        speed = measure(task, Grid(), rounds=1)
        assert (speed.searches, speed.steps) == ([(16, True)], 24)


def test_the_rival_keeps_to_its_budget():
    assert best_first(Grid(), (0, 0), 5) == (5, False)
