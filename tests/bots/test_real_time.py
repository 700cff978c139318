"""The built-in bot on small synthetic real-time games."""

import enum
import hashlib
from typing import NamedTuple

import pytest

from benchmarks.realtime_games import Collector, Dodger, Lander, Platformer
from calibrate.api import GameError
from calibrate.bots import REAL_TIME_VERSION, RealTimeBot
from calibrate.bots.checkable_simulator import CheckablePythonSimulator
from calibrate.bots.keys import name_of
from calibrate.bots.realtime import player
from calibrate.bots.realtime.inputs import guess_no_input, hold_by_steps
from calibrate.games import Deal, Play
from calibrate.games.rules import PythonRules

# If trials are meant to change, raise REAL_TIME_VERSION and add its digest.
DIGESTS = {1: "a8252ef51f3cc619"}
PROFILES = ("novice", "median", "expert", "perfect", "clumsy")
STEADY = {"timing_seconds": 0, "timing_share": 0, "speed_error": 0, "drop_rate": 0}


class Gate:
    """Press during `window` ticks that open at tick `opens`. A state is (tick, opens, ending)."""

    def __init__(self, window=6, hertz=30, **described):
        self.window, self.hertz, self.described = window, hertz, described

    def describe(self):
        return {"tick_seconds": 1 / self.hertz, "levels": [{"level": 1}], **self.described}

    def start(self, deal, dice):
        return 0, self.hertz, None

    def moves(self, state):
        return "press", "wait"

    def step(self, state, move, dice):
        tick, opens, _ = state
        if move == "press" or tick == opens + self.window:
            return tick, opens, "cleared" if opens <= tick < opens + self.window else "died"
        return tick + 1, opens, None

    def outcome(self, state):
        return state[2]


class Ambush(Gate):
    """The gate opens without warning, at a moment that the dice choose."""

    def start(self, deal, dice):
        return 0, 999, None

    def step(self, state, move, dice):
        if state[1] == 999 and state[0] > 20 and dice.random() < 0.02:
            state = state[0], state[0] + 1, None
        return super().step(state, move, dice)


class HiddenGate(Gate):
    """The moment is in the state from the start, but cannot be seen until it has come."""

    def start(self, deal, dice):
        return 0, dice.randrange(30, 90), None

    def imagine(self, state, dice):
        return state if state[0] >= state[1] else (state[0], 999, None)


class Narrow(Dodger):
    COLUMNS, TICKS = 4, 25


def play(rules, profile="median", trials=40, intensity=1, record=False, **parameters):
    request = Play(level=1, intensity=intensity, profile=profile, seeds=range(1, trials + 1))
    asked = request.model_copy(update={"parameters": parameters, "record": record})
    return PythonRules(rules).play(asked)


def rate(rules, profile="median", trials=40, **options):
    return play(rules, profile, trials, **options).clears / trials


@pytest.mark.parametrize("game", [Platformer, Dodger, Lander, Collector])
def test_each_kind_of_game_is_won_by_playing_and_within_the_budget_of_steps(game):
    class Counted(game):
        steps = 0

        def step(self, state, move, dice):
            self.steps += 1
            return super().step(state, move, dice)

    assert rate(game(), "idle", 2) == 0
    assert rate(game(), "perfect", 1, intensity=0.7) == 1
    trials = play(rules := Counted(), "expert", 4, intensity=0.6)
    assert trials.clears
    assert rules.steps <= 100 * sum(trials.metrics["moves"])


def test_trials_play_as_they_did_at_this_version():
    games = Gate(), Ambush(), HiddenGate(), Walk(40, hertz=10)
    played = [play(one, name, 2, record=True).digests for one in games for name in PROFILES]
    assert hashlib.sha256(repr(played).encode()).hexdigest()[:16] == DIGESTS[REAL_TIME_VERSION]


def test_better_players_and_wider_windows_clear_more():
    expert, median, novice = (
        rate(Gate(4, taps=True), one, 100) for one in ("expert", "median", "novice")
    )
    assert expert > median + 0.08 > novice + 0.16
    assert rate(Gate(2)) < median - 0.2 < rate(Gate(20)) - 0.3


def test_it_aims_at_the_middle_of_a_window():
    pressed = play(Gate(8), trials=100, drop_rate=0).metrics["moves"]
    assert sum(pressed) / 100 == pytest.approx(31 + 3.5, abs=1)


