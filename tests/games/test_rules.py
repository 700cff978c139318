"""Small synthetic games that give only their rules, through the commands that users run."""

import json
from pathlib import Path

import pytest

from calibrate.api import GameError, InputError, Project, check, sweep, verify
from calibrate.games import Play
from calibrate.games.rules import PythonRules
from tests.support.command_line import call_calibrate
from tests.support.toy_project import ALONE, BANDS

# Walk from 0 to the goal by +1, +3 or -1. Passing it loses.
STAIRS = """
import random
from dataclasses import dataclass


class Stairs:
    def describe(self):
        lever = {"name": "moves", "min": 2, "max": 20, "step": 1, "default": 8}
        return {"levels": [{"level": n, "lever": lever} for n in (1, 2)]}

    def start(self, deal, dice):
        return (0, 10 + deal.level)

    def moves(self, state):
        return [1, 3, -1] if state[0] else [1, 3]

    def step(self, state, move, dice):
        return (state[0] + move, *state[1:])

    def outcome(self, state):
        return "cleared" if state[0] == state[1] else "died" if state[0] > state[1] else None

    def move_limit(self, deal):
        return deal.knobs["moves"]

    def score(self, state):
        return 10 * state[0]


class Game(Stairs):
"""
IN_PLACE = """
    def start(self, deal, dice):
        return [0, 10 + deal.level]

    def step(self, state, move, dice):
        state[0] += move
        return state
"""
SECRET = """
    def start(self, deal, dice):
        return (0, 10 + deal.level, dice.randrange(1000))

    def imagine(self, state, dice):
        return (*state[:2], dice.randrange(1000))
"""
FAULTS = {
    "`step` changes the state that it is given": IN_PLACE,
    "`step` gives different states": """
    def step(self, state, move, dice):
        return (state[0] + move, state[1], random.random())
""",
    "`start` gives different states": """
    def start(self, deal, dice):
        return (0, 11, random.random())
""",
    "`imagine` changes what the player can see: `show`": SECRET
    + """
    def show(self, state):
        return str(state)
""",
    "`imagine` changes what the player can see: `score`": SECRET
    + """
    def imagine(self, state, dice):
        return (state[0] + 1 if 0 < state[0] < 9 else state[0], state[1], 0)
""",
}


def project_of(folder, methods="    pass"):
    (folder / "curves").mkdir(exist_ok=True)
    (folder / "curves/bands.toml").write_text(BANDS)
    (folder / "calibrate.toml").write_text('[game]\npython = "game:Game"\n')
    (folder / "game.py").write_text(STAIRS + methods)
    return Project.find(folder)


def rules_of(methods="    pass"):
    module = {}
    exec(STAIRS + methods, module)
    return PythonRules(module["Game"]())


def play(game, profile="median", moves=6, **request):
    seeds = tuple(range(1, 41))
    return game.play(Play(level=1, knobs={"moves": moves}, profile=profile, seeds=seeds, **request))


@pytest.mark.parametrize("problem", FAULTS)
def test_check_names_a_broken_promise_and_nothing_is_measured(tmp_path, problem):
    project = project_of(tmp_path, FAULTS[problem])
    result = check(project, levels="1", workers=ALONE)
    [found] = result["rules"].findings
    assert found.problem.startswith(problem)
    assert not result.passed
    assert not result.failures
    with pytest.raises(GameError, match=problem):
        play(rules_of(FAULTS[problem]))


def test_a_board_that_is_copied_plays_as_an_immutable_one():
    mutable = rules_of(IN_PLACE + "\n    copy = staticmethod(list)")
    assert play(mutable) == play(rules_of())


def test_a_copy_that_shares_a_nested_list_is_caught():
    shallow = """
    def start(self, deal, dice):
        return [0, 11, []]

    def step(self, state, move, dice):
        state[0] += move
        state[2].append(move)
        return state

    copy = staticmethod(list)
"""
    with pytest.raises(GameError, match="`step` changes the state"):
        play(rules_of(shallow))


