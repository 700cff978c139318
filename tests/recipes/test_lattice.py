import dataclasses
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate import kit
from calibrate.games import Deal
from calibrate.kit.loop import make_loop
from calibrate.kit.stage import Attempt, Input, Stage
from recipes import game, lattice, maze

LEVELS = [level.level for level in game.describe().levels if level.verb == "lattice"]
QUIET = Deal(level=LEVELS[0], knobs={"patrols": 1, "patrol_speed": 10, "walls": 1})


def play(attempt, ticks, swipe=(0, 0)):
    attempt.step(Input(any(swipe), *swipe))
    for _ in range(ticks - 1):
        attempt.step(Input())
    return attempt.state.runner


@settings(derandomize=True, max_examples=60, deadline=None)
@given(seed=st.integers(1, 2**32 - 1), most_walls=st.integers(1, maze.MOST_WALLS))
def test_a_maze_has_no_dead_end_and_no_part_cut_off(seed, most_walls):
    grid, walls = maze.deal_maze(kit.Setup(412, 732, {}, (), seed), most_walls)
    flood = maze.Flood()
    maze.fill(grid, flood, maze.START)
    assert flood.count == maze.NODES
    assert flood.edges[maze.AHEAD] == 2
    assert min(exits.bit_count() for exits in grid.exits) >= 2
    # Every wall that is drawn closes one edge from both sides, and no other edge is closed.
    closed = sum((was ^ now).bit_count() for was, now in zip(maze.EXITS, grid.exits, strict=True))
    assert closed == 2 * len(walls) <= 2 * most_walls


def test_the_runner_goes_on_until_a_wall_stops_it():
    attempt = Attempt(game.stage(QUIET))
    runner = play(attempt, 120)
    assert (runner.node, runner.left, attempt.state.collected) == (maze.AHEAD, 0, 1)


def test_a_swipe_is_kept_for_the_next_node_but_one_backwards_acts_at_once():
    attempt = Attempt(game.stage(QUIET))
    play(attempt, 5)
    assert play(attempt, 1, (0.9, -0.3)).way == maze.UP
    assert play(attempt, 15).way == maze.RIGHT
    x = attempt.bodies()[0].x
    assert play(attempt, 1, (-1, 0.2)).way == maze.LEFT
    assert attempt.bodies()[0].x == pytest.approx(x - attempt.stage.setup.knobs["speed"] / 60)


def test_a_target_that_is_walled_off_is_a_problem():
    stage = game.stage(QUIET)
    for way in range(4):
        stage.level.known.maze.exits[maze.neighbour(maze.AHEAD, way)] &= ~(1 << maze.opposite(way))
    assert stage.problems() == ["target 1 is walled off"]


def test_the_player_dies_exactly_when_a_patrol_is_seen_to_touch_it():
    stage = game.stage(Deal(level=LEVELS[-1], intensity=1.3))
    for recording in stage.record(game.profile("novice"), range(1, 13)):
        touching = [
            any(b.role == kit.HAZARD and kit.distance_to(b, me.x, me.y) < me.radius for b in rest)
            for me, *rest in recording.frames[-20:]
        ]
        assert touching == [False] * 19 + [recording.result.outcome == "died"]


def test_a_bot_that_pushes_at_a_wall_is_stuck_and_ends_that_trial_alone():
    is_stubborn = []

    def bot(known, percept, memory, intent):
        if percept.seconds == 0:
            is_stubborn.append(len(is_stubborn) == 1)
        if is_stubborn[-1]:
            kit.aim(intent, 0.0, 0.0, -1.0)
        else:
            lattice.bot(known, percept, memory, intent)

    usual, limits, median = game.stage(QUIET), game.progression.limits, game.profile("median")
    verb = dataclasses.replace(usual.verb, bot=bot)
    # The loop runs as plain Python, which spares compiling it for three trials.
    engine = SimpleNamespace(verb=verb, loop=lambda level, state: make_loop(verb))
    before, stubborn, after = Stage(engine, usual.setup, limits).play(median, [1, 2, 3])

    assert stubborn.outcome == "stuck"
    assert stubborn.place == maze.place_of(usual.level.known.maze, maze.AHEAD)
    patience_seconds = max(limits.still_seconds, limits.no_gain_seconds)
    assert patience_seconds < stubborn.seconds < patience_seconds + 1.5
    assert [before, after] == usual.play(median, [1, 3])
    assert before.outcome == after.outcome == "cleared"