def test_the_tick_rate_hardly_changes_the_difficulty():
    slow, fast = (rate(Gate(hertz // 5, hertz, taps=True), trials=120) for hertz in (20, 120))
    assert slow == pytest.approx(fast, abs=0.12)


@pytest.mark.parametrize("surprise", [Ambush, HiddenGate])
def test_reaction_time_hurts_only_where_there_is_a_surprise(surprise):
    assert rate(Gate(15), trials=10, reaction_seconds=1, **STEADY) == 1
    assert rate(surprise(15), trials=20, reaction_seconds=0.1, **STEADY) > 0.8
    assert rate(surprise(15), trials=20, reaction_seconds=1, **STEADY) < 0.3


def test_a_dropped_press_comes_late():
    assert rate(Gate(3), trials=100, **STEADY | {"drop_rate": 0.5}) == pytest.approx(0.5, abs=0.15)


def test_presses_are_rate_limited():
    class Masher(Gate):
        def step(self, state, move, dice):
            tick, presses = state[0] + 1, state[1] + (move == "press")
            return tick, presses, "cleared" if tick == 90 else None

        def score(self, state):
            return state[1] - self.hertz

    scores = play(Masher(taps=True), trials=3, inputs_a_second=3, **STEADY).metrics["score"]
    assert all(6 <= score <= 9 for score in scores)


def test_a_game_may_blur_what_is_seen():
    class Foggy(Gate):
        def blur(self, state, error, dice):
            return state[0], state[1] + round(dice.gauss(0, 100 * error)), None

    assert rate(Foggy(), trials=20, position_error=0, **STEADY) == 1
    assert rate(Foggy(), trials=20, position_error=0.1, **STEADY) < 0.6


@pytest.mark.parametrize("game", [Ambush, HiddenGate, Narrow])
def test_a_trial_is_the_same_alone_in_a_group_and_played_a_step_at_a_time(game):
    class Stepping(CheckablePythonSimulator):
        def hold(self, holds):
            return hold_by_steps(self, holds)

    def trials(simulator, seeds, at_once):
        rules = game()
        seconds = rules.describe()["tick_seconds"]
        opened = simulator(rules, Deal(level=1))
        return RealTimeBot(opened, seconds, trials_at_once=at_once).play(
            "median", seeds, record=True
        )

    alone = trials(CheckablePythonSimulator, [2, 1], 1)
    assert trials(Stepping, [1, 2], 2) == alone[::-1]
    assert all(len(trial.line) == trial.moves + 1 for trial in alone)


def test_a_long_run_does_not_keep_its_states(monkeypatch):
    monkeypatch.setattr(player, "LEAST_TICKS_REMEMBERED", 500)
    held = []

    class Measured(CheckablePythonSimulator):
        def forget(self):
            held.append(len(getattr(self, "_states", ())))
            super().forget()

    bot = RealTimeBot(Measured(Platformer(), Deal(level=1)), Platformer.tick_seconds)
    assert bot.play("perfect", [1])[0].outcome == "cleared"
    assert max(held) < sum(held) / 1.5


class Way(enum.Enum):
    LEFT = 1
    NONE = 2


class Keys(NamedTuple):
    left: bool
    throttle: float


@pytest.mark.parametrize(
    "moves",
    [
        ["left", None],
        ["jump", ""],
        [True, False],
        [-1, 1, 0],
        [(1, 0), (0, 1), (0, 0)],
        [0, 1, "no input"],
        ["flap", "fall"],
        ["run", "Stand"],
        [*Way],
        [Keys(True, 0), Keys(False, 0.5), Keys(False, 0.0)],
        [{"x": 1}, {"x": 0}],
        [frozenset("a"), frozenset()],
    ],
)
def test_no_input_is_known_by_its_name(moves):
    assert guess_no_input([name_of(move) for move in moves]) == name_of(moves[-1])


def test_the_game_may_name_no_input_and_is_told_of_a_wrong_name():
    assert play(Gate(no_input="press"), "idle", 1).metrics["moves"] == [1]
    with pytest.raises(GameError, match="Did you mean `wait`"):
        play(Gate(no_input="wiat"))


@pytest.mark.parametrize("seconds", [60, 1 // 60, -1])
def test_a_tick_that_no_game_has_is_refused(seconds):
    with pytest.raises(GameError, match=rf"is {seconds}, but .* that is 1\.0 / 60"):
        PythonRules(Gate(tick_seconds=seconds))


@pytest.mark.parametrize(("key", "value"), [("no_input", "wait"), ("taps", True)])
def test_a_game_of_timing_that_gives_no_tick_is_not_played_in_turns(key, value):
    with pytest.raises(GameError, match=f"has `{key}`.* no `tick_seconds`"):
        PythonRules(Gate(tick_seconds=None, **{key: value}))


def test_a_move_limit_counts_ticks():
    class Short(Gate):
        def move_limit(self, deal):
            return 10

    trials = play(Short(), trials=1)
    assert (trials.causes, trials.seconds) == (["out of time"], [0.333])


def test_a_clumsy_player_presses_blindly_and_its_events_are_recorded():
    class Named(Gate):
        def events(self, state):
            return ["through"] * (state[2] == "cleared")

    class Scored(Gate):
        def score(self, state):
            return int(state[2] == "cleared")

    for rules, name in (Named(90), "through"), (Scored(90), "score"):
        trials = play(rules, "clumsy", 5, record=True)
        for [event], seconds in zip(trials.events, trials.seconds, strict=True):
            assert (event.name, event.seconds) == (name, seconds)
            assert 1.5 <= seconds <= 2.6


class Walk(Gate):
    """Walk to 100, past a wall at 30 that goes at tick `window`. A state is (tick, x, ending)."""

    def start(self, deal, dice):
        return 0, 20, None

    def moves(self, state):
        return -1, 0, 1

    def step(self, state, move, dice):
        x = max(min(state[1] + move, 30 if state[0] < self.window else 100), 0)
        return state[0] + 1, x, "cleared" if x == 100 else None

    def progress(self, state):
        return state[1] / 100


def test_a_player_who_is_walled_in_is_stuck_but_one_who_waits_for_a_door_is_not():
    walled = play(Walk(10**6, hertz=10), trials=2)
    assert walled.outcomes == ["stuck"] * 2
    assert max(walled.seconds) < 20
    assert rate(Walk(120, hertz=10), trials=2) == 1
