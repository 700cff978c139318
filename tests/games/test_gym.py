"""The human model around a policy, seen from inside a synthetic environment."""

from itertools import pairwise
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from calibrate.errors import InputError
from calibrate.games import Play
from calibrate.games.gym import GymGame

PROFILES = Path(__file__).parents[2] / "curves" / "profiles.toml"


class Clock(gymnasium.Env):
    """Shows the number of the step, and logs what is done to it."""

    def __init__(self, log, length):
        self.log, self.length = log, length

    def reset(self, seed=None, options=None):
        self.log["deal"], self.log["actions"] = seed, []
        return np.zeros(1), {}

    def step(self, action):
        self.log["actions"].append(action)
        step = len(self.log["actions"])
        return np.array([step]), action, step == self.length, False, {}


def watch(policy, profile="perfect", salt=0, seed=1, length=6000, parameters=None, **options):
    """One trial at 100 steps a second: its outcome, and what the policy saw and the world got."""
    log = {"seen": []}
    game = GymGame(
        name="clock",
        environment=Clock,
        levels=1,
        curve=lambda level: {"length": length},
        arguments=lambda curve, intensity: {"log": log, **curve},
        policy=lambda view: log["seen"].append(view[0]) or policy(view[0]),
        cleared=lambda curve, step: step.total_reward >= 10_000,
        steps_a_second=100,
        profiles_path=PROFILES,
        **options,
    )
    request = Play(level=1, salt=salt, profile=profile, seeds=(seed,), parameters=parameters or {})
    return log | {"outcome": game.play(request).outcomes[0]}


def presses(log):
    return [step for step, action in enumerate(log["actions"]) if action]


def test_the_policy_sees_the_past_unless_it_can_foresee():
    late = {"reaction_seconds": 0.45}
    assert watch(lambda _: 0, parameters=late)["seen"][100] == 55
    foresee = lambda old, now, lag_seconds: old + 100 * lag_seconds  # noqa: E731
    assert watch(lambda _: 0, parameters=late, foresee=foresee)["seen"][100] == pytest.approx(100)


def test_noise_has_its_size_and_drifts():
    seen = watch(lambda _: 0, parameters={"position_error": 0.1, "error_seconds": 0.2}, noise=50)
    errors = np.array(seen["seen"]) - np.arange(6000)
    assert errors.std() == pytest.approx(5, rel=0.2)
    assert np.diff(errors).std() < errors.std() / 2


def test_inputs_are_dropped_repeated_and_rate_limited():
    log = watch(lambda _: 1, parameters={"drop_rate": 0.25, "inputs_a_second": 10}, taps=True)
    gaps = np.array([later - earlier for earlier, later in pairwise(presses(log))])
    assert {*gaps} <= {10 + 15 * drops for drops in range(9)}
    assert (gaps > 10).mean() == pytest.approx(0.25, abs=0.06)


def test_an_action_is_held_unless_the_game_takes_taps():
    assert presses(watch(lambda now: int(50 <= now < 60))) == list(range(50, 60))
    assert presses(watch(lambda now: int(50 <= now < 60), taps=True)) == [50, 55, 60]


def test_the_salt_deals_the_level_and_the_seed_only_the_player():
    def trial(**request):
        return watch(lambda _: 1, profile="median", length=300, taps=True, **request)

    assert trial() == trial()
    assert trial(seed=2)["deal"] == trial()["deal"] != trial(salt=1)["deal"]
    assert trial(seed=2)["actions"] != trial()["actions"]


def test_the_three_endings():
    assert watch(lambda _: 10)["outcome"] == "cleared"
    assert watch(lambda _: 10, profile="idle")["outcome"] == "died"
    assert watch(lambda _: 0, limit_seconds=1)["outcome"] == "stalled"
    assert watch(lambda _: 0, move_limit=7)["actions"] == [0] * 7


class Mixed(gymnasium.Env):
    """Succeeds on a coin's toss, and shows one of every kind of thing."""

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        codes = np.array([0, 255], dtype=np.uint8)
        layout = int(self.np_random.integers(1000))
        return {"at": np.zeros(2), "codes": codes, "rest": ("go", True, 1.0), "layout": layout}, {}

    def step(self, action):
        return {}, 0, True, False, {"is_success": self.np_random.random() < 0.5}


def play_mixed(**options):
    seen = []
    game = GymGame(environment=Mixed, levels=1, policy=lambda view: seen.append(view), **options)
    return game.play(Play(level=1, profile="median", seeds=range(1, 41))), seen


def test_only_the_numbers_of_a_mixed_observation_are_misjudged():
    _, [view, *_] = play_mixed()
    assert view["at"].all()
    assert (view["codes"].dtype, view["codes"].tolist()) == (np.uint8, [0, 255])
    assert view["rest"][:2] == ("go", True)
    assert view["rest"][2] != 1
    _, [view, *_] = play_mixed(noise={"rest": 1})
    assert not view["at"].any()


def test_chance_varies_only_where_asked_and_the_layout_never_does():
    assert play_mixed()[0].clears in (0, 40)
    trials, seen = play_mixed(chance_varies=True)
    assert 10 <= trials.clears <= 30
    assert len({view["layout"] for view in seen}) == 1


def test_only_the_usual_profiles_file_may_be_missing(tmp_path, monkeypatch):
    def described(**options):
        return GymGame(environment=Mixed, levels=1, policy=lambda _: 0, **options).describe()

    monkeypatch.chdir(tmp_path)
    assert described().profiles == described(profiles_path=PROFILES).profiles
    assert described().profile_parameters == described(profiles_path=PROFILES).profile_parameters
    with pytest.raises(InputError, match="typo"):
        described(profiles_path=Path("typo.toml"))
