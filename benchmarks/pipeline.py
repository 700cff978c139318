"""Time and memory of whole commands, each run as a user would run it. Use a quiet machine.

python -m benchmarks.pipeline
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from calibrate.project.scaffold import init

TOY_GAME = Path(__file__).parents[1] / "tests" / "support" / "toy_game.py"
EDITED_FILE, EDITED_CONSTANT = "recipes/ascent.py", "GATE_HALF_WIDTH"
EDIT_ROUNDS = 3


class Cost(NamedTuple):
    """`megabytes` is the peak of the largest process, whether the tool, a worker or a game."""

    seconds: float
    megabytes: float


def run(folder: Path, *commands: str) -> Cost:
    started, peak_kilobytes = time.perf_counter(), 0
    for command in commands:
        arguments = [sys.executable, "-m", "calibrate", *command.split()]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(arguments, cwd=folder, stdout=quiet, stderr=quiet) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"`calibrate {command}` failed.")
        peak_kilobytes = max(peak_kilobytes, usage.ru_maxrss)
    return Cost(time.perf_counter() - started, peak_kilobytes / 1024)


def show(what: str, cost: Cost) -> None:
    print(f"| {what} | {cost.seconds:.2f} s | {cost.megabytes:.0f} MB |", flush=True)


def forget_trials(folder: Path) -> None:
    for path in folder.glob(".calibrate/trials*"):
        path.unlink()


def reference_game(folder: Path) -> None:
    init(folder)
    os.environ["CALIBRATE_CACHE_DIR"] = str(folder.with_name("cache"))
    show("`--help`", median_of([run(folder, "--help") for _ in range(9)]))
    show("Compile all eight verbs, and play a trial a level", run(folder, "verify --trials 1"))
    for jobs in (1, 2):
        forget_trials(folder)
        show(f"`tune --fresh --jobs {jobs}`", run(folder, f"tune --fresh --jobs {jobs}"))
        show(f"`verify --jobs {jobs}`", run(folder, f"verify --jobs {jobs}"))
    show("`check --jobs 2`", run(folder, "check --jobs 2"))
    show("`tune`, with nothing changed", run(folder, "tune --jobs 2"))
    after_an_edit(folder)


def after_an_edit(folder: Path) -> None:
    """Each edit is new to the compiler and the store, and each re-tune starts from one table."""
    retunes, fresh = [], []
    table = folder / "generated_tables" / "levels.json"
    before = table.read_bytes()
    for round_ in range(EDIT_ROUNDS):
        table.write_bytes(before)
        edit(folder, 30 + round_ / 100)
        retunes.append(run(folder, "tune --jobs 2"))
        edit(folder, 30.1 + round_ / 100)
        forget_trials(folder)
        fresh.append(run(folder, "tune --fresh --jobs 2"))
    show("`tune` after an edit to Ascent, compiling it too", median_of(retunes))
    show("`tune --fresh` after such an edit, likewise", median_of(fresh))


def edit(folder: Path, value: float) -> None:
    path = folder / EDITED_FILE
    source, count = re.subn(rf"(?m)(?<=^{EDITED_CONSTANT} = ).*", str(value), path.read_text())
    if not count:
        raise SystemExit(f"{EDITED_FILE} no longer has `{EDITED_CONSTANT}` to edit.")
    path.write_text(source)


def median_of(costs: list[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def many_levels(folder: Path, levels: int) -> None:
    """A synthetic game whose levels all cost the same, so that only the tool's cost can grow."""
    init(folder, "process")
    shutil.copy(TOY_GAME, folder)
    (folder / "toy.json").write_text(json.dumps({"levels": levels}))
    command = json.dumps([sys.executable, TOY_GAME.name])
    (folder / "calibrate.toml").write_text(f"[game]\ncommand = {command}\n")
    show(f"`tune` of {levels:,} synthetic levels", run(folder, "tune --jobs 2"))


def main() -> None:
    print("| Command | Time | Largest process |\n|---|---|---|")
    with TemporaryDirectory() as scratch:
        reference_game(Path(scratch, "arcade"))
        for levels in (500, 5000):
            many_levels(Path(scratch, str(levels)), levels)


if __name__ == "__main__":
    main()
