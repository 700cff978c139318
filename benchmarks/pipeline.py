"""Time and memory of whole commands, each run as a user would run it. Use a quiet machine.

python -m benchmarks.pipeline [PART...] [--beside FOLDER_OR_COMMIT]

With `--beside`, another checkout takes turns with this one, in the same Python environment.
"""

import argparse
import json
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.checkout import REPOSITORY, Checkout, Cost, median_of, total
from calibrate.project.scaffold import init

TOY_GAME = REPOSITORY / "tests" / "support" / "toy_game.py"
EDITED_FILE, EDITED_CONSTANT = "recipes/ascent.py", "GATE_HALF_WIDTH"
COMPILE, FRESH_TUNE = "verify --trials 1 --jobs 2", "tune --fresh --jobs 2"
ROUNDS, QUICK_ROUNDS = 3, 7


class Benchmark:
    """Each public method is a part. The first checkout is this one."""

    def __init__(self, checkouts: Sequence[Checkout]) -> None:
        self._checkouts = checkouts
        self._turns = count()
        self._are_tuned = False

    def tables(self) -> None:
        """`make tables` in a fresh clone, with the compiling that `check` would do set apart."""
        steps = {
            "In a fresh clone: `tune`": "tune --jobs 2",
            "Compile all eight verbs, and play a trial a level": COMPILE,
            "`check`": "check --jobs 2",
            "`verify`": "verify --jobs 2",
        }
        rows = [self._row(what, _without_trials(command)) for what, command in steps.items()]
        self._show("`make tables`: the sum of those four", [*map(total, zip(*rows, strict=True))])

    def fresh(self) -> None:
        self._compile()
        tunes, verifies = [], []
        for _ in range(ROUNDS):
            tunes.append(self._each(_without_trials(FRESH_TUNE)))
            verifies.append(self._each(lambda one: one.run("verify --jobs 2")))
        self._are_tuned = True
        rows = self._show("`tune --fresh`", _medians(tunes)), _medians(verifies)
        self._show("`verify` after it", rows[1])
        self._show("A fresh tune and verify", [*map(total, zip(*rows, strict=True))])

    def unchanged(self) -> None:
        self._tune()
        self._row("`--help`", lambda one: one.run("--help"), QUICK_ROUNDS)
        self._row("`tune`, with nothing changed", lambda one: one.run("tune -j 2"), QUICK_ROUNDS)

    def one_worker(self) -> None:
        """Of this checkout alone."""
        ours = Benchmark(self._checkouts[:1])
        ours._compile()
        ours._row("`tune --fresh --jobs 1`", _without_trials("tune --fresh --jobs 1"))
        ours._row("`verify --jobs 1`", lambda one: one.run("verify --jobs 1"))

    def edit(self) -> None:
        """Each edit is new to the compiler and the store, and each tune starts from one table."""
        self._tune()
        tables = {one: one.game / "generated_tables" / "levels.json" for one in self._checkouts}
        before = {one: path.read_bytes() for one, path in tables.items()}
        values = {one: count(30, 0.01) for one in self._checkouts}

        def retune(checkout: Checkout) -> Cost:
            tables[checkout].write_bytes(before[checkout])
            _edit(checkout.game, next(values[checkout]))
            return checkout.run("tune --jobs 2")

        def tune_afresh(checkout: Checkout) -> Cost:
            _edit(checkout.game, next(values[checkout]))
            return _without_trials(FRESH_TUNE)(checkout)

        retunes = self._row("`tune` after an edit to Ascent, compiling it too", retune, ROUNDS)
        fresh = self._row("`tune --fresh` after such an edit, likewise", tune_afresh)
        _show_ratios("The re-tune, as a share of the fresh one", retunes, fresh, ".0%")

    def levels(self) -> None:
        """Of this checkout alone, on a synthetic game whose levels all cost the same."""
        ours, costs = self._checkouts[0], []
        for levels in (500, 5000):
            folder = ours.scratch / str(levels)
            init(folder, "process")
            shutil.copy(TOY_GAME, folder)
            (folder / "toy.json").write_text(json.dumps({"levels": levels}))
            command = json.dumps([sys.executable, TOY_GAME.name])
            (folder / "calibrate.toml").write_text(f"[game]\ncommand = {command}\n")
            cost = ours.run("tune --jobs 2", folder)
            costs.append(self._show(f"`tune` of {levels:,} synthetic levels", [cost]))
        _show_ratios("Ten times the levels, as a multiple of the time", costs[1], costs[0], ".1f")

    def _compile(self) -> None:
        for checkout in self._checkouts:
            if not checkout.cache.exists():
                checkout.run(COMPILE)

    def _tune(self) -> None:
        """Fill the trial store, of which a tune replays a part."""
        if not self._are_tuned:
            self._each(_without_trials(FRESH_TUNE))
        self._are_tuned = True

    def _each(self, measure: Callable[[Checkout], Cost]) -> list[Cost]:
        """They take turns to go first, since a machine's speed drifts."""
        in_turn = self._checkouts[:: -1 if next(self._turns) % 2 else 1]
        costs = {checkout: measure(checkout) for checkout in in_turn}
        return [costs[checkout] for checkout in self._checkouts]

    def _row(self, what: str, measure: Callable[[Checkout], Cost], rounds: int = 1) -> list[Cost]:
        return self._show(what, _medians([self._each(measure) for _ in range(rounds)]))

    @staticmethod
    def _show(what: str, costs: list[Cost]) -> list[Cost]:
        cells = [
            f"{one.seconds:.2f} s | {one.cpu_seconds:.1f} s | {one.megabytes:.0f} MB"
            for one in costs
        ]
        ratios = [f"{costs[0].seconds / other.seconds:.2f}" for other in costs[1:]]
        print(f"| {' | '.join((what, *cells, *ratios))} |", flush=True)
        return costs


