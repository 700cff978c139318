"""Stars are set on the synthetic `Racing`, whose true shares are known, and move no setting."""

import json
import sys
from statistics import fmean

import pytest

from calibrate.api import Budget, InputError, Project, export, import_levels, tune, verify
from calibrate.cli.star_summary import stars_earned
from calibrate.cli.tune_summary import summarise
from calibrate.export.signatures import SIGNED_TRIALS
from tests.support.toy_project import ALONE, BANDS

pytestmark = pytest.mark.slow

GAME = """
import json, random, sys

def describe(_):
    own = {2: {"fixed": True}, 3: {"verb": "boss"}}
    numbers = range(1, LEVELS + 1)
    levels = [{"level": n, "fingerprint": VERSION, **own.get(n, {})} for n in numbers]
    return {"protocol": 1, "levels": levels}

def play(request):
    level, dice = request["level"], [random.Random(seed) for seed in request["seeds"]]
    rate, draws = RATES.get(level, 0.5) / request["intensity"] ** 2, [die.random() for die in dice]
    metrics = {
        "score": [round(1000 * level * draw**2) for draw in draws],
        "moves": [20 - int(5 * draw) for draw in draws],
        "lives": [3] * len(draws),
    }
    outcomes = ["cleared" if die.random() < rate else "died" for die in dice]
    return {"outcomes": outcomes, "metrics": metrics}

for request in map(json.loads, sys.stdin):
    print(json.dumps({"id": request["id"], **globals()[request["op"]](request)}), flush=True)
"""
SCORE = '[stars]\nmetric = "score"\n'


class Racing:
    def __init__(self, root):
        self.root, self.table_path = root, root / "generated_tables" / "levels.json"
        (root / "curves").mkdir()
        (root / "curves" / "bands.toml").write_text(BANDS)
        self.build()
        self.configure(SCORE)

    def build(self, levels=3, version="1", rates=None):
        head = f"LEVELS, VERSION, RATES = {levels}, {version!r}, {rates or {}}"
        (self.root / "racing.py").write_text(head + GAME)

    def configure(self, text):
        game = f"[game]\ncommand = {json.dumps([sys.executable, '-S', 'racing.py'])}\n"
        (self.root / "calibrate.toml").write_text(game + text)

    @property
    def project(self):
        return Project.find(self.root)

    def tune(self, config=None, **options):
        if config is not None:
            self.configure(config)
        return tune(self.project, workers=ALONE, **options)

    def adopt(self, text):
        (self.root / "live.csv").write_text(text)
        return import_levels(self.project, self.root / "live.csv")

    def column(self, key):
        return [getattr(row, key) for row in self.project.table().levels]

    def stale(self, **options):
        return export(self.project, check=True, **options).table.stale


@pytest.fixture
def racing(tmp_path):
    return Racing(tmp_path)


def test_the_true_shares_are_near_those_asked_for_at_a_cost_that_follows_the_rate(racing):
    racing.build(levels=40, rates={n: 0.8 - n / 100 for n in range(1, 41)})
    result = racing.tune(f'{SCORE}[ledger]\nlocked = "1-40"')
    errors = [
        abs(1 - (threshold / 1000 / level) ** 0.5 - share)
        for level, stars in enumerate(racing.column("stars"), 1)
        for threshold, share in zip(stars, (0.6, 0.25), strict=True)
    ]
    assert fmean(errors) < 0.04
    assert 240 < result.trials_played / 40 - SIGNED_TRIALS < 290


def test_a_second_tune_plays_no_star_and_changes_no_byte(racing):
    first = racing.tune()
    assert first.stars.changed == [1, 2, 3]
    assert "level 1 needs `score` of at least" in summarise(first, markdown=False)
    table = racing.table_path.read_bytes()
    (racing.root / ".calibrate").rename(racing.root / "elsewhere")
    assert (racing.tune().trials_played, racing.table_path.read_bytes()) == (0, table)


def test_a_change_of_stars_is_noticed_and_moves_no_setting(racing):
    racing.tune("")
    plain, settings = racing.table_path.read_bytes(), racing.column("setting")
    for config in (SCORE, f"{SCORE}round_to = 50\nshares = [0.8, 0.5, 0.1]", ""):
        racing.configure(config)
        stale = {"the stars are out of date": [1, 2, 3]}
        assert racing.stale() == racing.stale(ask_game=False) == stale
        before = racing.table_path.read_bytes()
        assert racing.tune(dry_run=True).table_changed
        assert racing.table_path.read_bytes() == before
        assert {change.action for change in racing.tune().levels} == {"kept"}
        assert (racing.column("setting"), racing.stale()) == (settings, {})
        if "round_to" in config:
            assert [[n % 50 for n in stars] for stars in racing.column("stars")] == [[0] * 3] * 3
    assert racing.table_path.read_bytes() == plain


