"""A person's play in the terminal, from scripted input."""

import csv
import io
import json
import os
import select
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.api import GameError, audit, play
from calibrate.replay.live.menu import MOST_LISTED, Menu

SOLVE_ROOM_2 = ["right", "down", "left", "down", "right", "right", "right"]


@pytest.fixture
def typing(monkeypatch):
    def typing(*lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))

    return typing


def summary(played):
    return [(one.level, one.outcome, one.cause, one.moves) for one in played.attempts]


def test_going_back_stays_within_an_attempt_and_giving_up_loses_it(puzzle, typing):
    first = ["1", "undo", "undo", "rigth", "", "RIGHT", "restart", "help", "right", "right"]
    typing(*first, "down", "give up", *SOLVE_ROOM_2, "right", "skip", "right")
    assert summary(play(puzzle("Crates"), 1)) == [
        (1, "cleared", None, 4),
        (2, "died", "gave up", 1),
        (2, "cleared", None, 7),
        (3, "abandoned", None, 1),
    ]


def test_audit_reads_the_deal_and_not_the_moves_that_were_used(puzzle, typing, cli):
    project = puzzle("Sum")
    (project.root / "generated_tables").mkdir()
    row = {"level": 1, "intensity": 1, "salt": 7, "knobs": {"moves": 3}}
    project.table_path.write_text(json.dumps({"format": 1, "levels": [row]}))
    typing("2", "undo", "2", "2", "2", "restart", "3", "#1", "3", "3", "3", "2", "2", "quit")
    result = json.loads(cli(project, "play", 1, "--player", "Tester 1", "--json")[1])
    assert [(one["cause"], one["moves"], one["score"]) for one in result["attempts"]] == [
        ("out of moves", 3, 60),
        ("gave up", 1, 20),
        (None, 3, 90),
        ("lost by the rules", 4, 100),
    ]
    with open(result["telemetry"]) as file:  # noqa: PTH123
        rows = [
            (one["salt"], one["knobs.moves"], one["metrics.moves"]) for one in csv.DictReader(file)
        ]
    assert rows == [("7", "3", "3"), ("7", "3", "1"), ("7", "3", "3"), ("0", "4", "4")]
    audited = audit(project, players_only=True)
    assert [(one.level, one.attempts, one.clears) for one in audited.levels] == [
        (1, 3, 1),
        (2, 1, 0),
    ]
    assert audited.simulated


def test_there_is_no_undo_where_a_later_move_rolls_the_dice(puzzle, typing, capsys):
    typing("2", "undo")
    assert summary(play(puzzle("Gamble"), 1)) == [(1, "abandoned", None, 1)]
    printed = capsys.readouterr().out
    assert "cannot be taken back" in printed
    assert "undo," not in printed


def test_a_dead_end_is_a_loss_only_where_there_is_no_way_back(puzzle, typing):
    dead_end = "Sum.moves = lambda self, state: [] if state == 2 else [3, 2]\n"
    typing("2")
    assert summary(play(puzzle("Sum", dead_end), 2)) == [(2, "died", "no legal move", 1)]
    typing("2", "undo", "3", "3", "3")
    assert summary(play(puzzle("Sum", dead_end + "del Sum.move_limit"), 2)) == [
        (2, "cleared", None, 4)
    ]


def test_a_word_game_takes_any_of_its_thousands_of_words(puzzle, typing, capsys):
    typing("quit", "/quit")
    [attempt] = play(puzzle("Words"), 1).attempts
    printed = capsys.readouterr().out
    assert attempt.moves == 1
    assert "There are 2,401 moves" in printed
    assert len(printed) < 2000


def test_looking_and_leaving_is_no_attempt(puzzle, typing):
    typing("restart", "skip", "quit")
    project = puzzle("Sum")
    assert play(project, 1).attempts == []
    assert not (project.root / "telemetry").exists()


def test_a_game_that_fails_loses_no_attempt(puzzle, typing):
    project = puzzle(
        "Sum", "Sum.step = lambda self, state, move, dice: move + state // (3 - state)"
    )
    typing("3", "3")
    with pytest.raises(GameError, match="ZeroDivisionError"):
        play(project, 1)
    [file] = (project.root / "telemetry").iterdir()
    assert ",abandoned," in file.read_text()


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_person_at_a_terminal_is_not_simulated_and_may_interrupt(puzzle):
    project, (ours, theirs) = puzzle("Crates"), os.openpty()
    command = [sys.executable, "-m", "calibrate", "play", "1"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with subprocess.Popen(
        command,
        cwd=project.root,
        env=environment,
        stdin=theirs,
        stdout=theirs,
        # Tests that run as a background job inherit a Ctrl-C that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            os.write(ours, b"right\nright\ndown\n")
            shown = b""
            while b"1 move made" not in shown.partition(b"Level 2")[2]:
                assert select.select([ours], [], [], 60)[0], shown
                shown += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    [file] = (project.root / "telemetry").iterdir()
    rows = csv.DictReader(file.read_text().splitlines())
    assert [(one["outcome"], one["simulated"]) for one in rows] == [
        ("cleared", "False"),
        ("abandoned", "False"),
    ]


@pytest.mark.parametrize(
    ("names", "typed", "meant"),
    [
        (["(3, 'Left')", "(3, 'up')"], "3 left", [0]),
        (["(0, 1)", "(0, -1)"], "0,-1", [1]),
        (["a", "A"], "A", [1]),
        (["a", "a"], "a", [0, 1]),
        (["a", "b"], "2", [1]),
        (["a", "b"], "0", []),
        (["0", "1", "2"], "1", [1]),
        (["0", "1", "2"], "3", []),
        (["0", "1", "2"], "#1", [0]),
        (["apple"], "app", []),
    ],
)
def test_what_a_typed_move_means(names, typed, meant):
    assert Menu(names).moves_meant(typed) == meant


@given(st.lists(st.text("ab1#(, /"), min_size=1, max_size=5), st.text(max_size=12))
def test_every_move_can_be_reached_and_nothing_typed_breaks_the_menu(names, typed):
    menu = Menu(names)
    assert [menu.moves_meant(f"#{n + 1}") for n in range(len(names))] == [
        [n] for n in range(len(names))
    ]
    assert set(menu.moves_meant(typed)) <= set(range(len(names)))
    assert "not a legal move" in menu.refusal(typed)


def test_a_long_list_is_cut_and_can_be_searched():
    menu = Menu([f"w{n}x" for n in range(5000)])
    assert menu.search("").count(". w") == MOST_LISTED
    assert menu.search("w4999").split() == ["5000.", "w4999x"]
