"""What the tool prints can be pasted into the user's shell."""

import json
import re
import sys
from pathlib import Path, PureWindowsPath

import pytest

from calibrate import shell
from calibrate.shell import change_folder, command_line, quoted

WORDS = [
    *("plain", "two words", "build>=1.4", "a&b|c", "(x)^y", "seeds=1,2", "", "it's", "Zoë"),
    *("C:\\my games\\", "%PATH%", "50%", '{"op": "a&b"}', 'back\\"slash'),
]


def test_words_reach_the_program_as_they_were(folder, paste):
    (folder / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    line = command_line(sys.executable, folder / "echo.py", *WORDS)
    done = paste(" ".join((line, *map(quoted, WORDS))), folder)
    assert json.loads(done.stdout) == WORDS * 2


def test_windows_gets_double_quotes_and_only_where_a_shell_needs_them(monkeypatch):
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    words = ["--knob", "gap=1.5", r"C:\games\a.json", "a b\\", "x>1", "seeds=1,2", "@team"]
    written = r'--knob gap=1.5 C:\games\a.json "a b\\" "x>1" "seeds=1,2" "@team"'
    assert command_line(*words) == written


@pytest.mark.parametrize(
    ("target", "command"),
    [("my game", 'cd "my game"'), ("C:/game", r"cd C:\game"), ("D:/game", r"pushd D:\game")],
)
def test_another_drive_is_entered_in_a_way_that_both_shells_know(monkeypatch, target, command):
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "cwd", lambda: PureWindowsPath("C:/Users"))
        printed = change_folder(PureWindowsPath(target))
    assert printed == command


def test_no_advice_has_single_quotes_of_its_own_which_cmd_exe_would_keep():
    by_hand = re.compile(r"(--[a-z]+|calibrate [a-z]+) '.*")
    sources = Path(shell.__file__).parent.rglob("*.py")
    found = (by_hand.search(path.read_text(encoding="utf-8")) for path in sources)
    assert [match[0] for match in found if match] == []


def test_the_command_after_a_failure_repeats_it(toy, paste):
    toy.game(fault="refusal", levers=[1])
    failed = toy.run("replay", 1, "--knob", "moves=12", encoding="utf-8")
    arguments = failed.stderr.partition("Repeat the request with: calibrate")[2].strip()
    assert "knobs.moves=12" in arguments
    asked = toy.plays()
    again = paste(f"{command_line(sys.executable)} -m calibrate {arguments}", toy.root)
    assert (again.returncode, again.stderr) == (3, failed.stderr)
    assert [play | {"id": 0} for play in toy.plays()] == [asked[-1] | {"id": 0}]
