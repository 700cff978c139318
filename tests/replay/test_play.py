"""Scripted events through the real window, on SDL's dummy driver and a scripted clock."""

import csv
import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pygame
import pytest

from calibrate.audit.run import audit
from calibrate.errors import InputError
from calibrate.games import Deal
from calibrate.kit.bodies import HAZARD, PLAYER, Body, distance_to
from calibrate.kit.run import DRAG, HOLD, SWIPE, TAP
from calibrate.kit.stage import Attempt, Input
from calibrate.project.folder import Project
from calibrate.replay.drawing import BLUE, FIELD, ORANGE, RUST, WHITE, Moment, Painter
from calibrate.replay.live.controls import LiveInput
from calibrate.replay.live.run import play
from calibrate.replay.recording import read_recording
from calibrate.replay.run import replay_file
from calibrate.telemetry import find_files
from recipes import game

ROOT = Path(__file__).parents[2]
Event = pygame.event.Event


def key(name, down=True):
    return Event(pygame.KEYDOWN if down else pygame.KEYUP, key=getattr(pygame, f"K_{name}"))


def stroke(name):
    return [key(name), key(name, down=False)]


def mouse(kind, place):
    button = {} if kind == pygame.MOUSEMOTION else {"button": pygame.BUTTON_LEFT}
    return Event(kind, pos=place, **button)


