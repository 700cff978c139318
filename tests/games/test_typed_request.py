import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.api import InputError
from calibrate.cli.send import send
from calibrate.games.interface import LARGEST_SEED
from calibrate.games.typed_request import read_request, request_words
from calibrate.measure.supervisor import LARGEST_BATCH

PLAY = {"op": "play", "level": 3, "intensity": 1, "salt": 0, "profile": "median", "seeds": [1]}
NUMBERS = st.integers() | st.floats(allow_nan=False)
VALUES = st.recursive(
    NUMBERS | st.text() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("typed", "changes"),
    [
        ("play level=3", {}),
        ("play level=3 seeds=7", {"seeds": [7]}),
        ("play level=3 seeds=[1,2] intensity=.5", {"seeds": [1, 2], "intensity": 0.5}),
        ("play level=3 profile=10 record=true", {"profile": "10", "record": True}),
        ("play level=3 knobs.moves=20 knobs.a.b=0.5", {"knobs": {"moves": 20, "a.b": 0.5}}),
        (json.dumps(PLAY), {}),
    ],
)
def test_what_is_typed_becomes_a_whole_request(typed, changes):
    assert read_request(typed.split()) == PLAY | changes


def test_a_request_can_be_piped_in_as_powershell_writes_it(toy, monkeypatch, capsys):
    piped = io.BytesIO(f"{json.dumps(PLAY)}\r\n".encode("utf-8-sig"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    monkeypatch.chdir(toy.root)
    send(["-"])
    assert toy.plays() == [PLAY | {"id": 2}]
    assert len(json.loads(capsys.readouterr().out)["outcomes"]) == 1


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("play seeds=1", "level: is missing"),
        ("inspect level=x", "level: should be a valid integer"),
        ("play level=1 seed=3", "Did you mean `seeds`"),
    ],
)
def test_a_slip_is_named_and_not_sent(typed, message):
    with pytest.raises(InputError, match=message):
        read_request(typed.split())


@given(st.dictionaries(st.sampled_from([*PLAY, "knobs"]) | st.text(), VALUES, max_size=3))
def test_any_request_is_read_back_from_its_words(changes):
    assert read_request(request_words(PLAY | changes)) == PLAY | changes


@given(st.dictionaries(st.from_regex(r"[a-z][a-z ._]*", fullmatch=True), st.integers(), max_size=3))
def test_a_request_that_the_tool_makes_is_given_in_words(knobs):
    assert request_words(PLAY | ({"knobs": knobs} if knobs else {}))[0] == "play"


@given(st.lists(st.text(alphabet='ab=.,[]{}"1-') | st.sampled_from(["knobs=1", "knobs.a=1"])))
def test_any_words_give_a_request_or_advice(pairs):
    with suppress(InputError):
        assert read_request(["play", "level=1", *pairs]).keys() >= PLAY.keys()


def test_the_largest_batch_fits_in_a_line_of_cmd_exe_with_room_for_its_settings():
    words = request_words(PLAY | {"seeds": [LARGEST_SEED] * LARGEST_BATCH})
    assert words[0] == "play"
    assert len(" ".join(words)) < 8191 - 1000
