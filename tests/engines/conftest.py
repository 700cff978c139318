import shutil

import pytest

from tests.engines.runtimes import EXAMPLES, PROGRAMS, require


@pytest.fixture(params=PROGRAMS)
def example(request, tmp_path):
    """A copy of an engine's example, as it is committed."""
    require(*PROGRAMS[request.param])
    shutil.copy(EXAMPLES / "streams.json", tmp_path)
    untracked = shutil.ignore_patterns(".calibrate", "build")
    return shutil.copytree(EXAMPLES / request.param, tmp_path / request.param, ignore=untracked)
