import subprocess

import pytest

from tests.support.toy_project import ToyProject


@pytest.fixture
def folder(tmp_path):
    """Named as people's folders are, and as few programs expect."""
    (folder := tmp_path / "Zoë & co (new)").mkdir()
    return folder


@pytest.fixture
def toy(folder):
    return ToyProject(folder / "toy")


@pytest.fixture
def paste():
    """Runs a line in the system's shell: `cmd /c` on Windows, and `sh -c` elsewhere."""

    def run(line, cwd):
        return subprocess.run(
            line, shell=True, cwd=cwd, input="", capture_output=True, encoding="utf-8", timeout=600
        )

    return run
