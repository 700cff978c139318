"""The CPU time that `check` spends on levels that are not what they seem.

python -m benchmarks.check_cost [FOLDER] [--runs 3]
"""

import argparse
import resource
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

from calibrate.api import Project, Workers, check
from calibrate.check.run import CHECKS

LEFT_OUT = ("stalls", "fair", "distinct", "responds", "must_lose", "par", "unchanged")


def run_check(folder: Path, *, in_full: bool) -> None:
    project, workers = Project.find(folder), Workers(jobs=1)
    if in_full:
        check(project, workers=workers)
        return
    others = {name: spec for name, spec in CHECKS.items() if name not in LEFT_OUT}
    with (
        patch.dict(CHECKS, others, clear=True),
        patch("calibrate.check.determinism.few_runs", return_value=[]),
    ):
        check(project, workers=workers)


def cpu_seconds(folder: Path, *, in_full: bool) -> float:
    """Of a new process and of the game, as a user would start them."""
    part = "all" if in_full else "others"
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", __spec__.name, folder, "--once", part], check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--once", choices=("all", "others"), help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.once:
        run_check(options.folder, in_full=options.once == "all")
        return
    runs = [
        (cpu_seconds(options.folder, in_full=False), cpu_seconds(options.folder, in_full=True))
        for _ in range(options.runs)
    ]
    others, in_full = map(min, zip(*runs, strict=True))
    print(f"{others:.1f} s without them, {in_full:.1f} s with them: {in_full / others - 1:+.0%}")


if __name__ == "__main__":
    main()
