"""Run the real toolchains that `.ci/install-toolchains` installs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
# `calibrate` lies beside the interpreter, whether or not its environment is active.
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
PROGRAMS = {
    "javascript": ["node"],
    "dart": ["dart"],
    "godot": ["godot"],
    "godot3": ["godot3-server"],
    "csharp": ["mcs", "mono"],
}


def folder_of(engine):
    return EXAMPLES / engine.removesuffix("3")


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def require(*programs):
    """Skip the test if a program is absent, except in CI, where that would hide a failure."""
    for program in programs:
        if not shutil.which(program, path=PATH):
            refuse = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            refuse(f"`{program}` is not installed; .ci/install-toolchains installs it")


def attempt(command, folder, **variables):
    return subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=os.environ | {"PATH": PATH} | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def run(command, folder, **variables):
    """The output of a shell command that must succeed."""
    done = attempt(command, folder, **variables)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout
