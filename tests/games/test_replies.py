"""Whatever a game answers, the tool gets what it asked for or a `GameError`."""

import json
import math
import sys
from contextlib import nullcontext, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.api import GameError
from calibrate.games import Deal, Play
from calibrate.games.process import ProcessGame
from calibrate.games.rules.protocol import RemoteSimulator

PLAY = Play(level=1, profile="median", seeds=(1,))
LEVER = {"name": "moves", "min": 1, "max": 9.5, "step": 0.5, "default": 5, "caps": "moves"}
POSITION = {"state": 1, "outcome": "died", "progress": 0.5, "score": 2, "chance": True}


def limit_and_start(game):
    """Without the state's number, which may be any size."""
    simulator = RemoteSimulator(game, {"op": "open"})
    return simulator.move_limit, simulator.start([1])[0]._replace(state=0)


# For each request: how the tool makes it, and a good reply with every key.
EXCHANGES = {
    "describe": (
        lambda game: game.describe(),
        {
            "protocol": 1,
            "design_width": 412,
            "capabilities": ["rules"],
            "knobs": {"main": [{"name": "gap", "min": 0.5, "max": 2}]},
            "profile_parameters": {"median": {}},
            "levels": [
                {"level": 1, "verb": "main", "tags": ["a"], "levers": [LEVER]},
                {"level": 2, "lever": {"name": "gap", "min": 0.5, "max": 2, "default": 1}},
            ],
        },
    ),
    "play": (
        lambda game: game.play(PLAY),
        {
            "outcomes": ["died"],
            "seconds": [1.5],
            "progress": [0.5],
            "causes": ["spike"],
            "places": [[1, 2]],
            "events": [[{"name": "score", "seconds": 1}]],
            "metrics": {"moves": [3]},
            "error": "",
        },
    ),
    "inspect": (
        lambda game: game.inspect(Deal(level=1)),
        {"width": 412, "knobs": {"gap": 1}, "problems": ["none"], "layout": "a"},
    ),
    "start": (
        limit_and_start,
        {"move_limit": 9, "hides": False, "positions": [POSITION]},
    ),
    "moves": (lambda game: RemoteSimulator(game, {"op": "open"}).count_moves([1]), {"counts": [2]}),
    "show": (
        lambda game: RemoteSimulator(game, {"op": "open"}).name_moves([(1, 0)]),
        {"views": [{"key": "a", "picture": "#", "moves": ["up"]}]},
    ),
}
ODD_VALUES = [
    *("null", "true", "-1", "0", "0.5", "1e308", "1e999", "NaN", "-Infinity", "[]", "{}", '""'),
    *("9" * 30, "9" * 400, "-" + "9" * 400, "9" * 5000, '"\\ud800"', '"\\u0000"', '"1"', "[[]]"),
    *('{"\\udc00": 1}', "[" * 300 + "]" * 300, "[" * 100_000),
]


class OneLineChild:
    """Answers every request with one line, which gets the request's id, and then ends."""

    timed_out, exit_status, log_tail = False, 0, ""

    def __init__(self, line):
        self._line, self._unread = line, []

    def send(self, request):
        self._unread = [self._line.replace(b'"ID"', b"%d" % json.loads(request)["id"]) + b"\n"]

    def receive(self):
        return self._unread.pop() if self._unread else b""

    def within(self, seconds):
        return nullcontext()

    def stop(self, grace_seconds=0):
        pass


def answer(op, line):
    game = ProcessGame(["game"], Path(), 1)
    game._start = lambda: OneLineChild(line)
    return EXCHANGES[op][0](game)


def reply(op):
    return {"id": "ID", **EXCHANGES[op][1]}


def with_a_hole(value):
    """Every copy of `value` that has one of its parts, or the whole, replaced by "HOLE"."""
    yield "HOLE"
    if isinstance(value, dict):
        yield from (value | {key: one} for key in value for one in with_a_hole(value[key]))
    elif isinstance(value, list):
        for index, part in enumerate(value):
            yield from ([*value[:index], one, *value[index + 1 :]] for one in with_a_hole(part))


def is_read_or_refused(op, line):
    try:
        result = answer(op, line)
    except GameError as error:
        return len(str(error).encode()) < 6000
    # What is accepted can be stored, and computed with.
    stored = result.model_dump_json() if hasattr(result, "model_dump_json") else json.dumps(result)
    numbers = []
    json.loads(stored, parse_int=numbers.append, parse_constant=numbers.append)
    return all(math.isfinite(float(number)) for number in numbers)


@pytest.mark.parametrize("op", EXCHANGES)
def test_any_odd_value_in_any_place_is_read_or_refused(op):
    assert answer(op, json.dumps(reply(op)).encode())
    for holed in map(json.dumps, with_a_hole(reply(op))):
        for value in ODD_VALUES:
            line = holed.replace('"HOLE"', value).encode()
            assert is_read_or_refused(op, line), line[:600]


@given(st.sampled_from(list(EXCHANGES)), st.integers(0, 400), st.integers(0, 9), st.binary())
def test_a_reply_with_any_bytes_spliced_in_is_read_or_refused(op, start, length, spliced):
    line = json.dumps(reply(op)).encode()
    start %= len(line)
    assert is_read_or_refused(op, line[:start] + spliced + line[start + length :])


@pytest.mark.parametrize("key", ["protocol", "levels", "name", "error", "notice"])
def test_nesting_that_only_just_parses_is_refused_without_overflowing_the_stack(key):
    def nested(depth):
        return "[" * depth + "1" + "]" * depth

    deepest = sys.getrecursionlimit()
    while True:
        with suppress(RecursionError):
            json.loads(nested(deepest := deepest - 1))
            break
    holed = json.dumps(reply("describe") | {key: "HOLE"} | {"id": -1 if key == "notice" else "ID"})
    for depth in range(deepest - 30, deepest + 1):
        with pytest.raises(GameError):
            answer("describe", holed.replace('"HOLE"', nested(depth)).encode())
