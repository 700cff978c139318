"""One puzzle in five languages, and what the tool does when a game that gives its rules fails."""

import shlex
import shutil
from contextlib import closing

import pytest

from calibrate.api import GameError, Project, Workers, check, tune, verify
from calibrate.games import Play
from calibrate.games.launch import Launcher, send
from calibrate.measure.supervisor import Supervisor
from tests.engines.runtimes import EXAMPLES, edit, require

PROFILES = ("idle", "novice", "median", "expert", "perfect")
SEEDS = (*range(1, 20), 2**31 - 1)
REQUEST = Play(level=3, knobs={"moves": 8}, profile="median", seeds=SEEDS)
REQUESTS = [
    *(REQUEST.model_copy(update={"profile": name}) for name in PROFILES),
    REQUEST.model_copy(update={"seeds": SEEDS[:2], "record": True}),
    # Too few moves to win in, on the largest layout seed.
    Play(level=10, salt=2**31 - 1, knobs={"moves": 4}, profile="perfect", seeds=(1,)),
]
ONE_WORKER = Workers(jobs=1)
STEP = "  step(board, colour) {\n"


def supervisor(folder):
    return closing(Supervisor(Launcher.of(Project.find(folder))))


def trials_of(folder):
    with supervisor(folder) as game:
        return [game.play(request).columns() for request in REQUESTS]


@pytest.fixture(scope="module")
def in_python():
    return trials_of(EXAMPLES / "flood")


@pytest.fixture
def flood(tmp_path):
    """A copy of the JavaScript puzzle."""
    require("node")
    untracked = shutil.ignore_patterns(".calibrate", "generated_tables")
    return shutil.copytree(EXAMPLES / "javascript", tmp_path / "game", ignore=untracked) / "flood"


def test_each_language_plays_pythons_trials_seed_for_seed(example, in_python):
    assert {"cleared", "died"} <= {one for trials in in_python for one in trials["outcomes"]}
    assert trials_of(example / "flood") == in_python


def test_rules_alone_are_tuned_checked_and_verified(flood):
    edit(flood / "flood.mjs", "length: 10", "length: 1")
    (flood / "curves/bands.toml").write_text("[[band]]\nlevel = 1\nlow = 0.3\nhigh = 0.9\n")
    project = Project.find(flood)
    tune(project, workers=ONE_WORKER)
    assert [row.status for row in project.table().levels] == ["in_band"]
    assert check(project, workers=ONE_WORKER).passed
    assert verify(project, workers=ONE_WORKER).passed


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("copy: (board) => [...board],", "", "`step` changes the state that it is given"),
        (STEP, f"{STEP} board[35] = String(Math.random());", "`step` gives different states"),
    ],
)
def test_check_names_a_broken_promise(flood, old, new, problem):
    edit(flood / "flood.mjs", old, new)
    found = check(Project.find(flood), levels="1", workers=ONE_WORKER)
    [rules] = [one for one in found.checks if one.name == "rules"]
    assert [problem in finding.problem for finding in rules.findings] == [True]


def test_javascript_tells_apart_boards_that_differ_in_a_property_of_their_own(flood):
    edit(flood / "flood.mjs", STEP, f"{STEP} board.luck = Math.random();")
    with supervisor(flood) as game, pytest.raises(GameError, match="gives different states"):
        game.play(REQUEST)


def test_the_game_in_the_manual_runs(flood):
    page = (EXAMPLES.parent / "docs/protocol.md").read_text()
    folder = flood.parent / "tool"
    for language, name in (("js", "game.mjs"), ("toml", "calibrate.toml")):
        (folder / name).write_text(page.partition(f"```{language}\n")[2].partition("```")[0])
    shutil.copytree(flood / "curves", folder / "curves")
    with supervisor(folder) as game:
        assert game.play(REQUEST.model_copy(update={"profile": "perfect"})).clears == len(SEEDS)


@pytest.mark.parametrize("steps", [5, 300])
def test_a_crash_in_mid_batch_changes_no_result(flood, in_python, steps):
    crash = f"""
        globalThis.steps = (globalThis.steps ?? 0) + 1;
        if (globalThis.steps === {steps} && !fs.existsSync("crashed")) {{
          fs.writeFileSync("crashed", "");
          process.exit(9);
        }}
    """
    edit(flood / "flood.mjs", STEP, STEP + crash)
    edit(flood / "flood.mjs", "const SIZE", 'import fs from "node:fs";\nconst SIZE')
    assert trials_of(flood) == in_python
    assert (flood / "crashed").exists()


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("steps.map(", "steps.slice(0, 40).map(", r"`step`, and gave 40 `positions` for \d+ `st"),
        ("{ counts:", "{ totals:", "`moves`, and gave a malformed reply: counts: is missing"),
        ("outcome, progress,", "outcome, progress: progress * 100,", "should be from 0 to 1"),
        ("outcome, progress,", 'outcome: outcome && "won", progress,', "'cleared' or 'died'"),
        (".map(nameOf)", ".slice(9)", "`show`, and named fewer `moves`"),
    ],
)
def test_a_malformed_reply_gives_a_command_that_repeats_it(flood, old, new, problem):
    edit(flood.parent / "tool/calibrate_rules.mjs", old, new)
    with supervisor(flood) as game, pytest.raises(GameError, match=problem) as raised:
        game.play(REQUEST.model_copy(update={"record": True}))
    message = str(raised.value)
    assert message.startswith("Level 3, layout seed 0, seed 1: the game was sent")
    assert len(message) < 1500
    words = shlex.split(message.partition("calibrate send")[2])
    with pytest.raises(GameError) as repeated:
        send(Project.find(flood), *words)
    assert str(repeated.value) == message


def test_a_failure_while_stepping_through_offers_no_command_that_would_miss_it(flood):
    edit(flood / "flood.mjs", "show: (board) =>", "show: (board) => board.no.such ??")
    with supervisor(flood) as game:
        rules = game.rules(REQUEST).simulator(REQUEST)
        with pytest.raises(GameError, match=r"(?s)^Level 3.*`show`.*by running this again\.$"):
            rules.show([rules.start([1])[0].state])
