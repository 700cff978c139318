"""`verify` and `check` on a synthetic game with two levers, whose true medians are known."""

import pytest

from calibrate.api import InputError, Project, check, verify
from tests.support.command_line import call_calibrate
from tests.support.toy_project import ALONE

pytestmark = pytest.mark.slow

# A run needs from 1 to 4 × size moves, evenly. At the defaults, 75% clear, with a median of 15.5.
GAME = """
import random

LEVERS = [
    {"name": "moves", "min": 5, "max": 60, "step": 1, "default": 30, "caps": "moves"},
    {"name": "size", "min": 5, "max": 15, "step": 5, "default": 10},
]


class Game:
    def describe(self):
        return {"levels": [{"level": 1, "levers": LEVERS}]}

    def play(self, request):
        limit, size = request.knobs["moves"], request.knobs["size"]
        needed = [random.Random(seed).randint(1, 4 * size) for seed in request.seeds]
        return {
            "outcomes": ["cleared" if moves <= limit else "died" for moves in needed],
            "progress": [min(limit / moves, 1) for moves in needed],
            "metrics": {"moves": [min(moves, limit) for moves in needed]},
        }
"""
BAND = "[[band]]\nlevel = 1\nlow = 0.6\nhigh = 0.9\n"


def target(metric, of, low, high):
    return f'[[target]]\nlevel = 1\nmetric = "{metric}"\nof = "{of}"\nmedian = [{low}, {high}]\n'


@pytest.fixture
def project(tmp_path):
    def write(bands=BAND, game=GAME, config=""):
        (tmp_path / "curves").mkdir(exist_ok=True)
        (tmp_path / "curves/bands.toml").write_text(bands)
        (tmp_path / "calibrate.toml").write_text(f'[game]\npython = "game:Game"\n{config}')
        (tmp_path / "game.py").write_text(game)
        return Project.find(tmp_path)

    return write


def test_a_level_is_in_band_only_if_every_target_is(project):
    met = BAND + target("moves", "clears", 11, 20)
    assert verify(project(met), workers=ALONE).counts["in_band"] == 1

    result = verify(project(met + target("progress", "losses", 0.93, 1)), workers=ALONE)
    [level] = result.levels
    assert (level.verdict, result.unexcused, result.passed) == ("off_target", [1], False)
    assert [one.verdict for one in level.targets] == ["in_range", "too_low"]
    assert level.targets[1].interval[0] <= 30 / 35.5 <= level.targets[1].interval[1]


def test_with_no_band_only_the_targets_count(project):
    [level] = verify(project(target("moves", "all", 15, 26)), workers=ALONE).levels
    assert (level.verdict, level.band) == ("in_band", (0, 1))


def test_a_level_that_is_out_is_not_played_on_for_a_target_with_no_runs(project):
    always_cleared = GAME.replace('"default": 30', '"default": 60')
    hopeless = project(BAND + target("progress", "losses", 0.9, 1), always_cleared)
    [level] = verify(hopeless, workers=ALONE).levels
    assert (level.verdict, level.targets[0].runs) == ("too_easy", 0)
    assert level.trials < 400


def test_five_more_moves_win_half_of_the_losses(project):
    [extra] = verify(project(), trials=4000, workers=ALONE).levels[0].extra
    assert (extra.lever, extra.extra) == ("moves", 5)
    assert (extra.rate, extra.rescued) == pytest.approx((0.875, 0.5), abs=0.04)


def test_a_target_on_a_metric_that_the_game_lacks_is_named(project):
    with pytest.raises(InputError, match=r"Level 1: .* no metric `move`\. Did you mean `moves`"):
        verify(project(target("move", "all", 1, 2)), workers=ALONE)


@pytest.mark.parametrize(
    ("was", "becomes", "problem"),
    [
        ("", "", None),
        ("moves <= limit", "moves < limit", "yet at"),
        ("4 * size)", "4 * size + limit // 4)", "yet at"),
        ('"caps": "moves"', '"caps": "turns"', "`turns`, which the game does not report"),
    ],
)
def test_check_holds_a_cap_to_its_promise(project, was, becomes, problem):
    result = check(project(game=GAME.replace(was, becomes)), workers=ALONE)
    assert [problem in found.problem for found in result["caps"].findings] == [True] * bool(problem)


@pytest.mark.parametrize(
    ("was", "becomes", "advice"),
    [
        ('"levers"', '"leverz"', "'leverz', which is ignored. Did you mean `lever` or `levers`?"),
        ('"caps"', '"cap"', "'cap', which is ignored. Did you mean `caps`?"),
        ('"default": 10', '"defualt": 10', "default: is missing. Did you mean it by `defualt`?"),
    ],
)
def test_a_misspelt_key_in_describe_gets_its_nearest_match(project, was, becomes, advice):
    root = project(game=GAME.replace(was, becomes)).root
    assert call_calibrate(root, "verify", "--trials", 1).stderr.count(advice) == 1


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[tune.levers.sise]\nmax_step = 1", "Did you mean `size`"),
        ("[tune.levers.size]\nrange = [6, 9]", "size.range: on level 1, it has no value"),
    ],
)
def test_a_rule_for_a_lever_that_cannot_hold_is_refused(project, config, message):
    with pytest.raises(InputError, match=message):
        verify(project(config=config), workers=ALONE)
