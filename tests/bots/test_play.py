"""How the human profiles play, on games of many kinds."""

from dataclasses import replace
from itertools import pairwise

import pytest

from calibrate.bots import PARAMETERS, PROFILE_PARAMETERS, PROFILES, results
from calibrate.errors import GameError
from tests.bots.games import (
    Arithmetic,
    Counter,
    Guess,
    Ice,
    Lights,
    Market,
    Pegs,
    bot_for,
    clear_rate,
)

HUMANS = ("novice", "median", "expert")
KINDS = {
    "no spare move": (Pegs(limit=7), 30),
    "all dead ends": (Arithmetic((2, 3, 5, 12)), 1),
    "chance and no progress": (Ice(), 1),
    "chance at every step": (Market(), 1),
    "hidden state": (Guess(30, limit=5), 1),
}


@pytest.mark.parametrize("kind", KINDS)
def test_better_players_clear_more(kind):
    rules, level = KINDS[kind]
    novice, median, expert = (clear_rate(rules, name, 100, level) for name in HUMANS)
    assert 0 < novice < median < expert
    assert median < 1


def test_better_players_clear_more_of_a_puzzle_too_large_to_map():
    bot = bot_for(Lights(4, limit=8), 3, most_states=1)
    clears = [sum(not t.cause for t in bot.play(name, range(60))) for name in HUMANS]
    assert clears[0] < clears[1] < clears[2]


def test_with_no_spare_move_rates_fall_with_depth():
    by_depth = {}
    for level in range(len(Pegs.GOALS)):
        depth = bot_for(Pegs(), level).solve().shortest
        by_depth.setdefault(depth, []).append(clear_rate(Pegs(depth), "median", 40, level))
    means = [sum(by_depth[depth]) / len(by_depth[depth]) for depth in (2, 4, 7)]
    assert 1 >= means[0] > means[1] > means[2] > 0.15


def test_among_dead_ends_more_solutions_are_easier():
    many, few = (clear_rate(Arithmetic(numbers)) for numbers in [(2, 4, 6, 8), (2, 3, 5, 12)])
    assert many > few + 0.2
    assert few > 0


@pytest.mark.parametrize("parameter", PARAMETERS, ids=lambda one: one.name)
def test_each_parameter_moves_the_rate_the_way_that_the_profiles_do(parameter):
    name, bot = parameter.name, bot_for(Pegs(), 30)
    values = [parameter.min, parameter.max]
    if PROFILE_PARAMETERS["novice"][name] > PROFILE_PARAMETERS["expert"][name]:
        values.reverse()
    trials = (bot.play("median", range(400), {"patience": 5, name: value}) for value in values)
    worse, better = (sum(trial.outcome == "cleared" for trial in played) for played in trials)
    assert better > worse + 15


@pytest.mark.parametrize(
    ("profile", "parameters", "message"),
    [
        ("clumsy", {}, "no profile `clumsy`"),
        ("median", {"luck": 1}, "no parameter `luck`"),
        ("median", {"overlooking": 2}, "runs from 0 to 0.95"),
        ("median", {"patience": float("nan")}, "cannot be nan"),
    ],
)
def test_a_bad_request_is_named(profile, parameters, message):
    with pytest.raises(GameError, match=message):
        bot_for(Pegs()).play(profile, [1], parameters)


@pytest.mark.parametrize("game", [Pegs, Market, lambda limit: Guess(30, limit)])
def test_a_move_limit_does_nothing_but_end_the_run(game):
    tight, loose = (bot_for(game(n), 30).play("median", range(40), record=True) for n in (7, 20))
    assert any(trial.moves > 7 for trial in loose)
    for cut, whole in zip(tight, loose, strict=True):
        assert cut.line == whole.line[:8]
        assert cut.cause == (results.OUT_OF_MOVES if whole.moves > 7 else whole.cause)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("profile", ["median", "perfect"])
