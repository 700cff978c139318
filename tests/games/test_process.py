import sys
from contextlib import closing

import psutil
import pytest

from calibrate.api import GameError, InputError
from calibrate.games import Deal, Description, Inspection, Level, Play
from calibrate.games.launch import MOST_LEVELS, Launcher, send
from calibrate.games.process import ProcessGame
from tests.support.toy_project import is_alive

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or sessions")
REQUEST = Play(level=2, salt=3, profile="median", seeds=(11, 12))


def started(toy):
    return closing(Launcher.of(toy.project).start())


def describe(toy):
    with started(toy) as game:
        return Launcher.of(toy.project).describe(game)


def test_a_request_holds_only_what_it_uses(toy):
    with started(toy) as game:
        assert len(game.play(REQUEST).outcomes) == 2
        assert game.inspect(Deal(level=2, width=360)).width == 360
    assert toy.plays() == [
        {"id": 1, "op": "play", "level": 2, "intensity": 1, "salt": 3}
        | {"profile": "median", "seeds": [11, 12]}
    ]


def test_loopback_accepts_only_the_caller_with_the_token(toy):
    with started(toy) as game:
        over_a_pipe = game.play(REQUEST)
    toy.configure('transport = "tcp"', flags=["--tcp"])
    with started(toy) as game:
        assert game.describe().name == "toy"
        assert game.play(REQUEST) == over_a_pipe
    assert not toy.game_processes()


def test_a_game_that_never_calls_back_is_an_error(toy):
    toy.configure('transport = "tcp"')
    with started(toy) as game, pytest.raises(GameError, match="Toy engine"):
        game.describe()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("crash", "exit status 1(?s:.*)Segmentation fault in the hazard pool"),
        pytest.param("killed", r"signal 9 \(Killed(?s:.*)\| Fatal\n", marks=posix_only),
        ("hang", "no reply within 1 s"),
        ("endless_flood", "no reply within 1 s(?s:.*)noise"),
        ("wrong_id", "not a JSON object with the request's id"),
        ("no_newline", "never ended with a newline"),
        ("not_utf8", r"was not JSON \('utf-8' codec can't decode byte 0xe9"),
        ("wrong_count", "3 `outcomes` for 2 seeds"),
        ("unknown_outcome", r"outcomes\[1\]: should be 'cleared', .* not 'won'"),
        ("no_outcomes", "outcomes: is missing"),
        ("not_a_number", r"seconds\[1\]: should be a finite number"),
        ("refusal", "the recipe divided by zero \n"),
        ("long_line", "over the limit of 16 MiB"),
    ],
)
def test_a_bad_reply_is_an_error_that_can_be_repeated(toy, fault, message):
    toy.game(fault=fault)
    waits_in_vain = fault in ("hang", "endless_flood", "wrong_id", "no_newline", "not_utf8")
    toy.configure("timeout_seconds = 1" if waits_in_vain else "")
    with started(toy) as game:
        # On a busy machine, starting alone may take the second.
        game.ask({"op": "describe"}, timeout_seconds=60)
        with pytest.raises(GameError, match=message) as caught:
            game.play(REQUEST)
    assert str(caught.value).startswith("Level 2, layout seed 3, seed 11 and 1 more")
    assert "calibrate send play level=2 intensity=1.0 salt=3 profile=median " in str(caught.value)
    assert not toy.game_processes()


@posix_only
def test_a_crash_is_seen_though_a_daemon_keeps_the_output_open(toy):
    toy.game(fault="crash_behind_a_daemon")
    with started(toy) as game, pytest.raises(GameError, match="exit status 1"):
        game.play(REQUEST)
    pid = int((toy.root / "daemon").read_text())
    assert is_alive(pid)
    psutil.Process(pid).kill()


def test_a_recording_without_digests_is_an_error(toy):
    toy.game(fault="no_digests")
    with started(toy) as game, pytest.raises(GameError, match="gave no `digests`"):
        game.play(REQUEST.model_copy(update={"record": True}))


