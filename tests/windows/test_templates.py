"""From `init` to `report` in cmd.exe, by pasting what each command prints."""

import html
import random
import re
import sys

import pytest

from calibrate.shell import command_line

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="the guides do this elsewhere")
# For each template: where it says how many levels it has, and a line of its rules to break.
EDITS = {
    "puzzle": (("range(1, 31)", "range(1, 3)"), "    def outcome("),
    "process": (("LEVELS = 30", "LEVELS = 2"), "    def step("),
}


def edit(path, old, new):
    source = path.read_text(encoding="utf-8")
    assert old in source
    path.write_text(source.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("template", EDITS)
def test_a_template_goes_from_init_to_report(folder, paste, monkeypatch, template):
    def run(line, status=0):
        done = paste(f"{enter} && {line}", folder)
        assert done.returncode == status, f"{line}\n{done.stdout}\n{done.stderr}"
        return done

    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    root, (fewer_levels, method) = folder / "jeu d'été", EDITS[template]
    started = paste(command_line("calibrate", "init", root.name, "--template", template), folder)
    enter, *steps = map(str.strip, started.stdout.partition("Next:\n")[2].strip().splitlines())
    edit(root / "game.py", *fewer_levels)
    assert "calibrate tune" in steps
    for step in (*steps, "cd curves && calibrate report"):
        printed = run(step).stdout

    [report] = root.rglob("*.html")
    assert report.name in printed
    page = html.unescape(report.read_text(encoding="utf-8"))
    run(re.search(r"calibrate replay \d[^<\"\\]*", page)[0])

    edit(root / "game.py", method, f"{method}*_, **__): raise ValueError('é')\n    def unused(")
    failure = run("calibrate verify --levels 1", status=3).stderr
    assert "ValueError('é')" in failure
    repeat = re.search("Repeat the request with: (.*)", failure)[1]
    assert "ValueError('é')" in run(repeat, status=3).stderr


def test_a_live_games_commands_run_on_files_with_windows_line_ends(toy, paste):
    def run(words):
        done = paste(f"calibrate {words}", toy.root)
        assert done.returncode == 0, f"{words}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    toy.game(levels=3)
    run("tune --jobs 1")
    dice, rows = random.Random(0), ["level,player,cleared,build,simulated"]
    for player in range(100):
        levels = range(1, dice.randint(2, 4))
        rows += [f"{n},p{player},{dice.random() < 0.6},1.{player % 2},true" for n in levels]
    (toy.root / "été 1.csv").write_text("\n".join(rows), newline="\r\n")
    assert "by 50 players" in run('players "été 1.csv" --where "build>=1.1"')
    assert "100 simulated players" in run('forecast "été 1.csv" --jobs 1')
    assert "5 people" in run("playtest --people 5 --minutes 10 --jobs 1")

    table = toy.table_path.read_text()
    toy.table_path.write_text(f"<<<<<<< a\n{table}=======\n{table}>>>>>>> b\n", newline="\r\n")
    run(re.search("`calibrate (merge)`", paste("calibrate table", toy.root).stderr)[1])
    assert "The table is current." in run("table")
    toy.configure('[ledger]\nlocked = "1"')
    assert "level 1." in run("accept --jobs 1")