# In the order in which they run: the first needs a cold cache, and `edit` changes the game.
PARTS = ("tables", "fresh", "unchanged", "one_worker", "edit", "levels")


def _without_trials(command: str) -> Callable[[Checkout], Cost]:
    def measure(checkout: Checkout) -> Cost:
        checkout.forget_trials()
        return checkout.run(command)

    return measure


def _medians(rounds: Sequence[Sequence[Cost]]) -> list[Cost]:
    return [*map(median_of, zip(*rounds, strict=True))]


def _show_ratios(what: str, above: Sequence[Cost], below: Sequence[Cost], style: str) -> None:
    pairs = zip(above, below, strict=True)
    cells = (f"{one.seconds / other.seconds:{style}} | |" for one, other in pairs)
    print(f"| {' | '.join((what, *cells))} |", flush=True)


def _edit(folder: Path, value: float) -> None:
    path = folder / EDITED_FILE
    line = rf"(?m)(?<=^{EDITED_CONSTANT} = ).*"
    source, found = re.subn(line, f"{value:.2f}", path.read_text())
    if not found:
        raise SystemExit(f"{EDITED_FILE} no longer has `{EDITED_CONSTANT}` to edit.")
    path.write_text(source)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--beside", metavar="FOLDER_OR_COMMIT")
    options = parser.parse_args()
    if unknown := {*options.parts} - {*PARTS}:
        parser.error(f"there is no part `{min(unknown)}`. Choose from {', '.join(PARTS)}.")
    header = ["Command", "Time", "CPU time", "Largest process"]
    if options.beside:
        header += [f"Time at {options.beside}", *header[2:], "Ratio of times"]
    with TemporaryDirectory() as scratch:
        sources = enumerate(filter(None, (REPOSITORY, options.beside)))
        benchmark = Benchmark([Checkout.of(one, Path(scratch, str(n))) for n, one in sources])
        print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
        for part in PARTS:
            if part in (options.parts or PARTS):
                getattr(benchmark, part)()


if __name__ == "__main__":
    main()