def test_each_verb_has_its_rule_and_fewer_moves_are_better(racing):
    racing.tune(f'{SCORE}round_to = 100\n[stars.verbs.boss]\nmetric = "moves"\npar = 0.8')
    assert (racing.column("stars")[2], racing.column("par")[2]) == ((18, 16), 19)
    result = verify(racing.project, levels="3", trials=2000, workers=ALONE)
    earned = result.levels[0].stars
    assert (*earned.shares, earned.par_share) == pytest.approx((0.6, 0.2, 0.8), abs=0.05)
    assert "earn 3 stars by `moves`" in next(stars_earned(result.levels, every_level=True))
    assert racing.tune(f"{SCORE}[stars.verbs.boss]\nshares = []").stars.removed == [3]


def test_levels_with_few_clears_or_equal_ones_say_so(racing):
    racing.build(rates={2: 0.001})
    result = racing.tune('[stars]\nmetric = "lives"')
    assert racing.column("stars") == [(3, 3), None, (3, 3)]
    assert "too few" in racing.column("stars_for")[1].reason
    text = summarise(result, markdown=False)
    assert "levels 1,3: Clears are too alike in `lives`" in text
    assert "level 2: The bot clears too seldom" in text
    assert racing.stale() == {}
    coarse = racing.tune(f"{SCORE}round_to = 500", levels="1").levels[0].row
    assert [threshold % 500 for threshold in coarse.stars] == [0, 0]
    assert "come near the `shares`" in coarse.stars_for.reason


def test_levels_and_budgets_leave_the_rest_for_later(racing):
    racing.tune("")
    assert racing.tune(SCORE, levels="1").stars.pending == [2, 3]
    result = racing.tune(budget=Budget(trials=100))
    assert (result.stars.pending, result.trials_played <= 100) == ([2, 3], True)
    assert "up to date" not in summarise(result, markdown=False)
    assert racing.tune().stars.changed == [2, 3]


def test_new_stars_follow_a_new_setting_or_game_unless_the_level_is_locked(racing):
    racing.tune()
    before = racing.column("stars_for")
    racing.build(version="2", rates={1: 0.2, 2: 0.9})
    racing.tune(f'{SCORE}round_to = 7\n[ledger]\nlocked = "3"')
    moved, fixed, locked = racing.column("stars_for")
    assert moved.seal == racing.column("seal")[0] != before[0].seal
    assert (fixed.seal, fixed.game != before[1].game) == (before[1].seal, True)
    assert (locked, racing.stale()) == (before[2], {})


def test_imported_stars_stay_until_their_setting_moves(racing):
    live = racing.adopt("level,intensity,salt,Star 2,Star 3\n1,1,0,10,20\n3,1.6,0,30,\n")
    assert "fewer star thresholds for level 3" in live.warnings[0]
    racing.tune()
    racing.build(version="2")
    racing.tune(SCORE)
    kept, _, renewed = racing.column("stars")
    assert (kept, renewed[0] > 100, None in racing.column("par")) == ((10, 20), True, False)
    racing.tune(fresh=True)
    assert racing.column("stars")[0] != (10, 20)


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_stars_survive_our_own_files(racing, suffix):
    racing.tune(f'{SCORE}[stars.verbs.boss]\nmetric = "moves"\n[export]\nto = ["csv"]')
    table, csv = racing.table_path.read_bytes(), racing.table_path.with_suffix(".csv").read_bytes()
    copy = racing.root / f"copy{suffix}"
    copy.write_bytes(csv if suffix == ".csv" else table)
    assert import_levels(racing.project, copy).unchanged == [1, 2, 3]
    assert racing.table_path.read_bytes() == table
    racing.table_path.unlink()
    assert import_levels(racing.project, copy).warnings == []
    assert racing.table_path.with_suffix(".csv").read_bytes() == csv


@pytest.mark.parametrize(
    ("columns", "cells", "message"),
    [
        ("star_2,star_3", "20,10", 'should rise.*better = "less"'),
        ("star_2,star_3", ",10", "star_2: the blank cell should be a number"),
        ("star_3", "10", "needs a column named `star_2`"),
        ("stars", "3", "should be a list"),
        ("stars", "[true]", "should be a list"),
    ],
)
def test_unclear_stars_are_refused_but_unasked_ones_are_left_out(racing, columns, cells, message):
    text = f"level,intensity,salt,{columns}\n1,1,0,{cells}\n"
    with pytest.raises(InputError, match=message):
        racing.adopt(text)
    racing.configure("")
    [warning] = racing.adopt(text).warnings
    assert "[stars]" in warning


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('[stars]\nmetric = "scor"', "stars.metric: level 1: .* Did you mean `score`"),
        ("[stars]", "needs the `metric`"),
        (f"{SCORE}shares = [60, 25]", "For 60%, write 0.6"),
        (f"{SCORE}shares = [0.25, 0.6]", r"Write \[0.6, 0.25\]"),
        (f"{SCORE}[stars.verbs.bos]", "Did you mean `boss`"),
    ],
)
def test_a_slip_in_the_settings_is_named(racing, config, message):
    with pytest.raises(InputError, match=message):
        racing.tune(config)
    assert not racing.table_path.exists()
