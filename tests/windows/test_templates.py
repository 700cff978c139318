"""From `init` to `report` in cmd.exe, by pasting what each command prints."""

import html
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
