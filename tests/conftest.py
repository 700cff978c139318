import pytest
from hypothesis import settings

from tests.support.toy_project import ToyProject

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def toy(tmp_path):
    """A project whose synthetic game has six levels of two verbs, and a band of 35–65%."""
    return ToyProject(tmp_path / "toy")