def test_an_empty_error_is_no_error(toy):
    toy.game(fault="blank_error")
    with started(toy) as game:
        assert len(game.play(REQUEST).outcomes) == 2


def test_a_flood_of_output_does_not_block_the_reply(toy):
    toy.game(fault="flood")
    with started(toy) as game:
        assert game.play(REQUEST) == game.play(REQUEST)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"protocol": 2}, "`protocol` 1, and gave `protocol` 2"),
        ({"levels": [{"level": 1}, {"level": 1.0}]}, "level 1 is listed 2 times"),
        ({"levels": [{"level": 10**19}]}, "less than or equal to 2147483647"),
        ({"levels": []}, "no levels"),
        ({"name": "cut\ud83d"}, "name: .* has half a character"),
        ({"levels": [{"level": 1, "verb": "\udc00"}]}, r"levels\[1\].verb: .* half a character"),
        (
            {"levels": [{"level": 1, "lever": {"name": "m", "min": 1, "max": 2, "default": 3}}]},
            "outside",
        ),
    ],
)
def test_a_bad_description_is_an_error(toy, reply, message):
    toy.game(describe=reply)
    with pytest.raises(GameError, match=message):
        describe(toy)


@pytest.mark.parametrize("typed", ["{op: describe}", "[]", "{}", "'{op: describe}'", "play 3"])
def test_a_typed_request_that_is_none_is_not_blamed_on_the_game(toy, typed):
    with pytest.raises(InputError, match="a JSON object with an `op`"):
        send(toy.project, *typed.split())


def test_too_many_levels_are_refused(toy):
    toy.game(describe={"levels": [{"level": level} for level in range(MOST_LEVELS + 1)]})
    with pytest.raises(InputError, match="the limit is 50,000"):
        describe(toy)


def test_a_source_that_exists_is_no_pattern(toy):
    (toy.root / "[Game]").mkdir()
    (toy.root / "[Game]" / "Rules.cs").touch()
    toy.game(fingerprints=False)
    toy.configure('sources = ["[Game]", "[Game]/Rules.cs"]')
    assert describe(toy).levels[0].fingerprint


def test_named_sources_make_fingerprints_but_exports_do_not(toy):
    def fingerprint_after(name, text):
        (toy.root / name).parent.mkdir(exist_ok=True)
        (toy.root / name).write_bytes(text)
        return describe(toy).levels[0].fingerprint

    toy.game(fingerprints=False)
    toy.configure('sources = ["src", "*/*.lua"]\n[export.paths]\nlua = "src/levels.lua"')
    original = fingerprint_after("src/rules.lua", b"speed = 1\n")
    assert fingerprint_after("src/levels.lua", b"return {}") == original
    assert fingerprint_after("generated_tables/levels.lua", b"return {}") == original
    assert fingerprint_after("src/rules.lua", b"speed = 1\r\n") == original
    assert fingerprint_after("src/rules.lua", b"speed = 2\n") != original


@pytest.mark.parametrize("empty", [None, [], {}], ids=str)
def test_an_optional_key_that_is_empty_counts_as_absent(toy, empty):
    level = {"level": 1} | dict.fromkeys(("verb", "tags", "fixed", "lever"), empty)
    optional = ("name", "design_width", "profiles", "capabilities", "knobs")
    toy.game(describe={"levels": [level]} | dict.fromkeys(optional, empty))
    assert describe(toy) == Description(levels=(Level(level=1),))
    assert Inspection.model_validate({"knobs": empty, "problems": empty}) == Inspection()


def test_a_line_whose_id_is_true_is_not_the_first_reply(tmp_path):
    lines = '{"id": true}\n{"id": 1, "protocol": 1, "levels": [{"level": 7}]}'
    command = [sys.executable, "-c", f"input(); print({lines!r})"]
    with closing(ProcessGame(command, tmp_path, 60)) as game:
        assert game.describe().levels == (Level(level=7),)
