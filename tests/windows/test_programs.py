"""A game's command is found and started the same way from anywhere, on every system."""

import json
import os
import sys
from contextlib import closing
from pathlib import Path

import pytest

from calibrate import shell
from calibrate.api import GameError, InputError
from calibrate.children.program import runnable
from calibrate.games.launch import Launcher
from calibrate.games.process import ProcessGame
from calibrate.shell import command_line
from tests.support import toy_game

ECHO = 'import json, sys; input(); print(json.dumps({"id": 1, "arguments": sys.argv[1:]}))'
LAUNCHER = """
import subprocess, sys
late = "import runpy, sys, time; time.sleep({delay}); runpy.run_path(sys.argv[1], None, '__main__')"
streams = dict(stdin=sys.stdin, stdout={output}, stderr={output})
subprocess.Popen([sys.executable, "-c", late, *sys.argv[1:]], start_new_session={apart}, **streams)
"""


def write_tool(folder):
    """As Flutter lays out `dart`: a POSIX script with no suffix, and a batch file beside it."""
    folder.mkdir()
    (folder / "echo.py").write_text(ECHO)
    (folder / "dart.bat").write_text(f'@"{sys.executable}" "%~dp0echo.py" %*\n')
    script = command_line(sys.executable, folder / "echo.py")
    (folder / "dart").write_text(f'#!/bin/sh\nexec {script} "$@"\n', encoding="utf-8")
    (folder / "dart").chmod(0o755)


def arguments_seen(command, root):
    with closing(ProcessGame(command, root, 60)) as game:
        return game.ask({"op": "describe"})["arguments"]


def test_a_script_on_the_path_gets_its_arguments_as_written(folder, monkeypatch):
    write_tool(folder / "bin")
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    arguments = ["my game.dart", "--define=a=1,2", "x&y", "a>b", "", "Zoë", "c:\\d e\\"]
    assert arguments_seen(["dart", *arguments], folder) == arguments


@pytest.mark.parametrize("program", ["bin/dart", "./bin/dart", "../toy/bin/dart"])
def test_a_relative_program_is_found_from_a_subfolder(toy, monkeypatch, program):
    write_tool(toy.root / "bin")
    monkeypatch.chdir(toy.root / "curves")
    assert arguments_seen([program, "run"], toy.root) == ["run"]


def test_windows_takes_the_batch_file_and_quotes_what_it_would_split(tmp_path, monkeypatch):
    write_tool(tmp_path / "bin")
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("COMSPEC", "cmd.exe")
    line = runnable(["dart", "run", "a=1", "x&y"], tmp_path)
    assert line.replace('.bat"', ".bat").endswith('dart.bat run "a=1" "x&y""')


def test_a_missing_program_is_named(folder):
    with pytest.raises(InputError, match="`no-such-engine` cannot be started") as raised:
        arguments_seen(["no-such-engine"], folder)
    assert raised.value.__cause__.filename == "no-such-engine"


@pytest.mark.parametrize("name", ["python", "python3"])
def test_with_no_python_on_the_path_the_tools_own_runs(folder, monkeypatch, name):
    monkeypatch.setenv("PATH", str(folder))
    assert runnable([name, "serve.py"], folder) == [sys.executable, "serve.py"]


def test_python3_on_windows_is_the_environments_python_and_not_the_stores(folder, monkeypatch):
    for path in ("WindowsApps/python3.exe", "WindowsApps/python.exe", "Scripts/python.exe"):
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).touch()
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    monkeypatch.setenv("PATH", f"{folder / 'WindowsApps'}{os.pathsep}{folder / 'Scripts'}")
    assert Path(*runnable(["python3"], folder)) == folder / "Scripts" / "python.exe"


def behind_a_launcher(toy, transport, **how):
    (toy.root / "launcher.py").write_text(LAUNCHER.format(**how))
    # A virtual environment's python.exe would end whatever it had started.
    command = [sys._base_executable, "launcher.py", toy_game.__file__, f"--{transport}"]
    settings = f'[game]\ncommand = {json.dumps(command)}\ntransport = "{transport}"'
    (toy.root / "calibrate.toml").write_text(settings)
    return closing(Launcher.of(toy.project).start())


@pytest.mark.parametrize(
    ("transport", "output", "apart"),
    [
        ("pipe", "sys.stdout", False),
        ("tcp", "subprocess.DEVNULL", False),
        ("tcp", "sys.stdout", True),
    ],
    ids=["pipe", "tcp, known by its group", "tcp, known by its log"],
)
def test_an_engine_answers_after_its_launcher_has_left(toy, monkeypatch, transport, output, apart):
    monkeypatch.setattr("calibrate.games.loopback.UNSEEN_ENGINE_SECONDS", 0.2)
    with behind_a_launcher(toy, transport, delay=0.6, output=output, apart=apart) as game:
        assert game.describe().name == "toy"
    assert not toy.game_processes()


def test_an_engine_that_leaves_no_trace_has_a_moment_to_call(toy):
    with behind_a_launcher(toy, "tcp", delay=0.2, output="subprocess.DEVNULL", apart=True) as game:
        assert game.describe().name == "toy"


def test_a_hung_engine_is_ended_though_its_launcher_has_left(toy):
    toy.game(fault="hang")
    request = {"op": "play", "level": 1, "intensity": 1, "salt": 0, "profile": "idle", "seeds": [1]}
    with behind_a_launcher(toy, "tcp", delay=0, output="sys.stdout", apart=False) as game:
        game.describe()
        with pytest.raises(GameError, match="no reply within 1 s"):
            game.ask(request, timeout_seconds=1)
    assert not toy.game_processes()
