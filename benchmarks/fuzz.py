"""Fuzz a parser that the project wrote. Needs atheris, from the `fuzz` extra.

    python -m benchmarks.fuzz TARGET [--minutes N]

Exits with an error if an input raises anything but the project's own errors, or takes over a
second of CPU time. That input is saved in the current folder, and `--input FILE` runs it alone.
"""

import argparse
import importlib
import json
import logging
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from calibrate.errors import CalibrateError
from calibrate.games.interface import Deal, Play
from calibrate.games.process import ProcessGame
from calibrate.games.rules.protocol import RemoteSimulator
from calibrate.project.level_set import chosen_levels
from calibrate.tabular import (
    Column,
    NumberReader,
    Size,
    TextTable,
    parse_moment,
    plain_label,
    read_times,
)

MOST_CPU_SECONDS = 1
HUNG_AFTER_SECONDS = 30
LONGEST_INPUT_BYTES = 4096


def levels(data: bytes) -> None:
    text = data.decode(errors="replace")
    assert plain_label(plain_label(text)) == plain_label(text)
    chosen = chosen_levels(text)
    assert chosen_levels(str(chosen)) == chosen


def dates(data: bytes) -> None:
    table, column = _one_cell_a_line(data)
    with suppress(CalibrateError):
        parse_moment(column.text(0), "--since", is_end=False)
    assert not np.isinf(read_times(table, [column], None, needed=True).seconds).any()


def numbers(data: bytes) -> None:
    table, column = _one_cell_a_line(data)
    size = get_args(Size)[len(data) % 3]
    reader = NumberReader(table, [(column, size)], None)
    assert not np.isinf([reader.read(column, size), reader.read_seconds(column)]).any()


def replies(data: bytes) -> None:
    deal = Deal(level=1)
    requests: list[Callable[[ProcessGame], object]] = [
        ProcessGame.describe,
        lambda game: game.play(Play(level=1, profile="median", seeds=(1, 2))),
        lambda game: game.inspect(deal),
        lambda game: RemoteSimulator(game, {"op": "open"}).start([1]),
        lambda game: RemoteSimulator(game, {"op": "open"}).count_moves([1]),
        lambda game: RemoteSimulator(game, {"op": "open"}).name_moves([(1, 0)]),
    ]
    for request in requests:
        with suppress(CalibrateError):
            request(_CannedGame(iter(data.splitlines(keepends=True))))


class _CannedGame(ProcessGame):
    """Has `lines` for its process's output."""

    def __init__(self, lines: Iterator[bytes]) -> None:
        super().__init__(["none"], Path(), 1)
        self.lines = lines

    def _start(self) -> Any:
        return SimpleNamespace(
            within=nullcontext,
            send=lambda line: None,
            receive=lambda: next(self.lines, b""),
            stop=lambda grace_seconds=0: None,
            timed_out=False,
            exit_status=0,
            log_tail="",
        )


def _one_cell_a_line(data: bytes) -> tuple[TextTable, Column]:
    cells = [cell.strip() for cell in data.decode(errors="replace").split("\n")]
    rows = np.arange(1, len(cells) + 1, dtype=np.int32)
    column = Column("cell", pd.Series(["", *cells], dtype="str"), rows)
    file: Any = SimpleNamespace(path="fuzz", has_points=False)
    return TextTable(file, rows, np.zeros(len(rows), np.int8), {}, {}, set()), column


def _reply(*messages: dict[str, object]) -> str:
    return "".join(json.dumps({"id": at, **one}) + "\n" for at, one in enumerate(messages, 1))


class Target(NamedTuple):
    """Inputs grow from the `examples`, and are kept when they reach new code in the `modules`."""

    run: Callable[[bytes], None]
    modules: list[str]
    examples: list[str]


_LEVER = {"name": "moves", "min": 6, "max": 60.5, "step": 1, "default": 25, "caps": "moves"}
_LEVELS = [{"level": 1, "verb": "a", "tags": ["b"], "levers": [_LEVER]}, {"level": 2}]
_TRIALS = {"outcomes": ["cleared", "died"], "seconds": [1, 2.5], "places": [None, [1, 2]]}
TARGETS = {
    "levels": Target(levels, ["project.level_set"], ["1-50, 72", "1..3,1,000", "Level #09"]),
    "dates": Target(
        dates,
        ["tabular.times", "tabular.numbers"],
        [
            "2025-03-01T10:00:12.5+02:00\n2025/3/1 10:00 UTC\n20250301",
            "13/1/25, 2:05 PM\n01.02.2024 23:59:59",
            "1 March 2025 10:00 GMT+1\n01-Mar-25\n1740823200000\n45717.5",
        ],
    ),
    "numbers": Target(
        numbers, ["tabular.numbers"], ["1,234.5\n-1e10\n45%", "1.234,5\n1 000\n3 s", "0:01:05,5"]
    ),
    "replies": Target(
        replies,
        ["games.process", "games.interface", "games.rules.protocol", "project.files"],
        [
            _reply({"protocol": 1, "levels": _LEVELS, "knobs": {"a": [_LEVER]}}),
            _reply({"protocol": 1, "levels": _LEVELS, "capabilities": ["rules"]}),
            _reply(_TRIALS | {"metrics": {"moves": [1, 2]}, "events": [[], []]}),
            _reply({"width": 412, "knobs": {"a": 1}, "problems": ["b"], "layout": "c"}),
            _reply({"move_limit": 9}, {"positions": [{"state": 1, "progress": 0.5}]}),
            _reply({"hides": True}, {"counts": [2], "views": [{"key": "a", "moves": ["b"]}]}),
            '{"notice": "a"}\n' + _reply({"error": "b", "bad_input": True}),
        ],
    ),
}


def try_input(target: Target, data: bytes) -> None:
    started = time.process_time()
    with suppress(CalibrateError):
        target.run(data)
    if (seconds := time.process_time() - started) > MOST_CPU_SECONDS:
        raise TimeoutError(f"This input took {seconds:.1f} s.")


def fuzz(target: Target, minutes: float) -> None:
    atheris = importlib.import_module("atheris")
    for module in (importlib.import_module(f"calibrate.{name}") for name in target.modules):
        classes = [one for one in vars(module).values() if isinstance(one, type)]
        for function in (one for owner in (module, *classes) for one in vars(owner).values()):
            if getattr(function, "__globals__", None) is vars(module):
                atheris.instrument_func(function)
    with tempfile.TemporaryDirectory() as corpus:
        for number, example in enumerate(target.examples):
            Path(corpus, str(number)).write_bytes(example.encode())
        limits = {
            "max_total_time": max(1, round(minutes * 60)),
            "max_len": LONGEST_INPUT_BYTES,
            "timeout": HUNG_AFTER_SECONDS,
        }
        flags = [f"-{name}={value}" for name, value in limits.items()]
        atheris.Setup([sys.argv[0], corpus, *flags], lambda data: try_input(target, data))
        atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--input", type=Path, help="run this one input, and stop")
    arguments = parser.parse_args()
    logging.disable()
    if arguments.input:
        try_input(TARGETS[arguments.target], arguments.input.read_bytes())
    else:
        fuzz(TARGETS[arguments.target], arguments.minutes)


if __name__ == "__main__":
    main()