def wait(ticks):
    """Frames of five ticks."""
    return [[]] * (ticks // 5)


START = [stroke("SPACE")]


@pytest.fixture
def script(monkeypatch):
    """Post a list of events each frame, and quit after the last. A number is a frame's length."""

    def script(*frames):
        waiting = iter([frame for part in frames for frame in part])

        class Clock:
            def tick(self, rate):
                frame = next(waiting, [Event(pygame.QUIT)])
                if isinstance(frame, int):
                    return frame
                for event in frame:
                    pygame.event.post(event)
                return 5000 / 60 + 1e-6

        monkeypatch.setattr(pygame.time, "Clock", Clock)
        monkeypatch.setattr(pygame.display, "get_desktop_sizes", lambda: [(200, 200)])

    return script


def test_an_evening_of_play_feeds_audit_and_replays(copy, script, cli):
    (copy.root / "generated_tables").mkdir()
    row = {"level": 2, "intensity": 1.2, "salt": 7}
    copy.table_path.write_text(json.dumps({"format": 1, "levels": [row]}))
    tap = [stroke("SPACE")]
    # A tap just after a death is ignored. A later one retries, and one after a clear moves on.
    dies = [*START, *wait(60), *tap, *wait(40), *tap]
    clears = [*START, *wait(20), *tap, *wait(55), *tap, *wait(45), *tap, *wait(100), *tap]
    script(dies, clears, START, wait(10))
    attempts = json.loads(cli(copy, "play", 1, "--player", "Tester 1", "--json")[1])["attempts"]
    assert [(one["level"], one["outcome"], one["cause"]) for one in attempts] == [
        (1, "died", "log"),
        (1, "cleared", None),
        (2, "abandoned", None),
    ]
    for attempt in attempts:
        replayed = replay_file(copy, copy.root / attempt["recording"])
        assert (replayed.ending.outcome, replayed.player.kind) == (attempt["outcome"], "script")

    [drop] = find_files(copy.root / "telemetry")
    *_, last = csv.DictReader(drop.read_text().splitlines())
    assert [last[name] for name in ("intensity", "salt", "width")] == ["1.2", "7", "400"]
    assert (last["player"], last["simulated"]) == ("Tester 1", "True")
    audited = audit(copy, players_only=True).model_dump()
    assert audited["rows"]["skipped"] == {"abandoned": 1}
    assert [(one["level"], one["attempts"], one["clears"]) for one in audited["levels"]] == [
        (1, 2, 1)
    ]


def test_leaving_the_ready_screen_is_no_attempt(copy, script):
    script(wait(10), [stroke("n")], [stroke("ESCAPE")], START, wait(10))
    assert play(copy, 1).attempts == []
    assert not (copy.root / "telemetry").exists()


def test_a_stall_slows_the_game_and_is_reported(copy, script, cli):
    script(START, [1000], [stroke("r")])
    printed = cli(copy, "play", 1)[1]
    assert "1 attempt: 1 abandoned" in printed
    assert "lagged by 0.92 s" in printed


def test_the_printed_command_works_from_a_folder_inside_the_project(copy, script, cli):
    script(START, wait(10))
    inside = replace(copy, root=copy.root / "curves")
    command = cli(inside, "play", 1)[1].rpartition(": calibrate ")[2]
    assert "played back exactly" in cli(inside, *shlex.split(command))[1]


def test_a_verb_that_writes_as_it_draws_changes_no_run(copy, edit, script):
    edit("ferry.py", "    yield (200.0", "    state.side, level.logs = 1, 1\n    yield (200.0")
    script(START, wait(70))
    assert [attempt.outcome for attempt in play(copy, 1).attempts] == ["died"]


def test_an_interruption_in_mid_tick_keeps_the_run_so_far(copy, edit, script):
    interrupt = "    if run.tick == 8:\n        raise KeyboardInterrupt\n    ahead = "
    edit("ferry.py", "    ahead = ", interrupt)
    script(START, wait(20))
    [attempt] = play(copy, 1).attempts
    replayed = replay_file(copy, copy.root / attempt.recording)
    assert (replayed.ticks, replayed.ending.outcome) == (7, "abandoned")


def test_a_name_cannot_be_a_formula(copy):
    with pytest.raises(InputError, match="--player"):
        play(copy, 1, player="=1+1")


def test_pygame_is_asked_for_only_where_it_would_help(copy, toy, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(InputError, match="pip install pygame-ce"):
        play(copy, 1)
    with pytest.raises(InputError, match="has a bot of its own"):
        play(toy.project, 1)


def test_with_no_screen_it_says_so_and_does_not_wait(copy, script, monkeypatch):
    script(wait(10))
    monkeypatch.setattr(pygame.display, "init", lambda: None)
    monkeypatch.setattr(pygame.display, "get_driver", lambda: "offscreen")
    monkeypatch.delenv("SDL_VIDEODRIVER")
    with pytest.raises(InputError, match="there is no screen"):
        play(copy, 1)


def first_level(verb):
    return next(n for n in game.progression.levels if game.progression.slot(n).verb.name == verb)


@pytest.mark.parametrize("verb", game.verbs)
def test_every_verb_answers_the_pointer_and_the_keys(verb, script, tmp_path):
    project = replace(Project.find(ROOT), root=tmp_path)
    pointer = [
        [mouse(pygame.MOUSEBUTTONDOWN, (40, 90))],
        [mouse(pygame.MOUSEMOTION, (70, 90))],
        [mouse(pygame.MOUSEBUTTONUP, (70, 90))],
    ]
    keys = [[key("SPACE"), key("RIGHT")], [], [key("SPACE", False), key("RIGHT", False)]]
    again = [stroke("r"), *START]
    script(START, wait(15), again, pointer, again, keys)
    paths = [tmp_path / one.recording for one in play(project, first_level(verb)).attempts]
    idle, *steered = map(read_recording, paths)
    assert [one.trajectory != idle.trajectory for one in steered] == [True, True]
    assert [replay_file(project, path).divergence for path in paths[1:]] == [None, None]


def test_a_key_that_is_held_from_before_the_start_steers(script, tmp_path):
    project = replace(Project.find(ROOT), root=tmp_path)
    script([[*stroke("UP"), key("RIGHT")]], START, wait(10))
    [attempt] = play(project, first_level("drag")).attempts
    recording = read_recording(tmp_path / attempt.recording)
    first, *_, last = recording.each_input()
    assert (first.press, last.x > first.x, last.y) == (True, True, first.y)


def test_a_trail_fades_behind_a_disc_and_comes_to_no_point():
    stage = game.stage(Deal(level=1))
    disc = Body(role=PLAYER, x=200, y=200, vx=400, radius=12)
    painter = Painter(stage.setup, stage.setup.width, smoothing=1)
    pixels = np.array(painter.paint(Moment(0, 0, [disc], []), ""))[painter.header_pixels :]
    ahead, near, far = (int(pixels[200 + 8, x].sum()) for x in (220, 184, 152))
    assert near > far > ahead == sum(FIELD)


@pytest.mark.parametrize("verb", game.verbs)
def test_what_kills_is_drawn_where_it_kills(verb):
    stage = game.stage(Deal(level=first_level(verb)))
    attempt, painter = Attempt(stage), Painter(stage.setup, 206, smoothing=1)
    for _ in range(45):
        attempt.step(Input())
    moment = Moment.of(attempt)
    for body in moment.bodies:
        body.vx = body.vy = 0
    pixels = np.array(painter.paint(replace(moment, lines=[]), ""))
    player, *others = moment.bodies
    for row in range(painter.header_pixels + 2, len(pixels), 7):
        for column in range(0, 206, 7):
            place, colour = painter.to_world(column, row), tuple(pixels[row, column])
            to_hazard = [distance_to(body, *place) for body in others if body.role == HAZARD]
            if distance_to(player, *place) < -3:
                assert colour in (WHITE, BLUE)
            elif min(to_hazard, default=0) < -3:
                assert colour in (ORANGE, RUST, BLUE, WHITE)
            elif min(distance_to(body, *place) for body in moment.bodies) > 5:
                assert colour == FIELD


def controls_for(gesture):
    stage = game.stage(Deal(level=1))
    stage.verb = replace(stage.verb, gesture=gesture)
    return LiveInput(stage)


def inputs(controls, ticks):
    return [controls.next_input((100.0, 100.0)) for _ in range(ticks)]


@pytest.mark.parametrize("gesture", [TAP, HOLD, DRAG])
def test_a_click_between_two_ticks_is_not_lost(gesture):
    controls = controls_for(gesture)
    controls.press((5, 6))
    controls.release()
    assert [given.press for given in inputs(controls, 2)] == [True, False]


def test_a_long_stroke_is_one_swipe_until_it_turns():
    controls = controls_for(SWIPE)
    controls.press((0, 0))
    for place in [(3, 0), (30, 0), (60, 2), (90, 0), (90, 30)]:
        controls.move(place)
    assert inputs(controls, 3) == [Input(True, 1, 0), Input(True, 0, 1), Input()]


def test_letting_go_of_a_key_stops_a_drag_where_the_player_is():
    controls = controls_for(DRAG)
    controls.key_down("left")
    assert inputs(controls, 1)[0].x < 100
    controls.key_up("left")
    assert inputs(controls, 2) == [Input(True, 100, 100), Input()]


@pytest.mark.parametrize("window", [(300, 2000), (2000, 500)])
def test_the_field_fills_any_window_at_the_design_width(window):
    setup = game.stage(Deal(level=1)).setup
    painter = Painter.fitting(setup, *window)
    assert -3 <= max(np.subtract(painter.size, window)) <= 0
    assert painter.to_world(*painter.size) == pytest.approx((setup.width, setup.height), abs=2)