def test_a_trial_depends_on_nothing_but_its_seed(kind, profile):
    seeds = range(1, 9 if profile == "median" else 4)
    alone = [bot_for(*KINDS[kind]).play(profile, [seed], record=True)[0] for seed in seeds]
    used = bot_for(*KINDS[kind], trials_at_once=5)
    used.play("novice", range(20, 30))
    assert used.play(profile, seeds[::-1], record=True) == alone[::-1]
    assert used.play(profile, seeds) == [replace(trial, line=None) for trial in alone]


class Shuffled(Lights):
    def start(self, deal, dice):
        first, second, third = dice.sample(self.crosses, 3)
        return first ^ second ^ third


@pytest.mark.parametrize("rules", [Shuffled(3), Market()], ids=["random start", "chance"])
def test_memory_is_freed_and_no_result_changes(rules, monkeypatch):
    def play(spare):
        monkeypatch.setattr("calibrate.bots.bot.SPARE_MEMORY", spare)
        bot = bot_for(rules, most_states=3000)
        return bot.play("median", range(30), record=True), bot.graph.size

    (kept, large), (freed, small) = play(1000), play(0.01)
    assert freed == kept
    assert small < large / 2


def test_trials_share_their_steps():
    bot = bot_for(Lights(3), 5)
    bot.play("median", [0])
    first = bot.graph.steps_made
    bot.play("median", range(1, 100))
    assert bot.graph.steps_made == first > 0


def test_many_trials_share_each_call(monkeypatch):
    def calls(trials_at_once):
        bot, sizes = bot_for(Market(), trials_at_once=trials_at_once), []
        step = bot.graph.simulator.step
        monkeypatch.setattr(bot.graph.simulator, "step", lambda s: sizes.append(len(s)) or step(s))
        bot.play("median", range(40))
        assert min(sizes) > 0
        return len(sizes)

    assert calls(40) < calls(1) / 10


def test_a_game_that_never_ends_is_given_up_or_stalls():
    aimless = bot_for(Counter(), most_states=100).play("median", range(3))
    assert {(trial.outcome, trial.cause) for trial in aimless} == {("died", results.GAVE_UP)}
    (rewarded,) = bot_for(Counter(scores=True), most_states=100).play(
        "novice", [1], {"patience": 1000, "misjudgement": 0.1}
    )
    assert (rewarded.outcome, rewarded.moves) == ("stalled", 2000)
    assert rewarded.score > 0


@pytest.mark.parametrize("profile", PROFILES)
def test_a_level_that_starts_won_is_cleared_by_all(profile):
    (trial,) = bot_for(Pegs(limit=0), 6).play(profile, [1])
    assert (trial.outcome, trial.moves, trial.progress) == ("cleared", 0, 1)


def test_a_level_with_no_first_move_is_stuck():
    (trial,) = bot_for(Arithmetic((5,))).play("median", [1])
    assert trial.outcome == "stuck"


def test_idle_makes_no_move():
    (waits,) = bot_for(Counter(goal=5)).play("idle", [1])
    assert (waits.outcome, waits.moves) == ("stalled", 0)


@pytest.mark.parametrize("kind", ["all dead ends", "chance at every step", "hidden state"])
def test_a_recorded_line_replays_on_the_rules(kind):
    bot, simulator = bot_for(*KINDS[kind]), bot_for(*KINDS[kind]).graph.simulator
    for trial in bot.play("novice", range(10), record=True):
        (here,) = (start,) = simulator.start([trial.line[0].seed or 1])
        for before, turn in pairwise(trial.line):
            if turn.action == "move":
                assert simulator.name_moves([(here.state, turn.move)]) == [turn.name]
                (here,) = simulator.step([(here.state, turn.move, turn.seed or 1)])
            else:
                here = start
            assert (here.progress, here.score) == (turn.progress, turn.score)
            assert turn.seconds > before.seconds
        assert (here.outcome == "cleared") == (trial.outcome == "cleared")
        assert trial.moves == sum(turn.action == "move" for turn in trial.line)


def test_a_known_secret_is_found_among_thousands_of_moves():
    class Narrowed(Guess):
        def start(self, deal, dice):
            return 1234, 1234, 1234, False

    assert clear_rate(Narrowed(3000, limit=1), trials=5) == 1
