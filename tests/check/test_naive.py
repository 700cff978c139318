"""Naive players, on a synthetic lock whose code is known."""

import pytest

from calibrate.api import Project, check
from calibrate.bots import PythonSimulator
from calibrate.check.naive import STRATEGIES, NaivePlayers
from calibrate.games import Deal
from tests.support.toy_project import ALONE, BANDS

LOCK = """
class Lock:
    def __init__(self, *codes):
        self.codes = codes

    def describe(self):
        return {"levels": [{"level": n, "fixed": True} for n in range(len(self.codes))]}

    def start(self, deal, dice):
        return self.codes[deal.level]

    def moves(self, code):
        return ["a", "b", "c"]

    def step(self, code, move, dice):
        return code[1:] if move == code[0] else "!"

    def outcome(self, code):
        return {"": "cleared", "!": "died"}.get(code)


game = Lock("cccccc", "cbbaca", "abcabc")
"""


@pytest.mark.parametrize(
    ("code", "tick_seconds", "loops"),
    [("bbbbbbbbbbbb", None, ["b"]), ("cacacacaca", None, ["ca"]), ("bbaabbaabbaa", 0.1, ["ba"])],
)
def test_only_the_right_loop_opens_a_lock(code, tick_seconds, loops):
    module = {}
    exec(LOCK, module)
    players = NaivePlayers(PythonSimulator(module["Lock"](code), Deal(level=0)), tick_seconds)
    clears = players.clears([*players.of("repeated"), *players.of("random")], 5)
    assert ["".join(one.loop) for one in clears if clears[one] == 5] == loops
    greedy = players.clears(players.of("greedy"), 5)
    assert [*greedy.values()] == ([] if tick_seconds else [5])


@pytest.mark.slow
def test_starts_that_cannot_be_won_are_found_among_ordinary_losses(tmp_path):
    jammed = """
class Jammed(Lock):
    def start(self, deal, dice):
        return "z" if dice.random() < 0.15 else "".join(dice.choices("abc", k=4))

    def move_limit(self, deal):
        return 5

    def step(self, code, move, dice):
        return code[1:] if move == code[0] else code + "a" * (len(code) < 9)
game = Jammed("")
"""
    (tmp_path / "curves").mkdir()
    (tmp_path / "curves" / "bands.toml").write_text(BANDS)
    (tmp_path / "jammed.py").write_text(LOCK + jammed)
    (tmp_path / "calibrate.toml").write_text('[game]\npython = "jammed:game"')
    [warning] = check(Project.find(tmp_path), workers=ALONE)["fair"].warnings
    assert "lost whoever plays" in warning.problem


def test_a_game_that_gives_its_rules_is_played_naively_unasked(tmp_path):
    (tmp_path / "curves").mkdir()
    (tmp_path / "curves" / "bands.toml").write_text(BANDS)
    (tmp_path / "lock.py").write_text(LOCK)
    rule = f'[[check.must_lose]]\nprofile = "{STRATEGIES[-1]}"\nlevels = "1-2"\n'
    (tmp_path / "calibrate.toml").write_text(f'[game]\npython = "lock:game"\n{rule}')
    result = check(Project.find(tmp_path), workers=ALONE)["must_lose"]
    assert [one.level for one in result.findings] == [2]
    assert [one.problem for one in result.warnings] == 3 * [
        "it is won by always taking the move that looks best"
    ]
