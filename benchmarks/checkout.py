"""Run the commands of any checkout of the tool as a user would, and time them."""

import compileall
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple, Self

REPOSITORY = Path(__file__).parents[1]
PROJECT_FOLDERS = ("recipes", "curves", "generated_tables")


class Cost(NamedTuple):
    """`cpu_seconds` is of all processes, and `megabytes` is the peak of the largest."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def total(costs: Iterable[Cost]) -> Cost:
    seconds, cpu_seconds, megabytes = zip(*costs, strict=True)
    return Cost(sum(seconds), sum(cpu_seconds), max(megabytes))


def median_of(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


@dataclass(frozen=True)
class Checkout:
    """`scratch` holds its own copy of the reference game, and its own cache of compiled code."""

    source: Path
    scratch: Path

    @classmethod
    def of(cls, folder_or_commit: str | Path, scratch: Path) -> Self:
        scratch.mkdir()
        source = Path(folder_or_commit).resolve()
        if not source.is_dir():
            source, archive = scratch / "source", scratch / "source.zip"
            export = ["git", "archive", f"--output={archive}", str(folder_or_commit)]
            if subprocess.run(export, cwd=REPOSITORY, check=False).returncode:
                raise SystemExit(f"{folder_or_commit} is neither a folder nor a commit.")
            shutil.unpack_archive(archive, source)
        if not all((source / name).is_dir() for name in ("calibrate", *PROJECT_FOLDERS)):
            raise SystemExit(f"{folder_or_commit} is not a checkout of calibrate.")
        compileall.compile_dir(source / "calibrate", quiet=1)  # As an install does.
        checkout = cls(source, scratch)
        for name in PROJECT_FOLDERS:
            shutil.copytree(source / name, checkout.game / name)
        shutil.copy(source / "calibrate.toml", checkout.game)
        return checkout

    @property
    def game(self) -> Path:
        return self.scratch / "arcade"

    @property
    def cache(self) -> Path:
        return self.scratch / "cache"

    def run(self, command: str, folder: Path | None = None) -> Cost:
        own = {"PYTHONPATH": str(self.source), "CALIBRATE_CACHE_DIR": str(self.cache)}
        arguments = [sys.executable, "-m", "calibrate", *command.split()]
        with TemporaryFile("w+") as output:
            started = time.perf_counter()
            with subprocess.Popen(
                arguments,
                cwd=folder or self.game,
                env=os.environ | own,
                stdout=output,
                stderr=output,
            ) as process:
                _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            if status:
                output.seek(0)
                raise SystemExit(f"`calibrate {command}` of {self.source} failed:\n{output.read()}")
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def forget_trials(self) -> None:
        for path in self.game.glob(".calibrate/trials*"):
            path.unlink()
