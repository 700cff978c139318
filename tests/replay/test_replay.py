import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from calibrate.errors import GameError, InputError
from calibrate.games import Play
from calibrate.kit.bodies import Body
from calibrate.kit.stage import Input
from calibrate.replay.loaded_game import LoadedGame
from calibrate.replay.recording import BODY_FIELDS, Recording, Trajectory, changes_in, checksums
from calibrate.replay.run import Outputs, replay, replay_file
from calibrate.replay.trial import Trial


def test_a_replay_is_the_trial_that_was_measured(ferry):
    request = Play(level=2, intensity=3, salt=3, profile="novice", seeds=range(1, 7))
    measured = LoadedGame.find(ferry).game.play(request)
    assert set(measured.outcomes) == {"cleared", "died"}
    for seed, outcome, seconds in zip(
        request.seeds, measured.outcomes, measured.seconds, strict=True
    ):
        ending = replay(ferry, Trial(2, seed, "novice", intensity=3, salt=3)).ending
        assert (ending.outcome, ending.seconds) == (outcome, seconds)


def test_a_saved_run_keeps_every_setting(ferry, tmp_path):
    path = tmp_path / "run.json"
    first = replay(ferry, Trial(2, 5, salt=4, knobs={"logs": 2.0}, width=500), Outputs(path))
    again = replay_file(ferry, path, Outputs(path))
    assert again == first
    assert (again.knobs, again.width, again.divergence) == ({"speed": 110, "logs": 2}, 500, None)


def test_format_1_still_opens(copy, kept):
    result = replay_file(copy, kept)
    assert (result.divergence, result.ending.outcome) == (None, "cleared")
    assert [event.name for event in result.events] == ["score"] * 3


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("curves/progression.toml", "[[1, 100], [3, 120]]", "[[1, 300]]"),
        ("curves/profiles.toml", "[median]", "[typical]"),
        ("ferry.py", "SPACING / 2", "SPACING / 3"),
        ("ferry.py", "(200.0, 0.0)", "(100.0, 0.0)"),
        ("ferry.py", "def build(setup):", '# A remark.\ndef build(\n setup,\n):\n    """Words."""'),
    ],
)
def test_an_edit_that_cannot_change_playback_keeps_a_recording(copy, edit, kept, name, old, new):
    edit(name, old, new)
    assert replay_file(copy, kept).divergence is None


@pytest.mark.parametrize(
    ("old", "new", "tick", "fields"),
    [
        ("RADIUS = 10.0", "RADIUS = 11.0", 0, ["ferry.radius", "log.radius"]),
        ("speed * seconds", "speed * min(seconds, 0.5)", 31, ["log.y"]),
        (
            "    ahead = ",
            "    if run.tick == 9:\n        kit.clear(run)\n    ahead = ",
            9,
            ["outcome"],
        ),
    ],
)
def test_other_rules_are_refused_and_then_diverge(copy, edit, kept, old, new, tick, fields):
    edit("ferry.py", old, new)
    tried = replay_file(copy, kept, new_rules=True)
    assert (tried.divergence.tick, tried.divergence.fields, tried.ending) == (tick, fields, None)
    with pytest.raises(InputError, match=f"{tried.recorded_rules}.*{tried.rules}.*--new-rules"):
        replay_file(copy, kept)


def test_a_recording_that_survives_new_rules_can_be_filed_under_them(copy, edit, kept):
    edit("ferry.py", "1 - state.side", "(state.side + 1) % 2")
    tried = replay_file(copy, kept, Outputs(copy.root / "again.json"), new_rules=True)
    assert tried.recorded_rules != tried.rules
    assert replay_file(copy, copy.root / "again.json").recorded_rules == tried.rules


def test_the_rules_follow_what_a_verb_imports(copy, edit):
    def rules(helper):
        (copy.root / "river.py").write_text(helper)
        loaded = LoadedGame.find(copy)
        return loaded.rules(loaded.game.verbs["ferry"])

    edit(
        "ferry.py",
        "RADIUS = 10.0",
        "import river\nfrom river import GAP as G\nRADIUS = river.R + G",
    )
    usual = rules("R = 5.0\nGAP = 5.0\nUNUSED = 1")
    assert rules("R = 5.0\nGAP = 5.0\nUNUSED = 2") == usual
    assert len({usual, rules("R = 6.0\nGAP = 5.0"), rules("R = 5.0\nGAP = 6.0")}) == 3


def test_a_changed_input_fails_the_command_at_its_tick(copy, kept, cli):
    document = json.loads(kept.read_text())
    press = next(change for change in document["inputs"] if change[1])
    press[1] = False
    (copy.root / "run.json").write_text(json.dumps(document))
    status, printed = cli(copy, "replay", "run.json", "--sheet", "run.png")
    assert status == 1
    assert f"Differs from the recording at tick {press[0] + 1} " in printed
    assert "in ferry.x." in printed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "Upgrade calibrate"),
        ({"verb": "row"}, "has only ferry"),
        ({"inputs": [[5, True, 0, 0], [4, False, 0, 0]]}, "ticks should rise"),
        ({"trajectory": {"frames": 9, "fields": [], "checksums": "abcd"}}, "damaged"),
        ({"setup": {"width": 1, "height": 1, "knobs": {}, "tags": [], "seed": 1}}, "setup:"),
    ],
)
def test_a_bad_recording_is_named(copy, kept, change, message):
    path = copy.root / "bad.json"
    path.write_text(json.dumps(json.loads(kept.read_text()) | change))
    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        replay_file(copy, path)


