"""The file through which the built-in bot plays each engine's rules, on a game of four doors."""

import shutil
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from calibrate.api import GameError
from calibrate.games import Deal, Play
from calibrate.games.process import ProcessGame
from calibrate.games.rules import find_faults
from calibrate.kit.streams import Stream, scramble
from tests.engines.runtimes import PROGRAMS, folder_of, require

DOORS = Path(__file__).with_name("doors")
HIDDEN_PRIZE, ROLLED_PRIZE, EVERY_ROLL, TELLING_MOVES, RAISES = 1, 2, 3, 4, 5
NOT_A_NUMBER, NEEDS_A_KEY, CHANGES_ITS_INPUT, OWN_CHANCE, MANY_POOL_ARRAYS = 6, 7, 8, 9, 10
COMMANDS = {
    "javascript": "node doors.mjs",
    "dart": "dart doors.dart",
    "godot": "godot --headless -s doors.gd",
    "godot3": "godot3-server -s doors.gd",
    "csharp": "mcs -langversion:6 -checked -warnaserror -out:doors.exe *.cs && "
    "LC_ALL=de_DE.UTF-8 mono doors.exe",
}


@pytest.fixture(scope="module", params=COMMANDS)
def game(request, tmp_path_factory):
    require(*PROGRAMS[request.param])
    folder = shutil.copytree(DOORS, tmp_path_factory.mktemp("doors"), dirs_exist_ok=True)
    for file in (folder_of(request.param) / "tool").glob("[Cc]alibrate[_PR]*"):
        shutil.copy(file, folder)
    transport = "tcp" if request.param.startswith("godot") else "pipe"
    with closing(ProcessGame(["sh", "-c", COMMANDS[request.param]], folder, 120, transport)) as one:
        one.describe()
        yield one


def play(level, profile="median", trials=1, **more):
    return Play(level=level, profile=profile, seeds=range(1, trials + 1), **more)


def simulator(game, level, **more):
    request = play(level, **more)
    return game.rules(request).simulator(request)


@pytest.mark.parametrize("level", [HIDDEN_PRIZE, ROLLED_PRIZE])
@pytest.mark.parametrize("profile", ["median", "perfect"])
def test_a_game_that_only_peeking_can_win_is_won_by_chance(game, level, profile):
    # 50 are expected, and this is 3.3 standard deviations either way.
    assert 30 <= game.play(play(level, profile, 200)).clears <= 70


def test_equal_states_share_a_handle_and_a_roll_is_reported(game):
    rolled = simulator(game, HIDDEN_PRIZE).start(range(1, 101))
    assert len({one.state for one in rolled}) == 4
    assert all(one.chance for one in rolled)
    [fixed] = set(simulator(game, ROLLED_PRIZE).start(range(1, 101)))
    assert not fixed.chance


def test_the_dice_roll_the_kits_stream(game):
    def rolls(seed):
        stream, order = Stream(scramble(seed)), [0, 1, 2, 3, 4]
        for last in (4, 3, 2, 1):
            other = stream.below(last + 1)
            order[last], order[other] = order[other], order[last]
        more = 5 + stream.below(3), stream.chance(0.5), stream.uniform(10, 1000)
        return " ".join(str(int(roll)) for roll in (*order, *more))

    seeds = [1, 2, 3, 90210, 2**31 - 1]
    rules = simulator(game, EVERY_ROLL)
    assert rules.show([one.state for one in rules.start(seeds)]) == list(map(rolls, seeds))


def test_a_score_keeps_every_digit(game):
    draw = Random(0)
    sizes = [draw.randint(1, 10 ** draw.randint(1, 12)) / 1000 for _ in range(30)]
    for size in (0, 0.001, 3, -1, 3e12, *sizes):
        [start] = simulator(game, ROLLED_PRIZE, intensity=size).start([1])
        assert start.score == -size / 3


@pytest.mark.parametrize(
    ("level", "message"),
    [
        (TELLING_MOVES, "(?i)`imagine` changed the legal moves"),
        (RAISES, "unlucky|`outcome` returned null, or had a script error"),
        (NOT_A_NUMBER, "(?i)`score` returned .*Return a finite number"),
        (NEEDS_A_KEY, "(?i)cannot tell whether two states are the same.*`key"),
        (CHANGES_ITS_INPUT, "`step` changes the state that it is given"),
        (OWN_CHANCE, "chance that does not come from `dice`"),
    ],
)
def test_broken_rules_are_named_and_never_measured(game, level, message):
    with pytest.raises(GameError, match=message):
        game.play(play(level, trials=20))
    assert find_faults(simulator(game, HIDDEN_PRIZE), walks=4, moves=2) == []


@pytest.mark.parametrize("game", ["godot3"], indirect=True)
def test_godot_3_says_when_it_has_run_out_of_pool_arrays(game):
    with pytest.raises(GameError, match="Use a plain Array"):
        game.play(play(MANY_POOL_ARRAYS))


def test_the_games_own_capabilities_stay(game):
    assert {"inspect", "rules"} <= {*game.describe().capabilities}
    assert game.inspect(Deal(level=1, knobs={"moves": 28})).knobs == {"moves": 28}
    with pytest.raises(GameError, match="unknown op dance"):
        game.ask({"op": "dance"})
