"""The built-in bot on Gymnasium environments. Those that are defined here are synthetic."""

import random
import threading
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils import EzPickle
from gymnasium.wrappers import RecordEpisodeStatistics, TimeLimit

from calibrate.bots import RulesBot
from calibrate.errors import GameError
from calibrate.games import Deal, Play
from calibrate.games.gym import GymGame
from calibrate.games.rules import find_faults

LEFT, RIGHT, WAIT = range(3)


class Corridor(gymnasium.Env):
    """Walk to the right end. The observation is always 0, so it tells no two states apart."""

    action_space, observation_space = spaces.Discrete(3), spaces.Discrete(1)

    def __init__(self, length=4, most_steps=30):
        self.length, self.most_steps = length, most_steps

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        self.walk((-1, 1, 0)[action])
        won = self.place == self.length
        reward = 1 - 0.5 * self.steps / self.most_steps if won else 0
        return 0, reward, won, self.steps >= self.most_steps, {}

    def walk(self, by):
        self.place = max(self.place + by, 0)


class Coins(gymnasium.Env):
    """Call three tosses. Only a look at the generator does better than one in eight."""

    action_space, observation_space = spaces.Discrete(2), spaces.Discrete(4)

    def __init__(self, generator=None):
        self.generator = generator

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.called, self.own = 0, [self.generator(seed) if self.generator else self.np_random]
        return 0, {}

    def step(self, action):
        right = action == self.toss()
        self.called += right
        return self.called, float(right), not right or self.called == 3, False, {}

    def toss(self):
        return int(self.own[0].random() < 0.5)


class Locked:
    """Makes an environment impossible to pickle."""

    def reset(self, seed=None, options=None):
        self.lock = threading.Lock()
        return super().reset(seed=seed)


class LockedCoins(Locked, Coins):
    pass


def game_of(environment, **options):
    return GymGame(environment=environment, **{"levels": 1} | options)


def solve(environment, **options):
    return RulesBot(game_of(environment, **options).simulator(Deal(level=1))).solve()


def play(game, count, profile="perfect", **deal):
    return game.play(Play(**{"level": 1} | deal, profile=profile, seeds=range(1, count + 1)))


@pytest.mark.parametrize("wrap", [lambda env: env, RecordEpisodeStatistics])
def test_step_counters_split_no_state_and_equal_observations_merge_none(wrap):
    solution = solve(lambda: wrap(TimeLimit(Corridor(), 20)))
    assert (solution.verdict, solution.shortest, solution.states) == ("solved", 4, 5)


@pytest.mark.parametrize("limit", [3, 4])
def test_each_kind_of_limit_ends_a_run_on_the_same_step(limit):
    games = [
        (game_of(lambda: TimeLimit(Corridor(), limit)), {}),
        (game_of(partial(Corridor, most_steps=limit)), {}),
        (game_of(partial(Corridor, most_steps=limit), history_matters=True), {}),
        (game_of(Corridor, move_limit=limit), {}),
        (game_of(Corridor, move_limit=(1, 9)), {"knobs": {"moves": limit}}),
    ]
    assert [play(game, 1, **deal).clears for game, deal in games] == [limit == 4] * 5


def test_a_counter_that_play_reads_stays_in_the_state():
    class Gates(Corridor):
        def walk(self, by):
            super().walk(by if self.steps % 3 == 0 else 0)

    assert solve(Gates).shortest == solve(Gates, key=lambda env: env.place).shortest == 12


def test_a_counter_that_is_read_far_from_the_start_is_named_and_never_ignored():
    class FarGate(Corridor):
        def walk(self, by):
            super().walk(0 if self.place == 11 and self.steps < 20 else by)

    with pytest.raises(GameError, match=r"`steps`.*history_matters=True"):
        solve(partial(FarGate, 12))
    assert solve(partial(FarGate, 12), history_matters=True).shortest == 20


@pytest.mark.parametrize(
    "cleared",
    [lambda _, step: step.seconds >= 0.5, lambda _, step: step.total_reward <= -5],
    ids=["seconds", "total_reward"],
)
def test_cleared_may_read_the_time_and_the_total_reward(cleared):
    class Toll(Corridor):
        def step(self, action):
            return 0, -1, False, False, {}

    assert solve(Toll, cleared=cleared, steps_a_second=10).shortest == 5


def test_surviving_to_the_limit_can_be_the_win():
    class Survive(Corridor):
        def step(self, action):
            *first, truncated, _ = super().step(WAIT)
            return *first, truncated, {"is_success": truncated}

    assert solve(partial(Survive, most_steps=15)).shortest == 15


def test_is_success_outranks_the_reward():
    class Hollow(Corridor):
        def step(self, action):
            return *super().step(action)[:4], {"is_success": False}

    assert solve(Hollow).verdict == "unsolvable"


class Pickled(Corridor, EzPickle):
    def __init__(self):
        Corridor.__init__(self)
        EzPickle.__init__(self)


class Outer(gymnasium.Env):
    """Every copy of the environment inside starts over, and raises nothing."""

    action_space = spaces.Discrete(3)

    class Inner(EzPickle):
        def __init__(self):
            EzPickle.__init__(self)
            self.place = 0

    def reset(self, seed=None, options=None):
        self.inner = self.Inner()
        return 0, {}

    def step(self, action):
        self.inner.place += action == RIGHT
        return self.inner.place, 1, self.inner.place == 4, False, {}


class LockedCorridor(Locked, Corridor):
    pass


