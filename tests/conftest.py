import gc

import pytest
from hypothesis import settings

from calibrate.garbage import collect_seldom
from tests.support.toy_project import ToyProject

collect_seldom()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The folders, files and fixtures that `make quick` leaves out, besides tests marked `slow`.
SLOW_PLACES = {
    *("engines", "export", "games", "report", "windows"),  # start other programs
    "test_scaffold.py",
    *("audit", "benchmarks", "players", "search"),  # prove statistics by simulation
    *("bots", "recipes", "replay"),  # play many trials
}
SLOW_FIXTURES = {"toy"}


def pytest_ignore_collect(collection_path, config):
    """Even importing them takes seconds."""
    return (config.option.markexpr == "not slow" and collection_path.name in SLOW_PLACES) or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        places = item.path.relative_to(config.rootpath).parts
        if SLOW_PLACES.intersection(places) or SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


def pytest_collection_finish():
    """All that has been imported stays, so the collector need not search it again."""
    gc.freeze()


@pytest.fixture
def toy(tmp_path):
    """A project whose synthetic game has six levels of two verbs, and a band of 35–65%."""
    return ToyProject(tmp_path / "toy")