def test_a_table_that_is_named_by_mistake_is_not_taken_for_a_damaged_recording(copy):
    path = copy.root / "levels.json"
    path.write_text('{"format": 1, "levels": []}')
    with pytest.raises(InputError, match=r"is not a recording.* Name a file .* wrote\.$"):
        replay_file(copy, path)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("9", "no level 9"),
        ("1 --seed 0", "--seed"),
        ("1 --profile medain", "Did you mean `median`"),
        ("1 --intensity 1.00001", "multiple of 0.001"),
        ("1 --knob sped=60", "Did you mean `speed`"),
        ("1 --knob speed=nan", "from 50 to 400"),
        ("1 --knob speed", "NAME=VALUE"),
        ("1 --width 5", "width must be"),
        ("1 --seen", "Add --gif"),
        ("1 --profile idle --seen --gif x.gif", "human model"),
        ("run.json --seed 2", "its own settings"),
        ("missing.json", "cannot be read: No such file or directory.$"),
    ],
)
def test_bad_usage_is_the_users_error(ferry, cli, words, message):
    with pytest.raises(InputError, match=message):
        cli(ferry, "replay", *words.split())


def test_a_game_that_raises_has_failed(copy, edit, kept):
    edit("ferry.py", "1 - state.side", "1 // 0")
    with pytest.raises(GameError, match="ZeroDivisionError"):
        replay_file(copy, kept, new_rules=True)


def test_pictures_last_as_long_as_the_run_and_change_nothing(ferry, tmp_path):
    gif, sheet = tmp_path / "run.gif", tmp_path / "run.png"
    drawn = replay(ferry, Trial(1, 2), Outputs(gif=gif, sheet=sheet, seen=True))
    assert drawn.model_copy(update={"files": []}) == replay(ferry, Trial(1, 2))
    with Image.open(gif) as film, Image.open(sheet) as still:
        milliseconds = 0
        for frame in range(film.n_frames - 1):
            film.seek(frame)
            milliseconds += film.info["duration"]
        assert milliseconds / 1000 == pytest.approx(drawn.ending.seconds, abs=0.05)
        assert film.width > film.height, "two panels"
        assert len(still.getcolors(10_000)) > 9


def test_a_percept_is_not_shown_for_a_run_that_the_bot_would_not_make(ferry, kept, tmp_path):
    document = json.loads(kept.read_text())
    document["player"]["seed"] += 1
    (tmp_path / "run.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="no longer plays"):
        replay_file(ferry, tmp_path / "run.json", Outputs(gif=tmp_path / "x.gif", seen=True))


def test_printed_commands_replay_the_trial_of_any_game(toy, cli):
    toy.game(levers=[1], self_clearing=[[2, 3]])
    toy.write_rows(
        {"level": 1, "intensity": 1, "salt": 0, "knobs": {"moves": 21}},
        {"level": 2, "intensity": 1.25, "salt": 3},
    )
    project, few = toy.project, ("--levels", "1-2", "--jobs", "1")

    def printed_by(*words):
        text, document = cli(project, *words)[1], json.loads(cli(project, *words, "--json")[1])
        rows = document.get("checks", [{"findings": document["levels"]}])
        commands = [one["replay"] for row in rows for one in row["findings"] if one["replay"]]
        assert all(command in text for command in commands)
        return commands

    def run(command):
        toy.plays()
        return cli(project, *shlex.split(command)[1:])[1], toy.plays()[-1]

    lever, _ = printed_by("verify", *few, "--trials", "20")
    [idle] = [command for command in printed_by("check", *few) if "idle" in command]
    toy.write_rows()
    text, request = run(lever)
    assert "Outcome: died" in text
    assert "need a game built with `calibrate.kit`" in text
    assert request["knobs"] == {"moves": 21}
    text, request = run(idle)
    assert "Outcome: cleared" in text
    assert (request["level"], request["intensity"], request["salt"]) == (2, 1.25, 3)
    with pytest.raises(InputError, match="needs a game built with `calibrate"):
        cli(project, "replay", "1", "--gif", "run.gif")


coordinates = st.sampled_from([0.0, 0.1, -1e-9, 412.0])


@given(st.lists(st.builds(Input, st.booleans(), coordinates, coordinates), max_size=20))
def test_inputs_survive_being_kept_as_changes(inputs):
    trajectory = Trajectory.of([{}] * (len(inputs) + 1))
    kept = Recording.model_construct(inputs=changes_in(inputs), trajectory=trajectory)
    assert kept.each_input() == inputs


@given(st.sampled_from(BODY_FIELDS), st.integers(2, 10**6))
def test_any_change_to_a_body_is_caught(field, value):
    names, usual = {0: "dot"}, dict.fromkeys(BODY_FIELDS, 1)
    trajectory = Trajectory.of([checksums([Body(**usual)], names)])
    changed = checksums([Body(**usual | {field: value})], names)
    assert trajectory.differences(0, changed) in ([f"dot.{field}"], ["bodies"])


def test_a_lever_that_counts_takes_no_fraction(toy):
    toy.game(levers=[1])
    with pytest.raises(InputError, match="whole number"):
        replay(toy.project, Trial(1, knobs={"moves": 12.5}))
