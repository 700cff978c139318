"""On Windows too, stopping the tool ends the game and all that it started."""

import subprocess
import sys

import pytest

from tests.support import toy_game
from tests.support.command_line import CALIBRATE
from tests.support.waiting import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="see tests/cli/test_interruption")

# Only a process on a console can press Ctrl-C there, and it reaches every process on that console.
PRESS_CTRL_C = """
import ctypes, os, signal, threading, time
from calibrate.cli import main

def press():
    while not os.path.exists("hanging"):
        time.sleep(0.05)
    ctypes.windll.kernel32.GenerateConsoleCtrlEvent(0, 0)

def slowly(*_):
    time.sleep(1)  # Long enough for a game that got it too to say so.
    raise KeyboardInterrupt

ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
signal.signal(signal.SIGINT, slowly)
threading.Thread(target=press, daemon=True).start()
main()
"""
NOTE_CTRL_C = f"""
import pathlib, runpy, signal
signal.signal(signal.SIGINT, lambda *_: pathlib.Path("interrupted").touch())
runpy.run_path({toy_game.__file__!r}, None, "__main__")
"""


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_stops_the_tool_at_once_and_never_reaches_the_game(toy, jobs):
    toy.game(fault="hang")
    (toy.root / "game.py").write_text(NOTE_CTRL_C)
    toy.project.config_path.write_text(
        '[game]\ncommand = ["python", "game.py"]\ntimeout_seconds = 90'
    )
    done = subprocess.run(
        [sys.executable, "-c", PRESS_CTRL_C, "tune", "--jobs", jobs],
        cwd=toy.root,
        input=b"",
        capture_output=True,
        creationflags=subprocess.CREATE_NO_WINDOW,
        timeout=80,
    )
    assert (done.returncode, b"Traceback" in done.stderr) == (130, False), done.stderr
    assert not (toy.root / "interrupted").exists()
    assert not toy.game_processes()


def test_the_game_ends_when_the_tool_is_killed_outright(toy):
    toy.game(fault="hang")
    with subprocess.Popen([*CALIBRATE, "tune", "--jobs", "1"], cwd=toy.root) as tool:
        wait_until((toy.root / "hanging").exists)
        tool.kill()
    assert not toy.game_processes()
