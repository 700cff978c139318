"""KitGame's requests, files, and fingerprints, on copies of the reference game."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

from calibrate.errors import GameError, InputError
from calibrate.games import Deal, Play
from calibrate.games.kit import KitGame
from calibrate.games.launch import Launcher
from calibrate.kit.progression import _ramp
from calibrate.measure.supervisor import Supervisor
from calibrate.project.folder import Project
from recipes import game

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
PROGRESSION, PROFILES = "curves/progression.toml", "curves/profiles.toml"


def copy_game(root):
    for folder in ("recipes", "curves"):
        shutil.copytree(ROOT / folder, root / folder)
    return root


@pytest.fixture
def project(tmp_path):
    return copy_game(tmp_path)


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), count=1, flags=re.MULTILINE)
    assert count
    path.write_text(text)


def game_at(root, width=412, verbs=None):
    verbs = verbs or list(game.verbs.values())
    return KitGame(name="copy", verbs=verbs, design_width=width, design_height=732, root=root)


def in_a_process(root, expression, **environment):
    """Load the game as the tool does, and return the expression's value and what was logged."""
    code = (
        "import json, logging, pathlib, sys\n"
        "from calibrate.games import Play\n"
        "from calibrate.fingerprints.modules import import_from\n"
        "logging.basicConfig(level=logging.INFO)\n"
        "import_from(pathlib.Path.cwd())\n"
        "from recipes import game\n"
        f"print(json.dumps({expression}))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=root,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def moved_verbs(fingerprints):
    levels = game.describe().levels
    return {
        old.verb for old, new in zip(levels, fingerprints, strict=False) if old.fingerprint != new
    }


@pytest.mark.parametrize(
    ("file", "pattern", "replacement", "moved"),
    [
        (PROGRESSION, r"^levels = \d+", "levels = 900", set()),
        (PROGRESSION, r"^gravity = .*", "gravity = [[1, 1234]]", {"ascent"}),
        (PROGRESSION, r"^run_seconds = \d+", "run_seconds = 99", set(game.verbs)),
        (PROFILES, r"^drop_rate = [\d.]+", "drop_rate = 0.5", set(game.verbs)),
        (PROFILES, r"^# ", "# Reworded. ", set()),
    ],
)
def test_an_edit_to_the_curves_moves_only_its_own(project, file, pattern, replacement, moved):
    edit(project / file, pattern, replacement)
    assert moved_verbs(level.fingerprint for level in game_at(project).describe().levels) == moved


@pytest.mark.parametrize(
    ("module", "moved"), [("__init__", set()), ("ascent", {"ascent"}), ("modifiers", {"orbit"})]
)
def test_an_edit_to_the_code_moves_only_the_verbs_that_use_it(project, module, moved):
    edit(project / "recipes" / f"{module}.py", r"\Z", "EDITED = True\n")
    expression = "[level.fingerprint for level in game.describe().levels]"
    assert moved_verbs(in_a_process(project, expression)[0]) == moved


def test_the_width_is_in_every_fingerprint():
    levels = game_at(ROOT, width=720).describe().levels
    assert moved_verbs(level.fingerprint for level in levels) == set(game.verbs)


def test_taking_a_verb_out_leaves_the_other_levels_as_they_were(project):
    edit(project / PROGRESSION, r"(\[verbs.ascent\]\n.*\n)share = \d+", r"\1share = 0")
    for old, new in zip(game.describe().levels, game_at(project).describe().levels, strict=True):
        assert (old == new) == (old.verb != "ascent")


def test_describing_and_a_warm_prepare_need_no_numba():
    game.prepare("orbit")
    expression = "(game.describe(), game.prepare('orbit'), 'numba' in sys.modules)[2]"
    assert in_a_process(ROOT, expression) == (False, "")


@pytest.mark.parametrize("environment", [{}, {"NUMBA_DISABLE_JIT": "1"}], ids=["jit", "no jit"])
def test_trajectories_are_the_same_in_another_process(environment):
    levels = list({level.verb: level.level for level in game.describe().levels}.values())
    request = {"profile": "median", "seeds": (1, 2), "record": True}
    here = [game.play(Play(level=level, **request)).digests for level in levels]
    expression = f"[game.play(Play(level=level, **{request})).digests for level in {levels}]"
    assert in_a_process(ROOT, expression, **environment)[0] == here


@pytest.mark.parametrize(
    ("file", "pattern", "replacement", "message"),
    [
        (PROGRESSION, r"^gravity", "gravty", r"verbs.ascent.knobs.gravty: .*`gravity`"),
        (PROGRESSION, r"^gravity.*", "", r"verbs.ascent.knobs.gravity: is missing"),
        (PROGRESSION, r"^gravity.*", "gravity = [[1, 5]]", r"gravity: is 5 at level 1"),
        (PROGRESSION, r"^gravity.*", "gravity = [[9, 900], [1, 900]]", r"gravity: .*rising"),
        (PROGRESSION, r"^gravity.*", "gravity = 900", r"gravity: should be a list"),
        (PROGRESSION, r"^circle = 1", "circle = 2", r"verbs.orbit.tags: unlock 1 of circle"),
        (PROGRESSION, r"^unlock = 1$", "unlock = 2", r"no level type can be used at level 1"),
        (PROGRESSION, r"^levels = \d+", "levels = 99999999", r"levels: should be less"),
        (PROFILES, r"^drop_rate = [\d.]+", "drop_rate = 12", r"\[median\]: drop_rate: should be"),
        (PROFILES, r"^aim_error", "aim_eror", r"aim_eror: .*`aim_error`"),
        (PROFILES, r"^plays = .*", 'plays = "well"', r"idle.plays: should be"),
        (PROFILES, r"^least_pause.*", "least_pause_seconds = 9", r"\[clumsy\]: least_pause"),
    ],
)
def test_a_bad_file_is_named_with_its_key(project, file, pattern, replacement, message):
    edit(project / file, pattern, replacement)
    with pytest.raises(InputError, match=rf"(?s){Path(file).name}.*{message}"):
        game_at(project).describe()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"level": 9999}, "no level 9999"),
        ({"profile": "medain"}, "Did you mean `median`"),
        ({"knobs": {"sped": 1}}, "Did you mean `speed`"),
        ({"knobs": {"quota": 99}}, "`quota` must be a whole number from 1 to 30"),
        ({"knobs": {"quota": 2.5}}, "`quota` must be a whole number"),
        ({"parameters": {"atention": 1}}, "Did you mean `attention`"),
        ({"parameters": {"attention": 99}}, "`attention` must be a whole number"),
        ({"width": 0}, "width must be"),
        ({"intensity": -1}, "intensity must be"),
        ({"salt": -1}, "`salt`. must be"),
        ({"seeds": (1, 2**40)}, "seed must be"),
    ],
)
def test_a_request_that_cannot_be_served_says_why(change, message):
    with pytest.raises(GameError, match=message):
        game.play(Play(**{"level": 1, "profile": "median", "seeds": (1,)} | change))


