"""The one file of each engine that a user copies."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from calibrate.api import GameError
from calibrate.games import Deal, Play
from calibrate.games.process import ProcessGame
from tests.engines.runtimes import EXAMPLES, attempt, require

ECHOES = Path(__file__).with_name("echoes")
NAME = 'a "name" \\ with\n\t, größe: {蛙}'
REQUEST = Play(
    level=3,
    intensity=1.043,
    salt=2**31 - 1,
    knobs={NAME: 1e-05},
    width=360,
    profile=NAME,
    parameters={"aim": 0.5},
    record=True,
    seeds=(1, 2**31 - 1) * 500,
)
MONO = "mcs -langversion:6 -out:echo.exe *.cs && LANG=de_DE.UTF-8 LC_ALL=de_DE.UTF-8 mono echo.exe"
GODOT = "godot/tool/calibrate_protocol.gd"
# Each protocol file, the programs that it needs, and how a game that echoes its requests is run.
ENGINES = {
    "node": ("javascript/tool/calibrate_protocol.mjs", ["node"], "node echo.mjs", "pipe"),
    "dart": ("dart/tool/calibrate_protocol.dart", ["dart"], "dart echo.dart", "pipe"),
    "godot": (GODOT, ["godot"], "godot --headless -s echo.gd", "tcp"),
    "godot3": (GODOT, ["godot3-server"], "godot3-server -s echo.gd", "tcp"),
    "mono": ("csharp/tool/CalibrateProtocol.cs", ["mcs", "mono"], MONO, "pipe"),
    "mono-tcp": ("csharp/tool/CalibrateProtocol.cs", ["mcs", "mono"], MONO, "tcp"),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_the_file_alone_serves_a_game(engine, tmp_path):
    file, programs, command, transport = ENGINES[engine]
    require(*programs)
    shutil.copytree(ECHOES, tmp_path, dirs_exist_ok=True)
    shutil.copy(EXAMPLES / file, tmp_path)
    script = f"{command} && touch left_cleanly"
    with closing(ProcessGame(["sh", "-c", script], tmp_path, 120, transport)) as game:
        # The C# game is named by how its locale prints a half.
        assert game.describe().name == ("0,5" if "mono" in programs else "echo")

        cause = "no_such_key" if file == GODOT else ""
        with pytest.raises(GameError, match=f"(?s)answered with an error.*{cause}"):
            game.play(REQUEST.model_copy(update={"level": 13}))
        with pytest.raises(GameError, match="unknown op"):
            game.ask({"op": "dance"})

        trials = game.play(REQUEST)
        assert trials.outcomes[:2] == ["cleared", "died"]
        assert trials.causes[:2] == [None, NAME]
        assert trials.digests[:2] == ["3/2147483647/1", "3/2147483647/2147483647"]
        assert (trials.seconds[-1], trials.progress[-1]) == (1.043, 0.5)
        assert trials.places[-1] == (1.5, -2)
        assert [(event.name, event.seconds) for event in trials.events[-1]] == [("score", 0.25)]

        built = game.inspect(Deal(level=3, knobs={NAME: 1e-05, "moves": 28}, width=360))
        assert (built.width, built.knobs) == (360, {NAME: 1e-05, "moves": 28})
    assert (tmp_path / "left_cleanly").exists()


@pytest.mark.parametrize("engine", ["godot", "godot3"])
def test_godot_run_by_hand_says_so_and_does_not_hang(engine, tmp_path):
    file, programs, command, _ = ENGINES[engine]
    require(*programs)
    shutil.copy(ECHOES / "echo.gd", tmp_path)
    shutil.copy(EXAMPLES / file, tmp_path)
    done = attempt(command, tmp_path)
    assert done.returncode == 1
    assert 'transport = "tcp"' in done.stderr