def test_rules_that_keep_the_deal_in_themselves_survive_a_change_of_deal():
    keeps = """
    def start(self, deal, dice):
        self.goal = 10 + deal.level
        return (0,)

    def outcome(self, state):
        return super().outcome((state[0], self.goal))

    def step(self, state, move, dice):
        return (state[0] + move + (dice.random() < 0.3),)
"""
    used = rules_of(keeps)
    play(used, "novice")
    used.play(Play(level=2, knobs={"moves": 6}, profile="median", seeds=(1,)))
    assert play(used) == play(rules_of(keeps))


def test_each_trial_reports_its_moves_and_score():
    trials = play(rules_of(), "perfect")
    assert trials.metrics == {"moves": [5] * 40, "score": [110] * 40}


def test_the_game_may_set_a_profiles_limits_or_add_a_profile():
    own = """
    def describe(self):
        limits = {"median": {"misjudgement": 9}, "casual": {"misjudgement": 9}}
        return super().describe() | {"profile_parameters": limits}
"""
    wanted = play(rules_of(), parameters={"misjudgement": 9})
    assert play(rules_of(own)) == play(rules_of(own), "casual") == wanted != play(rules_of())
    with pytest.raises(GameError, match="Did you mean `misjudgement`"):
        rules_of(own.replace("misjudgement", "misjudgment"))


def test_new_limits_for_the_bot_change_a_fingerprint_that_the_game_gives(tmp_path):
    described = """
    def describe(self):
        limits = {"median": {"patience": PATIENCE}}
        level = super().describe()["levels"][0] | {"fingerprint": "same"}
        return {"levels": [level], "profile_parameters": limits}
"""
    projects = (project_of(tmp_path, described.replace("PATIENCE", one)) for one in ("50", "60"))
    assert (
        len({verify(one, trials=1, workers=ALONE).levels[0].fingerprint for one in projects}) == 2
    )


def test_only_a_proved_loss_counts_against_a_level(tmp_path):
    short = "    def move_limit(self, deal):\n        return 4 if deal.level == 1 else 9"
    result = check(project_of(tmp_path, short), workers=ALONE)["clearable"]
    assert [found.level for found in result.findings] == [1]
    assert "not tuned yet" in result.findings[0].likely_cause
    assert [row[0] for row in result.figures[0].rows] == ["won", "proved to have no solution"]

    unlucky = """
    def step(self, state, move, dice):
        return (state[1] + (dice.random() > 0.001), state[1])
"""
    result = check(project_of(tmp_path, unlucky), levels="1", workers=ALONE)["clearable"]
    assert not result.findings
    assert result.figures[0].rows[0][0].startswith("unknown")


def test_where_only_peeking_can_win_every_profile_wins_by_chance(tmp_path):
    doors = """
    def start(self, deal, dice):
        return (None, dice.randrange(4))

    def moves(self, state):
        return range(4)

    def step(self, state, door, dice):
        return (door, state[1])

    def imagine(self, state, dice):
        return (state[0], dice.randrange(4))

    def outcome(self, state):
        return None if state[0] is None else "cleared" if state[0] == state[1] else "died"

    score = None
"""
    project = project_of(tmp_path, doors)
    for profile in ("novice", "median", "expert", "perfect"):
        result = sweep(project, 1, low=8, high=8, trials=600, profile=profile, workers=ALONE)
        assert result.points[0].rate == pytest.approx(0.25, abs=0.06)


def test_verify_reports_the_metrics_and_calls_the_time_an_estimate(tmp_path):
    project_of(tmp_path)
    printed = call_calibrate(tmp_path, "verify", "--trials", 30, "-j", 1).stdout
    assert "moves  score  seconds (an estimate)" in printed
    request = {"op": "play", "level": 1, "knobs": {"moves": 5}, "profile": "perfect", "seeds": [1]}
    reply = json.loads(call_calibrate(tmp_path, "send", json.dumps(request)).stdout)
    assert reply["metrics"] == {"moves": [5], "score": [110]}


