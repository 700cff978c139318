import shutil
from pathlib import Path

import pytest

from calibrate.api import Project

HERE = Path(__file__).parent


@pytest.fixture
def upgraded(tmp_path):
    """Open a copy of a project, just as the release left it."""

    def upgraded(name):
        root = shutil.copytree(HERE / "games" / name, tmp_path / name)
        shutil.copytree(HERE / "stored" / name, root, dirs_exist_ok=True)
        shutil.rmtree(root / ".calibrate", ignore_errors=True)
        (root / "scratch").rename(root / ".calibrate")
        return Project.find(root)

    return upgraded
