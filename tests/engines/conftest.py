import shutil

import pytest

from tests.engines.runtimes import EXAMPLES, PROGRAMS, edit, folder_of, require


@pytest.fixture(params=PROGRAMS)
def example(request, tmp_path):
    """A copy of an engine's example, as it is committed."""
    require(*PROGRAMS[request.param])
    shutil.copy(EXAMPLES / "streams.json", tmp_path)
    untracked = shutil.ignore_patterns(".calibrate", ".godot", "*.uid")
    source = folder_of(request.param)
    copy = shutil.copytree(source, tmp_path / source.name, ignore=untracked)
    if source.name == "godot":
        # It needs no import, which takes seconds and has tests of its own.
        edit(copy / "calibrate.toml", "\nbuild =", "\n# build =")
    if request.param == "godot3":
        for config in copy.rglob("calibrate.toml"):
            edit(config, '"godot"', '"godot3-server"')
        edit(copy / "README.md", "\ngodot --headless", "\ngodot3-server")
    return copy
