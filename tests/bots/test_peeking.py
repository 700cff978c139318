"""In a game that only peeking can win, every profile wins at the rate of chance."""

import pytest
from scipy.stats import binomtest

from calibrate.errors import GameError
from tests.bots.games import bot_for, clear_rate

DOORS = 4
PLAYERS = ("novice", "median", "expert", "perfect")


class Doors:
    """One door hides the prize. A state is the prize's door and the one that was opened."""

    def start(self, deal, dice):
        return dice.randrange(DOORS), None

    def moves(self, state):
        return range(DOORS) if state[1] is None else None

    def step(self, state, move, dice):
        return state[0], move

    def outcome(self, state):
        return None if state[1] is None else "cleared" if state[0] == state[1] else "died"

    def imagine(self, state, dice):
        return dice.randrange(DOORS), state[1]


class DeadEnds(Doors):
    """A wrong door ends nothing, so starting again would find the prize."""

    def outcome(self, state):
        return "cleared" if state[0] == state[1] else None


class SamePrize(Doors):
    """The prize is part of the layout, so trials could learn it from each other."""

    def start(self, deal, dice):
        return 0, None


class RolledLater(DeadEnds):
    """Nothing is hidden: the dice place the prize once a door is open."""

    imagine = None

    def start(self, deal, dice):
        return 0, None

    def step(self, state, move, dice):
        return dice.randrange(DOORS), move


class TellingProgress(DeadEnds):
    """Doors can be tried for show first, and then progress and score tell which is right."""

    def start(self, deal, dice):
        return dice.randrange(DOORS), None, 0

    def moves(self, state):
        return range(2 * DOORS) if state[1] is None else None

    def step(self, state, move, dice):
        return (state[0], move, 0) if move < DOORS else (state[0], None, move - DOORS)

    def progress(self, state):
        return float(state[0] == state[2])

    score = progress

    def imagine(self, state, dice):
        return dice.randrange(DOORS), *state[1:]


@pytest.mark.parametrize("profile", PLAYERS)
@pytest.mark.parametrize("game", [Doors, DeadEnds, SamePrize, RolledLater, TellingProgress])
def test_nobody_beats_chance(game, profile):
    trials = 80 if profile == "perfect" else 240
    clears = round(trials * clear_rate(game(), profile, trials))
    assert binomtest(clears, trials, 1 / DOORS).pvalue > 0.001


def test_a_bot_that_could_see_the_prize_would_win():
    class Glass(Doors):
        imagine = None

    assert clear_rate(Glass(), "expert") > 0.95


@pytest.mark.parametrize("profile", PLAYERS)
def test_play_is_the_same_wherever_the_prize_is(profile):
    def lines(prize):
        rules = TellingProgress()
        rules.start = lambda deal, dice: (prize, None, 0)
        trials = bot_for(rules).play(profile, range(20), record=True)
        return [[turn.move for turn in trial.line] for trial in trials]

    assert lines(0) == lines(1) == lines(3)


@pytest.mark.parametrize("game", [Doors, RolledLater])
def test_the_solver_proves_nothing(game):
    solution = bot_for(game()).solve()
    assert (solution.verdict, solution.line, solution.shortest) == ("uncertain", None, None)


def test_moves_in_an_order_that_tells_the_secret_are_refused():
    class PrizeFirst(Doors):
        def moves(self, state):
            return sorted(range(DOORS), key=lambda door: door != state[0])

    with pytest.raises(GameError, match="`imagine` changed the legal moves"):
        clear_rate(PrizeFirst())


def test_an_imagined_state_that_has_ended_is_refused():
    class Ended(Doors):
        def moves(self, state):
            return range(DOORS)

        def imagine(self, state, dice):
            return 0, 0

    with pytest.raises(GameError, match="`imagine` changed the outcome"):
        clear_rate(Ended())