def test_intensity_scales_its_knobs_and_an_override_is_final():
    base = game.inspect(Deal(level=1)).knobs
    knobs = game.inspect(Deal(level=1, intensity=1.5, knobs={"speed": 200})).knobs
    assert knobs == base | {"speed": 200, "hazard_speed": 1.5 * base["hazard_speed"]}


def test_a_deal_is_built_once_for_plain_trials_and_afresh_for_recorded_ones():
    own, request = game_at(ROOT), Play(level=1, profile="median", seeds=(1, 2))
    with mock.patch.object(own, "stage", wraps=own.stage) as builds:
        assert own.play(request) == own.play(request)
        assert builds.call_count == 1
        own.play(request.model_copy(update={"record": True}))
        assert builds.call_count == 2


@pytest.mark.parametrize(
    "change",
    [{"level": 2}, {"intensity": 1.2}, {"salt": 1}, {"knobs": {"speed": 200}}, {"width": 360}],
)
def test_no_deal_is_played_on_the_one_before(change):
    own, request = game_at(ROOT), Play(level=1, profile="median", seeds=(1, 2))
    other = request.model_copy(update=change)
    assert own.play(request) != own.play(other) == game_at(ROOT).play(other)


def test_assertions_that_change_the_state_change_no_trial():
    def meddle(level, state):
        state.along += 50
        return ()

    verbs = [replace(verb, problems=meddle) for verb in game.verbs.values()]
    own = game_at(ROOT, verbs=verbs)
    request = Play(level=1, profile="median", seeds=(1, 2))
    before = own.play(request)
    own.inspect(request)
    assert own.play(request) == before


def test_parameters_override_the_profile_for_one_request():
    request = Play(level=1, profile="median", seeds=range(1, 201))
    usual = game.play(request)
    assert game.play(request.model_copy(update={"parameters": {"drop_rate": 0.6}})).clears < 100
    assert game.play(request) == usual
    assert usual.clears > 100


def test_a_ramp_is_linear_between_keyframes_and_constant_beyond():
    keyframes = ((10, 1.0), (20, 3.0), (40, 2.0))
    assert [_ramp(keyframes, level) for level in (1, 15, 20, 30, 99)] == [1, 2, 3, 2.5, 2]


def test_compiled_code_cannot_run_off_the_end_of_a_list():
    stage = game.stage(Deal(level=1))
    stage.level.hazard_count = len(stage.level.hazards) + 1
    with pytest.raises(IndexError, match=r"compiled code of `orbit`.*NUMBA_DISABLE_JIT"):
        stage.play(game.profile("median"), [1])


MISTAKES = {
    "ascent": ("state.heihgt = 0.0", "`ascent` uses a field `heihgt` that its record lacks"),
    "lane": ("build(0)", r"(?s)marked @compiled.*'build'.*lane\.py\", line \d+"),
    "radial": ("kit.sine()", r"(?s)missing a required argument: 'turns'.*radial\.py\", line \d+"),
}


@pytest.fixture(scope="module")
def mistaken(tmp_path_factory):
    """One process for all the mistakes, so that the kit's own functions are compiled once."""
    root = copy_game(tmp_path_factory.mktemp("mistaken"))
    for verb, (mistake, _) in MISTAKES.items():
        edit(root / "recipes" / f"{verb}.py", r"^(def bodies.*\n)", rf"\1    {mistake}\n")
    (root / "calibrate.toml").write_text('[game]\npython = "recipes:game"\n')
    with closing(Supervisor(Launcher.of(Project.find(root)))) as started:
        yield started


@pytest.mark.parametrize("verb", MISTAKES)
def test_a_verb_that_does_not_compile_is_told_why_in_brief(mistaken, verb):
    with pytest.raises(GameError, match=MISTAKES[verb][1]) as failure:
        mistaken.prepare(verb)
    assert len(str(failure.value)) < 1500