class Tabled(Corridor):
    """Keeps its place in a large table, and changes it only through another name for a row."""

    def reset(self, seed=None, options=None):
        self.table = [[0] * 20 for _ in range(20)]
        self.row = self.table[3]
        return super().reset(seed=seed)

    def walk(self, by):
        self.row[0] = max(self.row[0] + by, 0)
        self.place = self.table[3][0]


class ChangesItsTable(Corridor):
    def reset(self, seed=None, options=None):
        self.table = [0] * 400
        return super().reset(seed=seed)

    def walk(self, by):
        self.place = self.table[7] = max(self.table[7] + by, 0)


@pytest.mark.parametrize("environment", [Pickled, Tabled, ChangesItsTable, Outer, LockedCorridor])
def test_an_environment_that_is_hard_to_copy_is_still_played_truly(environment):
    solution = solve(environment)
    assert (solution.verdict, solution.shortest) == ("solved", 4)
    assert solution.states == 5 or environment in (Outer, LockedCorridor)


@pytest.mark.parametrize(
    "environment",
    [Coins, partial(Coins, random.Random), partial(Coins, np.random.RandomState), LockedCoins],
    ids=["np_random", "Random", "RandomState", "replayed"],
)
def test_chance_that_varies_is_never_foreseen(environment):
    assert 1 <= play(game_of(environment, chance_varies=True), 60).clears <= 16


def test_chance_that_the_level_fixes_is_the_same_in_every_trial_and_never_foreseen():
    simulator = game_of(Coins).simulator(Deal(level=1))
    [start] = simulator.start([1])
    assert len(set(simulator.step([(start.state, 0, seed) for seed in range(1, 20)]))) == 1
    assert not find_faults(simulator, 4, 6)
    game = game_of(Coins)
    assert sum(play(game, 1, "expert", salt=salt).clears for salt in range(12)) <= 5


def test_a_generator_that_decides_nothing_leaves_the_game_solvable():
    lake = {"is_slippery": False, "desc": ["SF", "HG"]}
    assert solve("FrozenLake-v1", curve=lambda level: lake).shortest == 2


@pytest.mark.parametrize("always_draws", [False, True])
def test_chance_far_from_the_start_does_not_vary_unasked(always_draws):
    class FarSlip(Corridor):
        def walk(self, by):
            if always_draws:
                self.np_random.random()
            super().walk(0 if self.place == 11 and self.np_random.random() < 0.5 else by)

    with pytest.raises(GameError, match="chance_varies=True"):
        solve(partial(FarSlip, 12))


def test_imagine_keeps_a_secret_from_the_bot():
    class Dealt(Coins):
        def reset(self, seed=None, options=None):
            self.coins = random.Random(seed).choices((0, 1), k=3)
            return super().reset(seed=seed)

        def toss(self):
            return self.coins[self.called]

    def imagine(env, dice):
        env.coins = dice.choices((0, 1), k=3)

    hidden = game_of(Dealt, imagine=imagine)
    assert play(game_of(Dealt), 40).clears == 40
    assert play(hidden, 40).clears <= 12
    assert not find_faults(hidden.simulator(Deal(level=1)), 4, 6)


@pytest.mark.parametrize(
    ("toss", "reason"),
    [(lambda: random.getrandbits(1), "global"), (partial(random.Random().getrandbits, 1), "same")],
)
def test_chance_from_elsewhere_is_refused(toss, reason):
    class Loose(Corridor):
        def step(self, action):
            return toss(), *super().step(action)[1:]

    with pytest.raises(GameError, match=reason):
        solve(Loose)


def acting_in(space):
    class Keypad(Corridor):
        action_space = space

        def step(self, action):
            assert action in space
            return super().step(RIGHT if np.all(action == 1) else WAIT)

    return Keypad


@pytest.mark.parametrize(
    "space", [spaces.Discrete(3, start=-1), spaces.MultiBinary(2), spaces.MultiDiscrete([2, 3])]
)
def test_each_kind_of_discrete_action_is_listed(space):
    assert solve(acting_in(space)).shortest == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"environment": "Pendulum-v1"}, "continuous.*`actions`.*`policy`"),
        ({"environment": acting_in(spaces.MultiBinary(40))}, "combinations"),
        ({"environment": "NotImported-v0"}, "another package"),
        ({"actions": [0, 7]}, "has 7"),
        ({"actions": []}, "empty"),
        ({"move_limit": (9, 3)}, "move_limit"),
        ({"policy": lambda view: 0, "progress": lambda env: 0}, "`progress` is for the built-in"),
    ],
)
def test_what_cannot_be_played_is_refused_at_once(options, message):
    with pytest.raises(GameError, match=message):
        game_of(**{"environment": Corridor} | options).describe()


def test_arguments_may_ask_for_the_seed_of_the_layout():
    seeds = []
    game = game_of(Corridor, arguments=lambda curve, intensity, seed: seeds.append(seed) or {})
    for salt in (0, 0, 1):
        game.simulator(Deal(level=1, salt=salt))
    assert seeds[0] == seeds[1] != seeds[2]


def test_a_minigrid_solution_wins_in_the_real_environment():
    pytest.importorskip("minigrid")
    actions = {"left": 0, "right": 1, "forward": 2, "pick up": 3, "open": 5}
    game = game_of("minigrid:MiniGrid-DoorKey-5x5-v0", actions=actions)
    solution = RulesBot(game.simulator(Deal(level=1, salt=2))).solve()
    assert "KY" in solution.line[0].picture
    assert solution.states < 100
    environment, _ = game.start_level(1, salt=2)
    rewards = [environment.step(actions[turn.name])[1] for turn in solution.line[1:]]
    assert rewards[-1] > 0 == sum(rewards[:-1])
