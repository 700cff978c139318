import pytest

from calibrate.api import InputError, sweep
from tests.support import board_game
from tests.support.board_game import LEVERS, target, true_rate, true_seconds
from tests.support.toy_project import ALONE, BANDS

LENGTH = target("seconds", "clears", 26, 34)


@pytest.fixture
def board(toy):
    board_game.install(toy, levels=1)
    toy.bands(BANDS + LENGTH)
    return toy


def test_a_sweep_follows_the_true_curve_and_finds_its_plateau(toy):
    result = sweep(toy.project, 1, trials=600, workers=ALONE)
    for point in result.points:
        truth = toy.true_rate({"level": 1, "intensity": point.value, "salt": 0})
        assert point.rate == pytest.approx(truth, abs=0.07)
    [(low, high)] = result.plateaus
    assert 1 <= low < 1.14 < high <= 1.3


def test_a_named_knob_is_swept_over_its_own_range(toy):
    result = sweep(toy.project, 1, knob="gap", points=3, workers=ALONE)
    assert [point.value for point in result.points] == [10, 50, 90]
    assert result.points[0].rate < 0.1 < 0.9 < result.points[2].rate
    assert result.shipped == 50


def test_a_lever_is_swept_in_whole_steps_and_at_the_value_that_ships(toy):
    toy.game(levers=[1], capabilities=[])
    result = sweep(toy.project, 1, low=20, high=23, trials=10, workers=ALONE)
    assert [repr(point.value) for point in result.points] == ["20", "21", "22", "23", "25"]


@pytest.mark.parametrize("name", ["gap", "intensity"])
def test_a_lever_with_fractional_steps_is_swept_to_its_end_whatever_its_name(toy, name):
    lever = {"name": name, "min": 0.1, "max": 0.7, "step": 0.1, "default": 0.3}
    toy.game(describe={"levels": [{"level": 1, "lever": lever}]})
    assert sweep(toy.project, 1, trials=1, workers=ALONE).shipped == 0.3
    assert sorted((play["intensity"], play["knobs"][name]) for play in toy.plays()) == [
        (1, tenths / 10) for tenths in range(1, 8)
    ]


@pytest.mark.parametrize(
    ("capabilities", "options", "message"),
    [
        ([], {"knob": "gap"}, "does not list `knobs` among"),
        (["knobs"], {"knob": "gaps"}, "Did you mean `gap`"),
        (["knobs"], {"knob": "gap", "high": 99}, "within 10 to 90"),
        (["knobs"], {"by": "intensity"}, "not `intensity` twice"),
        (["knobs"], {"by": "gap", "by_points": 500}, "the limit is 2,500"),
        (["knobs"], {"by_low": 20}, "Name it in `by`"),
        ([], {"profile": "expret"}, "Did you mean `expert`"),
    ],
)
def test_a_sweep_that_could_mislead_is_refused(toy, capabilities, options, message):
    toy.game(capabilities=capabilities)
    with pytest.raises(InputError, match=message):
        sweep(toy.project, 1, workers=ALONE, **options)
    assert not toy.plays()


def test_a_map_finds_the_region_that_meets_the_band_and_the_target(board):
    ranges = {"low": 12, "high": 28, "points": 5, "by_low": 4, "by_high": 16, "by_points": 4}
    result = sweep(board.project, 1, by="size", trials=1000, workers=ALONE, **ranges)
    assert {point.by_value for point in result.points} == {4, 8, 10, 12, 16}
    assert [(one.value, one.by_value) for one in result.points if result.ships_at(one)] == [
        (20, 10)
    ]
    for point in result.points:
        at, [seconds] = (point.value, point.by_value), point.medians
        assert point.rate == pytest.approx(true_rate(*at), abs=0.05)
        assert seconds.median == (pytest.approx(true_seconds(*at), abs=2) if point.rate else None)
    fitting = {(point.value, point.by_value) for point in result.points if point.on_target}
    assert fitting == {(20, 10)}
    assert sum(point.in_band for point in result.points) > 1


def test_any_lever_is_swept_with_the_others_as_they_ship_even_past_a_narrowed_range(board):
    board.write_rows({"level": 1, "intensity": 1, "salt": 0, "knobs": {"moves": 30, "size": 9}})
    with (board.root / "calibrate.toml").open("a") as config:
        config.write("[tune.levers.size]\nrange = [8, 12]\n")
    result = sweep(board.project, 1, knob="size", low=4, high=16, points=2, workers=ALONE)
    assert ([point.value for point in result.points], result.held) == ([4, 9, 16], {"moves": 30})
    assert {play["knobs"]["moves"] for play in board.plays()} == {30}


@pytest.mark.parametrize("step", [1, None])
def test_every_value_of_a_capped_limit_is_read_from_one_batch(board, step):
    board_game.install(board, [LEVERS[0] | {"step": step}, LEVERS[1]])
    result = sweep(board.project, 1, low=12, high=21, points=10, trials=600, workers=ALONE)
    assert (result.read_from_one_batch, board.trials()) == ("moves", 600 + 40)
    for point in result.points:
        assert point.rate == pytest.approx(true_rate(point.value, 10), abs=0.06)
    assert result.plateaus[-1][1] == 21


def test_a_target_among_losses_has_each_limit_played(board):
    board.bands(BANDS + target("progress", "losses", 0.7, 1))
    result = sweep(board.project, 1, low=10, high=20, points=2, trials=400, workers=ALONE)
    assert result.read_from_one_batch is None
    assert [one.medians[0].median for one in result.points] == pytest.approx([0.5, 0.8], abs=0.04)


def test_a_limit_that_changes_how_the_bot_plays_has_each_value_played(board, caplog):
    board.game(hurries=True)
    result = sweep(board.project, 1, low=20, high=40, points=2, workers=ALONE)
    assert [point.rate for point in result.points] == [1, 1]
    assert result.read_from_one_batch is None
    assert "does more than end a run" in caplog.text


def test_the_command_draws_a_map_and_names_stay_text(board):
    name = "$\\size{$\x1b[2J"
    levers = [LEVERS[0], LEVERS[1] | {"name": name}]
    board_game.install(board, levers, describe={"seconds_are_estimates": True})
    both = "sweep", 1, "--knob", "moves", "--knob", name, "--jobs", 1
    done = board.call(*both, "--points", 3, "--out", "map.svg")
    [shipped] = [line for line in done.stdout.splitlines() if "%*]" in line]
    assert shipped.split()[0] == "20"
    assert "seconds (estimated) in clears" in done.stdout
    assert "\x1b" not in done.stdout
    assert "on target in every panel" in (board.root / "map.svg").read_text()
    assert "--from: give it once for each --knob" in board.call(*both, "--from", 8).stderr