def test_an_object_that_is_no_game_is_told_what_it_lacks(tmp_path):
    project = project_of(tmp_path)
    Path(tmp_path / "game.py").write_text("class Game:\n    describe = start = moves = print")
    with pytest.raises(InputError, match="it has no `step`, `outcome`"):
        verify(project, workers=ALONE)


# A key lies at the far end of a corridor, where no short random walk comes.
CORRIDOR = """
    def start(self, deal, dice):
        return {"at": 0, "keys": [40]}

    def moves(self, state):
        return [1, -1] if 0 < state["at"] < 40 else [-1] if state["at"] else [1]

    def step(self, state, move, dice):
        state = state | {"at": state["at"] + move}
        if state["at"] in state["keys"]:
            PICK_UP
        return state

    def outcome(self, state):
        return "cleared" if state["at"] == 38 and not state["keys"] else None

    score = move_limit = None
"""


@pytest.mark.parametrize(
    ("pick_up", "problem"),
    [
        ("state['keys'].clear()", "`step` changes the state"),
        ("state |= {'keys': [], 'noise': random.random()}", "`step` gives different states"),
    ],
)
def test_a_fault_on_a_rare_move_is_found_on_the_winning_line(tmp_path, pick_up, problem):
    project = project_of(tmp_path, CORRIDOR.replace("PICK_UP", pick_up))
    [found] = check(project, levels="1", workers=ALONE)["rules"].findings
    assert found.problem.startswith(problem)


def test_a_rare_change_in_place_gives_no_clear_rate():
    with pytest.raises(GameError, match="`step` changes the state"):
        play(rules_of(CORRIDOR.replace("PICK_UP", "state['keys'].clear()")))


def test_a_limit_that_start_works_out_is_this_deals():
    kept = """
    def start(self, deal, dice):
        self.limit = deal.knobs["moves"]
        return super().start(deal, dice)

    def move_limit(self, deal):
        return self.limit
"""
    game = rules_of(kept)
    assert [play(game, "perfect", moves).clears for moves in (9, 4, 5)] == [40, 0, 40]


def test_a_frozen_state_may_hold_a_plain_object():
    boxed = """
    class Box:
        goal = 11

    def start(self, deal, dice):
        return (0, 11, self.Box())

    def step(self, state, move, dice):
        return (state[0] + move, 11, self.Box())
"""
    assert play(rules_of(boxed)) == play(rules_of())


def test_a_key_that_leaves_out_a_secret_is_refused():
    with pytest.raises(GameError, match="Put all that is hidden into `key`"):
        play(rules_of(SECRET + "\n    def key(self, state):\n        return state[:2]"))


def test_a_slip_in_a_methods_name_or_arguments_is_named(caplog):
    rules_of("    def imagin(self, state, dice): ...")
    assert "`imagin`, which is ignored. Did you mean `imagine`?" in caplog.text
    with pytest.raises(GameError, match=r"Write `def step\(self, state, move, dice\)`"):
        rules_of("    def step(self, state, move): ...")
    with pytest.raises(GameError, match=r"Write `def move_limit\(self, deal\)`"):
        rules_of("    move_limit = 3")


@pytest.mark.parametrize("roll", ["dice.random() < 0.6", "dice.gauss(0, 1) > -0.2533"])
def test_a_good_player_takes_the_better_bet(roll):
    bet = f"""
    def moves(self, state):
        return [True, False]

    def step(self, state, move, dice):
        return (state[1] + (({roll}) != move), state[1])

    score = None
"""
    request = Play(level=1, knobs={"moves": 1}, profile="expert", seeds=range(1, 1001))
    assert rules_of(bet).play(request).clears == pytest.approx(600, abs=45)
